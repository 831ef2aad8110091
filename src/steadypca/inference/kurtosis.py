"""What the rows say of kappa, the largest kurtosis of any direction. None of it is a proof."""

import math
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.bounds import trace_bound
from steadypca.samples import Block, Sample

GAUSSIAN = 3.0
"""The least that is estimated: a small sample cannot show a large kurtosis."""

KEPT_ROWS, RUN = 16_384, 4096
"""Scores are kept for about this many rows, in runs that are spread over the table."""

ROWS_PER_SQUARED_AXIS = 16
"""A search among k axes finds kurtosis in noise unless there are many times k² rows."""

PURSUIT_STARTS, PURSUIT_STEPS = 3, 8
"""The search climbs from so many of the farthest rows, for so many steps."""

FLAT = 1e-10
"""Of the largest variance. Whitening a flatter direction would only magnify rounding."""

STANDARD_ERRORS, MARGIN = 4.0, 1.1
"""What refutes a kurtosis. The margin allows for the error of the centre."""

ODDS = 1000
"""By Markov's inequality, a mean exceeds this many times its expectation once in as many."""


@dataclass(frozen=True)
class Survey:
    """The rows, seen along a few axes and by their lengths.

    Attributes
    ----------
    second, fourth : (k + 1,)
        Moments over all rows: of the score on each axis, and last of the length.
    scores : (k, m)
        Of runs of consecutive rows, in order.
    squared_lengths : (m,)
        Of the same rows.
    """

    second: Array
    fourth: Array
    scores: Array
    squared_lengths: Array


def survey(sample: Sample, axes: Array) -> Survey:
    """One pass. Moments that overflow come back infinite or NaN."""
    stride = -(-sample.shape[0] // KEPT_ROWS)

    def moments(block: Block) -> tuple[Array, Array, list[Array], list[Array]]:
        with np.errstate(over="ignore", invalid="ignore"):
            scores, lengths = block.project(axes), block.squared_norms()
            squares = np.vstack([np.square(scores), lengths])
            kept = block.rows // RUN % stride == 0
            sums = squares.sum(axis=1), np.vecdot(squares, squares)
        return *sums, [scores[:, kept]], [lengths[kept]]

    second, fourth, scores, lengths = sample.reduce(moments)
    return Survey(
        second / sample.count, fourth / sample.count, np.hstack(scores), np.hstack(lengths)
    )


def estimate_kurtosis(seen: Survey) -> float:
    """The largest kurtosis of an axis, of a direction that they span, or of the length.

    The last is E |X|⁴ / T², which kappa also bounds. It sees a far row in any direction.
    """
    squared = seen.second**2
    along_axes = np.divide(seen.fourth, squared, out=0 * squared, where=squared > 0)
    return max(GAUSSIAN, float(along_axes.max()), _pursued(seen.scores))


def refutes(seen: Survey, kurtosis: float, centred: bool) -> bool:
    """Whether rows of this kurtosis would almost never look like these."""
    rows = len(seen.squared_lengths)
    scores = seen.scores - centred * seen.scores.mean(axis=1, keepdims=True)
    # Clipping can only lower a kurtosis, and it makes the standard error trustworthy.
    squares = np.vstack([np.square(scores), seen.squared_lengths])
    np.minimum(squares, np.quantile(squares, 1 - rows**-0.5, axis=1, keepdims=True), out=squares)
    means = squares.mean(axis=1)
    trace = trace_bound(float(means[-1]), n=rows, kurtosis=kurtosis, delta=1 / ODDS)
    if math.sqrt(seen.fourth[-1] / (ODDS * kurtosis)) > trace:
        return True
    squares = squares[means > 0] / means[means > 0, None]
    clipped = np.square(squares).mean(axis=1)
    errors = (squares * (squares - 2 * clipped[:, None])).std(axis=1) / math.sqrt(rows)
    enough = math.isfinite(trace)  # On fewer rows a standard error means nothing.
    return enough and bool((clipped - STANDARD_ERRORS * errors > MARGIN * kurtosis).any())


def _pursued(scores: Array) -> float:
    """Climb the kurtosis of the whitened scores from each of their farthest rows' directions."""
    rows = scores.shape[1]
    scores = scores[: math.isqrt(rows // ROWS_PER_SQUARED_AXIS)]
    variances, axes = np.linalg.eigh(scores @ scores.T / rows)
    real = variances > FLAT * variances.max(initial=0)
    if not real.any():
        return 0.0
    white = (axes[:, real] / np.sqrt(variances[real])).T @ scores
    directions = white[:, np.argsort(np.square(white).sum(axis=0))[-PURSUIT_STARTS:]].T
    for _ in range(PURSUIT_STEPS):
        lengths = np.linalg.norm(directions, axis=1)
        along = (directions[lengths > 0] / lengths[lengths > 0, None]) @ white
        cubes = along * along * along
        directions = cubes @ white.T
    return float(np.vecdot(cubes, along).max() / rows)
