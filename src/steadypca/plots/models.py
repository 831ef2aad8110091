"""What the displays read from a fitted model, and what they refuse."""

from numbers import Integral
from typing import Any

from steadypca.arrays import Array
from steadypca.estimators.base import BasePCA
from steadypca.estimators.devices import on_host
from steadypca.inference.uncertainty import Uncertainty


def check_model(pca: Any, *components: Any) -> Any:
    """The model, with its arrays in NumPy."""
    if not isinstance(pca, BasePCA):
        raise TypeError(
            "This plot needs a RobustPCA, RobustFunctionalPCA or RobustKernelPCA, and was given a "
            f"{type(pca).__name__}."
        )
    pca = on_host(pca)
    for component in components:
        _check_position("component", component, pca.n_components_)
    return pca


def _check_position(noun: str, position: Any, count: int) -> None:
    if not (isinstance(position, Integral) and 0 <= int(position) < count):
        raise ValueError(
            f"There is no {noun} {position!r}: the fit has {count}, and they count from 0."
        )


def check_loadings(pca: Any) -> None:
    if not pca._is_linear:
        raise ValueError(
            "A kernel's components are not sums of columns, so they have no loadings to draw. "
            "ScoresDisplay shows which rows they set apart."
        )


def error_bars(pca: Any, X: Any, given: Uncertainty | None) -> Uncertainty | None:
    if given is None:
        return None if X is None else pca.uncertainty(X)
    if len(given.variances) != pca.n_components_:
        raise ValueError(
            f"uncertainty has {len(given.variances)} components and the fit has "
            f"{pca.n_components_}, so it comes from another fit."
        )
    return given


def column_names(pca: Any) -> Any:
    return getattr(pca, "feature_names_in_", [f"x{j}" for j in range(pca.components_.shape[1])])


def one_channel(pca: Any, values: Array, channel: int) -> Array:
    """From values laid out as a component is, along their first axis."""
    channels = getattr(pca, "n_channels_", None) or 1
    _check_position("channel", channel, channels)
    return values[channel::channels]


def arrows(pca: Any, components: list[int]) -> Array:
    """Each column's covariance with the scores: the way that rows lie when the column is high."""
    variances = pca.explained_variance_ ** (0.5 if pca.whiten else 1)
    return (pca.components_ * (variances * pca.component_weights_)[:, None])[components]


def title(pca: Any, component: int) -> str:
    return f"PC{component + 1} ({pca.explained_variance_ratio_[component]:.1%})"
