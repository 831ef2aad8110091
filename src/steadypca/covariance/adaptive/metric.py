"""How far a row is: a Mahalanobis distance that needs only a few leading axes."""

import math
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.spectrum import orthonormal_rows
from steadypca.samples import Block, Sample

HEAD = 8
"""Axes that are flattened. With 5 or 12 the accuracy benchmark hardly moves."""

BLOCK = 2 * HEAD
"""Axes that are iterated, so that the head converges in a few steps."""

FLATTEST = 1e-3
"""No axis is shrunk below this share of its variance. Null directions then stay null, and a
distance, which is a difference, keeps twelve digits."""

NULL = 1e-8
"""Directions with a smaller share of the largest variance are dropped from the block."""

STEPS = 2
"""Each step both reweights the rows and improves the axes. A third moves no loss by over 3%."""

DEGREES = 5
"""Of the Student-t weights under which the metric is learned."""

FEWEST_ROWS = 8
"""With fewer rows off the centre, nothing can be said about a tail."""

PAIRED_ROWS = 128
"""Rows whose 8,000 inner products give the effective dimension."""


@dataclass(frozen=True)
class Metric:
    """Euclidean distance from `centre`, after shrinking the leading axes to the variance `level`.

    The level is the first variance after the head, so the metric does not jump there. Nothing
    depends on the number of columns, and a row that pulls an axis towards itself gains little.

    Attributes
    ----------
    axes : (k, d)
        An orthonormal block, leading axes first.
    kept : (k,)
        The share of its square that a score on each axis keeps.
    """

    centre: Array
    axes: Array
    kept: Array
    level: float

    @property
    def head(self) -> Array:
        return self.axes[:HEAD]

    @property
    def _removed(self) -> Array:
        return 1 - self.kept[:HEAD]

    def distances(self, squares: Array, scores: Array) -> Array:
        """Squared distances, from squared norms and the scores on at least the head."""
        head = scores[: len(self._removed)]
        return np.maximum(squares - self._removed @ (head * head), FLATTEST * squares)

    def student_weights(self, distances: Array) -> Array:
        return 1 / (DEGREES + distances / self.level)

    def improved(self, sample: Sample, origin: Array, centred: bool) -> "Metric":
        """One pass: a step of the Student-t fit and of subspace iteration at once.

        The sample is measured from `origin`, which is so close to the centre that the difference
        can be taken out of the products.
        """
        off = self.centre - origin
        directions = np.vstack([self.axes, off])
        shifts = (directions @ off)[:, None]

        def products(block: Block) -> tuple[Array, Array]:
            scores = block.project(directions)
            scores -= shifts
            squares = np.maximum(block.squared_norms() - 2 * scores[-1] - shifts[-1], 0)
            weights = block.weights * self.student_weights(self.distances(squares, scores))
            scores[-1] = 1
            scores *= weights
            return scores.sum(axis=1), block.combine(scores)

        totals, sums = sample.reduce(products)
        sums = (sums - totals[:, None] * off) / totals[-1]
        move = centred * sums[-1]
        variances, axes = orthonormal_rows(sums[:-1] - (self.axes @ move)[:, None] * move, NULL)
        level = max(variances[: HEAD + 1][-1], FLATTEST * variances[0])
        return Metric(self.centre + move, axes, level / np.maximum(variances, level), level)

    def dimension(self, rows: Block) -> float:
        """The effective dimension (trace A)^2 / trace A^2 of centred rows in this metric."""
        rows = rows[np.arange(0, len(rows), math.ceil(len(rows) / PAIRED_ROWS))]
        scores = rows.project(self.head)
        products = rows.inner(rows) - (scores.T * self._removed) @ scores
        roots = np.sqrt(self.student_weights(np.maximum(products.diagonal(), 0)))
        products *= roots * roots[:, None]
        own = products.diagonal().copy()
        np.fill_diagonal(products, 0)
        shared = np.vdot(products, products)
        return max(float((own.sum() ** 2 - own @ own) / shared), 1.0) if shared > 0 else 1.0


def learn_metric(subsample: Sample, centre: Array, mixing: Array, centred: bool) -> Metric | None:
    """Start from Euclidean distance, and from axes that are random sums of the rows.

    `mixing` holds the (BLOCK, m) random coefficients. Returns None if too few rows vary.
    """
    subsample = subsample.shifted(centre)
    rows = subsample.whole()
    squares = rows.squared_norms()
    moving = np.sort(squares[squares > 0])
    if len(moving) < FEWEST_ROWS:
        return None
    level = moving[len(moving) // 2] / HEAD
    axes = orthonormal_rows(rows.combine(mixing / np.sqrt(level + squares)), NULL**0.5)[1]
    metric = Metric(centre, axes, np.ones(len(axes)), level)
    for _ in range(STEPS):
        metric = metric.improved(subsample, centre, centred)
    return metric
