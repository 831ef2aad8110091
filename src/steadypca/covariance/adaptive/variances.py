"""The variances along given axes.

Damping far rows helps the axes, but the damped eigenvalues are not variances. So the variances
are measured again with nearly full weights, and the eigenvalues only serve to steady them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from steadypca.arrays import Array
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block, Sample

BATCH = 16
"""Axes are calibrated in fixed batches, so that asking for more never changes the first."""

MOST_SHIFT = 1.0
"""Standard errors by which steadying may move a measured variance."""

CONTRADICTION = (1.5, 5.0)
"""A variance contradicts the order of the axes when it exceeds an earlier one by this factor
and by this many standard errors."""


@dataclass(frozen=True)
class Measured:
    """Moments under the light weights.

    Attributes
    ----------
    variances, errors : (k,)
        Along the axes. The standard errors are those of the ratio to the damped eigenvalues.
    """

    mean: Array
    trace: float
    variances: Array
    errors: Array

    def contradicts_order(self) -> bool:
        variances, errors = self.variances[:BATCH], self.errors[:BATCH]
        factor, margin = CONTRADICTION
        lowest = np.minimum.accumulate(np.maximum(factor * variances, variances + margin * errors))
        return bool((variances - margin * errors > lowest).any())


def measure(
    sample: Sample, axes: Array, weigh: Callable[[Block], tuple[Array, Array, Array]], centred: bool
) -> Measured:
    """One pass. `weigh` gives a block's squared norms, light weights and damped weights."""

    def moments(block: Block) -> tuple[float, Array, float, Array, Array]:
        squares, light, damped = weigh(block)
        weights = np.array([light, damped]) * block.weights
        scores = block.project(axes)
        scores *= scores
        second = weights @ scores.T
        scores *= scores
        fourth = (weights[[0, 0, 1]] * weights[[0, 1, 1]]) @ scores.T
        return weights[0].sum(), block.combine(weights[0]), weights[0] @ squares, second, fourth

    total, sums, trace, (light, damped), fourth = sample.reduce(moments)
    mean, ratio, rows = centred * sums / total, light / damped, sample.count - centred
    spread = np.maximum(fourth[0] - 2 * ratio * fourth[1] + ratio**2 * fourth[2], 0)
    variances = (light - total * (axes @ mean) ** 2) / rows
    return Measured(mean, (trace - total * mean @ mean) / rows, variances, np.sqrt(spread) / rows)


def calibrate(damped: Spectrum, measured: Measured) -> Spectrum:
    """Give the damped spectrum's axes their variances, in descending order.

    Axes beyond the measured ones share the remaining trace in proportion to their eigenvalues.
    """
    count = len(measured.variances)
    variances = damped.variances.copy()
    for start in range(0, count, BATCH):
        batch = slice(start, min(start + BATCH, count))
        variances[batch] = _steadied(
            damped.variances[batch], measured.variances[batch], measured.errors[batch]
        )
    if count < len(variances):
        remaining = max(damped.trace - damped.variances[:count].sum(), variances[count:].sum())
        gain = (measured.trace - measured.variances.sum()) / remaining
        variances[count:] *= max(gain, 1)  # Lighter weights cannot lose variance.
    variances = np.minimum.accumulate(variances)
    return Spectrum(variances, damped.axes, max(measured.trace, float(variances.sum())))


def _steadied(eigenvalues: Array, variances: Array, errors: Array) -> Array:
    """Shrink towards a line in the eigenvalues as James and Stein would, keeping the sum."""
    steadied = variances
    if len(variances) > 2:
        # An axis that no far row happened to hit understates its own noise.
        typical = np.sort(errors / variances)[len(errors) // 2]
        errors = np.maximum(errors, max(typical, 1e-6) * variances)
        design = np.array([eigenvalues / eigenvalues[0], np.ones(len(errors))]).T / errors[:, None]
        design /= design.max(axis=0)
        misfit = variances / errors - design @ nnls(design, variances / errors)[0]
        freedom = len(variances) - 2
        pull = freedom / max(misfit @ misfit, freedom)
        moved = variances - errors * np.clip(pull * misfit, -MOST_SHIFT, MOST_SHIFT)
        steadied = np.maximum(moved, variances / 2)
    steadied = isotonic_regression(steadied, increasing=False).x
    return steadied * (variances.sum() / steadied.sum())
