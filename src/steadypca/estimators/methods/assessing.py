"""The `uncertainty` and `stability_curve` methods of the PCA classes."""

import warnings
from copy import copy
from typing import Any

from sklearn.utils.validation import check_is_fitted

from steadypca.estimators.devices import portable
from steadypca.estimators.fitting import Fit, Settings, fit_table
from steadypca.estimators.fitting.cutting import spectrum_with_noise
from steadypca.estimators.hooks import Hooks
from steadypca.estimators.inputs.parameters import check_confidence
from steadypca.estimators.methods.error_bars import error_bars
from steadypca.inference.uncertainty import OVERRIDE, SORTED, Uncertainty
from steadypca.maths.stability import StabilityCurve, stability_curve
from steadypca.samples.progress import progress as showing
from steadypca.samples.threads import blas

SPARE_AXES = 32
"""Solved for beyond the kept ones, so that the nearest gaps are known one by one."""


class Assessing(Hooks):
    """How far a fitted `BasePCA` can be trusted.

    The model keeps no rows and no row weights' rule, so each method repeats the fit once.
    """

    @portable
    def uncertainty(
        self,
        X: Any,
        confidence: float = 0.95,
        *,
        block_length: int | None = None,
        sample_weight: Any = None,
        progress: bool | None = None,
    ) -> Uncertainty:
        """Error bars on the variances, shares, loadings and subspace, by resampling.

        Parameters
        ----------
        X : (n_samples, n_features)
            The rows that were fitted. Their order is taken as time.
        confidence : float, default=0.95
        block_length : int, optional
            How many consecutive rows to resample together; 1 if rows are independent. By default
            it is chosen from the serial dependence of the scores and their squares.
        sample_weight : (n_samples,), optional
            As given to `fit`. Weighted rows are taken as independent.
        progress : bool, optional
            By default a long run shows a bar in a terminal or a notebook.

        Returns
        -------
        Uncertainty
            Print it for a summary.
        """
        check_is_fitted(self)
        check_confidence(confidence)
        with showing("Error bars", progress), blas.single_threaded():
            fit = _refit(self, X, sample_weight, self.n_components_)
            bars = error_bars(self, fit, float(confidence), block_length)
        if bars.looks_sorted and block_length is None:
            warnings.warn(f"{SORTED} {OVERRIDE}", stacklevel=3)
        return bars

    @portable
    def stability_curve(self, X: Any, *, sample_weight: Any = None) -> StabilityCurve:
        """For hard and for soft cuts, the variance kept and the movement between samples.

        X holds the rows that were fitted. "auto" chooses from this curve.
        """
        check_is_fitted(self)
        with blas.single_threaded():
            noise, extent = spectrum_with_noise(_refit(self, X, sample_weight, None))
            return stability_curve(noise, extent.trace, self.cut_)


def _refit(model: Hooks, X: Any, sample_weight: Any, components: int | None) -> Fit:
    if model.weighted_ and sample_weight is None:
        raise ValueError("The model was fitted with sample_weight. Pass the same weights here.")
    table = model._table(X, fitting=False, sample_weight=sample_weight)
    if len(table.storage) < 2:
        raise ValueError("X has a single row. Pass the rows that the model was fitted to.")
    # Pairs have no order in time. The bars of a centred fit are widened to hold the model.
    twin = copy(model).set_params(random_state=model.tuning_["seed"], center=bool(model.center))
    twin._seed = twin.random_state
    if table.imputed:  # With expectations, which vary too little. A fit draws the missing parts.
        table = twin._table(X, fitting=True, sample_weight=sample_weight)
    # The whole spectrum is asked for with None. A large table gives the part around the cut.
    settings, reach = Settings.of(twin), lambda _: (model.n_components_, 0)
    return fit_table(table, settings, components, twin, reach, SPARE_AXES)
