"""Coordinates within the span of the rows: a fit costs n^2 d."""

from typing import ClassVar

import numpy as np
from scipy.linalg import solve_triangular

from steadypca.arrays import EPSILON, Array, Index
from steadypca.maths.spectrum import cholesky_factor
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.sample import NO_ROWS
from steadypca.samples.sparse import SparseBlock
from steadypca.samples.threads import blas

WELL_CONDITIONED = 1e-4
"""The least ratio of pivots for which inner products leave every variance eight digits."""


class GramSpace:
    """A factor F of the rows' inner products, X X' = F F', so that X = F Q with orthonormal Q.

    F is a pivoted Cholesky factor, and then Q = F[pivots]^-1 X[pivots]. But inner products square
    the condition number, so dense rows that are nearly dependent are factored themselves. Of
    sparse rows, the columns in far larger units are kept as they are, in front of F.
    """

    name: ClassVar[str] = "gram"

    def __init__(self, sample: Sample) -> None:
        self._rows = sample.whole()
        self._heavy, heavy = _heavy_columns(self._rows)
        if len(self._heavy):
            scale = np.ones(sample.shape[1])
            scale[self._heavy] = np.inf
            self._rows = sample.scaled(scale).whole()
        self._basis: Array | None = None
        with blas.threaded_for(sample.shape[0] ** 2 * sample.shape[1]):
            products = self._rows.inner(self._rows)
            factor, self._pivots = cholesky_factor(products)
            self._triangle = factor[self._pivots]
            if type(self._rows) is Block:
                factor = self._steadied(factor, products)
        self.coordinates = Sample(InMemory(np.hstack([heavy, factor])), sample.counting)

    def _steadied(self, factor: Array, products: Array) -> Array:
        """F, if the pivots are far from dependent and each other row repeats one; or a new F."""
        rows, pivots, squares = self._rows.values, self._pivots, products.diagonal()
        others = np.setdiff1d(np.flatnonzero(self._rows.weights), pivots)
        lengths = self._triangle.diagonal()
        if len(pivots) and lengths.min() > WELL_CONDITIONED * lengths.max():
            twins = pivots[(squares[pivots] - 2 * products[np.ix_(others, pivots)]).argmin(axis=1)]
            if all(np.array_equal(rows[i], rows[j]) for i, j in zip(others, twins, strict=True)):
                factor[others] = factor[twins]
                return factor
        factor, self._basis = _orthogonal_factors(rows)
        return factor

    def lift(self, vectors: Array) -> Array:
        if self._basis is not None:
            return vectors @ self._basis
        heavy, vectors = np.hsplit(vectors, [len(self._heavy)])
        coefficients = np.zeros((len(vectors), len(self._rows)))
        coefficients[:, self._pivots] = solve_triangular(
            self._triangle, vectors.T, trans="T", lower=True, check_finite=False
        ).T
        lifted = self._rows.combine(coefficients)
        lifted[:, self._heavy] = heavy
        return lifted


def _heavy_columns(rows: Block) -> tuple[Index, Array]:
    """The columns of sparse rows that would drown the others in a product, and their values."""
    if not isinstance(rows, SparseBlock):
        return NO_ROWS, np.empty((len(rows), 0))
    squares = rows.column_moments()[1]
    largest = np.argsort(-squares)[: min(len(rows), np.count_nonzero(squares) // 2)]
    others = np.delete(squares, largest).sum()
    heavy = largest[squares[largest] * WELL_CONDITIONED > others / len(rows)]
    return heavy, rows.column_values(heavy)


def _orthogonal_factors(rows: Array) -> tuple[Array, Array]:
    """F and Q from a singular value decomposition. Equal rows stay exactly equal in F."""
    axes, lengths, _ = np.linalg.svd(rows.T, full_matrices=False)
    basis = axes.T[lengths > len(rows) * EPSILON * lengths[0]]
    return rows @ basis.T, basis
