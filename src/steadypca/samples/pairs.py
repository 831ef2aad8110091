"""Centring without a centre (Giulini 2017, end of section 3)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.sample import NO_ROWS, Counting, Sample
from steadypca.samples.storage import Result, Storage, Work, spans
from steadypca.samples.threads import in_order


class Pairs(Storage):
    """Differences of rows matched at random. An odd row is left over."""

    in_memory = True

    def __init__(self, parent: Sample, seed: int) -> None:
        if not parent.storage.in_memory:
            raise ValueError(
                "center='pairs' matches rows from all over the table, so it needs them in "
                "memory. Use center=True."
            )
        rows = np.delete(np.arange(parent.shape[0]), parent.counting.masked)
        rows = np.random.default_rng(seed).permutation(rows)
        self._parent, self.block = parent, parent.storage.block
        self._pairs = rows[: len(rows) // 2 * 2].reshape(2, -1)
        self.shape = (self._pairs.shape[1], parent.shape[1])

    @property
    def width(self) -> int:
        return self._parent.storage.width

    @property
    def sample(self) -> Sample:
        """The rows (x - x') / sqrt(2), which have mean zero and the parent's covariance."""
        weights, factor = self._parent.counting.weights, self._parent.factor
        counting = Counting(
            NO_ROWS,
            None if weights is None else weights[self._pairs].prod(axis=0),
            self._parent.counting.one,
        )
        root = np.full(self.shape[1], 0.5**0.5)
        return Sample(self, counting, factor=root if factor is None else root * factor)

    def take(self, rows: Index) -> Any:
        first, second = map(self._parent.storage.take, self._pairs[:, rows])
        return self.block.difference(first, second)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        pieces = spans(self.shape[0], size)
        return in_order(lambda span: work(span[0], self.take(np.arange(*span))), pieces)

    def to_rows(self, weights: Array) -> Array:
        """Give both rows of each pair its weight. A row that was left over gets 1."""
        spread = np.ones(self._parent.shape[0])
        spread[self._parent.counting.masked] = 0
        spread[self._pairs] = weights
        return spread
