"""What a place that keeps rows must be able to do."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from steadypca.arrays import Index
from steadypca.samples.block import Block

Result = TypeVar("Result")

Work: TypeAlias = Callable[[int, Any], Result]
"""Gets the number of a piece's first row, and the piece as it is stored."""


class Storage(ABC):
    """Rows that can be visited in consecutive pieces, any number of times.

    A new kind of storage supplies `visit`. The other methods follow from it, and are overridden
    where the storage can do better.

    Attributes
    ----------
    shape : (int, int)
    block : type
        The class that multiplies this storage's kind of array.
    in_memory : bool
        Whether any row is at hand, and a few numbers per row may be kept beside it.
    local : bool
        Whether work runs in this process. If not, it is pickled, and so are its results.
    names : sequence of str or None
        Of the columns.
    dtype : type
        Of the results that a user gets for these rows.
    """

    shape: tuple[int, int]
    block: type[Block] = Block
    in_memory: bool = False
    local: bool = True
    names: Sequence[str] | None = None
    dtype: type[np.floating[Any]] = np.float64

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def width(self) -> int:
        """About how many numbers a row takes, which sets the size of a piece."""
        return self.shape[1]

    @abstractmethod
    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        """Work on pieces of 1 to about `size` rows, and yield the results in the rows' order."""

    def reduce(self, work: Work[Any], size: int) -> Any:
        """The sum of the tuples that `work` returns; see `add_up`."""
        return add_up(self.visit(work, size))

    def map(self, work: Work[Any], size: int, rows: int) -> Any:
        """The arrays that `work` returns, `rows` long in all, one below the other."""
        whole, filled = None, 0
        for part in self.visit(work, size):
            if part is None:
                continue
            if len(part) == rows:
                return part
            if whole is None:
                whole = np.empty((rows, *part.shape[1:]), part.dtype)
            whole[filled : filled + len(part)] = part
            filled += len(part)
        return whole

    def defer(self, work: Work[Any], size: int, like: Any) -> Any:
        """As `map`, with a result shaped `like`. A storage that is not local gives a lazy one."""
        return self.map(work, size, len(like))

    def sources(self, rows: Index) -> Index:
        """The numbers by which the user knows these rows, for messages."""
        return rows

    def take(self, rows: Index) -> Any:
        """The stored rows with the given ascending numbers."""
        selection = Selection(self, rows)
        (parts,) = selection.reduce(lambda _, stored: ([stored],), len(rows))
        return self.block.stack(parts)


class Derived(Storage):
    """Rows that are made from another storage's, piece by piece and wherever those are kept."""

    def __init__(self, parent: Storage, shape: tuple[int, int]) -> None:
        self.parent, self.shape, self.in_memory = parent, shape, parent.in_memory
        self.local = parent.local

    @abstractmethod
    def _through(self, work: Work[Result]) -> Work[Result | None]:
        """The work on a piece of the parent. It returns None if that piece yields no rows."""

    def _parent_size(self, size: int) -> int:
        return max(size * self.parent.shape[0] // max(self.shape[0], 1), 1)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        results = self.parent.visit(self._through(work), self._parent_size(size))
        return (result for result in results if result is not None)

    def reduce(self, work: Work[Any], size: int) -> Any:
        return self.parent.reduce(self._through(work), self._parent_size(size))

    def map(self, work: Work[Any], size: int, rows: int) -> Any:
        return self.parent.map(self._through(work), self._parent_size(size), rows)

    def defer(self, work: Work[Any], size: int, like: Any) -> Any:
        if self.shape[0] != self.parent.shape[0]:
            return super().defer(work, size, like)
        return self.parent.defer(self._through(work), size, like)

    def sources(self, rows: Index) -> Index:
        return self.parent.sources(rows) if self.shape[0] == self.parent.shape[0] else rows


class View(Derived):
    """Rows in the parent's own kind of array: unless `_through` says otherwise, the same rows."""

    def __init__(self, parent: Storage, shape: tuple[int, int]) -> None:
        super().__init__(parent, shape)
        self.block = parent.block

    @property
    def width(self) -> int:
        return self.parent.width

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        return work


class Selection(View):
    """The rows with the given ascending numbers, which may repeat."""

    def __init__(self, parent: Storage, rows: Index) -> None:
        super().__init__(parent, (len(rows), parent.shape[1]))
        self._rows = rows

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        rows, pick = self._rows, self.block.pick

        def select(start: int, stored: Any) -> Result | None:
            first, last = np.searchsorted(rows, [start, start + stored.shape[0]])
            chosen = rows[first:last] - start
            return work(int(first), pick(stored, chosen)) if len(chosen) else None

        return select

    def sources(self, rows: Index) -> Index:
        return self.parent.sources(self._rows[rows])

    def take(self, rows: Index) -> Any:
        return self.parent.take(self._rows[rows])


def add_up(parts: Iterable[tuple[Any, ...] | None]) -> Any:
    """Add tuples entry by entry, in place: arrays and numbers are summed, and lists joined."""
    total = None
    for part in parts:
        if part is not None:
            total = part if total is None else tuple(map(operator.iadd, total, part))
    return total


def spans(rows: int, size: int) -> list[tuple[int, int]]:
    """Cut `rows` rows into equal spans of at most `size`."""
    pieces = -(-rows // size)
    return list(pairwise(rows * i // max(pieces, 1) for i in range(pieces + 1)))
