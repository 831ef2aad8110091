"""PCA that does not change when the sample does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from steadypca import bounds, plots
    from steadypca.estimators.comparing import compare
    from steadypca.estimators.covariance import RobustCovariance
    from steadypca.estimators.functional import RobustFunctionalPCA
    from steadypca.estimators.kernel import RobustKernelPCA
    from steadypca.estimators.outliers import PCAOutlierDetector
    from steadypca.estimators.pca import RobustPCA
    from steadypca.estimators.saving.files import load
    from steadypca.maths.angles import ProjectionPair, principal_angles
    from steadypca.screen.errors import SetAsideWarning

# scikit-learn takes a second to import, which `steadypca --help` should not pay.
_HOMES = {
    "compare": "estimators.comparing",
    "load": "estimators.saving.files",
    "PCAOutlierDetector": "estimators.outliers",
    "ProjectionPair": "maths.angles",
    "RobustCovariance": "estimators.covariance",
    "RobustFunctionalPCA": "estimators.functional",
    "RobustKernelPCA": "estimators.kernel",
    "RobustPCA": "estimators.pca",
    "SetAsideWarning": "screen.errors",
    "principal_angles": "maths.angles",
}

__all__ = [
    "PCAOutlierDetector",
    "ProjectionPair",
    "RobustCovariance",
    "RobustFunctionalPCA",
    "RobustKernelPCA",
    "RobustPCA",
    "SetAsideWarning",
    "bounds",
    "compare",
    "load",
    "plots",
    "principal_angles",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in ("bounds", "plots"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
