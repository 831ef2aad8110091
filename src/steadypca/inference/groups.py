"""Components that exist because a separate group of rows lies along them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from steadypca.arrays import Array, Index
from steadypca.maths.splits import smaller_side
from steadypca.samples.threads import in_order

FEWEST, LARGEST_SHARE = 3, 0.45
"""The sizes between which rows make a minority group."""

SEPARATION = 5.0
"""The least distance of the group from the other rows, in their standard deviations."""

VALLEY, SPARSE = (0.4, 0.7), 0.2
"""This stretch of the way to the group may hold at most that share of the group's rows."""

TAIL_INDEX, CHANCE = 1.5, 1e-4
"""A tail too heavy to have a variance must leave so clear a gap this rarely."""

LATTICE = 0.2
"""How close to whole multiples of one step values must lie to be taken for counts."""


@dataclass(frozen=True)
class Group:
    """Rows that carry a component.

    Attributes
    ----------
    component : int
        From 0.
    rows : (m,) int
        Positions in X, from 0, ascending.
    share : float
        How much of the scores' sum of squares would go with these rows: over one half.
    """

    component: int
    rows: Index
    share: float


def carrying_groups(scores: Array, row_weights: Array | None = None) -> list[Group]:
    """For each column of (n, k) scores that a separate minority carries, that minority.

    Rows of weight 0 had no part in the fit, and have none here.
    """
    rows = np.arange(len(scores)) if row_weights is None else np.flatnonzero(row_weights)
    if len(rows) <= 2 * FEWEST:
        return []

    def carrier(component: int) -> Group | None:
        values = scores[:, component].take(rows).astype(float, copy=False)
        values /= np.abs(values).max() or 1
        inside = smaller_side(values)
        group, rest = values.compress(inside), values.compress(~inside)
        if not FEWEST <= len(group) <= LARGEST_SHARE * len(rows):
            return None
        share = float(1 - rest.var() * len(rest) / (values.var() * len(values)))
        separate = share > 0.5 and _is_separate(group, rest)
        return Group(component, rows[inside], share) if separate else None

    return [group for group in in_order(carrier, range(scores.shape[1])) if group]


def _is_separate(group: Array, rest: Array) -> bool:
    # Measure the way from the middle of the rest, at 0, to that of the group, at 1.
    origin = np.median(rest)
    way = np.median(group) - origin
    group, rest = (group - origin) / way, (rest - origin) / way
    if SEPARATION * rest.std() > 1 or _are_counts(group):
        return False
    places = np.append(group, rest[rest > VALLEY[0]])
    reached, passed = (np.count_nonzero(places > place) for place in VALLEY)
    if reached - passed > SPARSE * passed:
        return False
    # Under a power tail, a row beyond a is also beyond b with probability (a / b)^index.
    valley = bdtrc(passed - 1, reached, (VALLEY[0] / VALLEY[1]) ** TAIL_INDEX)
    gap = (np.abs(rest).max() / group.min()).clip(0, 1) ** (TAIL_INDEX * len(group))
    return bool(min(valley, gap) < CHANCE)


def _are_counts(group: Array) -> bool:
    """Rare counts leave the same gap between 0 and 1 as between 1 and 2, and are no group."""
    steps = group.round()
    return bool(np.any(steps == 2) and np.abs(group - steps).max() < LATTICE)
