"""Robust PCA for tables."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.cutting import parse_cut
from steadypca.estimators.fitting import (
    Settings,
    choose_space,
    estimate,
    rounding_variances,
    screen_rows,
)
from steadypca.estimators.validation import (
    FLAGS,
    check_choice,
    check_table,
    column_names,
    result_type,
)
from steadypca.maths.cuts import Cut
from steadypca.maths.spectrum import complete, orient
from steadypca.samples import ArraySample, Block, Sample
from steadypca.samples.threads import blas
from steadypca.screen import refuse_non_finite


class RobustPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components from a covariance estimate made for heavy tails.

    Parameters
    ----------
    n_components : int, float, (int, int), "auto" or None, default="auto"
        A count, a share of the variance, or None for all, as in scikit-learn. A pair `(r, s)` is
        a soft cut: `s` components, the first `r` at full weight, with weights that fall to 0 at
        eigenvalue `s + 1`. "auto" cuts at a clear noise floor, and softly where there is none.
    estimator : {"adaptive", "catoni", "median_of_means", "truncated", "empirical"}
        How the covariance is estimated. "empirical" is classical PCA.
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
    component_weights_ : (n_components_,)
        The ramp's values, by which `transform` multiplies the scores.
    mean_ : (n_features_in_,)
    scale_ : (n_features_in_,) or None
    row_weights_ : (n_samples_,)
        From 0 to 1: how far each row was trusted in finding the axes.
    set_aside_ : SetAside
        The `rows` left out as errors, and their `share` of the raw variance.
    cut_ : Cut
        Its `reason` says why the spectrum was cut where it was.
    solver_ : {"covariance", "gram"}
        Whether the fit worked on the columns or, for wide data, on the rows' inner products.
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
        ramp: str | tuple[Any, ...] = "linear",
        center: bool | str = True,
        scale: bool = False,
        whiten: bool = False,
        errors: str = "set_aside",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.estimator = estimator
        self.ramp = ramp
        self.center = center
        self.scale = scale
        self.whiten = whiten
        self.errors = errors
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components of the (n_samples, n_features) table X. `y` is ignored."""
        settings = Settings.of(self)
        check_choice("whiten", self.whiten, FLAGS)
        table = check_table(self, X, fitting=True)
        cutter = parse_cut(self.n_components, self.ramp, table.shape)
        dtype = result_type(table)

        with blas.single_threaded():
            screened = screen_rows(ArraySample(table), settings, column_names(self))

            def choose_cut(variances: Array, trace: float, rows: float) -> Cut:
                # With few rows a small rank is no sign of a small dimension.
                exhausted = len(variances) >= screened.sample.count // 2 - 1
                dimension = int(screened.varying.sum()) if exhausted else len(variances)
                return cutter(variances, trace, rows, dimension)

            fit = estimate(
                screened,
                choose_space(screened.sample),
                settings,
                cutter.needed,
                None if cutter.needed else lambda *view: len(choose_cut(*view).weights) + 1,
            )
            cut = choose_cut(fit.variances, fit.trace, fit.estimate.effective_rows)
            cutter.check(cut, fit.variances)
            count = len(cut.weights)
            spectrum = fit.spectrum(count)
            axes = orient(complete(spectrum.axes, count))

        variances = np.zeros(count)
        variances[: len(spectrum.variances)] = spectrum.variances
        noise = variances <= rounding_variances(fit, axes, float(np.finfo(dtype).eps))
        variances[np.logical_and.accumulate(noise[::-1])[::-1]] = 0
        if variances[0] > np.finfo(dtype).max:
            raise ValueError("The variances of X are too large for float32. Pass it as float64.")

        self.components_ = axes.astype(dtype)
        self.explained_variance_ = variances.astype(dtype)
        self.explained_variance_ratio_ = (variances / fit.trace).astype(dtype)
        self.component_weights_ = cut.weights.astype(dtype)
        self.mean_ = fit.mean.astype(dtype)
        self.scale_ = None if screened.scale is None else screened.scale.astype(dtype)
        self.row_weights_ = fit.row_weights
        self.set_aside_ = screened.set_aside
        self.cut_ = cut
        self.solver_ = fit.space.name
        self.tuning_ = fit.estimate.tuning
        self.n_components_ = count
        self.n_samples_ = len(table)
        degrees = screened.sample.count - settings.centred
        self.singular_values_ = (np.sqrt(variances) * degrees**0.5).astype(dtype)
        left = min(table.shape) - count
        self.noise_variance_ = max(fit.trace - variances.sum(), 0) / left if left else 0.0
        return self

    def transform(self, X: Any) -> Array:
        """Scores: `(X - mean_) / scale_ @ components_.T * component_weights_`."""
        check_is_fitted(self)
        table = check_table(self, X, fitting=False)
        factors = self.component_weights_.astype(float)
        if self.whiten:
            deviations = np.sqrt(self.explained_variance_)
            factors = np.divide(factors, deviations, out=0 * factors, where=deviations > 0)
        loadings, dtype = self.components_ * factors[:, None], result_type(table)
        return self._map(table, lambda block: (block.values @ loadings.T).astype(dtype, copy=False))

    def inverse_transform(self, X: Any) -> Array:
        """Rows with the given scores. Whitening and scaling are undone; the ramp is not."""
        check_is_fitted(self)
        scores = check_array(X, dtype=[np.float64, np.float32])
        if scores.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {scores.shape[1]} columns of scores, but the fit has "
                f"{self.n_components_} components."
            )
        loadings = self.components_ if self.scale_ is None else self.components_ * self.scale_
        if self.whiten:
            loadings = loadings * np.sqrt(self.explained_variance_)[:, None]
        rows = scores @ loadings.astype(scores.dtype)
        rows += self.mean_
        return rows

    def get_covariance(self) -> Array:
        """The covariance of the probabilistic PCA model, in the units of X."""
        check_is_fitted(self)
        excess = np.maximum(self.explained_variance_ - self.noise_variance_, 0)
        covariance = (self.components_.T * excess) @ self.components_
        covariance.flat[:: len(covariance) + 1] += self.noise_variance_
        return (
            covariance if self.scale_ is None else covariance * np.outer(self.scale_, self.scale_)
        )

    def score_samples(self, X: Any) -> Array:
        """Each row's Gaussian log-likelihood under `get_covariance`, as in scikit-learn."""
        check_is_fitted(self)
        table = check_table(self, X, fitting=False)
        rest, noise = self.n_features_in_ - self.n_components_, self.noise_variance_
        variances = np.maximum(self.explained_variance_.astype(float), noise)
        if variances[-1] == 0 or (rest and noise == 0):
            return np.full(len(table), -np.inf)
        constant = self.n_features_in_ * np.log(2 * np.pi) + np.log(variances).sum()
        constant += rest * np.log(noise) if rest else 0
        constant += 0 if self.scale_ is None else 2 * np.log(self.scale_).sum()

        def log_likelihood(block: Block) -> Array:
            scores = block.project(self.components_)
            block.values -= scores.T @ self.components_
            outside = block.squared_norms() / noise if rest else 0
            return -(constant + (1 / variances) @ scores**2 + outside) / 2

        return self._map(table, log_likelihood)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, by which a grid search can choose `n_components`."""
        return float(self.score_samples(X).mean())

    def _map(self, table: Array, function: Any) -> Array:
        raw = ArraySample(table)
        sample: Sample = raw.shifted(self.mean_)
        if self.scale_ is not None:
            sample = sample.scaled(self.scale_.astype(float))

        def checked(block: Block) -> Array:
            # A sum is finite only if all its terms are, and costs far less than a mask.
            with np.errstate(over="ignore", invalid="ignore"):
                if not np.isfinite(block.values.sum()):
                    refuse_non_finite(raw, column_names(self))
                return function(block)

        return sample.map(checked)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
