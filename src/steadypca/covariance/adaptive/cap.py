"""No single row makes an axis: a far row counts only as far as others point its way."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.truncated import masses
from steadypca.samples import Block

SHARE = 0.22
"""The most that a far row may supply of the variance in its own direction, so that five rows
which agree keep their full weight."""

FAR = 0.25
"""A row is far when its squared norm is over FAR sqrt(n) times the mean. At most 4 sqrt(n)
rows can be, so they fit in memory."""

NEVER_FAR = 2.0
"""The least such multiple, for small samples."""

MOST_PAIRED = 2000
"""The inner products of so many rows take 32 MB. More rows than this go through a d x d matrix."""

START, STEPS = 1000, 10
"""Weights are iterated from this multiple of their least value, if that is under 1."""


def far_level(squares: Array, count: float) -> float:
    """The squared norm from which one of `count` rows is far, given those of a subsample."""
    ordered = np.sort(squares)
    multiple = max(FAR * count**0.5, NEVER_FAR) / len(ordered)
    # The level is the multiple of the mean of the squares clipped at that same level.
    clipped = np.arange(len(ordered)) * multiple
    solvable = clipped < 1
    level = (multiple * np.cumsum(ordered)[::-1][solvable] / (1 - clipped[solvable])).min()
    # If nearly all rows are empty, only 0 solves that, and the other rows are all the data.
    return float(level or np.median(ordered[ordered > 0]))


@dataclass(frozen=True)
class Cap:
    """The largest weight that each of the far `rows` may have. Other rows have no cap."""

    rows: Index
    weights: Array

    def __call__(self, block: Block) -> Array:
        caps = np.ones(len(block))
        within = slice(*np.searchsorted(self.rows, [block.rows[0], block.rows[-1] + 1]))
        places = np.searchsorted(block.rows, self.rows[within])
        present = block.rows[places] == self.rows[within]
        caps[places[present]] = self.weights[within][present]
        return caps


def fit_cap(far: Block, subsample: Block, level: float, count: float) -> Cap:
    """`far` holds all rows beyond `level`, and none is pulled in further than that.

    The near rows of the subsample stand for the rest of the `count` rows.
    """
    weights = np.ones(len(far))
    if len(far):
        near = subsample.squared_norms() <= level
        stands_for = near * (count - far.weights.sum()) / np.count_nonzero(near)
        # The others' variance along each far row, as the weight that it allows that row.
        own = masses(far) * far.squared_norms() * (1 - SHARE) / SHARE
        from_near, from_far = _along(far, subsample)(stands_for), _along(far, far)
        # Three rows in one direction would take many steps to come down from 1: start far below.
        floor = level / masses(far)
        weights = np.minimum(START * floor, 1)
        for _ in range(STEPS):
            allowed = (from_near + from_far(far.weights * weights)) / own
            weights = np.minimum(np.maximum(allowed, floor), 1)
    return Cap(far.rows, weights)


def _along(rows: Block, others: Block) -> Callable[[Array], Array]:
    """From weights w to the sum of w (x'y)^2 for each of `rows` x, over `others` y but itself."""
    if len(rows) <= max(MOST_PAIRED, len(rows.offset)):
        squares = np.square(rows.inner(others))
        if others is rows:
            np.fill_diagonal(squares, 0)
        return lambda weights: squares @ weights

    def through_columns(weights: Array) -> Array:
        sums = np.vecdot(rows.project(others.gram(weights)).T, rows.values)
        return sums - weights * rows.squared_norms() ** 2 if others is rows else sums

    return through_columns
