"""The space in which a kernel fit runs."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from steadypca.arrays import EPSILON, Array
from steadypca.maths.spectrum import orient
from steadypca.samples import InMemory, Sample
from steadypca.samples.chance import choose_rows
from steadypca.samples.storage import Derived
from steadypca.samples.threads import blas
from steadypca.spaces.kernels.features import NOISE, FeatureMap
from steadypca.spaces.kernels.images import FeatureRows
from steadypca.spaces.kernels.kernel import Kernel, check_symmetric
from steadypca.spaces.kernels.landmarks import Budget, place_landmarks
from steadypca.spaces.kernels.preimages import nearness

KEPT_CELLS = 2**25
"""Up to 256 MB of coordinates are kept. More are computed again in each pass."""

PROBE_ROWS = 2000
"""Rows that set the signs and teach the pre-images: all rows of a default exact fit."""

MISSED_ROWS = 1000
"""Rows on which the kernel is compared with the landmarks' version of it."""

SKEW = 0.01
"""The say that skewness has in a sign, beside correlations: only where those vanish."""


class KernelSpace:
    """The rows' feature vectors, projected on the span of the landmarks' and divided by `unit`.

    Parameters
    ----------
    wanted : "auto", "exact", int or array
        How many landmarks, or the landmarks themselves as the kernel takes them.

    Attributes
    ----------
    exact : bool
        Whether every row is a landmark.
    missed : float
        The variance outside the span.
    unit : float
        A power of two near the length of a feature vector.
    """

    name: ClassVar[str] = "kernel"

    def __init__(
        self, rows: Sample, kernel: Kernel, wanted: Any, budget: Budget, centred: bool, seed: int
    ) -> None:
        self._points, self._seed = kernel.points(rows), seed
        size = rows.shape[1] if kernel.precomputed else rows.shape[0] - len(rows.counting.masked)
        given = isinstance(wanted, np.ndarray)
        count = len(wanted) if given else budget.count(wanted, size)
        self.exact = count == size and not given
        budget.check_memory(count)

        landmarks = wanted if given else self._landmarks(kernel, count, seed)
        with blas.threaded_for(count**3):
            gram = self._gram(kernel, landmarks)
            if kernel.precomputed and np.allclose(gram.diagonal(), gram[0, 0], atol=0):
                kernel = replace(kernel, height=float(gram[0, 0]))
            self.features = FeatureMap.spanning(kernel, landmarks, gram, centred)
        lengths = np.sqrt(np.abs(gram).max(axis=1))
        self.unit = float(2 ** np.round(np.log2(np.median(lengths[lengths > 0]))))
        self.missed = 0.0 if self.exact else self._missed(centred)

        sample = Sample(FeatureRows(self.features, rows), rows.counting)
        self._kept = self.exact or sample.shape[0] * sample.shape[1] <= KEPT_CELLS
        if self._kept:
            kept = sample.map(lambda block: _mirrored(np.asarray(block.stored)))
            if centred and np.ptp(kept, axis=0).max() <= NOISE * EPSILON * self.unit:
                raise ValueError(
                    "The kernel tells no two rows apart, so there is no variance to analyse."
                )
            sample = Sample(InMemory(kept), rows.counting)
        units = np.full(sample.shape[1], self.unit)
        self.coordinates = sample if self.unit == 1 else sample.scaled(units)

    def lift(self, vectors: Array) -> Array:
        """Features have no columns to go back to, so this goes to the coordinates of the map."""
        return _mirrored(vectors) if self._kept else vectors

    def probe(self, centre: Array, axes: Array) -> tuple[Array, Array]:
        """Some of the points, and their (n, k) scores."""
        points = self._points.subsample(PROBE_ROWS, self._seed)
        images = self.coordinates.subsample(PROBE_ROWS, self._seed).whole()  # The same rows.
        scores = images.project(self.lift(axes)).T * self.unit - axes @ centre
        return points.whole().values, scores

    def signs(self, points: Array, scores: Array) -> Array:
        """Make each score rise with what it follows most: a column, or the row's remoteness.

        These are sums over the rows, so they do not depend on the rows' order.
        """
        scores = scores / np.maximum(scores.std(axis=0), np.finfo(float).tiny)
        leanings = SKEW * np.mean(scores**3, axis=0)[:, None]
        if not self.features.kernel.precomputed:
            pulled = (points - np.median(points, axis=0)) * nearness(points)[:, None]
            traits = np.column_stack([pulled, np.linalg.norm(pulled, axis=1)])
            traits -= traits.mean(axis=0)
            traits /= traits.std(axis=0).max() or 1
            leanings = np.hstack([scores.T @ traits / len(scores), leanings])
        return np.where(np.vecdot(orient(leanings), leanings) < 0, -1.0, 1.0)

    def _landmarks(self, kernel: Kernel, count: int, seed: int) -> Array:
        points = self._points
        if kernel.precomputed:
            return choose_rows(points.shape[1], count, seed)
        if self.exact:
            return points.take(np.delete(np.arange(points.shape[0]), points.counting.masked)).values
        # A callable may be defined only on real rows, such as codes or counts.
        return place_landmarks(points, count, seed, averaged=not callable(kernel.function))

    def _gram(self, kernel: Kernel, landmarks: Array) -> Array:
        if kernel.precomputed:
            return self._matrix_rows(landmarks)[:, landmarks]
        gram = kernel(landmarks, landmarks.copy())  # A copy, or only a triangle is evaluated.
        if callable(kernel.function):
            check_symmetric(gram, "The kernel's matrix on the landmarks")
        return gram

    def _matrix_rows(self, rows: Array) -> Array:
        """Of the precomputed matrix itself, whichever of its rows the sample repeats."""
        matrix = self._points.storage
        while isinstance(matrix, Derived):
            matrix = matrix.parent
        return matrix.take(rows)

    def _missed(self, centred: bool) -> float:
        """From rows that are drawn independently of the landmarks."""
        features, seed = self.features, self._seed + 1
        if features.kernel.precomputed:
            chosen = choose_rows(self._points.shape[1], MISSED_ROWS, seed)
            points = self._matrix_rows(chosen).astype(float)
        else:
            chosen = points = self._points.subsample(MISSED_ROWS, seed).whole().values
        coordinates = features.coordinates(features.values(points))
        gram, rows = features.kernel(points, chosen), len(points)
        lost = np.trace(gram) - np.vdot(coordinates, coordinates)
        if centred:
            lost -= (gram.sum() - np.square(coordinates.sum(axis=0)).sum()) / rows
        return max(float(lost), 0) / max(rows - centred, 1)


def _mirrored(vectors: Array) -> Array:
    """Reflect the rows so that the first coordinate is spread over all. This is its own inverse.

    A Cholesky factor's columns dwindle, and the eigensolver would take them for columns in
    different units, on which it spends three times as long for digits that no kernel has.
    """
    normal = np.full(vectors.shape[1], vectors.shape[1] ** -0.5)
    normal[0] += 1
    return vectors - np.outer(vectors @ normal / normal[0], normal)
