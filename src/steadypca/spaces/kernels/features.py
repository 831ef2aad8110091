"""Orthonormal coordinates for the span of the landmarks' feature vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from steadypca.arrays import EPSILON, Array, Index
from steadypca.maths.spectrum import cholesky_factor
from steadypca.samples.storage import spans
from steadypca.spaces.kernels.kernel import FADING, Kernel

PANEL = 96
"""Rows of a triangle per product: this skips most of its zeros, and unlike SciPy's triangular
product it lets other threads run."""

NOISE = 32
"""Kernel values are trusted to this many roundings."""

MISFIT = 1000
"""A Cholesky factor that is off by this many times the noise shows an indefinite kernel."""


@dataclass(frozen=True)
class FeatureMap:
    """A point's coordinates are `whitening` @ (its kernel values at the `landmarks` - `means`).

    Attributes
    ----------
    whitening : (rank, m)
        Lower triangular, unless the kernel is indefinite.
    means : (m,) or None
        For an indefinite kernel that was centred on the landmarks, the means of its columns.
    negative_mass : float
        The negative eigenvalues' share of all the eigenvalues' sizes, on the landmarks.
    """

    kernel: Kernel
    landmarks: Array
    whitening: Array
    triangular: bool = True
    means: Array | None = None
    negative_mass: float = 0.0

    @classmethod
    def spanning(cls, kernel: Kernel, landmarks: Array, gram: Array, centred: bool) -> "FeatureMap":
        """From the landmarks' kernel matrix. Those that add nothing to the span are dropped."""
        noise = NOISE * float(np.finfo(np.float32 if gram.dtype == np.float32 else float).eps)
        gram = gram.astype(float, copy=False)
        if found := _definite_triangle(gram, noise):
            triangle, pivots = found
            return cls(kernel, landmarks[pivots], lapack.dtrtri(triangle, lower=True)[0])

        # Centring comes first: it makes many kernels definite, such as minus a squared distance.
        floor = noise * np.linalg.norm(gram)
        means = gram.mean(axis=0) if centred else None
        if means is not None:
            gram = gram - means - (means - means.mean())[:, None]
        values, vectors = np.linalg.eigh(gram)
        positive, negative = values > floor, values[values < -floor]
        if not positive.any():
            raise ValueError(
                "The kernel matrix has no positive eigenvalue, so there is no variance to analyse. "
                "If it holds distances D, pass -D**2 / 2."
            )
        whitening = (vectors[:, positive] / np.sqrt(values[positive])).T
        if centred:  # Rounding leaves the minor axes a trace of the constant.
            whitening -= whitening.mean(axis=1, keepdims=True)
        mass = float(np.abs(negative).sum() / np.abs(values).sum())
        return cls(kernel, landmarks, whitening, False, means, mass)

    @property
    def rank(self) -> int:
        return len(self.whitening)

    def values(self, points: Array) -> Array:
        """The (n, m) kernel values, less their `means`."""
        values = self.kernel(points, self.landmarks)
        return values if self.means is None else values - self.means

    def coordinates(self, values: Array) -> Array:
        if not self.triangular:
            return values @ self.whitening.T
        coordinates = np.empty((len(values), self.rank))
        for start, stop in spans(self.rank, PANEL):
            panel = self.whitening[start:stop, :stop]
            np.matmul(values[:, :stop], panel.T, out=coordinates[:, start:stop])
        return coordinates

    def outside(self, points: Array, values: Array, coordinates: Array) -> Array:
        """The squared distance from each point's feature vector to the span.

        A kernel that fades with distance puts all far points equally far away, and hardly farther
        than the edge of the data. So a point at which it has vanished counts as infinitely far.
        """
        squares = self.kernel.diagonal(points)
        if self.means is not None:
            squares = squares - 2 * values.mean(axis=1) - self.means.mean()
        squares = np.maximum(squares - np.vecdot(coordinates, coordinates), 0)
        if self.kernel.function in FADING:
            squares[values.max(axis=1) < EPSILON] = np.inf
        return squares


def _definite_triangle(gram: Array, noise: float) -> tuple[Array, Index] | None:
    """The Cholesky factor of independent landmarks, and which they are. None if indefinite."""
    if gram.diagonal().min() < 0 or not gram.diagonal().any():
        return None
    factor, pivots = cholesky_factor(gram)
    lengths = np.sqrt(gram.diagonal())
    rank = np.count_nonzero(factor[pivots, np.arange(len(pivots))] > noise**0.5 * lengths[pivots])
    factor, pivots = factor[:, :rank], pivots[:rank]
    others = np.delete(np.arange(len(gram)), pivots)
    misfit = np.abs(gram[others] - factor[others] @ factor.T)
    if (misfit > MISFIT * noise * np.outer(lengths[others], lengths)).any():
        return None
    return factor[pivots], pivots
