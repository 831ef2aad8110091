"""From the resamples of a fit to error bars around a model's own attributes."""

from copy import copy
from numbers import Integral

import numpy as np

from steadypca.arrays import Array
from steadypca.estimators.fitting import Fit
from steadypca.estimators.hooks import Hooks
from steadypca.inference.dependence import Dependence, dependence_of_rows
from steadypca.inference.influence import influence
from steadypca.inference.resampling import Resampler
from steadypca.inference.uncertainty import LEADING_SPANS, Uncertainty
from steadypca.maths.angles import principal_angles

LEAST_OBSERVED = 0.01
"""Bars are divided by the share of cells that are not missing, which must therefore not be 0."""


def error_bars(model: Hooks, fit: Fit, confidence: float, block_length: int | None) -> Uncertainty:
    """Bars around `fit`, widened where the model's own components differ from it."""
    (rows, columns), seed, estimate = fit.table.storage.shape, fit.settings.seed, fit.estimate
    _check_block_length(block_length, rows)
    found = Dependence(1, False) if fit.repeats else dependence_of_rows(estimate)
    length = int(block_length or found.block_length)
    observed = max(1 - model.n_missing_ / (model.n_samples_ * columns), LEAST_OBSERVED)
    count = min(int(np.count_nonzero(model.explained_variance_)), len(estimate.spectrum.axes))
    resampler = Resampler(
        estimate, influence(estimate, count, length, observed, seed), confidence, seed
    )

    strays, spans = _strays_and_spans(resampler, *_both_axes(model, fit, count))
    lift = fit.space.lift if model._is_linear else lambda vectors: vectors[:, :0]
    angles, loadings = zip(*(resampler.axis(number, lift) for number in range(count)), strict=True)
    held = fit.trace / (fit.trace + getattr(model, "missed_variance_", 0))
    kept = model.n_components_
    variances = _padded(resampler.variances() * fit.screened.unit**2, kept, 0)
    shares = _padded(resampler.shares() * held, kept, 0)
    return Uncertainty(
        variances=_holding(variances, model.explained_variance_),
        shares=_holding(shares, model.explained_variance_ratio_),
        loadings=_loading_bars(model, fit, np.array(loadings)) if model._is_linear else None,
        subspace_angle=spans[count],
        leading_angles=np.array([spans[j] for j in spans if j <= LEADING_SPANS]),
        axis_angles=_padded(np.minimum(angles + strays, np.pi / 2), kept, np.pi / 2),
        ties=resampler.ties(),
        block_length=length,
        looks_sorted=found.sorted,
        confidence=confidence,
    )


def _check_block_length(length: int | None, rows: int) -> None:
    if not (length is None or (isinstance(length, Integral) and 1 <= length <= rows / 2)):
        raise ValueError(
            f"block_length={length!r} is not a whole number from 1 to half the {rows} rows."
        )


def _both_axes(model: Hooks, fit: Fit, count: int) -> tuple[Array, Array]:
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


def _strays_and_spans(
    resampler: Resampler, ours: Array, theirs: Array
) -> tuple[Array, dict[int, float]]:
    """Each axis's angle to the fit's, and by count of leading axes, a bound for their span."""
    chords = np.minimum(*(np.linalg.norm(ours - sign * theirs, axis=1) for sign in (1, -1)))
    spans = {}
    for j in [*range(1, min(len(ours), LEADING_SPANS + 1)), len(ours)]:
        stray = principal_angles(ours[:j].T, theirs[:j].T)[-1] if chords.any() else 0
        spans[j] = float(min(resampler.subspace_angle(j) + stray, np.pi / 2))
    return 2 * np.arcsin(chords / 2), spans


def _loading_bars(model: Hooks, fit: Fit, bars: Array) -> Array:
    """The (count, d, 2) bars on the fit's axes, with the signs and the layout of `components_`."""
    count, kept = len(bars), model.n_components_
    components = model.components_.reshape(kept, -1)
    axes = fit.space.lift(fit.estimate.spectrum.axes[:count])
    signs = np.copysign(1, np.vecdot(axes, components[:count]))
    bars = _padded(np.sort(bars * signs[:, None, None]), kept, [-1, 1])
    return _holding(bars, components).reshape(*model.components_.shape, 2)


def _padded(bars: Array, kept: int, null: float | list[float]) -> Array:
    """Components past the rank have no variance, and any direction."""
    return np.concatenate([bars, np.full((kept - len(bars), *bars.shape[1:]), null)])


def _holding(bars: Array, fitted: Array) -> Array:
    return np.stack([np.minimum(bars[..., 0], fitted), np.maximum(bars[..., 1], fitted)], -1)
