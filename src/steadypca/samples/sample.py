"""The one interface between stored rows and the maths."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.block import Block, Notes
from steadypca.samples.chance import choose_rows
from steadypca.samples.memory import InMemory
from steadypca.samples.progress import begin_pass
from steadypca.samples.storage import Result, Selection, Storage, Work
from steadypca.samples.views import Thinned

BLOCK_CELLS = 800_000
"""6 MB: stays in the last-level cache, yet threads seldom wait for the interpreter."""

BLOCK_ROWS = 16_384
"""The most rows in a block, so that a narrow table's scores stay in cache too."""

NO_ROWS: Index = np.empty(0, np.intp)

Sums = TypeVar("Sums", bound=tuple[Any, ...])


@dataclass(frozen=True)
class Counting:
    """How much each row of a sample counts.

    Attributes
    ----------
    masked : (j,) int
        Rows that do not count at all, ascending. The others keep their numbers.
    weights : (n,) or None
        From 0 to 1. None if all are 1.
    one : float
        The weight of a single observation.
    """

    masked: Index
    weights: Array | None = None
    one: float = 1.0

    def of(self, start: int, stop: int) -> Array:
        """The weights of consecutive rows."""
        weights = np.ones(stop - start) if self.weights is None else self.weights[start:stop].copy()
        if len(self.masked):
            weights[self.masked[slice(*np.searchsorted(self.masked, [start, stop]))] - start] = 0
        return weights


ALL_ONCE = Counting(NO_ROWS)


class Sample:
    """The rows (stored - offset) * factor of a storage, and passes over blocks of them.

    Shifting, scaling and masking make cheap views; the stored rows are never written to.

    Attributes
    ----------
    count : float
        The total weight of the rows: their number, if none is masked or weighted.
    """

    def __init__(
        self,
        storage: Storage,
        counting: Counting = ALL_ONCE,
        offset: Array | None = None,
        factor: Array | None = None,
    ) -> None:
        self.storage, self.counting, self.shape = storage, counting, storage.shape
        self.offset = np.zeros(self.shape[1]) if offset is None else offset
        self.factor = factor
        self.count: float = self.shape[0] - len(counting.masked)
        if counting.weights is not None:
            self.count = float(counting.of(0, self.shape[0]).sum())
        self._whole: Block | None = None
        self._notes = Notes(self.shape[0]) if storage.in_memory else None

    def divisor(self, centred: bool) -> float:
        """What a sum of squares is divided by: the count, less one observation for a centre."""
        return self.count - centred * self.counting.one

    def shifted(self, origin: Array) -> "Sample":
        """A view whose rows are measured from `origin`."""
        offset = self.offset + (origin if self.factor is None else origin / self.factor)
        return Sample(self.storage, self.counting, offset, self.factor)

    def scaled(self, scale: Array) -> "Sample":
        """A view whose columns are divided by `scale`."""
        factor = (1 if self.factor is None else self.factor) / scale
        return Sample(self.storage, self.counting, self.offset, factor)

    def without(self, rows: Index) -> "Sample":
        """A view with `rows` masked."""
        masked = np.union1d(self.counting.masked, rows)
        return self.over(self.storage, Counting(masked, self.counting.weights, self.counting.one))

    def over(self, storage: Storage, counting: Counting = ALL_ONCE) -> "Sample":
        """Other rows, shifted and scaled like these."""
        return Sample(storage, counting, self.offset, self.factor)

    def take(self, rows: Index) -> Block:
        """The rows with the given ascending numbers, masked or not, each with weight 1."""
        stored = self.storage.take(rows)
        return self.storage.block(stored, self.offset, self.factor, np.ones(len(rows)), rows)

    def whole(self) -> Block:
        """All rows as one block."""
        if isinstance(self.storage, InMemory):
            if self._whole is None:
                self._whole = self._on_blocks(lambda block: block, False)(0, self.storage.array)
            return self._whole
        (blocks,) = self.reduce(lambda block: ([block],), at_least=self.shape[0])
        return Block.join(blocks)

    def subsample(self, size: int, seed: int) -> "Sample":
        """About `size` rows drawn at random by their weights, in order and in memory."""
        if self._is_within(size) and isinstance(self.storage, InMemory):
            return self
        return self.over(InMemory(self.storage.take(self.draw(size, seed)), self.storage.block))

    def thinned(self, size: int, seed: int) -> "Sample":
        """As `subsample`, but left where it is stored, so `size` may be large."""
        if size >= self.count / 2:  # Picking rows would cost more than it saves.
            return self
        if self.storage.in_memory or self.counting.weights is not None:
            return self.over(Selection(self.storage, self.draw(size, seed)))
        thinned = Thinned(self.storage, size, seed)
        return self.over(thinned, Counting(thinned.places(self.counting.masked)))

    def reduce(self, statistic: Callable[[Block], Sums], *, at_least: int = 1) -> Sums:
        """One pass that adds up a tuple of statistics, entry by entry.

        Arrays and numbers are summed, and lists are joined. A statistic that is costly to add
        can ask for blocks of `at_least` so many rows.
        """
        if self._is_one_block():
            return statistic(self.whole())
        return self.storage.reduce(self._on_blocks(statistic), max(self._block_size, at_least))

    def map(self, function: Callable[[Block], Array], *, light: bool = False) -> Array:
        """One pass that gathers a result for every row, masked rows included.

        A `light` function only recalls what earlier passes noted, and needs no blocks.
        """
        if self._is_one_block() or (light and isinstance(self.storage, InMemory)):
            return function(self.whole())
        return self.storage.map(self._on_blocks(function), self._block_size, self.shape[0])

    def defer(self, function: Callable[[Block], Array], columns: int, dtype: Any) -> Any:
        """As `map`, for so many `columns` of results. Rows on Dask give a lazy Dask array."""
        like = np.broadcast_to(np.zeros((), dtype), (self.shape[0], columns))
        return self.storage.defer(self._on_blocks(function), self._block_size, like)

    def stream(self, function: Callable[[Block], Result]) -> Iterator[Result]:
        """One pass that yields a result for each block, in order, and holds only a few."""
        return self.storage.visit(self._on_blocks(function), self._block_size)

    @property
    def _block_size(self) -> int:
        rows = min(max(BLOCK_CELLS // max(self.storage.width, 1), 1), BLOCK_ROWS)
        return rows * self.storage.block.bulk

    def _on_blocks(self, function: Callable[[Block], Result], counted: bool = True) -> Work[Result]:
        # The work may be sent to another machine, so it must not refer to the storage.
        kind, counting, notes = self.storage.block, self.counting, self._notes
        offset, factor = self.offset, self.factor
        advance = begin_pass(self.shape[0]) if counted and self.storage.local else None

        def work(start: int, stored: Any) -> Result:
            stop = start + stored.shape[0]
            weights, rows = counting.of(start, stop), np.arange(start, stop)
            result = function(kind(stored, offset, factor, weights, rows, notes))
            if advance is not None:
                advance(stop - start)
            return result

        return work

    def _is_one_block(self) -> bool:
        """If so, that block is kept, and its rows are centred once for all passes."""
        return isinstance(self.storage, InMemory) and self.shape[0] <= self._block_size

    def _is_within(self, size: int) -> bool:
        return self.count == self.shape[0] <= size

    def draw(self, size: int, seed: int) -> Index:
        masked, weights = self.counting.masked, self.counting.weights
        rows = choose_rows(self.shape[0], size, seed, weights)
        return rows[~np.isin(rows, masked)] if len(masked) else rows
