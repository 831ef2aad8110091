"""From a summary to an estimate.

The pooled estimates of the stretches have little noise under heavy tails, but their bias does not
shrink as the stream grows. The exact moments have no bias, and more noise. So the pooled axes are
taken for as long as the moments cannot tell them from the true ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.scatter import effective_rows, solve
from steadypca.covariance.stream.summary import Summary
from steadypca.covariance.truncated import BUDGET, clip_level
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.sample import NO_ROWS, Counting

FALSE_ALARM = 0.001
"""The chance that sound pooled axes are given up. Under heavy tails that is the costly mistake."""


@dataclass(frozen=True, eq=False)
class Listed:
    """Gives each row the weight that is listed under its number."""

    weights: Array

    def __call__(self, block: Block) -> Array:
        return self.weights[block.rows]


def column_scales(summary: Summary, centred: bool, clip: float) -> Array:
    """Standard deviations, with the few farthest cells of a column clipped at `clip` of them."""
    near, far = summary.near, summary.far
    centre = centred * near.mean
    deviations = far.values - centre
    if clip < np.inf and len(far) > BUDGET:
        limits = clip * np.sqrt(near.about(centred).diagonal() / near.count)
        limits = np.maximum(limits, np.sort(np.abs(deviations), axis=0)[-1 - BUDGET])
        limits[limits == 0] = np.inf  # Those cells are all the variance that the column has.
        deviations = np.clip(deviations, -limits, limits)
    squares = near.about(centred).diagonal() + far.frequencies @ deviations**2
    squares -= centred * (far.frequencies @ deviations) ** 2 / summary.count
    return np.sqrt(np.maximum(squares, 0) / (summary.count - centred))


def conclude(
    summary: Summary, scales: Array, request: Request, *, budget: int, pool: bool
) -> Estimate:
    """The estimate for the rows divided by `scales`, of which fewer than `budget` are truncated.

    Its sample holds a few thousand typical rows, each of which counts for many observations.
    """
    centred, count, far = request.centred, summary.count, len(summary.far)
    origin, units = centred * summary.near.mean, np.outer(scales, scales)
    rows, stands_for = summary.sample()
    values = (rows.values - origin) / scales
    masses = rows.frequencies * np.vecdot(values, values)
    others = float(stands_for[far:] @ masses[far:] ** 2)
    level = clip_level(masses[:far], others, budget, summary.rows)
    light = np.append(1 / np.maximum(masses[:far] / level, 1), np.ones(len(rows) - far))

    moments = summary.near + summary.far.moments(light[:far])
    summed = moments.about(centred) / units
    # The variance of a sum is the sum of its terms' squares, which the sample estimates.
    loudness = stands_for * rows.frequencies * light**2
    steady = effective_rows(summed, float(loudness @ np.vecdot(values, values) ** 2), count)

    typical = summary.typical(request.seed)
    one = len(typical) / count
    sample = Sample(InMemory(typical.values), Counting(NO_ROWS, None, one), origin, 1 / scales)
    typical_masses = typical.frequencies * sample.whole().squared_norms()
    truncation = Listed(1 / np.maximum(typical_masses / level, 1))
    centre, divisor = centred * moments.mean / scales, count - centred

    def estimate(spectrum: Spectrum, weighted: Spectrum, rule: Listed, rows: float) -> Estimate:
        pooled = rule is not truncation
        return Estimate(
            spectrum,
            centre,
            sample,
            origin / scales,
            rule,
            weighted,
            centre,
            rows * one,
            truncation if pooled else None,
            {"pooled": float(pooled)},
        )

    if pool:
        pooled = solve(summary.pooled.about(centred) / (units * summary.pooled.count), None)
        turned = pooled.axes @ summed @ pooled.axes.T
        variances, scores = turned.diagonal() / divisor, values @ pooled.axes.T
        order = np.argsort(-variances)[: np.count_nonzero(variances > 0)]
        measured = Spectrum(variances[order], pooled.axes[order], np.trace(summed) / divisor)
        if measured.is_complete and _is_diagonal(turned, scores, loudness * rows.frequencies):
            return estimate(measured, pooled, Listed(typical.trust), summary.steady_rows)
    spectrum = solve(summed / divisor, request.components)
    return estimate(spectrum, spectrum, truncation, steady)


def _is_diagonal(summed: Array, scores: Array, loudness: Array) -> bool:
    """Whether noise explains the entries off the diagonal: singly, and axis by axis."""
    size, squares = len(summed), np.square(scores)
    if size < 2:
        return True
    noise = (squares.T * loudness) @ squares
    excess = np.divide(summed**2, noise, out=np.zeros_like(noise), where=noise > 0)
    np.fill_diagonal(excess, 0)
    pairs = size * (size - 1) / 2
    return bool(
        excess.max() < chdtri(1, FALSE_ALARM / pairs)
        and excess.sum(axis=1).max() < chdtri(size - 1, FALSE_ALARM / size)
    )
