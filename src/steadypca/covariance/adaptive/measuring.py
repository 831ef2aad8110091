"""The last pass: moments along the damped estimate's axes, with and without the damping."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.adaptive.witness import Witness
from steadypca.covariance.estimate import Estimate, Request, RowRule
from steadypca.samples import Block

BATCH = 15
"""Axes are calibrated in fixed batches, so that asking for more never changes the first.
With the witness that makes 16 directions, a size at which BLAS is at its best."""

EVERY = 20
MEASURED = np.r_[:EVERY, (EVERY * 1.6 ** np.arange(1, 40)).round().astype(np.intp) - 1]
"""The axes that are measured: every one of the first, then ever fewer. Measuring
them all would cost twice as much as the covariance matrix."""

LEADING = 3
"""Axes whose steadiness is compared under the two weightings."""


@dataclass(frozen=True)
class Measured:
    """Moments under the light weights, along k directions.

    Attributes
    ----------
    places : (j,) int
        Which axes the first j directions are. One more, if any, is the witness's.
    variances, errors, damped : (k,)
        With the standard errors of their ratios to the `damped` variances.
    noise : float
        The expected squared error of the whole light covariance.
    turning : (2, LEADING)
        To first order, the squared angle by which each leading axis turns towards a minor one:
        under the light weights, and under the damped ones.
    """

    mean: Array
    trace: float
    directions: Array
    places: Index
    variances: Array
    errors: Array
    damped: Array
    noise: float
    turning: Array


def to_solve(components: int | None) -> int | None:
    """How many axes it takes to give `components` of them their variances."""
    return components and int(MEASURED[np.searchsorted(MEASURED, max(components, BATCH) - 1)]) + 1


def measure(
    damped: Estimate, light: RowRule, witness: Witness | None, request: Request
) -> Measured:
    count = len(damped.spectrum.axes[: request.components])
    places = np.append(MEASURED[: MEASURED.searchsorted(count - 1)], count - 1)
    axes, rule = damped.spectrum.axes[places], damped.rule
    if witness is not None:
        axes = np.vstack([axes, witness.direction])
    first = min(len(places), BATCH)
    leading, minor = min(LEADING, first // 2), np.zeros(len(axes))
    minor[first // 2 : first] = 1 / (first - first // 2)

    def moments(block: Block) -> tuple[Array, ...]:
        ruled = np.array([light(block), rule(block)])
        weights = ruled * block.weights
        mass = weights[0] * block.squared_norms()
        squares = np.square(block.project(axes))
        second = weights @ squares.T
        products = weights[[0, 0, 1]] * ruled[[0, 1, 1]]
        crossed = (products[::2] * (minor @ squares)) @ squares[:leading].T
        fourth = products @ np.square(squares, out=squares).T
        totals = np.array([weights[0].sum(), mass.sum(), mass @ mass])
        return totals, block.combine(weights[0]), second, fourth, crossed

    (total, trace, noise), sums, second, fourth, crossed = damped.sample.reduce(moments)
    mean, rows = request.centred * sums / total, damped.sample.divisor(request.centred)
    variances = second[0] - total * (axes @ mean) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = second[0] / second[1]
        turning = crossed / np.square(second[:, :leading] - (second @ minor)[:, None])
    spread = fourth[0] - 2 * ratio * fourth[1] + ratio**2 * fourth[2]
    if witness is not None:
        variances[-1] -= witness.own
        spread[-1] = fourth[0, -1] - witness.own**2
    errors = np.sqrt(np.maximum(spread, 0)) / rows
    trace = (trace - total * mean @ mean) / rows
    return Measured(
        mean, trace, axes, places, variances / rows, errors, second[1], noise / rows**2, turning
    )
