"""The weighted covariance as an operator, for when its matrix would cost too much."""

from collections.abc import Callable

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Request, RowRule
from steadypca.maths.krylov import Lanczos, basis_size
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block, Sample
from steadypca.samples.room import require_room

DENSE_ROWS = 64
"""A block holds the cells of so many dense rows, or adding up its images costs more than they."""

SPARSE_BLOCK, SPARSE_SHARE = 4, 0.25
"""For rows in memory with under that share of cells stored. A narrow block needs the fewest
vectors in all, and a wide one costs least per vector: 4 beat 2 and 8 on counts and on noise."""

LEAST_BLOCK, MOST_BLOCK = 16, 64
"""Other rows cost more to fetch than to multiply, so a wide block saves passes for free."""


def leading_spectrum(
    sample: Sample, rule: RowRule, mean: Array, trace: float, request: Request
) -> Spectrum:
    """Of the sum of w (x - mean) (x - mean)' over the divisor, with one pass for each step."""
    columns, storage = sample.shape[1], sample.storage
    count = request.components or columns
    block = min(max(count, LEAST_BLOCK), MOST_BLOCK)
    if storage.in_memory and storage.width < SPARSE_SHARE * columns:
        block = max(SPARSE_BLOCK, count // LEAST_BLOCK)
    require_room(
        2 * basis_size(count, block) * columns,
        f"Solving for {count:,} components of {columns:,} columns",
        "Ask for fewer components, or leave out the rarest columns.",
    )
    solver = Lanczos(_operator(sample, rule, mean, request.centred), columns, block, request.seed)
    exact = count if request.exact is None else request.exact
    return Spectrum(*solver.leading(count, exact), trace)


def _operator(
    sample: Sample, rule: RowRule, mean: Array, centred: bool
) -> Callable[[Array], Array]:
    rows = DENSE_ROWS * sample.shape[1] // sample.storage.width

    def apply(vectors: Array) -> Array:
        shifts = (vectors @ mean)[:, None]

        def images(block: Block) -> tuple[Array, Array]:
            scores = block.project(vectors) - shifts
            scores *= block.weights * rule(block)
            return block.combine(scores), scores.sum(axis=1, keepdims=True)

        sums, totals = sample.reduce(images, at_least=rows)
        return (sums - totals * mean) / sample.divisor(centred)

    return apply


def squared_norm(spectrum: Spectrum) -> float:
    """An estimate of the sum of all squared eigenvalues, from the leading k of them.

    The others are between 0 and the last one known. Taking the middle is off by at most
    trace^2 / 8k.
    """
    known = spectrum.variances
    return float(known @ known + known[-1:].sum() / 2 * np.maximum(spectrum.trace - known.sum(), 0))
