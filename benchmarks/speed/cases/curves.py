"""Curves on a grid, against scikit-fda, which needs multimethod<2."""

import numpy as np

from benchmarks.speed.case import Call, Case, Stage
from steadypca import RobustFunctionalPCA

SHAPES = (20_000, 100), (2_000, 1_000), (100, 5_000)


def brownian(shape: tuple[int, int], missing: float = 0):
    """Brownian motion with Student-t amplitudes, and NaN in a share of the cells."""

    def make(stage: Stage) -> np.ndarray:
        rng, size = np.random.default_rng(0), stage.shape(*shape)
        X = rng.normal(size=size).cumsum(axis=1) / np.sqrt(rng.chisquare(5, (size[0], 1)))
        X[:, 1:][rng.random(size)[:, 1:] < missing] = np.nan
        return X

    return make


def scikit_fda(X: np.ndarray) -> None:
    from skfda import FDataGrid
    from skfda.preprocessing.dim_reduction import FPCA

    FPCA(5).fit(FDataGrid(X))


def ours(name: str, **parameters) -> Call:
    return Call(name, lambda X: RobustFunctionalPCA(5, **parameters).fit(X))


PEER = Call("scikit-fda FPCA(5)", scikit_fda, needs=["scikit-fda"])
WITHOUT_GAPS = Call("gaps set to 0", lambda X: RobustFunctionalPCA(5).fit(np.nan_to_num(X)))

CASES = [
    *(
        Case("curves, {:,} x {:,}".format(*shape), brownian(shape), ours("default"), [PEER])
        for shape in SHAPES
    ),
    Case(
        "smoothed curves, {:,} x {:,}".format(*SHAPES[0]),
        brownian(SHAPES[0]),
        ours("smoothing='auto'", smoothing="auto"),
        [PEER],
    ),
    Case(
        "curves with 20% gaps, {:,} x {:,}".format(*SHAPES[0]),
        brownian(SHAPES[0], 0.2),
        ours("default"),
        [WITHOUT_GAPS],
    ),
]
