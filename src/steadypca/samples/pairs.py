"""Centring without a centre (Giulini 2017, end of section 3)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.sample import BLOCK_CELLS, BLOCK_ROWS, NO_ROWS, Counting, Sample
from steadypca.samples.storage import Result, Storage, View, Work, spans


def refuse_out_of_reach(storage: Storage) -> None:
    if not storage.in_memory:
        raise ValueError(
            "center='pairs' matches rows from all over the table, so it needs them in "
            "memory. Use center=True."
        )


class Pairs(Storage):
    """Differences of rows matched at random. An odd row is left over."""

    in_memory = True

    def __init__(self, parent: Sample, seed: int) -> None:
        refuse_out_of_reach(parent.storage)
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
        weights = self._parent.counting.weights
        counting = Counting(
            NO_ROWS,
            None if weights is None else weights[self._pairs].prod(axis=0),
            self._parent.counting.one,
        )
        return Sample(self, counting, factor=_halving(self._parent))

    def take(self, rows: Index) -> Any:
        # A storage hands out rows in ascending order only.
        wanted, places = np.unique(self._pairs[:, rows].ravel(), return_inverse=True)
        stored = self._parent.storage.take(wanted)
        first, second = (self.block.pick(stored, side) for side in places.reshape(2, -1))
        return self.block.difference(first, second)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        pieces = spans(self.shape[0], size)
        return self.block.each(lambda span: work(span[0], self.take(np.arange(*span))), pieces)

    def to_rows(self, weights: Array) -> Array:
        """Give both rows of each pair its weight. A row that was left over gets 1."""
        spread = np.ones(self._parent.shape[0])
        spread[self._parent.counting.masked] = 0
        spread[self._pairs] = weights
        return spread


class LocalPairs(View):
    """Differences of rows matched at random within each piece, wherever the pieces are kept.

    Independent rows give independent pairs under any matching, which is all that a certificate
    needs. But this one depends on the pieces, so no fit uses it. Counting them takes one pass.
    """

    def __init__(self, parent: Storage, seed: int) -> None:
        self._seed = seed
        self._piece = 2 * min(BLOCK_CELLS // max(parent.width, 1) + 1, BLOCK_ROWS)
        (pieces,) = parent.reduce(lambda start, stored: ([(start, stored.shape[0])],), self._piece)
        starts, lengths = np.array(sorted(pieces)).T
        ends = np.cumsum(lengths // 2)
        self._first_pair = dict(zip(starts.tolist(), (ends - lengths // 2).tolist(), strict=True))
        super().__init__(parent, (int(ends[-1]), parent.shape[1]))

    def _parent_size(self, size: int) -> int:
        return self._piece  # Every pass must meet the same pairs.

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        block, seed, first_pair = self.block, self._seed, self._first_pair

        def match(start: int, stored: Any) -> Result | None:
            if not (count := stored.shape[0] // 2):
                return None
            order = np.random.default_rng([seed, start]).permutation(stored.shape[0])
            first, second = block.pick(stored, order[:count]), block.pick(stored, order[-count:])
            return work(first_pair[start], block.difference(first, second))

        return match


def independent_pairs(sample: Sample, seed: int) -> Sample:
    """The rows (x - x') / sqrt(2) of a sample without mask or weights, in any storage."""
    if sample.storage.in_memory:
        return Pairs(sample, seed).sample
    return Sample(LocalPairs(sample.storage, seed), factor=_halving(sample))


def _halving(sample: Sample) -> Array:
    """The factor that gives a difference of two stored rows the variance of one row."""
    return np.full(sample.shape[1], 0.5**0.5) * (1 if sample.factor is None else sample.factor)
