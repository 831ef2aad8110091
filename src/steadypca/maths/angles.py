"""The relative position of two subspaces: the appendix of Giulini (2017)."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from steadypca.arrays import EPSILON, Array, Index

ROUNDING_STEPS = 32
"""Rounding turns a well-conditioned basis by a few units of precision; this leaves a margin."""


def principal_angles(A: ArrayLike, B: ArrayLike) -> Array:
    """The principal angles between the column spans of A and B, in radians, ascending.

    Parameters
    ----------
    A : (d, p) or (d,)
    B : (d, q) or (d,)
        Columns need not be orthonormal or independent: the numerical rank is used. For a fitted
        model, pass `components_.T`.

    Returns
    -------
    (min(rank A, rank B),)
        Tiny angles stay accurate beside large ones.
    """
    first, second, _ = _bases(A, B)
    return _angles(first, second)


class ProjectionPair:
    """The orthogonal projections P and Q on the column spans of A and B, taken apart.

    The space is the orthogonal sum of four intersections, on which P and Q are 0 or 1, and of m
    planes, in each of which they project on two lines (Lemmas A.1 to A.3). Vectors are columns.
    No d x d matrix is formed, so ker P ∩ ker Q is given by `project_on_neither`, not by a basis.

    Parameters
    ----------
    A, B : arrays
        As for `principal_angles`.
    tolerance : float, optional
        Angles within this many radians of 0 or pi / 2 belong to an intersection. The default is
        the rounding error of the bases: 1.4e-14 for orthonormal ones in double precision.

    Attributes
    ----------
    ranks : (int, int)
        The ranks of P and Q.
    angles : (k,)
        The principal angles, ascending; k is the smaller rank.
    principal_vectors : ((d, k), (d, k))
        Orthonormal u_i in Im P and v_i in Im Q, with <u_i, v_j> = cos(angle_i) if i = j, else 0.
    both, only_first, only_second : (d, .)
        Orthonormal bases of Im P ∩ Im Q, Im P ∩ ker Q and ker P ∩ Im Q.
    neither_dimension : int
        The dimension of ker P ∩ ker Q.
    planes : (m, d, 2)
        An orthonormal basis (u, w) of each plane. P projects on u, and Q on u cos + w sin.
    plane_angles : (m,)
        The angle in each plane, ascending.
    eigenvalues : (s,)
    eigenvectors : (d, s)
        Those of P + Q outside its kernel, in the order of Lemma A.2: 1 + cos for each plane,
        1 - cos for each plane, 1 on `only_first` and `only_second`, and 2 on `both`.
    operator_norm, hilbert_schmidt_norm : float
        The norms of P - Q.
    """

    def __init__(self, A: ArrayLike, B: ArrayLike, tolerance: float | None = None) -> None:
        first, second, rounding = _bases(A, B)
        if tolerance is None:
            tolerance = rounding
        elif not (isinstance(tolerance, Real) and 0 <= tolerance < math.pi / 4):
            raise ValueError(f"tolerance={tolerance!r} is not an angle from 0 to below pi / 4.")
        (size, p), q = first.shape, second.shape[1]
        angles = _angles(first, second)
        u, v = _principal_vectors(first, second, angles)
        self.ranks, self.angles = (p, q), angles
        self.principal_vectors = u[:, : len(angles)], v[:, : len(angles)]

        # Subspaces too large to miss each other share directions, whatever the tolerance.
        shared = max(np.count_nonzero(angles <= tolerance), p + q - size)
        acute = np.count_nonzero(angles < math.pi / 2 - tolerance)
        # A normal is as uncertain as its angle is small, so the widest angles go first.
        frame, triangle = np.linalg.qr(np.hstack([u, v[:, shared:][:, ::-1]]))
        normals = (frame * np.copysign(1, triangle.diagonal()))[:, p:][:, ::-1]
        lines, across = u[:, shared:acute], normals[:, : acute - shared]
        self.both, self.only_first = u[:, :shared], u[:, acute:]
        self.only_second = normals[:, acute - shared :]
        self.neither_dimension = int(size - p - q + shared)
        self.planes = np.stack([lines.T, across.T], axis=-1)
        self.plane_angles = angles[shared:acute]

        # In a plane, the eigenvectors of P + Q bisect the two lines.
        cos, sin = np.cos(self.plane_angles / 2), np.sin(self.plane_angles / 2)
        bisectors = lines * cos + across * sin, lines * sin - across * cos
        self.eigenvectors = np.hstack([*bisectors, self.only_first, self.only_second, self.both])
        intersections = np.repeat([1.0, 2.0], [p + q - 2 * acute, shared])
        self.eigenvalues = np.concatenate([2 * cos**2, 2 * sin**2, intersections])

        sines = np.sin(angles)
        self.operator_norm = float(sines[-1]) if p == q else 1.0
        self.hilbert_schmidt_norm = math.hypot(*sines, *sines, math.sqrt(abs(p - q)))

    def project_on_neither(self, vectors: ArrayLike) -> Array:
        """The part in ker P ∩ ker Q of a vector (d,), or of the columns of a matrix (d, .)."""
        vectors = np.asarray(vectors)
        if vectors.ndim not in (1, 2) or len(vectors) != len(self.eigenvectors):
            raise ValueError(
                f"vectors has shape {vectors.shape}, but must be a vector, or columns, of length "
                f"{len(self.eigenvectors)}."
            )
        return _reject(vectors, self.eigenvectors)

    def __repr__(self) -> str:
        return (
            f"ProjectionPair(ranks={self.ranks}, both={self.both.shape[1]}, "
            f"only_first={self.only_first.shape[1]}, only_second={self.only_second.shape[1]}, "
            f"neither={self.neither_dimension}, plane_angles={self.plane_angles})"
        )


def _angles(first: Array, second: Array) -> Array:
    """Sines resolve the small angles and cosines the large ones, so each angle uses both."""
    cosines = linalg.svdvals(first.T @ second)
    sines = linalg.svdvals(_residual(second, first)[0])[::-1][: len(cosines)]
    return np.arctan2(sines, cosines)


def _principal_vectors(first: Array, second: Array, angles: Array) -> tuple[Array, Array]:
    """Both orthonormal bases, turned so that their principal vectors come first."""
    left, _, right = np.linalg.svd(first.T @ second)
    u, v = first @ left, second @ right.T
    if small := np.count_nonzero(angles < math.pi / 4):
        # Cosines cannot tell the vectors of angles below 1e-8 apart. Sines can.
        triangle, pivots = _residual(v[:, :small], first)
        v[:, :small] = v[:, pivots] @ np.linalg.svd(triangle)[2][::-1].T
        u[:, :small] = u[:, :small] @ (u[:, :small].T @ v[:, :small]) / np.cos(angles[:small])
    return u, v


def _residual(vectors: Array, basis: Array) -> tuple[Array, Index]:
    """The triangular factor, and its pivots, of the parts of `vectors` outside `basis`.

    Sorted rows and a pivoted QR keep the digits of a tiny singular value due to tiny rows.
    """
    outside = _reject(_reject(vectors, basis), basis)
    rows = np.argsort(-np.abs(outside).max(axis=1))
    _, triangle, pivots = linalg.qr(outside[rows], mode="raw", pivoting=True)
    return triangle, pivots


def _reject(vectors: Array, basis: Array) -> Array:
    return vectors - basis @ (basis.T @ vectors)


def _bases(A: ArrayLike, B: ArrayLike) -> tuple[Array, Array, float]:
    """Orthonormal bases of both spans, and the angle that their rounding errors could explain."""
    (first, error), (second, other_error) = _basis("A", A), _basis("B", B)
    if len(first) != len(second):
        raise ValueError(
            f"A has {len(first)} rows and B has {len(second)}, so their columns lie in different "
            "spaces. If the vectors are rows, as in components_, transpose them."
        )
    return first, second, error + other_error


def _basis(name: str, vectors: ArrayLike) -> tuple[Array, float]:
    given = np.asarray(vectors)
    if given.ndim not in (1, 2) or given.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a dense vector or matrix of real numbers.")
    if not np.isfinite(given).all():
        raise ValueError(f"{name} holds NaN or infinity.")
    if not given.any():
        raise ValueError(f"{name} spans nothing: it has no column other than zero.")
    precision = (
        max(float(np.finfo(given.dtype).eps), EPSILON) if given.dtype.kind == "f" else EPSILON
    )
    columns = given.reshape(len(given), -1).astype(float)
    columns = np.ldexp(columns, -np.frexp(np.abs(columns).max())[1])

    _, triangle, pivots = linalg.qr(columns, mode="raw", pivoting=True)
    heights = np.abs(triangle.diagonal())
    floor = max(columns.shape) * EPSILON + math.sqrt(columns.shape[1]) * 2 * precision
    rank = np.count_nonzero(heights > floor * heights[0])
    columns, triangle = columns[:, pivots[:rank]], triangle[:rank, :rank]
    condition = (np.linalg.norm(triangle, axis=0) / heights[:rank]).max()

    # Dividing by R treats each row on its own, so small rows keep their digits, which the
    # reflections that form Q would mix away. The second division restores orthogonality.
    basis = linalg.solve_triangular(triangle, columns.T, trans="T").T
    basis = linalg.solve_triangular(np.linalg.qr(basis, mode="r"), basis.T, trans="T").T
    return basis, min(ROUNDING_STEPS * precision * float(condition), math.sqrt(precision))
