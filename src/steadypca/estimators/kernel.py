"""Robust PCA in the feature space of a kernel."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite

from steadypca.arrays import Array
from steadypca.estimators.base import BasePCA
from steadypca.estimators.fitting import Fit
from steadypca.estimators.fitting.cutting import Cutter
from steadypca.estimators.hooks import SCALED
from steadypca.estimators.inputs.kernels import check_kernel, check_landmarks, check_matrix
from steadypca.estimators.inputs.tables import Table
from steadypca.maths.spectrum import Spectrum, orient
from steadypca.samples import Sample
from steadypca.samples.chance import choose_rows
from steadypca.screen import Expected, FactorModel, Screened
from steadypca.screen.unscreened import in_features
from steadypca.spaces import Space, linear_space
from steadypca.spaces.kernels import FeatureMap, FeatureRows, Kernel, KernelSpace, PreImages
from steadypca.spaces.kernels.landmarks import BUDGETS, Budget
from steadypca.spaces.kernels.preimages import nearness

FILLING_ROWS, FILLING_FACTORS = 500, 20
"""The size of the model that fills missing cells: 25 rows to each factor."""


class RobustKernelPCA(BasePCA):
    """`RobustPCA` of the rows' images in the feature space of a kernel.

    Parameters
    ----------
    n_components : int, float, (int, int), "auto" or None, default="auto"
        As in `RobustPCA`, but components past the rank are dropped.
    kernel : str or callable, default="rbf"
        One of scikit-learn's pairwise kernels, a function of two rows, or "precomputed".
    gamma : float or None, default=None
        None takes it from the data: one over the median of the distances that it multiplies, or
        for "poly" and "sigmoid" of the rows' squared norms.
    degree, coef0, kernel_params
        As in scikit-learn's `KernelPCA`.
    landmarks : "auto", "exact", int or array, default="auto"
        The fit runs in the span of the landmarks' images. "exact" makes every row one, and "auto"
        does so up to 2,000 rows. An array holds points, or under "precomputed" row numbers.
    scale : bool, default=False
        Divide each column by its standard deviation before the kernel sees it.
    estimator, contamination, ramp, center, whiten, errors, random_state
        As in `RobustPCA`. Centring happens in feature space.

    Attributes
    ----------
    explained_variance_, explained_variance_ratio_ : (n_components_,)
        Variances in feature space, and their shares of `total_variance_`.
    eigenvalues_ : (n_components_,)
        The variances as sums over the rows, which is scikit-learn's scale.
    total_variance_ : float
        All variance in feature space, `missed_variance_` included.
    gamma_ : float or None
        None for a kernel that has no gamma.
    solver_ : {"exact", "landmarks"}
    n_landmarks_ : int
        How many kernel values a new row takes. 0 for the linear kernel, which needs none.
    missed_variance_ : float
        The variance outside the landmarks' span, estimated from 1,000 rows. 0 if exact.
    negative_mass_ : float
        The negative eigenvalues' share of all the eigenvalues' sizes, for an indefinite kernel.
        The fit is that of the kernel's positive part.
    component_weights_, cut_, row_weights_, set_aside_, scale_, tuning_, n_components_
        As in `RobustPCA`.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from steadypca import RobustKernelPCA
    >>> X, _ = make_circles(400, factor=0.3, noise=0.05, random_state=0)
    >>> pca = RobustKernelPCA(3).fit(X)
    >>> pca.transform(X).shape, pca.solver_
    ((400, 3), 'exact')
    """

    _is_linear = False

    features_: FeatureMap | None
    centre_: Array
    axes_: Array
    scale_: Array | None
    pre_images_: PreImages | None
    column_model_: FactorModel | None

    def __init__(
        self,
        n_components: int | float | tuple[int, int] | str | None = "auto",
        *,
        kernel: str | Callable[..., float] = "rbf",
        gamma: float | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        landmarks: Any = "auto",
        estimator: str = "adaptive",
        contamination: float = 0.0,
        ramp: str | tuple[Any, ...] = "linear",
        center: bool | str = True,
        scale: bool = False,
        whiten: bool = False,
        errors: str = "set_aside",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.landmarks = landmarks
        self.estimator = estimator
        self.contamination = contamination
        self.ramp = ramp
        self.center = center
        self.scale = scale
        self.whiten = whiten
        self.errors = errors
        self.random_state = random_state

    def _table(self, X: Any, *, fitting: bool, sample_weight: Any = None) -> Table:
        if fitting:
            check_kernel(self)
        elif self.kernel == "precomputed" and isinstance(X, np.ndarray):
            assert_all_finite(X, input_name="X")  # scikit-learn wants this before the width.
        table = super()._table(X, fitting=fitting, sample_weight=sample_weight)
        if self.kernel != "precomputed":
            return table
        if fitting:
            check_matrix(table)
        return replace(table, has_columns=False)

    def _most_components(self, table: Table) -> tuple[int, int]:
        return table.storage.shape[0], table.storage.shape[0]

    def _space(self, screened: Screened, components: int | None = None) -> Space:
        rows, seed = screened.sample, self._seed
        if self.kernel == "linear":  # Its features are the columns, and they lose no digits.
            return linear_space(rows, components)
        params = dict(self.kernel_params or {})
        kernel = Kernel(self.kernel, self.gamma, self.degree, self.coef0, params)
        kernel = replace(kernel, scale=screened.scale).fitted(rows, seed)
        wanted = check_landmarks(self.landmarks, kernel, rows.shape[1])
        budget = BUDGETS.get(self.estimator, Budget())
        return KernelSpace(rows, kernel, wanted, budget, bool(self.center), seed)

    def _lifted(self, screened: Screened, space: Space) -> Screened:
        if isinstance(space, KernelSpace):
            return in_features(screened, space.coordinates, space.unit)
        return screened

    def _adopt(self, fit: Fit, cutter: Cutter) -> None:
        space = fit.space if isinstance(fit.space, KernelSpace) else None
        self.missed_variance_ = space.missed if space else 0.0
        if space:
            spectrum = fit.estimate.spectrum
            spectrum = replace(spectrum, trace=spectrum.trace + space.missed / space.unit**2)
            fit = replace(fit, estimate=replace(fit.estimate, spectrum=spectrum))
        super()._adopt(fit, _within_reach(cutter, fit, self.missed_variance_))
        self.solver_ = "landmarks" if space and not space.exact else "exact"
        self.eigenvalues_ = self.singular_values_**2
        if not space:
            self.column_model_ = FactorModel.of_components(
                self.centre_,
                self.axes_,
                self.explained_variance_,
                self.noise_variance_,
                self.scale_,
            )

    def _keep_axes(self, fit: Fit, spectrum: Spectrum, count: int) -> None:
        self.features_ = self.pre_images_ = self.column_model_ = None
        self.centre_, self.scale_, space = fit.mean, fit.screened.scale, fit.space
        if not isinstance(space, KernelSpace):
            self.axes_ = orient(spectrum.axes)
            self.gamma_, self.n_landmarks_, self.negative_mass_ = None, 0, 0.0
            return
        self.features_ = features = space.features
        self.scale_, self.gamma_ = features.kernel.scale, features.kernel.gamma
        self.n_landmarks_, self.negative_mass_ = len(features.landmarks), features.negative_mass
        points, scores = space.probe(self.centre_, spectrum.axes)
        signs = space.signs(points, scores)
        self.axes_ = spectrum.axes * signs[:, None]
        if not features.kernel.precomputed:
            self.pre_images_ = PreImages.learn(scores * signs, points)
            self.column_model_ = _column_model(points, features.kernel)

    def _embed(self, table: Table) -> tuple[Sample, Array]:
        storage = table.storage
        if self.column_model_ is not None:
            storage = Expected(storage, self.column_model_)
        if self.features_ is None:
            factor = None if self.scale_ is None else 1 / self.scale_
            return Sample(storage, offset=self.centre_, factor=factor), self.axes_
        return Sample(FeatureRows(self.features_, Sample(storage)), offset=self.centre_), self.axes_

    def _axes(self) -> None:
        return None

    def _turn(self, rotation: Array) -> None:
        self.axes_ = rotation @ self.axes_
        if self.pre_images_ is not None:
            self.pre_images_ = self.pre_images_.for_turned(rotation)

    def _caveats(self) -> dict[str, bool]:
        return super()._caveats() | {
            SCALED: self.scale_ is not None,
            "The kernel's bandwidth was fitted to the data.": (
                self.gamma is None and bool(self.gamma_)
            ),
            "The bounds cover only the landmarks' span, not the variance outside it.": (
                self.solver_ == "landmarks"
            ),
            "The kernel is indefinite, and its positive part depends on the data.": (
                self.negative_mass_ > 0
            ),
        }

    def inverse_transform(self, X: Any) -> Array:
        """Pre-images: the mean row with the given scores. Whitening is undone; the ramp is not."""
        scores = self._plain_scores(X)
        if self.features_ is None:
            loadings = self.axes_ if self.scale_ is None else self.axes_ * self.scale_
            return (scores @ loadings + self.centre_).astype(scores.dtype, copy=False)
        if self.pre_images_ is None:
            raise ValueError("A precomputed kernel has no pre-images: the fit never saw the rows.")
        return self.features_.kernel.rows(self.pre_images_(scores)).astype(scores.dtype, copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.allow_nan = not tags.input_tags.pairwise
        return tags


def _column_model(points: Array, kernel: Kernel) -> FactorModel:
    """A linear model of the columns, which fills the missing cells of new rows."""
    points = points[choose_rows(len(points), FILLING_ROWS, seed=0)]
    pulls = nearness(points)
    mean = np.average(points, axis=0, weights=pulls)
    _, lengths, axes = np.linalg.svd((points - mean) * pulls[:, None], full_matrices=False)
    variances = np.maximum(lengths**2 / len(points), np.finfo(float).tiny)
    count = min(len(points) // 2, FILLING_FACTORS)
    rest = variances[count:].sum() / max(len(mean) - count, 1)
    return FactorModel.of_components(
        kernel.rows(mean), axes[:count], variances[:count], rest, kernel.scale
    )


def _within_reach(cutter: Cutter, fit: Fit, missed: float) -> Cutter:
    """Drop the components past the rank, and refuse a share that the landmarks do not hold."""
    if cutter.share is not None and cutter.share > (held := 1 - missed / fit.trace):
        raise ValueError(
            f"n_components={cutter.share} asks for more than the {held:.1%} of the variance that "
            "the landmarks hold. Ask for less, or for more landmarks."
        )
    rank = len(fit.spectrum(cutter.needed).variances)
    if cutter.counts is not None and cutter.counts[1] > rank:
        return replace(cutter, most=rank, counts=(min(cutter.counts[0], rank), rank))
    return replace(cutter, most=min(cutter.most, fit.space.coordinates.shape[1]))
