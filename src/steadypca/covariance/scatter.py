"""The weighted covariance matrix, which is the one costly pass of most estimators."""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, Request, RowRule
from steadypca.maths.spectrum import Spectrum, decompose
from steadypca.samples import Block, Sample
from steadypca.samples.threads import blas

ROWS_PER_COLUMN = 2.5
"""With shorter blocks, adding up d x d matrices costs more than making them."""


def full_weight(block: Block) -> Array:
    return np.ones(len(block))


def scatter(sample: Sample, origin: Array, rule: RowRule, request: Request) -> Estimate:
    """One pass: the sum of w (x - mean) (x - mean)' over n - 1 rows, or of w x x' over n.

    The sample is measured from `origin`, a rough centre, or the mean's term would cancel.
    """

    def moments(block: Block) -> tuple[float, Array, Array, float]:
        ruled = rule(block)
        weights, squares = block.weights * ruled, ruled * block.squared_norms()
        fourth = (block.weights * squares) @ squares
        return weights.sum(), block.combine(weights), block.gram(weights), fourth

    total, sums, matrix, fourth = sample.reduce(
        moments, at_least=int(ROWS_PER_COLUMN * sample.shape[1])
    )
    rows = effective_rows(matrix, fourth, sample.count)
    mean = request.centred * sums / total
    matrix -= sums[:, None] * mean
    matrix /= sample.divisor(request.centred)
    spectrum = solve(matrix, request.components)
    centre = origin + mean
    return Estimate(spectrum, centre, sample, origin, rule, spectrum, centre, rows)


def effective_rows(summed: Array, fourth: float, count: float) -> float:
    """Rows over their excess of kurtosis, given the sums of x x' and of |x|^4.

    For Gaussian rows E|x|^4 = (trace G)^2 + 2 trace G^2. The second term is taken from products
    of different rows, which leaves it unbiased when there are more columns than rows.
    """
    gaussian = np.trace(summed) ** 2 + 2 * max(np.vdot(summed, summed) - fourth, 0)
    return float(min(gaussian / fourth, count)) if fourth > 0 else count


def solve(matrix: Array, components: int | None) -> Spectrum:
    with blas.threaded_for(len(matrix) ** 3):
        return decompose(matrix, components)
