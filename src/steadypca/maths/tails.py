"""How far the upper tail of some squared distances plausibly reaches.

Above a threshold, the squared radius of a Gaussian or Student-t row is close to a generalised
Pareto variable, and in the plane it is exactly one. Its scale and shape are averaged over a grid
by their likelihood, so that the fewer the rows, the farther the tail is allowed to reach.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax, xlogy

from steadypca.arrays import Array, Index
from steadypca.maths.valleys import FEWEST, valley_before

EDGES = np.append(0, np.geomspace(0.05, 1e6, 120))
"""Of the bins in which values over the threshold are counted, in units of a typical one."""

SCALES = np.geomspace(0.2, 20, 40)
SHAPES = np.linspace(0.01, 1.6, 14)

USUAL_SHAPE, RELUCTANCE = 2 / 3, 5.0
"""Student's t has the shape 2 / degrees of freedom. Past that of t(3) the prior falls at this
rate: a skewed law can earn a longer tail, but a few rows are not granted one."""

TRUSTED = 500
"""No more values than this count as evidence, since the family is only close to the truth."""

OUTNUMBER = 4
"""Values are foreign where they outnumber the tail's own by this factor."""

DOUBT, DOUBT_PER_ROW = 4.0, 0.75
"""The evidence that a group needs. Chernoff's bound is slack, so the first is about one in 200.
The second keeps a search from splitting clean samples of 40 rows, in simulations."""

STRAYS = 3
"""A search may have drawn so many values out of the tail. A wide gap is worth more than they."""

SPRINKLING = 0.01
"""So small a share of values needs no mode of its own: to pass the tail's reach is enough."""

LEAP = 4.0
"""Nor does a group whose median lies so many times farther out than the last other value. A tail
that did so would lack even the moment of order one half."""

SPIKE = 10.0
"""Gaussian lengths end within 5 of their interquartile ranges. Past this many they are a spike,
as where most cells are zero, and no yardstick for a leap."""

TAIL_VALUES, TAIL_DEPTH = 100, 5
"""A quantile is read from at least so many values, and so many times those that lie beyond it."""

TIED = 1 + 1e-9
"""Equal rows may get distances that differ by rounding."""

_shapes, _scales = (grid.ravel() for grid in np.meshgrid(SHAPES, SCALES))
_LOG_PRIOR = -RELUCTANCE * np.maximum(_shapes - USUAL_SHAPE, 0)
_LOG_SURVIVAL = -np.log1p(np.outer(EDGES, _shapes / _scales)) / _shapes
_SURVIVAL = np.exp(_LOG_SURVIVAL)
_LOG_BINS = _LOG_SURVIVAL[:-1] + np.log(-np.expm1(np.diff(_LOG_SURVIVAL, axis=0)))
_LOG_INSIDE = np.log1p(-_SURVIVAL[1:])


class Excess(NamedTuple):
    """A limit, and minus the log of the chance that the tail puts as many values beyond it."""

    limit: float = np.inf
    evidence: float = 0.0


