"""The weighted covariance matrix, which is the one costly pass of most estimators."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import RowRule
from steadypca.maths.spectrum import Spectrum, decompose
from steadypca.samples import Block, Sample
from steadypca.samples.threads import blas

ROWS_PER_COLUMN = 2.5
"""With shorter blocks, adding up d x d matrices costs more than making them."""


@dataclass(frozen=True)
class Scatter:
    """Weighted moments of a sample.

    Attributes
    ----------
    matrix : (d, d)
        The sum of w (x - mean) (x - mean)' over n - 1 rows, or of w x x' over n.
    mean : (d,)
        The weighted mean. Zero for a Gram operator.
    effective_rows : float
    """

    matrix: Array
    mean: Array
    effective_rows: float


def full_weight(block: Block) -> Array:
    return np.ones(len(block.rows))


def scatter(sample: Sample, rule: RowRule, centred: bool) -> Scatter:
    """One pass. The sample must be roughly centred already, or the mean's term would cancel."""

    def moments(block: Block) -> tuple[float, Array, Array, float]:
        weights = block.weights * rule(block)
        sums, rows = block.combine(weights), block.into_weighted(weights)
        squares = block.squared_norms()
        return weights.sum(), sums, rows.T @ rows, float(squares @ squares)

    total, sums, matrix, fourth = sample.reduce(
        moments, at_least=int(ROWS_PER_COLUMN * sample.shape[1])
    )
    rows = effective_rows(matrix, fourth, sample.count)
    if centred:
        matrix -= np.outer(sums, sums / total)
    matrix /= sample.count - centred
    return Scatter(matrix, centred * sums / total, rows)


def effective_rows(summed: Array, fourth: float, count: int) -> float:
    """Rows over their excess of kurtosis, given the sums of x x' and of |x|^4.

    For Gaussian rows E|x|^4 = (trace G)^2 + 2 trace G^2. The second term is taken from products
    of different rows, which leaves it unbiased when there are more columns than rows.
    """
    gaussian = np.trace(summed) ** 2 + 2 * max(np.vdot(summed, summed) - fourth, 0)
    return float(min(gaussian / fourth, count)) if fourth > 0 else count


def solve(matrix: Array, components: int | None) -> Spectrum:
    with blas.threaded_for(len(matrix) ** 3):
        return decompose(matrix, components)
