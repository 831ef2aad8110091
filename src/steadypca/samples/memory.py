"""Samples held in memory."""

from collections.abc import Sequence

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.sample import Sample


class ArraySample(Sample):
    """The rows of one dense array."""

    def __init__(self, array: Array) -> None:
        super().__init__(*array.shape)
        self._array = array

    def _read(self, rows: slice | Index) -> Array:
        return self._array[rows]


class ChunkedSample(Sample):
    """The rows of several dense arrays of any lengths, which are never joined."""

    def __init__(self, chunks: Sequence[Array]) -> None:
        self._chunks = list(chunks)
        self._edges = np.cumsum([0, *map(len, chunks)])
        super().__init__(int(self._edges[-1]), chunks[0].shape[1])

    def _chunk_edges(self) -> list[int]:
        return [int(edge) for edge in self._edges]

    def _read(self, rows: slice | Index) -> Array:
        numbers = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
        homes = np.searchsorted(self._edges, numbers, side="right") - 1
        values = np.empty((len(numbers), self.shape[1]))
        for home in np.unique(homes):
            wanted = homes == home
            values[wanted] = self._chunks[home][numbers[wanted] - self._edges[home]]
        return values
