"""The variances along given axes.

Damping far rows helps the axes, but the damped eigenvalues are not variances. So the variances
are measured again with nearly full weights, and the eigenvalues only serve to steady them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from steadypca.arrays import Array, Index
from steadypca.covariance.adaptive.witness import Witness
from steadypca.covariance.estimate import Estimate, Request, RowRule
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block

BATCH = 16
"""Axes are calibrated in fixed batches, so that asking for more never changes the first."""

EVERY = 24
MEASURED = np.r_[:EVERY, (EVERY * 2 ** (np.arange(1, 60) / 2)).round().astype(np.intp) - 1]
"""The axes that are measured: every one of the first, then two for each doubling. Measuring
them all would cost twice as much as the covariance matrix."""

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
    places, variances, errors : (k,)
        For the measured axes. The standard errors are those of the ratio to the damped eigenvalues.
    contradiction : bool
        Whether a direction clearly has more variance than one that the damping ranks above it.
    """

    mean: Array
    trace: float
    places: Index
    variances: Array
    errors: Array
    contradiction: bool


def to_solve(components: int | None) -> int | None:
    """How many axes it takes to give `components` of them their variances."""
    return components and int(MEASURED[np.searchsorted(MEASURED, max(components, BATCH) - 1)]) + 1


def measure(damped: Estimate, light: RowRule, witness: Witness | None, request: Request) -> Measured:
    """One pass along some of the damped estimate's axes, and along the witness."""
    count = len(damped.spectrum.axes[: request.components])
    places = np.append(MEASURED[count - 1 > MEASURED], count - 1)
    axes, rule = damped.spectrum.axes[places], damped.rule
    if witness is not None:
        axes = np.vstack([axes, witness.direction])

    def moments(block: Block) -> tuple[float, Array, float, Array, Array]:
        ruled = np.array([light(block), rule(block)])
        weights = ruled * block.weights
        scores = block.project(axes)
        scores *= scores
        second = weights @ scores.T
        scores *= scores
        fourth = (weights[[0, 0, 1]] * ruled[[0, 1, 1]]) @ scores.T
        trace = weights[0] @ block.squared_norms()
        return weights[0].sum(), block.combine(weights[0]), trace, second, fourth

    total, sums, trace, (lightly, heavily), fourth = damped.sample.reduce(moments)
    mean, rows = request.centred * sums / total, damped.sample.divisor(request.centred)
    ratio = lightly / heavily
    spread = np.maximum(fourth[0] - 2 * ratio * fourth[1] + ratio**2 * fourth[2], 0)
    variances = (lightly - total * (axes @ mean) ** 2) / rows
    trace = (trace - total * mean @ mean) / rows
    errors, known = np.sqrt(spread) / rows, len(places)
    order = np.arange(min(known, BATCH))
    if witness is not None:
        variances[-1] -= witness.own / rows
        errors[-1] = np.sqrt(max(fourth[0, -1] - witness.own**2, 0)) / rows
        # Its place in the order is by its damped variance.
        order = np.insert(order, np.count_nonzero(heavily[order] > heavily[-1]), known)
        order = order[variances[order] > 1e-9 * lightly[order] / rows]
    contradiction = _contradicts_order(variances[order], errors[order])
    return Measured(mean, trace, places, variances[:known], errors[:known], contradiction)


def _contradicts_order(variances: Array, errors: Array) -> bool:
    """On a log scale, so that ten rows can prove a variance a thousand times too large."""
    factor, margin = CONTRADICTION
    logs, doubts = np.log(variances), np.square(errors / variances)
    rises = np.tril(logs[:, None] - logs)
    return bool(((rises > np.log(factor)) & (rises**2 > margin**2 * (doubts[:, None] + doubts))).any())


def calibrate(damped: Spectrum, measured: Measured) -> Spectrum:
    """Give the damped spectrum's axes their variances, in descending order.

    Between two measured axes, the variance is linear in the eigenvalue.
    """
    eigenvalues = damped.variances[: measured.places[-1] + 1]
    known, steadied = eigenvalues[measured.places], np.empty(len(measured.places))
    for start in range(0, len(known), BATCH):
        batch = slice(start, start + BATCH)
        steadied[batch] = _steadied(known[batch], measured.variances[batch], measured.errors[batch])
    variances = np.interp(-eigenvalues, -known, steadied)
    variances[measured.places] = steadied
    np.minimum.accumulate(variances, out=variances)

    if len(variances) > BATCH and eigenvalues.sum() >= (1 - 1e-9) * damped.trace:
        # With every axis at hand, the later variances must make up the trace, and stay in order.
        tail, ceiling = variances[BATCH:], variances[BATCH - 1]
        wanted = measured.trace - variances[:BATCH].sum()
        if abs(wanted - tail.sum()) > 1e-12 * measured.trace:
            gains = (wanted - ceiling * np.arange(len(tail))) / np.cumsum(tail[::-1])[::-1]
            tail[:] = np.minimum(tail * np.clip(gains.max(), 0.5, 2), ceiling)
    trace = max(measured.trace, float(variances.sum()))
    return Spectrum(variances, damped.axes[: len(variances)], trace)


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
