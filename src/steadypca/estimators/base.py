"""What the PCA classes share. Each of them only fills in the `Hooks` for its space."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.devices import move_fit, portable
from steadypca.estimators.fitting import Fit, Settings, fit_table, record_rows
from steadypca.estimators.fitting.cutting import Cutter, parse_cut
from steadypca.estimators.fitting.serving import guarded
from steadypca.estimators.inputs.parameters import FLAGS, check_choice
from steadypca.estimators.inputs.tables import Table
from steadypca.estimators.methods.assessing import Assessing
from steadypca.estimators.methods.certifying import Certifying
from steadypca.estimators.methods.turning import Turning
from steadypca.estimators.saving import Saving
from steadypca.estimators.streams.streaming import end_stream
from steadypca.samples import Block, Sample
from steadypca.samples.device import Device, DeviceBlock, project_rows, to_host
from steadypca.samples.threads import blas
from steadypca.screen import refuse_non_finite
from steadypca.screen.columns import refuse_infinity
from steadypca.screen.filling import fills_gaps, map_expected

SHOWN_BEYOND = 20
"""Variances past the cut that a model remembers, where the solver found them."""


class BasePCA(
    Assessing,
    Certifying,
    Saving,
    Turning,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Fit, cut and transform, in whatever space a subclass supplies."""

    n_components: Any
    ramp: Any
    whiten: bool
    n_missing_: int

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components.

        Parameters
        ----------
        X : (n_samples, n_features)
        y : ignored
        sample_weight : (n_samples,), optional
            Frequencies: a row of weight 3 counts as three equal rows.
        """
        self._fit(X, sample_weight)
        move_fit(self, Device.of(X))
        return self

    def _fit(self, X: Any, sample_weight: Any = None, spare: int = 0) -> Fit:
        """`spare` more axes are solved for than the cut needs, for error bars."""
        settings = Settings.of(self)
        self._seed = settings.seed  # Drawn once, also for the table and the space.
        check_choice("whiten", self.whiten, FLAGS)
        end_stream(self)
        with blas.single_threaded():
            table = self._table(X, fitting=True, sample_weight=sample_weight)
            cutter = parse_cut(self.n_components, self.ramp, self._most_components(table))
            fit = fit_table(table, settings, cutter.needed, self, cutter.reach, spare)
            self._adopt(fit, cutter)
        return fit

    def _adopt(self, fit: Fit, cutter: Cutter) -> None:
        cut = cutter(fit)
        count, dtype = len(cut.weights), fit.table.dtype
        spectrum = fit.spectrum(count)
        variances = np.zeros(count)
        variances[: len(spectrum.variances)] = spectrum.variances

        self._keep_axes(fit, spectrum, count)
        self.explained_variance_ = variances.astype(dtype)
        self.explained_variance_ratio_ = (variances / fit.trace).astype(dtype)
        self.leading_variances_ = fit.variances[: count + SHOWN_BEYOND]
        self.effective_rows_ = fit.estimate.effective_rows / fit.estimate.sample.counting.one
        self.total_variance_ = fit.trace
        self.component_weights_ = cut.weights.astype(dtype)
        self.cut_ = cut
        self.__dict__.pop("uncertainty_", None)  # Saved error bars belong to the earlier fit.
        self.n_components_ = count
        self.n_samples_ = fit.table.storage.shape[0]
        self.weighted_ = fit.table.frequencies is not None
        degrees = fit.observations - fit.settings.centred
        self.singular_values_ = (np.sqrt(variances) * degrees**0.5).astype(dtype)
        left = cutter.most - count
        self.noise_variance_ = max(fit.trace - variances.sum(), 0) / left if left else 0.0
        record_rows(self, fit)

    @portable
    def transform(self, X: Any) -> Array:
        """The centred rows' scores on the components, times `component_weights_`.

        A Dask array or frame gives a lazy Dask array.
        """
        check_is_fitted(self)
        return self._scores(self._table(X, fitting=False))

    def _scores(self, table: Table, count: int | None = None) -> Array:
        sample, axes = self._embed(table if table.storage.local else guarded(table))
        factors = self.component_weights_.astype(float)
        if self.whiten:
            deviations = np.sqrt(self.explained_variance_)
            factors = np.divide(factors, deviations, out=0 * factors, where=deviations > 0)
        loadings, dtype = (axes * factors[:, None])[:count], table.dtype

        def scores(block: Block) -> Array:
            return block.project(loadings).T.astype(dtype, "C")

        if sample.storage.block is DeviceBlock:
            result, finite = project_rows(sample, loadings, dtype)
            if not finite:
                refuse_non_finite(Sample(table.storage), table.names)
            return result
        if table.storage.local:
            return map_rows(table, sample, scores)
        return sample.defer(scores, len(loadings), dtype)

    def _plain_scores(self, X: Any) -> Array:
        """Scores from `transform`, checked and no longer whitened."""
        check_is_fitted(self)
        scores = check_array(to_host(X), dtype=[np.float64, np.float32])
        if scores.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {scores.shape[1]} columns of scores, but the fit has "
                f"{self.n_components_} components."
            )
        deviations = np.sqrt(self.explained_variance_, dtype=scores.dtype)
        return scores * deviations if self.whiten else scores

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "explained_variance_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def map_rows(table: Table, sample: Sample, function: Callable[[Block], Array]) -> Array:
    """One pass over the embedded rows of `table`, which refuses any cell that it cannot use."""

    def quietly(block: Block) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return function(block)

    result = map_expected(sample, quietly)
    with np.errstate(over="ignore", invalid="ignore"):
        # A cell that is not finite spoils its row's result, and results are fewer than cells.
        if not np.isfinite(result.sum()):
            # So may a far row, and the missing cells of other rows are then not to blame.
            refuse = refuse_infinity if fills_gaps(sample.storage) else refuse_non_finite
            refuse(Sample(table.storage), table.names)
    return result
