"""Robust PCA for tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.base import BasePCA, map_rows
from steadypca.estimators.devices import portable
from steadypca.estimators.fitting import Fit
from steadypca.estimators.fitting.cutting import parse_cut
from steadypca.estimators.hooks import SCALED
from steadypca.estimators.inputs.parameters import FLAGS, check_choice
from steadypca.estimators.inputs.tables import Table
from steadypca.estimators.streams.streaming import Streaming
from steadypca.maths.spectrum import Spectrum, complete, orient
from steadypca.samples import Block, Sample
from steadypca.samples.device import beside, to_host
from steadypca.samples.outside import is_dask
from steadypca.samples.room import require_covariance_room
from steadypca.screen import Expected, FactorModel
from steadypca.screen.filling import has_gaps


class RobustPCA(Streaming, BasePCA):
    """Principal components from a covariance estimate made for heavy tails.

    NaN marks a missing cell, in `fit` and in new rows alike. Sparse input is never made dense.

    Parameters
    ----------
    n_components : int, float, (int, int), "auto" or None, default="auto"
        A count, a share of the variance, or None for all, as in scikit-learn. A pair `(r, s)` is
        a soft cut: `s` components, the first `r` at full weight, with weights that fall to 0 at
        eigenvalue `s + 1`. "auto" cuts at a clear noise floor, and softly where there is none.
    estimator : {"adaptive", "catoni", "median_of_means", "truncated", "empirical"}
        How the covariance is estimated. "empirical" is classical PCA.
    contamination : float, default=0.0
        Under 0.5. If positive, the PCA is that of the bulk, whatever this share of rows does.
    ramp : "linear", "smooth" or tuple, default="linear"
        The shape of a soft cut. A tuple replaces `n_components`: `(a, b)` or `(a, b, "smooth")`
        falls from 1 at the eigenvalue `a` to 0 at `b`, and `(f, L)` weights a component by any
        function `f` of its variance with Lipschitz constant `L`.
    center : bool or "pairs", default=True
        False analyses the Gram operator E[x x']. "pairs" takes differences of random pairs of
        rows, which needs no centre but halves the rows.
    scale : bool, default=False
        Divide each column by its standard deviation first.
    whiten : bool, default=False
        Give the scores unit variance, before the ramp weights them.
    errors : {"set_aside", "keep"}, default="set_aside"
        Whether "adaptive" leaves out, with a warning, rows that no plausible tail explains.
    random_state : int, random generator or None, default=0
        Seeds the subsamples, groups and pairs.

    Attributes
    ----------
    components_ : (n_components_, n_features_in_)
        Orthonormal axes. Each one's largest loading is positive; among near ties, the first.
    explained_variance_, explained_variance_ratio_ : (n_components_,)
        The variance along each axis, and its share of the total. Exactly 0 past the rank.
    total_variance_ : float
        The sum of all variances, also those of the components that were cut.
    leading_variances_ : array
        The kept variances and up to 20 more, as far as they were solved for.
    effective_rows_ : float
        How many independent Gaussian rows would leave as much noise in the axes.
    component_weights_ : (n_components_,)
        The ramp's values, by which `transform` multiplies the scores.
    mean_ : (n_features_in_,)
    scale_ : (n_features_in_,) or None
    row_weights_ : (n_samples_,)
        From 0 to 1: how far each row was trusted in finding the axes. Absent after `partial_fit`.
    set_aside_ : SetAside
        The `rows` left out as errors, and their `share` of the raw variance.
    n_missing_ : int
        How many cells were missing.
    cut_ : Cut
        Its `reason` says why the spectrum was cut where it was.
    solver_ : {"covariance", "gram", "iterative"}
        Which matrix the fit formed: of the columns, of the rows' inner products, or neither.
    tuning_ : dict
        What the estimator chose from the data.
    n_components_, n_samples_, n_features_in_, feature_names_in_, noise_variance_, singular_values_
        As in scikit-learn.

    Examples
    --------
    >>> import numpy as np
    >>> from steadypca import RobustPCA
    >>> X = np.random.default_rng(0).standard_t(4, (1000, 8)) * [9, 5, 1, 1, 1, 1, 1, 1]
    >>> RobustPCA().fit_transform(X).shape
    (1000, 2)
    """

    def __init__(
        self,
        n_components: int | float | tuple[int, int] | str | None = "auto",
        *,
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
        self.estimator = estimator
        self.contamination = contamination
        self.ramp = ramp
        self.center = center
        self.scale = scale
        self.whiten = whiten
        self.errors = errors
        self.random_state = random_state

    def _plan(self, shape: tuple[int, int]) -> tuple[int | None, Callable[[Fit], None]]:
        check_choice("whiten", self.whiten, FLAGS)
        cutter = parse_cut(self.n_components, self.ramp, shape)
        return cutter.needed, partial(self._adopt, cutter=cutter)

    def _keep_axes(self, fit: Fit, spectrum: Spectrum, count: int) -> None:
        dtype, scale = fit.table.dtype, fit.screened.scale
        self.components_ = orient(complete(spectrum.axes, count)).astype(dtype)
        self.mean_ = fit.mean.astype(dtype)
        self.scale_ = None if scale is None else scale.astype(dtype)

    def _embed(self, table: Table) -> tuple[Sample, Array]:
        factor = None if self.scale_ is None else 1 / self.scale_.astype(float)
        storage = Expected(table.storage, self._factor_model())
        sample = Sample(storage, offset=self.mean_.astype(float), factor=factor)
        return sample, self.components_.astype(float)

    def _factor_model(self) -> FactorModel:
        return FactorModel.of_components(
            self.mean_.astype(float),
            self.components_.astype(float),
            self.explained_variance_,
            self.noise_variance_,
            self.scale_,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.array_api_support = True
        return tags

    def _caveats(self) -> dict[str, bool]:
        return super()._caveats() | {SCALED: self.scale_ is not None}

    @portable
    def inverse_transform(self, X: Any) -> Array:
        """Rows with the given scores. Whitening and scaling are undone; the ramp is not."""
        if is_dask(X):
            from steadypca.samples.cluster import map_table

            check_is_fitted(self)
            return map_table(X, self.inverse_transform, self.n_features_in_)
        scores = self._plain_scores(X)
        loadings = self.components_ if self.scale_ is None else self.components_ * self.scale_
        rows = beside(X, scores) @ beside(X, loadings.astype(scores.dtype))
        rows += beside(X, self.mean_.astype(scores.dtype))
        return rows

    @portable
    def get_covariance(self) -> Array:
        """The covariance of the probabilistic PCA model, in the units of X."""
        check_is_fitted(self)
        require_covariance_room(self.n_features_in_, copies=2)
        excess = np.maximum(self.explained_variance_ - self.noise_variance_, 0)
        covariance = (self.components_.T * excess) @ self.components_
        covariance.flat[:: len(covariance) + 1] += self.noise_variance_
        return (
            covariance if self.scale_ is None else covariance * np.outer(self.scale_, self.scale_)
        )

    @portable
    def score_samples(self, X: Any) -> Array:
        """Each row's Gaussian log-likelihood under `get_covariance`, as in scikit-learn.

        For a row with missing cells it is that of the other cells.
        """
        check_is_fitted(self)
        table = self._table(X, fitting=False)
        sample, axes = self._embed(table)
        rest, noise = self.n_features_in_ - self.n_components_, self.noise_variance_
        variances = np.maximum(self.explained_variance_.astype(float), noise)
        if variances[-1] == 0 or (rest and noise == 0):
            return np.full(sample.shape[0], -np.inf)
        constant = self.n_features_in_ * np.log(2 * np.pi) + np.log(variances).sum()
        constant += rest * np.log(noise) if rest else 0
        constant += 0 if self.scale_ is None else 2 * np.log(self.scale_).sum()

        def log_likelihood(block: Block) -> Array:
            scores = block.project(axes)
            outside = block.squared_residuals(axes, scores) / noise if rest else 0
            return -(constant + (1 / variances) @ scores**2 + outside) / 2

        # p(observed) = p(observed, missing) / p(missing | observed), whatever fills the cells.
        model = self._factor_model()

        def log_peaks(block: Block) -> Array:
            gaps = has_gaps(block.stored)
            return model.log_peaks(np.isnan(block.stored)) if gaps else np.zeros(len(block))

        peaks = Sample(table.storage).map(log_peaks)
        return map_rows(table, sample, log_likelihood) - peaks

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, by which a grid search can choose `n_components`."""
        return float(to_host(self.score_samples(X)).mean())
