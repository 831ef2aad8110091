"""Coordinates in which the rows that are still trusted look round."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.spectrum import orthonormal_rows
from steadypca.samples import Block

AXES, ROWS_PER_AXIS = 24, 8
"""A group that does not show in the leading axes cannot have turned them. With fewer rows to an
axis, some direction would set a few of them apart by chance."""

POWER_STEPS, DAMPING_STEPS = 2, 3

REACH = 2.0
"""Rows are pulled back to this multiple of the median squared distance."""

FLOOR = 1e-8
"""No axis counts as having less than this share of the largest variance."""

CANDIDATES = 64
"""Rows among which a central one is sought: one of them is all but sure to be of the bulk."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A centre, leading axes and their deviations. All other directions share the last one."""

    centre: Array
    axes: Array
    deviations: Array

    def measure(self, block: Block) -> tuple[Array, Array]:
        """Whitened scores (k, m) and squared distances, of rows measured from the centre."""
        scores = block.project(self.axes)
        # Whatever cancels here is lost against the scores' own part, thanks to FLOOR.
        rest = np.maximum(block.squared_norms() - np.vecdot(scores.T, scores.T), 0)
        scores /= self.deviations[:, None]
        return scores, np.vecdot(scores.T, scores.T) + rest / self.deviations[-1] ** 2


def damping(squares: Array) -> Array:
    """Weights for outer products, under which no row counts for much more than a typical one."""
    level = REACH * (np.median(squares) or squares.mean())
    return level / np.maximum(squares, level) if level else np.ones(len(squares))


def central_row(rows: Block) -> Array:
    """The row, among a few, whose nearer half of all the rows is closest."""
    few = rows[np.unique(np.linspace(0, len(rows) - 1, CANDIDATES).astype(np.intp))]
    squares = few.squared_norms()[:, None] + rows.squared_norms() - 2 * few.inner(rows)
    # Rounding must not let a far row pass for close to the others.
    reach = np.quantile(squares, 0.5, axis=1, method="higher") + FLOOR * few.squared_norms()
    return few.combine(np.eye(len(few))[reach.argmin()])


def fit_frame(rows: Block, centre: Array, rng: np.random.Generator) -> Frame | None:
    """Starts from any `centre` within the bulk. None if the rows do not vary."""
    for _ in range(DAMPING_STEPS):
        moved = rows.shifted(centre)
        weights = damping(moved.squared_norms())
        centre = centre + moved.combine(weights) / weights.sum()
    rows = rows.shifted(centre)
    if not rows.squared_norms().any():
        return None

    # Mixtures of rows, unlike random vectors, turn with the data.
    count = min(AXES, max(len(rows) // ROWS_PER_AXIS, 2))
    weights = damping(rows.squared_norms())
    axes = _span(rows.combine(rng.standard_normal((count, len(rows))) * np.sqrt(weights)))
    for _ in range(POWER_STEPS):
        axes = _span(rows.combine(rows.project(axes) * weights))

    for _ in range(DAMPING_STEPS):
        scores = rows.project(axes)
        variances, turn = np.linalg.eigh((scores * weights) @ scores.T / len(rows))
        variances = np.maximum(variances[::-1], FLOOR * variances[-1])
        frame = Frame(centre, turn.T[::-1] @ axes, np.sqrt(variances))
        weights = damping(frame.measure(rows)[1])
    return frame


def _span(vectors: Array) -> Array:
    return orthonormal_rows(vectors, FLOOR)[1]
