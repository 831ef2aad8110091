"""Directions along which a group of rows stands apart.

In many dimensions a tight cluster may lie no farther out than an ordinary row, and under heavy
tails ordinary rows lie beyond it. Only a projection then tells the two apart.
"""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.bulk.classes import is_category
from steadypca.covariance.bulk.frame import FLOOR, Frame, damping
from steadypca.maths.splits import smaller_side
from steadypca.maths.tails import OUTNUMBER, excess
from steadypca.samples import Block

ROW_STARTS, STEPS = 24, 3
"""The search starts from every axis and so many rows. A row of a tight cluster points at it."""

FREEDOM_PER_AXIS = 2
"""With a free parameter for each axis, a plane can part about twice as many rows at will."""

SEPARATION = 4.0
"""The least distance of a group, in the other rows' deviations. A bounded or curved law may pile
up at its edge, but nearer than this."""

FINALISTS = 4
"""Directions that are put to the test, by each of two measures of promise."""


@dataclass(frozen=True, eq=False)
class Slab:
    """The rows x with low <= <x, normal> <= high."""

    normal: Array
    low: float
    high: float

    def excludes(self, block: Block, origin: Array) -> Array:
        """For rows that are measured from `origin`."""
        heights = block.project(self.normal[None])[0] + self.normal @ origin
        return (heights < self.low) | (heights > self.high)


def best_slab(
    rows: Block, frame: Frame, scores: Array, squares: Array, most: float, rng: np.random.Generator
) -> tuple[Slab | None, float]:
    """The slab that leaves rows out on the strongest evidence, and that evidence.

    `rows` are measured from the frame's centre, and `scores` and `squares` are theirs.
    """
    best, evidence = None, 0.0
    # A plane can pass through a point mass and one more row for each axis, whatever the rows are.
    most = min(most, (len(squares) - len(scores) + 1) // 2)
    trials = [(split, FREEDOM_PER_AXIS * len(scores)) for split in _splits(scores, squares, rng)]
    trials += [(axis, FREEDOM_PER_AXIS) for axis in _longest_tails(scores)]
    radius = np.sqrt(np.median(rows.squared_norms()))
    for direction, freedom in trials:
        heights = direction @ scores
        middle = np.median(heights[~smaller_side(heights)])
        heights -= middle
        normal = direction / frame.deviations @ frame.axes
        # Whitening stretches a thin direction, so a leap must also leave the bulk in plain units.
        far = float(radius * np.linalg.norm(normal))
        found = excess(np.maximum(heights**2, FLOOR), most, freedom, far)
        if found.evidence > evidence and _stand_apart(heights**2, found.limit):
            if is_category(rows, heights**2 > found.limit, normal):
                continue
            evidence, width = found.evidence, np.sqrt(found.limit)
            sides = np.array([np.sum(heights < -width), np.sum(heights > width)])
            # What lies on the side away from the group is the bulk's own tail.
            below, above = np.where(sides * OUTNUMBER > sides.max(), width, np.inf)
            middle += normal @ frame.centre
            best = Slab(normal, middle - below, middle + above)
    return best, evidence


def _stand_apart(squares: Array, limit: float) -> bool:
    beyond = squares > limit
    return bool(np.median(squares[beyond]) > SEPARATION**2 * squares[~beyond].mean())


def _splits(scores: Array, squares: Array, rng: np.random.Generator) -> Array:
    """The unit directions that split the rows in two most cleanly."""
    points = scores * np.sqrt(damping(squares))
    points -= points.mean(axis=1, keepdims=True)
    precision = np.linalg.pinv(points @ points.T, FLOOR, hermitian=True)
    drawn = points.T[rng.integers(len(squares), size=ROW_STARTS)]
    directions = np.vstack([np.eye(len(points)), drawn @ precision])
    for _ in range(STEPS):  # Split the projection, then take Fisher's direction for that split.
        groups = smaller_side(directions @ points)
        sums = groups @ points.T
        directions = sums @ precision
    sizes = groups.sum(axis=1)
    explained = np.vecdot(directions, sums) / np.maximum(sizes * (1 - sizes / len(squares)), 0.5)
    _, distinct = np.unique(-explained.round(2), return_index=True)
    chosen = directions[distinct[:FINALISTS]]
    lengths = np.linalg.norm(chosen, axis=1, keepdims=True)
    return chosen / np.where(lengths > 0, lengths, 1)


def _longest_tails(scores: Array) -> Array:
    """The axes on which rows scatter far to both sides, which no split would show."""
    lower, upper = np.quantile(np.abs(scores), [0.4, 0.95], axis=1)
    return np.eye(len(scores))[np.argsort(lower / np.maximum(upper, FLOOR))[:FINALISTS]]
