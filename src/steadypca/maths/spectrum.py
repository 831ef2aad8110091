"""Eigenvalues and axes of a non-negative operator."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from steadypca.arrays import Array, Index

GRADED = 1e8
"""Past this ratio of diagonal entries, `eigh` leaves small eigenvalues under eight digits."""

PARTIAL_SOLVER_SIZE = 128
"""From this size, and for up to a sixth of the axes, finding only the leading ones pays."""

SIGN_TOLERANCE = 0.1
"""Loadings this close to the largest count as tied with it when a sign is chosen."""


@dataclass(frozen=True)
class Spectrum:
    """The leading eigenpairs of an operator.

    Attributes
    ----------
    variances : (k,)
        Positive eigenvalues, descending. Null directions are left out.
    axes : (k, d)
        Orthonormal eigenvectors, as rows.
    trace : float
        The sum of all eigenvalues, also those that were not computed.
    """

    variances: Array
    axes: Array
    trace: float

    @property
    def is_complete(self) -> bool:
        """Whether the eigenvalues at hand make up the trace."""
        return bool(self.variances.sum() >= (1 - 1e-9) * self.trace)

    def matrix(self, power: float = 1) -> Array:
        """The operator, or a power of it on its range."""
        root = self.axes * self.variances[:, None] ** (power / 2)
        return root.T @ root


def decompose(matrix: Array, count: int | None = None) -> Spectrum:
    """The positive part of a symmetric matrix: at least its leading `count` eigenpairs."""
    size, diagonal = len(matrix), matrix.diagonal()
    if diagonal.max() > GRADED * diagonal.min(where=diagonal > 0, initial=np.inf):
        # Columns in very different units. The factor has the root of the matrix's condition
        # number, and its rank is judged on the scale of correlations.
        order = np.argsort(-diagonal)  # Householder reflections need the large rows first.
        axes, roots, _ = np.linalg.svd(cholesky_factor(matrix)[0][order], full_matrices=False)
        return Spectrum(roots[roots > 0] ** 2, axes[order.argsort()].T[roots > 0], diagonal.sum())
    if count is not None and size >= max(PARTIAL_SOLVER_SIZE, 6 * count):
        values, axes = linalg.eigh(
            matrix, subset_by_index=(size - count, size - 1), check_finite=False
        )
    else:
        values, axes = np.linalg.eigh(matrix)
    values, axes = values[::-1], axes.T[::-1]
    rank = np.count_nonzero(values > _rounding(matrix) * max(values[0], 0))
    return Spectrum(values[:rank], np.ascontiguousarray(axes[:rank]), float(diagonal.sum()))


def cholesky_factor(matrix: Array) -> tuple[Array, Index]:
    """A factor F (m, rank) with F F' = matrix, and the pivots at which F is lower triangular."""
    lengths = np.sqrt(np.maximum(matrix.diagonal(), 0))
    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    triangle, pivots, rank, _ = linalg.lapack.dpstrf(
        matrix * inverse * inverse[:, None], tol=_rounding(matrix), lower=True
    )
    factor = np.empty((len(matrix), rank))
    factor[pivots - 1] = np.tril(triangle[:, :rank])
    return factor * lengths[:, None], pivots[:rank] - 1


def orthonormal_rows(vectors: Array, floor: float) -> tuple[Array, Array]:
    """Singular values above `floor` times the largest, and their right singular vectors."""
    axes, lengths, _ = np.linalg.svd(vectors.T, full_matrices=False)
    rank = np.count_nonzero(lengths > floor * lengths[0])
    return lengths[:rank], axes.T[:rank]


def complete(axes: Array, count: int) -> Array:
    """Extend orthonormal rows to `count` of them, for components of zero variance."""
    known, size = axes.shape
    if known >= count:
        return axes[:count]
    # Householder reflections give orthonormal columns whatever the rank of their input.
    basis = np.linalg.qr(np.hstack([axes.T, np.zeros((size, count - known))]))[0]
    return np.vstack([axes, basis.T[known:]])


def orient(axes: Array) -> Array:
    """Make each axis's largest loading positive."""
    return axes * orientation(axes)[:, None]


def orientation(axes: Array) -> Array:
    """The sign of each axis's largest loading. Among near ties, the first one decides."""
    sizes = np.abs(axes)
    deciding = (sizes >= (1 - SIGN_TOLERANCE) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.sign(axes[np.arange(len(axes)), deciding])


def _rounding(matrix: Array) -> float:
    """The relative error that summing and factorising leave in the matrix."""
    return (len(matrix) + 32) * float(np.finfo(matrix.dtype).eps)
