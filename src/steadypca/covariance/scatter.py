"""The weighted covariance matrix, which is the one costly pass of most estimators."""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, Request, RowRule
from steadypca.covariance.iterated import leading_spectrum, squared_norm
from steadypca.maths.spectrum import Spectrum, decompose
from steadypca.samples import Block, Sample
from steadypca.samples.threads import blas

ROWS_PER_COLUMN = 2.5
"""With shorter blocks, adding up d x d matrices costs more than making them."""


def full_weight(block: Block) -> Array:
    return np.ones(len(block))


def scatter(sample: Sample, origin: Array, rule: RowRule, request: Request) -> Estimate:
    """The sum of w (x - mean) (x - mean)' over n - 1 rows, or of w x x' over n.

    This takes one pass, and an iterative solver one more for each of its steps. The sample is
    measured from `origin`, a rough centre, or the mean's term would cancel.
    """

    def moments(block: Block) -> tuple[float, Array, float, Array]:
        ruled = rule(block)
        weights, squares = block.weights * ruled, ruled * block.squared_norms()
        masses, sums = block.weights * squares, block.combine(weights)
        second = masses.sum() if request.iterative else block.gram(weights)
        return weights.sum(), sums, masses @ squares, second

    storage = sample.storage
    least = max(int(ROWS_PER_COLUMN * sample.shape[1]), storage.block.gram_cells // storage.width)
    total, sums, fourth, second = sample.reduce(moments, at_least=1 if request.iterative else least)
    mean, divisor = request.centred * sums / total, sample.divisor(request.centred)
    if request.iterative:
        trace = float(second - sums @ mean) / divisor
        spectrum = leading_spectrum(sample, rule, mean, trace, request)
        rows = _effective(float(second), squared_norm(spectrum) * divisor**2, fourth, sample.count)
    else:
        rows = effective_rows(second, fourth, sample.count)
        second -= sums[:, None] * mean
        second /= divisor
        spectrum = solve(second, request.components)
    centre = origin + mean
    return Estimate(spectrum, centre, sample, origin, rule, spectrum, centre, rows)


def effective_rows(summed: Array, fourth: float, count: float) -> float:
    """Rows over their excess of kurtosis, given the sums of x x' and of |x|^4.

    For Gaussian rows E|x|^4 = (trace G)^2 + 2 trace G^2. The second term is taken from products
    of different rows, which leaves it unbiased when there are more columns than rows.
    """
    return _effective(np.trace(summed), float(np.vdot(summed, summed)), fourth, count)


def _effective(trace: float, squares: float, fourth: float, count: float) -> float:
    gaussian = trace**2 + 2 * max(squares - fourth, 0)
    return float(min(gaussian / fourth, count)) if fourth > 0 else count


def solve(matrix: Array, components: int | None) -> Spectrum:
    with blas.threaded_for(len(matrix) ** 3):
        return decompose(matrix, components)
