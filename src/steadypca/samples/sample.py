"""The one interface between stored rows and the maths."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from copy import copy
from functools import reduce
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.block import Block
from steadypca.samples.chance import choose_rows
from steadypca.samples.threads import in_order

BLOCK_CELLS = 400_000
"""3 MB: stays in the last-level cache, yet is enough work to hide Python's overhead."""

BLOCK_ROWS = 16_384
"""The most rows in a block, so that a narrow table's scores stay in cache too."""

Sums = TypeVar("Sums", bound=tuple[Any, ...])
Result = TypeVar("Result")


class Sample(ABC):
    """Rows, and passes over blocks of them.

    A kind of storage supplies `_read` and, if it has any, its `_chunk_edges`. Shifting,
    scaling and masking make cheap views; the stored rows are never written to.
    """

    def __init__(self, rows: int, columns: int) -> None:
        self.shape = (rows, columns)
        self.masked: Index = np.empty(0, np.intp)
        self._offset: Array = np.zeros(columns)
        self._factor: Array | None = None
        self._notes: dict[tuple[int, int], dict[Hashable, Array]] = {}

    @abstractmethod
    def _read(self, rows: slice | Index) -> Array:
        """The stored rows, of any real type. May be a view."""

    def _chunk_edges(self) -> list[int]:
        """Row numbers that no block should straddle."""
        return [0, self.shape[0]]

    @property
    def count(self) -> int:
        """The number of rows that are not masked."""
        return self.shape[0] - len(self.masked)

    def shifted(self, origin: Array) -> Self:
        """A view whose rows are measured from `origin`."""
        view = copy(self)
        view._offset = self._offset + (origin if self._factor is None else origin / self._factor)
        return view

    def scaled(self, scale: Array) -> Self:
        """A view whose columns are divided by `scale`."""
        view = copy(self)
        view._factor = (1 if self._factor is None else self._factor) / scale
        return view

    def without(self, rows: Index) -> Self:
        """A view with `rows` masked. The others keep their numbers."""
        view = copy(self)
        view.masked = np.union1d(self.masked, rows)
        return view

    def take(self, rows: Index) -> Array:
        """The given rows, masked or not."""
        return self._values(rows)

    def subsample(self, size: int, seed: int) -> Array:
        """About `size` unmasked rows, drawn at random and kept in order."""
        return self.take(self._unmasked(choose_rows(self.shape[0], size, seed)))

    def thinned(self, size: int, seed: int) -> "Sample":
        """As `subsample`, but read block by block, so `size` may be large."""
        if size >= self.shape[0]:
            return self
        return _Selection(self, self._unmasked(choose_rows(self.shape[0], size, seed)))

    def reduce(self, statistic: Callable[[Block], Sums], *, at_least: int = 1) -> Sums:
        """One pass that adds up a tuple of statistics, entry by entry.

        Arrays and numbers are summed, and lists are joined. A statistic that is costly to add
        can ask for blocks of `at_least` so many rows.
        """

        def add(total: Any, part: Any) -> Any:
            return tuple(map(operator.iadd, total, part))

        return reduce(add, self._pass(statistic, at_least))

    def map(self, function: Callable[[Block], Array]) -> Array:
        """One pass that gathers a result for every row, masked rows included."""
        parts = self._pass(function, 1)
        first = next(parts)
        whole = np.empty((self.shape[0], *first.shape[1:]), first.dtype)
        whole[: len(first)] = first
        filled = len(first)
        for part in parts:
            whole[filled : filled + len(part)] = part
            filled += len(part)
        return whole

    def _pass(self, function: Callable[[Block], Result], at_least: int) -> Iterator[Result]:
        size = max(min(BLOCK_CELLS // self.shape[1], BLOCK_ROWS), at_least)
        spans: list[tuple[int, int]] = []
        for start, stop in pairwise(self._chunk_edges()):
            pieces = -(-(stop - start) // size)
            if pieces:
                spans += pairwise(start + (stop - start) * i // pieces for i in range(pieces + 1))
        return in_order(lambda span: function(self._block(*span)), spans)

    def _block(self, start: int, stop: int) -> Block:
        values, weights = self._values(slice(start, stop)), np.ones(stop - start)
        if len(self.masked):
            masked = self.masked[slice(*np.searchsorted(self.masked, [start, stop]))] - start
            values[masked] = weights[masked] = 0
        notes = self._notes.setdefault((start, stop), {})
        return Block(values, weights, np.arange(start, stop), notes)

    def _values(self, rows: slice | Index) -> Array:
        with np.errstate(over="ignore"):  # Only in cells that the screen masks or refuses.
            values: Array = np.subtract(self._read(rows), self._offset, dtype=np.float64)
            if self._factor is not None:
                values *= self._factor
        return values

    def _unmasked(self, rows: Index) -> Index:
        return np.setdiff1d(rows, self.masked, assume_unique=True) if len(self.masked) else rows


class _Selection(Sample):
    def __init__(self, parent: Sample, rows: Index) -> None:
        super().__init__(len(rows), parent.shape[1])
        self._parent, self._rows = parent, rows

    def _read(self, rows: slice | Index) -> Array:
        return self._parent.take(self._rows[rows])
