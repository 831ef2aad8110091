"""Rows in feature space, made from the stored rows block by block.

With m landmarks, a row's kernel values cost m and its coordinates m^2. So coordinates are made
only for the products that need them, and the others take the whitening into their few axes.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample
from steadypca.samples.storage import Derived, Result, Work
from steadypca.spaces.kernels.features import FeatureMap

MOST_CONDITION = 1e4
"""Of the whitening. A matrix that is whitened last loses the digits of this number's square."""


class Folding:
    """Turns axes into coefficients of the kernel values, once for all the blocks of a pass."""

    def __init__(self, features: FeatureMap) -> None:
        self.features = features
        self._last: tuple[Array, Array] | None = None

    def __call__(self, axes: Array) -> Array:
        last = self._last
        if last is None or not np.array_equal(last[0], axes):
            last = self._last = axes.copy(), axes @ self.features.whitening
        return last[1]

    @cached_property
    def condition(self) -> float:
        return float(np.linalg.cond(self.features.whitening))


class Images:
    """The feature vectors of some points: an (n, rank) array that is computed when it is read."""

    def __init__(self, folding: Folding, points: Array, known: Array | None = None) -> None:
        self.folding, self.points, self.known = folding, points, known
        self.shape = (len(points), folding.features.rank)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, key: Any) -> "Images":
        known = None if self.known is None else self.known[key]
        return Images(self.folding, self.points[key], known)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self.known is None:
            self.known = self.folding.features.coordinates(self.values)
        return np.array(self.known, dtype, copy=copy)

    @cached_property
    def values(self) -> Array:
        """The kernel values. A cell that is not finite spoils its row, as it does in a table."""
        features = self.folding.features
        sound = np.isfinite(self.points).all(axis=1)
        if len(self) and sound.all():
            return features.values(self.points)
        values = np.full((len(self), len(features.landmarks)), np.nan)
        if sound.any():
            values[sound] = features.values(self.points[sound])
        return values

    def outside(self) -> Array:
        """Squared distances to the span. Zero for a difference of images, which has no point."""
        squares, sound = np.zeros(len(self)), np.isfinite(self.points).all(axis=1)
        if sound.any():
            parts = self.points[sound], self.values[sound], np.asarray(self)[sound]
            squares[sound] = self.folding.features.outside(*parts)
        return squares


class ImageBlock(Block):
    """A block whose stored array is `Images`."""

    gram_cells = 4_000_000

    @staticmethod
    def pick(stored: Any, chosen: Index) -> Any:
        return stored[chosen]

    @staticmethod
    def stack(parts: Sequence[Any]) -> Any:
        # Gathered rows are read many times, so their coordinates are made now.
        points = np.concatenate([part.points for part in parts])
        return Images(parts[0].folding, points, np.concatenate(list(map(np.asarray, parts))))

    @staticmethod
    def difference(first: Any, second: Any) -> Any:
        return Images(first.folding, np.full((len(first), 1), np.nan), np.subtract(first, second))

    def project(self, axes: Array) -> Array:
        if self.stored.known is not None:
            return super().project(axes)
        axes = axes if self.factor is None else axes * self.factor
        scores = self.stored.folding(axes) @ self.stored.values.T
        scores -= (axes @ self.offset)[:, None]
        scores[:, self.weights == 0] = 0
        return scores

    def combine(self, coefficients: Array) -> Array:
        if self.stored.known is not None or not self.weights.all():
            return super().combine(coefficients)
        sums = coefficients @ self.stored.values @ self.stored.folding.features.whitening.T
        sums -= coefficients.sum(axis=-1, keepdims=True) * self.offset
        return sums if self.factor is None else sums * self.factor

    def gram(self, weights: Array) -> Array:
        """In a long block, whitens the matrix of the kernel values and not each of their rows."""
        images, total = self.stored, weights.sum()
        features = images.folding.features
        long = images.known is None and len(self) > 3 * features.rank
        if not (long and total and images.folding.condition < MOST_CONDITION):
            return super().gram(weights)
        spread = images.values
        del images.values  # They are overwritten, and made afresh if they are needed again.
        mean = weights @ spread / total
        spread -= mean
        spread *= np.sqrt(weights)[:, None]
        gram = features.coordinates(features.coordinates(spread.T @ spread).T)
        shift = features.whitening @ mean - self.offset
        gram += total * np.outer(shift, shift)
        return gram if self.factor is None else gram * np.outer(self.factor, self.factor)

    def squared_residuals(self, axes: Array, scores: Array) -> Array:
        """With the part of each feature vector that lies outside the landmarks' span."""
        stretch = 1 if self.factor is None else np.mean(self.factor**2)
        return super().squared_residuals(axes, scores) + stretch * self.stored.outside()


class FeatureRows(Derived):
    """The feature vectors of a sample's stored rows."""

    block = ImageBlock

    def __init__(self, features: FeatureMap, rows: Sample) -> None:
        super().__init__(rows.storage, (rows.shape[0], features.rank))
        self._folding, self._points = Folding(features), features.kernel.points(rows)

    @property
    def width(self) -> int:
        return max(len(self._folding.features.landmarks), self.parent.width)

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        folding, kind, counting = self._folding, self.parent.block, self._points.counting
        offset, factor = self._points.offset, self._points.factor

        def embed(start: int, stored: Any) -> Result:
            stop = start + stored.shape[0]
            block = kind(stored, offset, factor, counting.of(start, stop), np.arange(start, stop))
            points = block.values
            if not block.weights.all():  # The kernel need not be defined at an error, or at 0.
                points[block.weights == 0] = folding.features.landmarks[0]
            return work(start, Images(folding, points))

        return embed

    def take(self, rows: Index) -> Any:
        return ImageBlock.stack([Images(self._folding, self._points.take(rows).values)])
