"""No single row makes an axis: a far row counts only as far as others point its way."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.samples import Block

SHARE = 0.22
"""The most that a far row may supply of the variance in its own direction, so that five rows
which agree keep their full weight."""

FAR = 0.25
"""A row is far when its squared norm is over FAR sqrt(n) times the mean. At most 4 sqrt(n)
rows can be, so they fit in memory."""

NEVER_FAR = 2.0
"""The least such multiple, for small samples."""

STEPS = 12


def far_level(squares: Array, count: int) -> float:
    """The squared norm from which one of `count` rows is far, given those of a subsample."""
    ordered = np.sort(squares)
    multiple = max(FAR * count**0.5, NEVER_FAR) / len(ordered)
    # The level is the multiple of the mean of the squares clipped at that same level.
    clipped = np.arange(len(ordered)) * multiple
    solvable = clipped < 1
    return float((multiple * np.cumsum(ordered)[::-1][solvable] / (1 - clipped[solvable])).min())


@dataclass(frozen=True)
class Cap:
    """The largest weight that a row may have.

    Attributes
    ----------
    level : float
        Rows within this squared norm are not capped, and none is pulled in further.
    company : (m, d)
        Rows whose sum of x x' stands for that of the capped sample.
    """

    level: float
    company: Array

    def __call__(self, block: Block, squares: Array) -> Array:
        weights = np.ones(len(squares))
        if len(far := np.flatnonzero(squares > self.level)):
            along = np.square(block.values[far] @ self.company.T).sum(axis=1) / squares[far]
            weights[far] = _allowed(along, squares[far], self.level)
        return weights


def fit_cap(near: Array, far: Array, level: float) -> Cap:
    """`far` holds all rows beyond `level`, and the sum of x x' over `near` stands for the rest."""
    squares = np.einsum("ij,ij->i", far, far)
    from_near = np.square(far @ near.T).sum(axis=1) / squares
    from_far = np.square(far @ far.T) / squares[:, None]
    weights = np.ones(len(far))
    for _ in range(STEPS - 1):
        weights = _allowed(from_near + from_far @ weights, squares, level)
    return Cap(level, np.vstack([near, far * np.sqrt(weights)[:, None]]))


def _allowed(along: Array, squares: Array, level: float) -> Array:
    return np.minimum(np.maximum(SHARE * along, level) / squares, 1)