def excess(squares: Array, most: float, freedom: int = 0, far: float = np.inf) -> Excess:
    """Where a group of at most `most` values begins that the tail of the others cannot explain.

    Each bin's edge is tried as the limit, with the tail fitted to the values inside it alone. Of
    those with enough evidence, the one with the greatest surplus beyond it is taken. If a search
    has chosen the values, each of up to `freedom` members of the group must add to that evidence.
    An unbroken continuum is no group, however badly the tail fits it, unless it leaps past the
    others and most of its lengths exceed `far`.
    """
    ordered = np.sort(squares)
    threshold = ordered[(len(ordered) - int(most)) // 2] * TIED
    over = ordered[ordered > threshold] - threshold
    if not len(over) or most < 1:
        return Excess()
    unit = over[max(len(over) - int(most), len(over) // 2) // 2]

    inside = np.searchsorted(over, unit * EDGES[1:])
    inside = inside[: np.count_nonzero(inside < len(over)) + 1]
    beyond, edges = len(over) - inside, slice(len(inside))
    likelihood = np.cumsum(np.diff(inside, prepend=0)[:, None] * _LOG_BINS[edges], axis=0)
    posterior = _posterior(likelihood - inside[:, None] * _LOG_INSIDE[edges], inside[:, None])
    share = np.vecdot(posterior, _SURVIVAL[1:][edges])
    surplus = beyond - OUTNUMBER * (inside + 1) * share / (1 - share)

    # Only where the surplus still rises: a group that is too large is not cut in two.
    rising = np.append(False, np.diff(surplus) >= 0)
    tried = np.flatnonzero(rising & (surplus > 0) & (beyond <= most) & (inside > 0))
    surprise = _surprise(
        beyond[tried, None], inside[tried, None], _LOG_SURVIVAL[1:][tried], _LOG_INSIDE[tried]
    )
    with np.errstate(divide="ignore"):
        evidence = -np.logaddexp.reduce(np.log(posterior[tried]) - surprise, axis=1)
    enough = evidence > DOUBT + DOUBT_PER_ROW * np.minimum(beyond[tried], freedom)
    enough[enough] = _separate(ordered, beyond[tried[enough]], far, projected=freedom > 0)
    tried, evidence = tried[enough], evidence[enough]
    if not len(tried):
        return Excess()
    # In a gap many limits do equally well: the middle of the widest is the safest for other rows.
    good = tried[surplus[tried] > surplus[tried].max() - (STRAYS if freedom else 0.5)]
    equals = good[beyond[good] == np.bincount(beyond[good]).argmax()]
    return Excess(threshold + unit * EDGES[1 + equals[len(equals) // 2]], evidence.max())


def _separate(ordered: Array, counts: Index, far: float, *, projected: bool) -> list[bool]:
    """Whether the largest so many squares are a mere sprinkling, far past any tail, or a mode."""
    few = max(FEWEST, SPRINKLING * len(ordered))
    if counts.max(initial=0) <= few:
        return [True] * len(counts)
    # Distances of another scale make a mode among logarithms. On a projection, so would any
    # column that is mostly zero.
    values = np.sqrt(ordered) if projected else np.log(np.maximum(ordered, np.finfo(float).tiny))
    return [
        count <= few
        or (projected and _leaps(values, count, far))
        or valley_before(values, count, lattice=projected)
        for count in counts
    ]


def _leaps(lengths: Array, count: int, far: float) -> bool:
    """Whether the last `count` sorted lengths lie far past others that are no mere spike."""
    inner = lengths[:-count]
    lower, upper = inner[len(inner) // 4], inner[3 * len(inner) // 4]
    beyond = lengths[-(count // 2)] > max(LEAP * inner[-1], far)
    return bool(beyond and inner[-1] < SPIKE * (upper - lower))


def _surprise(hits: Index, misses: Index, log_hit: Array, log_miss: Array) -> Array:
    """Minus the log of Chernoff's bound on the chance of so many hits, or more."""
    seen = hits / (hits + misses)
    ratio = xlogy(hits, seen) + xlogy(misses, 1 - seen) - hits * log_hit - misses * log_miss
    return ratio * (seen > np.exp(log_hit))


def upper_quantile(squares: Array, rate: float) -> float:
    """The level that a further value from the same law exceeds with probability `rate`."""
    ordered, count = np.sort(squares), len(squares)
    top = min(max(TAIL_VALUES, int(TAIL_DEPTH * rate * count)), count // 2)
    threshold = ordered[-top - 1] * TIED
    over = ordered[ordered > threshold] - threshold
    if len(over) <= rate * count:
        return float(np.quantile(ordered, 1 - rate, method="higher") * TIED)
    unit = over[len(over) // 2]
    counts = np.diff(np.searchsorted(over, unit * EDGES))
    survival = _SURVIVAL @ _posterior(counts @ _LOG_BINS, len(over))
    wanted = np.log(len(over) / (rate * count))
    return float(threshold + unit * np.interp(wanted, -np.log(survival), EDGES))


def _posterior(likelihood: Array, values: Array | int) -> Array:
    return softmax(_LOG_PRIOR + likelihood * TRUSTED / np.maximum(values, TRUSTED), axis=-1)
