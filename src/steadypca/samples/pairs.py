"""Centring without a centre (Giulini 2017, end of section 3)."""

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.sample import Sample


class PairedSample(Sample):
    """Differences (x - x') / sqrt(2) of rows matched at random.

    They have mean zero and the rows' covariance. An odd row is left over.
    """

    def __init__(self, parent: Sample, seed: int) -> None:
        rows = np.random.default_rng(seed).permutation(
            np.delete(np.arange(parent.shape[0]), parent.masked)
        )
        self._parent = parent
        self._pairs = rows[: len(rows) // 2 * 2].reshape(2, -1)
        super().__init__(self._pairs.shape[1], parent.shape[1])

    def _read(self, rows: slice | Index) -> Array:
        first, second = self._pairs[:, rows]
        return (self._parent.take(first) - self._parent.take(second)) * 0.5**0.5

    def to_rows(self, weights: Array) -> Array:
        """Give both rows of each pair its weight. A row that was left over gets 1."""
        spread = np.ones(self._parent.shape[0])
        spread[self._parent.masked] = 0
        spread[self._pairs] = weights
        return spread
