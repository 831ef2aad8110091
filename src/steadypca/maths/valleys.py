"""Whether the largest of some values form a group of their own, or only continue the others.

No law is assumed. Where a density falls, the spacings of sorted values widen on average, so
spacings that narrow again mark a second mode.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import fdtri

from steadypca.arrays import Array

PARTS, HILL = 16, 4
"""A group is cut into so many equal parts, and so many adjacent ones make a hill: a quarter."""

DEPTH, LEVEL = 4.0, 0.005
"""A hill is so many times denser than its valley, and more if chance does as much at this level.
The first keeps the ripples of a large table from counting."""

SLACK = 2.0
"""A valley is the thinnest place before its hill, up to this factor for noise."""

RUNGS = 1.5
"""A gap is no step of a lattice if it is so many times wider than those that follow."""

FEWEST = 8
"""So few values have too few spacings to show a hill."""


def valley_before(
    ordered: Array, count: int, level: float = LEVEL, *, lattice: bool = False
) -> bool:
    """Whether the last `count` of some sorted values begin in a valley of the density.

    If they may lie on a `lattice`, as counts do, a gap that recurs among them is no valley.
    """
    if count <= FEWEST:
        return False
    step = max(count // PARTS, 1)
    spacings = np.diff(ordered[len(ordered) - count - (step + 1) // 2 :: step])
    valley, beyond = spacings[0], spacings[1:]
    if lattice and valley < RUNGS * beyond[:-HILL].max():  # The group's own tail is wide anyway.
        return False
    hills = sliding_window_view(beyond, HILL).mean(axis=1)
    thinnest = np.maximum.accumulate(beyond)[: len(hills)] <= SLACK * valley
    # Under a flat density, sums of spacings are gamma variables and their ratio follows F.
    depth = max(DEPTH, fdtri(2 * step, 2 * step * HILL, 1 - level))
    return bool(np.any(thinnest & (depth * hills < valley)))
