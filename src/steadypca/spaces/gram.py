"""Coordinates within the span of the rows: a fit costs n^2 d."""

from typing import ClassVar

import numpy as np
from scipy.linalg import solve_triangular

from steadypca.arrays import Array
from steadypca.maths.spectrum import cholesky_factor
from steadypca.samples import InMemory, Sample
from steadypca.samples.threads import blas


class GramSpace:
    """A pivoted Cholesky factor F of the rows' inner products, X X' = F F'.

    The pivot rows span all the others, so X = F Q with orthonormal Q = F[pivots]^-1 X[pivots].
    """

    name: ClassVar[str] = "gram"

    def __init__(self, sample: Sample) -> None:
        self._rows = sample.whole()
        with blas.threaded_for(sample.shape[0] ** 2 * sample.shape[1]):
            factor, self._pivots = cholesky_factor(self._rows.inner(self._rows))
        self._triangle = factor[self._pivots]
        self.coordinates = Sample(InMemory(factor), sample.counting)

    def lift(self, vectors: Array) -> Array:
        coefficients = np.zeros((len(vectors), len(self._rows)))
        coefficients[:, self._pivots] = solve_triangular(
            self._triangle, vectors.T, trans="T", lower=True, check_finite=False
        ).T
        return self._rows.combine(coefficients)
