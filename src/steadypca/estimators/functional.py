"""Robust PCA for curves."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.base import BasePCA
from steadypca.estimators.fitting import Fit
from steadypca.estimators.inputs.curve_tables import curve_table
from steadypca.estimators.inputs.tables import Table
from steadypca.maths.spectrum import Spectrum, complete, orient
from steadypca.samples import Sample
from steadypca.screen import Screened
from steadypca.spaces import Space
from steadypca.spaces.curves import CurveSpace, InnerProduct, interpolate
from steadypca.spaces.curves.factors import MOST_FACTORS
from steadypca.spaces.curves.grid import trapezoid_weights


class RobustFunctionalPCA(BasePCA):
    """Principal components of curves, in the inner product of L2.

    X may be an (n, points) array with NaN in any gaps, an (n, points, channels) array for several
    curves a subject, a list of pairs `(times, values)` or of pandas Series for curves at their own
    times, basis coefficients, or scikit-fda's `FDataGrid`, `FDataIrregular` or `FDataBasis`.

    Parameters
    ----------
    n_components, estimator, contamination, ramp, center, whiten, errors, random_state
        As in `RobustPCA`.
    grid : (points,), optional
        Rising numbers or NumPy dates, evenly spaced or not. By default, the grid or the times that
        X brings, and otherwise even points from 0 to 1.
    gram : (size, size), optional
        The inner products of a basis, in which X, `components_` and `mean_` are coefficients.
    smoothing : "auto" or float, optional
        Replace each curve by a smoothing spline with so many degrees of freedom. "auto" chooses
        them for each channel by generalised cross-validation.
    channel_weights : "balanced" or (channels,), optional
        Multiply each channel's part of the inner product. "balanced" gives all channels about the
        variance of the most variable one, whatever their units.

    Attributes
    ----------
    components_ : (n_components_, points * channels)
        Eigenfunctions on the grid, orthonormal in L2 and laid out as `X.reshape(n, -1)`.
    mean_ : (points * channels,)
    grid_ : (points,) or None
    n_channels_ : int or None
        None if X had no axis for channels.
    smoothing_ : (channels,) or None
        The degrees of freedom that smoothing left to a curve.
    gap_model_ : Factors or None
        The model that filled in the training curves, if they were not whole.
    explained_variance_, explained_variance_ratio_, total_variance_, component_weights_,
    row_weights_, set_aside_, cut_, solver_, tuning_
        As in `RobustPCA`. Variances are in the squared units of X times those of the grid.

    Examples
    --------
    >>> import numpy as np
    >>> from steadypca import RobustFunctionalPCA
    >>> walks = np.random.default_rng(0).normal(size=(200, 50)).cumsum(axis=1)
    >>> RobustFunctionalPCA(3).fit(walks).eigenfunctions([0.25, 0.5]).shape
    (3, 2)
    """

    grid_: Array | None
    inner_product_: InnerProduct

    def __init__(
        self,
        n_components: int | float | tuple[int, int] | str | None = "auto",
        *,
        grid: Any = None,
        gram: Any = None,
        smoothing: float | str | None = None,
        channel_weights: Any = None,
        estimator: str = "adaptive",
        contamination: float = 0.0,
        ramp: str | tuple[Any, ...] = "linear",
        center: bool | str = True,
        whiten: bool = False,
        errors: str = "set_aside",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.grid = grid
        self.gram = gram
        self.smoothing = smoothing
        self.channel_weights = channel_weights
        self.estimator = estimator
        self.contamination = contamination
        self.ramp = ramp
        self.center = center
        self.whiten = whiten
        self.errors = errors
        self.random_state = random_state

    def _table(self, X: Any, *, fitting: bool, sample_weight: Any = None) -> Table:
        return curve_table(self, X, fitting=fitting, sample_weight=sample_weight)

    def _most_components(self, table: Table) -> tuple[int, int]:
        rows, columns = table.storage.shape
        return rows, self.inner_product_.rank if self.grid_ is None else columns

    def _space(self, screened: Screened, components: int | None = None) -> Space:
        if self.grid_ is None:
            return CurveSpace(screened.sample, self.inner_product_, components)
        weights = trapezoid_weights(self.grid_)
        powers = weights @ (screened.spreads.reshape(len(weights), -1) / screened.unit) ** 2
        weights = np.outer(weights, _channel_weights(self.channel_weights, powers))
        return CurveSpace(screened.sample, InnerProduct(np.sqrt(weights).ravel()), components)

    def _keep_axes(self, fit: Fit, spectrum: Spectrum, count: int) -> None:
        assert isinstance(fit.space, CurveSpace)
        product = self.inner_product_ = fit.space.product
        axes = complete(product.coordinates(spectrum.axes), count)
        self.components_ = orient(product.curves(axes)).astype(fit.table.dtype)
        self.mean_ = fit.mean.astype(fit.table.dtype)
        self.smoothing_ = None if self.smoother_ is None else self.smoother_.freedom
        # New curves may have gaps although the training curves had none.
        self.spectrum_ = fit.spectrum(MOST_FACTORS)

    def _embed(self, table: Table) -> tuple[Sample, Array]:
        centred = Sample(table.storage, offset=self.mean_.astype(float))
        return self.inner_product_.embed(centred), self._axes()

    def _axes(self) -> Array:
        return self.inner_product_.coordinates(self.components_.astype(float))

    def _caveats(self) -> dict[str, bool]:
        return super()._caveats() | {
            "The curves were filled in from a fitted model.": self.gap_model_ is not None,
            "The strength of smoothing was fitted to the data.": self.smoothing == "auto",
            "The channels' weights were fitted to the data.": isinstance(self.channel_weights, str),
        }

    def eigenfunctions(self, times: Any = None) -> Array:
        """The components at any times, by default the grid's: (k, times[, channels])."""
        check_is_fitted(self)
        return self._evaluate(self.components_, times)

    def mean_function(self, times: Any = None) -> Array:
        """The mean at any times, by default the grid's: (times[, channels])."""
        check_is_fitted(self)
        return self._evaluate(self.mean_[None], times)[0]

    def inverse_transform(self, X: Any, times: Any = None) -> Array:
        """Curves with the given scores, at any times. Whitening is undone; the ramp is not."""
        scores = self._plain_scores(X)
        curves = np.tensordot(scores, self.eigenfunctions(times).astype(scores.dtype), axes=1)
        curves += self.mean_function(times)
        return curves

    def _evaluate(self, rows: Array, times: Any) -> Array:
        if self.n_channels_ is not None:
            rows = rows.reshape(len(rows), -1, self.n_channels_)
        if times is None:
            return rows.copy()
        if self.grid_ is None:
            raise ValueError(
                "The fit knows its basis only by the Gram matrix. Leave times out to get "
                "coefficients, and multiply them by the basis functions' values."
            )
        return interpolate(self.grid_, rows, times)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


def _channel_weights(wish: Any, powers: Array) -> Array:
    """`powers` are the integrals of the channels' squared spreads."""
    if wish is None:
        return np.ones(len(powers))
    if isinstance(wish, str) and wish == "balanced":
        return powers.max() / np.where(powers > 0, powers, powers.max())
    weights = np.asarray(wish)
    usable = weights.dtype.kind in "iuf" and weights.shape == powers.shape
    if not (usable and np.isfinite(weights).all() and weights.min() > 0):
        raise ValueError(
            f"channel_weights={wish!r} is not None, 'balanced' or a positive number for each of "
            f"the {len(powers)} channels of X."
        )
    return weights
