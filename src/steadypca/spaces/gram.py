"""Coordinates within the span of the rows: a fit costs n^2 d."""

from typing import ClassVar

import numpy as np
from scipy.linalg import solve_triangular

from steadypca.arrays import EPSILON, Array
from steadypca.maths.spectrum import cholesky_factor
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.threads import blas

WELL_CONDITIONED = 1e-4
"""The least ratio of pivots for which inner products leave every variance eight digits."""


class GramSpace:
    """A factor F of the rows' inner products, X X' = F F', so that X = F Q with orthonormal Q.

    F is a pivoted Cholesky factor, and then Q = F[pivots]^-1 X[pivots]. But inner products square
    the condition number, so dense rows that are nearly dependent are factored themselves.
    """

    name: ClassVar[str] = "gram"

    def __init__(self, sample: Sample) -> None:
        self._rows = sample.whole()
        self._basis: Array | None = None
        with blas.threaded_for(sample.shape[0] ** 2 * sample.shape[1]):
            factor, self._pivots = cholesky_factor(self._rows.inner(self._rows))
            self._triangle = factor[self._pivots]
            pivots = self._triangle.diagonal()
            independent = len(pivots) == np.count_nonzero(self._rows.weights)
            steady = independent and pivots.min() > WELL_CONDITIONED * pivots.max()
            if not steady and type(self._rows) is Block:
                factor, self._basis = _orthogonal_factors(self._rows.values)
        self.coordinates = Sample(InMemory(factor), sample.counting)

    def lift(self, vectors: Array) -> Array:
        if self._basis is not None:
            return vectors @ self._basis
        coefficients = np.zeros((len(vectors), len(self._rows)))
        coefficients[:, self._pivots] = solve_triangular(
            self._triangle, vectors.T, trans="T", lower=True, check_finite=False
        ).T
        return self._rows.combine(coefficients)


def _orthogonal_factors(rows: Array) -> tuple[Array, Array]:
    """F and Q from a singular value decomposition. Equal rows stay exactly equal in F."""
    axes, lengths, _ = np.linalg.svd(rows.T, full_matrices=False)
    basis = axes.T[lengths > len(rows) * EPSILON * lengths[0]]
    return rows @ basis.T, basis
