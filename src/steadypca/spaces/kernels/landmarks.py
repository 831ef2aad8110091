"""How many landmarks there are, and where."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from steadypca.arrays import Array
from steadypca.samples import Sample
from steadypca.samples.chance import choose_rows
from steadypca.samples.room import require_room
from steadypca.samples.storage import spans
from steadypca.spaces.kernels.kernel import STRIPE

MANY_ROWS, FEWER_LANDMARKS = 100_000, 500
"""For long tables, which take half the time with so many landmarks."""

ROWS_PER_CENTRE, LLOYD_STEPS = 10, 2
"""On 20 columns, three steps leave the leading variances about where one does."""

STRANDED = 2.0
"""A centre has no company beyond this many median squared distances from the middle, which is
about the median squared distance between two rows."""


@dataclass(frozen=True)
class Budget:
    """What an estimator can afford.

    Attributes
    ----------
    exact_rows : int
        The most rows for which the default is exact.
    landmarks : int
        The default beyond. On 20 Gaussian columns, 750 leave the leading variances 0.5% short.
    matrices : int
        How many m x m matrices a fit holds at once.
    """

    exact_rows: int = 2000
    landmarks: int = 750
    matrices: int = 10

    def count(self, wanted: str | int, rows: int) -> int:
        """The number of landmarks. All the `rows` make the fit exact."""
        if not isinstance(wanted, str):
            return min(wanted, rows)
        if wanted == "exact" or rows <= self.exact_rows:
            return rows
        return min(self.landmarks, FEWER_LANDMARKS) if rows > MANY_ROWS else self.landmarks

    def check_memory(self, landmarks: int) -> None:
        require_room(
            self.matrices * landmarks**2,
            f"A kernel matrix of {landmarks:,} x {landmarks:,}",
            "Use landmarks='auto', or a smaller number of landmarks.",
        )


BUDGETS = {
    "catoni": Budget(exact_rows=500, landmarks=200),  # It solves for each pair of axes.
    "median_of_means": Budget(matrices=32),  # It keeps a matrix for each group, in each thread.
}


def place_landmarks(points: Sample, count: int, seed: int, *, averaged: bool) -> Array:
    """At most `count` distinct points, or if `averaged`, the k-means centres that they start.

    Centres lie where the rows are dense, and so do the leading eigenfunctions.
    """
    pool = points.subsample(ROWS_PER_CENTRE * count, seed).whole().values
    distinct = np.unique(pool, axis=0)
    centres = distinct[choose_rows(len(distinct), count, seed)]
    if not averaged or len(distinct) <= count:
        return centres
    middle = np.median(centres, axis=0)
    for _ in range(LLOYD_STEPS):
        nearest = np.unique(_nearest(pool - middle, centres - middle), return_inverse=True)[1]
        members = csr_array((np.ones(len(pool)), (nearest, np.arange(len(pool)))))
        centres = members @ pool / np.bincount(nearest)[:, None]

    # The mean of a few far rows is close to none of them, so one of them takes its place.
    gaps = np.square(pool - centres[nearest]).sum(axis=1)
    order = np.argsort(gaps)
    closest = order[np.unique(nearest[order], return_index=True)[1]]
    stranded = gaps[closest] > STRANDED * np.median(np.square(pool - middle).sum(axis=1))
    return np.where(stranded[:, None], pool[closest], centres)


def _nearest(points: Array, centres: Array) -> Array:
    left = np.column_stack([points, np.ones(len(points))])
    right = np.vstack([centres.T, -np.vecdot(centres, centres) / 2])
    return np.concatenate([(left[a:b] @ right).argmax(axis=1) for a, b in spans(len(left), STRIPE)])
