"""A bulk that is itself made of classes, to which a group nearby only adds one more."""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.bulk.frame import FLOOR
from steadypca.maths.splits import smaller_side
from steadypca.maths.valleys import FEWEST, valley_before
from steadypca.samples import Block

SMALLEST = 0.02
"""The least share of the bulk that makes a class: twice what may pass for strays."""

NEIGHBOURHOOD = 2.0
"""Classes are alike if they lie within this multiple of each other's distance."""

EXTENT = 0.99
"""The quantile of the rows' distances at which the bulk is taken to end."""

UNPROMPTED = 1e-5
"""The level for a valley that no tail points to: many axes and many hills are tried."""

MOSTLY = 0.9
"""The share of the bulk that has one value in a column of categories or rare counts."""


def is_category(rows: Block, group: Array, normal: Array) -> bool:
    """Whether a group stands apart only by a modest value in a column that is mostly one value.

    The other rows have no spread there, so any step would be infinitely many deviations long.
    Their distance from the centre, from which `rows` are measured, is the yardstick instead.
    """
    (cells,) = rows.project(np.eye(1, len(normal), int(np.abs(normal).argmax())))
    steps = np.abs(cells - np.median(cells[~group]))
    step = np.median(steps[group])
    tied = np.quantile(steps[~group], MOSTLY) < FLOOR * step
    return bool(tied and step**2 < NEIGHBOURHOOD**2 * np.median(rows.squared_norms()[~group]))


def modes(scores: Array) -> list[Array]:
    """A mask of the smaller mode on each axis that has two, even if they are equally large."""
    found = []
    for heights, side in zip(scores, smaller_side(scores), strict=True):
        upward = heights if side[heights.argmax()] else -heights
        if valley_before(np.sort(upward), int(side.sum()), UNPROMPTED):
            found.append(side)
    return found


def class_reach(rows: Block, groups: list[Array]) -> float:
    """The squared length up to which a row may be of a further class, or 0 if there are none.

    `rows` are the bulk, about its centre, and `groups` mask those that stand apart within it.
    Lengths are Euclidean: whitening shrinks the classes that a frame has seen, and no others.
    """
    least = max(SMALLEST * len(rows), FEWEST)
    apart = max((_offset(rows, group) for group in groups if group.sum() > least), default=0)
    if not apart:
        return 0.0
    return float(np.quantile(rows.squared_norms(), EXTENT) + NEIGHBOURHOOD**2 * apart)


def _offset(rows: Block, group: Array) -> float:
    """The squared distance of a group from the other rows, to one side or all around them."""
    moved = rows.shifted(rows.combine(~group / np.sum(~group)))
    mean, squares = moved.combine(group / np.sum(group)), moved.squared_norms()
    return float(max(mean @ mean, np.median(squares[group]) - np.median(squares[~group])))
