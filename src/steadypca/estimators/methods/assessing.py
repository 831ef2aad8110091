"""The `uncertainty` and `stability_curve` methods of the PCA classes."""

import warnings
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.devices import portable
from steadypca.estimators.fitting import Fit, Settings, fit_table
from steadypca.estimators.fitting.cutting import spectrum_with_noise
from steadypca.estimators.hooks import Hooks
from steadypca.estimators.inputs.parameters import check_confidence
from steadypca.inference.dependence import SERIES, Dependence, dependence
from steadypca.inference.influence import influence
from steadypca.inference.resampling import Resampler
from steadypca.inference.uncertainty import OVERRIDE, SORTED, Uncertainty
from steadypca.maths.angles import principal_angles
from steadypca.maths.stability import StabilityCurve, stability_curve
from steadypca.samples import Block
from steadypca.samples.progress import progress as showing
from steadypca.samples.threads import blas

SPARE_AXES = 32
"""Solved for beyond the kept ones, so that the nearest gaps are known one by one."""

LEADING_SPANS = 10

SERIES_ROWS = 200_000
"""The most consecutive rows in which dependence is looked for."""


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
    # Pairs have no order in time. The bars of a centred fit are widened to hold the model.
    twin = copy(model).set_params(random_state=model.tuning_["seed"], center=bool(model.center))
    twin._seed = twin.random_state
    if table.imputed:  # With expectations, which vary too little. A fit draws the missing parts.
        table = twin._table(X, fitting=True, sample_weight=sample_weight)
    # The whole spectrum is asked for with None. A large table gives the part around the cut.
    settings, reach = Settings.of(twin), lambda _: (model.n_components_, 0)
    return fit_table(table, settings, components, twin, reach, SPARE_AXES)


def error_bars(model: Any, fit: Fit, confidence: float, block_length: int | None) -> Uncertainty:
    """Bars around `fit`, widened where the model's own components differ from it."""
    rows, seed, estimate = fit.table.storage.shape[0], fit.settings.seed, fit.estimate
    if not (
        block_length is None
        or (isinstance(block_length, Integral) and 1 <= block_length <= rows / 2)
    ):
        raise ValueError(
            f"block_length={block_length!r} is not a whole number from 1 to half the {rows} rows."
        )
    found = Dependence(1, False) if fit.repeats else _dependence(fit)
    length = int(block_length or found.block_length)
    kept = model.n_components_
    observed = max(1 - model.n_missing_ / (model.n_samples_ * fit.table.storage.shape[1]), 0.01)
    count = min(int(np.count_nonzero(model.explained_variance_)), len(estimate.spectrum.axes))
    resampler = Resampler(
        estimate, influence(estimate, count, length, observed, seed), confidence, seed
    )

    ours, theirs = _both_axes(model, fit, count)
    chords = np.minimum(*(np.linalg.norm(ours - sign * theirs, axis=1) for sign in (1, -1)))
    strays = 2 * np.arcsin(chords / 2)
    spans = {}
    for j in [*range(1, min(count, LEADING_SPANS + 1)), count]:
        stray = principal_angles(ours[:j].T, theirs[:j].T)[-1] if chords.any() else 0
        spans[j] = float(min(resampler.subspace_angle(j) + stray, np.pi / 2))
    held = fit.trace / (fit.trace + getattr(model, "missed_variance_", 0))
    has_loadings = model._is_linear
    lift = fit.space.lift if has_loadings else lambda vectors: vectors[:, :0]
    angles, loadings = zip(*(resampler.axis(number, lift) for number in range(count)), strict=True)

    def padded(bars: Array, null: float) -> Array:
        """Components past the rank have no variance, and any direction."""
        return np.concatenate([bars, np.full((kept - count, *bars.shape[1:]), null)])

    def holding(bars: Array, fitted: Array) -> Array:
        return np.stack([np.minimum(bars[..., 0], fitted), np.maximum(bars[..., 1], fitted)], -1)

    loading_bars = None
    if has_loadings:
        components = model.components_.reshape(kept, -1)
        signs = np.copysign(1, np.vecdot(lift(estimate.spectrum.axes[:count]), components[:count]))
        loading_bars = padded(np.sort(np.array(loadings) * signs[:, None, None]), 0)
        loading_bars[count:] = [-1, 1]
        loading_bars = holding(loading_bars, components).reshape(*model.components_.shape, 2)
    labels = resampler.clusters
    groups = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return Uncertainty(
        holding(padded(resampler.variances() * fit.screened.unit**2, 0), model.explained_variance_),
        holding(padded(resampler.shares() * held, 0), model.explained_variance_ratio_),
        loading_bars,
        spans[count],
        np.array([spans[j] for j in spans if j <= LEADING_SPANS]),
        padded(np.minimum(angles + strays, np.pi / 2), np.pi / 2),
        [tuple(group.tolist()) for group in groups if len(group) > 1],
        length,
        found.sorted,
        confidence,
    )


def _dependence(fit: Fit) -> Dependence:
    """One pass. A long table is judged by a stretch, and by rows spread over its whole length."""
    sample, axes = fit.estimate.sample, fit.estimate.spectrum.axes[:SERIES]
    shifts = axes @ (fit.estimate.centre - fit.estimate.origin)
    stride = -(-sample.shape[0] // SERIES_ROWS)
    first = (sample.shape[0] - SERIES_ROWS) // 2

    def gather(block: Block) -> tuple[list[Array], list[Array]]:
        scores = (block.project(axes).T - shifts) * (block.weights > 0)[:, None]
        within = (first <= block.rows) & (block.rows < first + SERIES_ROWS)
        return [scores[within]], [scores[(block.rows % stride == 0) & (stride > 1)]]

    near, far = (dependence(np.vstack(parts)) for parts in sample.reduce(gather))
    length = max(near.block_length, stride * far.block_length if far.block_length > 1 else 1)
    return Dependence(length, near.sorted or far.sorted)


def _both_axes(model: Any, fit: Fit, count: int) -> tuple[Array, Array]:
    """The model's axes and the fit's, in one orthonormal basis.

    They are equal unless the model was aligned, centred by pairs, or fitted to other rows.
    """
    twin = copy(model)
    twin._keep_axes(fit, fit.spectrum(count), count)
    ours, theirs = (each._embed(fit.table)[1][:count] for each in (model, twin))
    if not model._is_linear and not (
        ours.shape == theirs.shape and fit.table.storage.shape[0] == model.n_samples_
    ):
        raise ValueError("A kernel's error bars need the very rows that it was fitted to.")
    return ours, theirs
