"""The L2 inner product, as a change of coordinates. Grids and bases differ only in its matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.spectrum import cholesky_factor
from steadypca.samples import Block, InMemory, Sample, Storage
from steadypca.samples.storage import Derived, Result, Work
from steadypca.spaces.solver import linear_space

GRAM_TOLERANCE = 1e-6
"""Of a Gram matrix from symmetry and from its factor, as cosines: what single precision leaves."""


@dataclass(frozen=True)
class InnerProduct:
    """<f, g> = (f R) . (g R), for curves given as rows of values or of coefficients.

    Attributes
    ----------
    root : (d,) or (d, rank)
        R: the square roots of quadrature weights, or a factor of a basis's Gram matrix.
    """

    root: Array

    @classmethod
    def of_basis(cls, gram: Any, size: int) -> "InnerProduct":
        """Redundant basis functions are allowed, and lower the rank."""
        matrix = np.asarray(gram, dtype=float)
        if matrix.shape != (size, size):
            raise ValueError(f"gram has shape {matrix.shape}, but X has {size} coefficients a row.")
        if not (np.isfinite(matrix).all() and matrix.any()):
            raise ValueError("gram must be finite, and not all zero.")
        lengths = np.sqrt(np.abs(matrix.diagonal()))
        slack = GRAM_TOLERANCE * np.outer(lengths, lengths)
        if len(bad := np.argwhere(np.abs(matrix - matrix.T) > slack)):
            i, j = bad[0]
            raise ValueError(
                f"gram is not symmetric: its entries [{i}, {j}] and [{j}, {i}] differ."
            )
        root = cholesky_factor(matrix)[0]
        if (np.abs(root @ root.T - matrix) > slack).any():
            raise ValueError("gram has a negative eigenvalue, so it holds no inner products.")
        return cls(root)

    @property
    def rank(self) -> int:
        return self.root.shape[-1]

    def coordinates(self, curves: Array) -> Array:
        return curves * self.root if self.root.ndim == 1 else curves @ self.root

    def curves(self, coordinates: Array) -> Array:
        """The inverse of `coordinates`. In a redundant basis, one of the equal curves."""
        if self.root.ndim == 1:
            return coordinates / self.root
        lengths = np.linalg.norm(self.root, axis=1)
        lengths[lengths == 0] = 1
        return coordinates @ np.linalg.pinv(self.root / lengths[:, None]) / lengths

    def embed(self, sample: Sample) -> Sample:
        """The `coordinates` of a sample's rows."""
        root = self.root
        if root.ndim == 1:
            return sample.scaled(1 / root)
        rows = map_curves(sample, lambda block: block.project(root.T).T, self.rank)
        return Sample(rows, sample.counting)


class CurveSpace:
    """Coordinates in which the dot product is that of L2, at the smaller of the two sizes."""

    def __init__(self, sample: Sample, product: InnerProduct, components: int | None) -> None:
        self.product = product
        self.linear = linear_space(product.embed(sample), components)
        self.name, self.coordinates = self.linear.name, self.linear.coordinates

    def lift(self, vectors: Array) -> Array:
        return self.product.curves(self.linear.lift(vectors))


class _Mapped(Derived):
    def __init__(self, sample: Sample, function: Callable[[Block], Array], columns: int) -> None:
        super().__init__(sample.storage, (sample.shape[0], columns))
        self._make = sample._on_blocks(function)

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        make = self._make
        return lambda start, stored: work(start, make(start, stored))


def map_curves(sample: Sample, function: Callable[[Block], Array], columns: int) -> Storage:
    """Rows made from a sample's: once if that is in memory, and otherwise in every pass."""
    if sample.storage.in_memory:
        return InMemory(sample.map(function))
    return _Mapped(sample, function, columns)
