"""Views that spare a storage outside memory a pass, or a list as long as its rows."""

from typing import Any

import numpy as np

from steadypca.arrays import Index
from steadypca.samples.chance import row_from, stretch_of
from steadypca.samples.storage import Result, Storage, View, Work


class Thinned(View):
    """The rows that `choose_rows` draws. Each piece works out its own, so none is listed."""

    def __init__(self, parent: Storage, size: int, seed: int) -> None:
        super().__init__(parent, (size, parent.shape[1]))
        self._seed = seed

    def places(self, rows: Index) -> Index:
        """The numbers in this view of those of the parent's `rows` that were drawn."""
        total, size = len(self.parent), len(self)
        stretches = np.fromiter((stretch_of(int(row), total, size) for row in rows), np.intp)
        return stretches[row_from(stretches, total, size, self._seed) == rows]

    def _parent_size(self, size: int) -> int:
        return size  # A longer piece of a file would have to be resident as a whole.

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        total, size, seed, pick = len(self.parent), len(self), self._seed, self.block.pick

        def select(start: int, stored: Any) -> Result | None:
            stop = start + stored.shape[0]
            first, last = stretch_of(start, total, size), stretch_of(stop - 1, total, size)
            rows = row_from(np.arange(first, last + 1), total, size, seed)
            chosen = rows[(start <= rows) & (rows < stop)] - start
            first += int(rows[0] < start)
            return work(first, pick(stored, chosen)) if len(chosen) else None

        return select


class Prefetched(View):
    """A storage with some of its rows at hand, so that one pass serves several subsamples."""

    def __init__(self, parent: Storage, rows: Index) -> None:
        super().__init__(parent, parent.shape)
        self._rows, self._stored = rows, parent.take(rows)

    def take(self, rows: Index) -> Any:
        if np.isin(rows, self._rows).all():
            return self.block.pick(self._stored, np.searchsorted(self._rows, rows))
        return self.parent.take(rows)
