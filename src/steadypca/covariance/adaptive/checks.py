"""Three signs that damping far rows has done harm, which the evidence cannot see."""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.adaptive.measuring import BATCH, Measured

CONTRADICTION = (1.5, 5.0)
"""A variance contradicts the order of the axes when it exceeds an earlier one by this factor
and by this many standard errors."""

NOISIER = 1.2
"""By how much damping may raise the axes' noise. Except where the signal comes in bursts, it
raises it by under 1.1 on every law of the benchmark."""


def misled(measured: Measured, damped_mean: Array) -> bool:
    return _out_of_order(measured) or _noisier(measured) or _off_centre(measured, damped_mean)


def _out_of_order(measured: Measured) -> bool:
    """A direction clearly has more variance than one that the damping ranks above it."""
    order = (-measured.damped).argsort(kind="stable")
    order = order[(order < BATCH) | (order == len(measured.places))]
    order = order[measured.variances[order] > measured.errors[order]]
    variances, (factor, margin) = measured.variances[order], CONTRADICTION
    # On a log scale, ten rows can prove a variance a thousand times too large.
    logs, doubts = np.log(variances), np.square(margin * measured.errors[order] / variances)
    rises = np.tril(logs[:, None] - logs)
    return bool(((rises > np.log(factor)) & (rises**2 > doubts[:, None] + doubts)).any())


def _noisier(measured: Measured) -> bool:
    """The far rows hold the signal, and the leading axes are steadier with them."""
    light, damped = measured.turning
    return bool(damped.prod() > (NOISIER * light).prod())


def _off_centre(measured: Measured, damped_mean: Array) -> bool:
    """Moving the centre by m adds m m', which turns the axes by more than sampling does."""
    squares = np.square(measured.directions[: len(measured.places)] @ (damped_mean - measured.mean))
    return bool(squares.sum() ** 2 - squares @ squares > measured.noise)
