"""Rows held in memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.block import Block
from steadypca.samples.storage import Result, Storage, Work, add_up, spans
from steadypca.samples.threads import blas, in_order


class InMemory(Storage):
    """The rows of one array, of the kind that `block` multiplies."""

    in_memory = True

    def __init__(self, array: Any, block: type[Block] = Block) -> None:
        self.array, self.shape, self.block = array, array.shape, block

    @property
    def width(self) -> int:
        return self.block.width(self.array)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        return self.block.each(
            lambda span: work(span[0], self.array[slice(*span), :]), spans(self.shape[0], size)
        )

    def reduce(self, work: Work[Any], size: int) -> Any:
        # Each thread adds up a long run of pieces, so that none waits for the next to be sent.
        def add_run(run: tuple[int, int]) -> Any:
            rows = self.array[slice(*run), :]
            return add_up(work(run[0] + a, rows[a:b, :]) for a, b in spans(rows.shape[0], size))

        with blas.single_threaded() as threads:
            runs = min(threads, -(-len(self) // size))
            return add_up(self.block.each(add_run, spans(len(self), -(-len(self) // runs))))

    def take(self, rows: Index) -> Any:
        return self.block.pick(self.array, rows)


class Chunks(Storage):
    """The rows of several dense arrays of any lengths, which are never joined."""

    def __init__(self, chunks: Sequence[Array]) -> None:
        self._chunks = list(chunks)
        self._starts = np.cumsum([0, *map(len, chunks)]).tolist()
        self.shape = (self._starts[-1], chunks[0].shape[1])

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        pieces = [
            (start + first, chunk[first:last])
            for start, chunk in zip(self._starts, self._chunks, strict=False)
            for first, last in spans(len(chunk), size)
        ]
        return in_order(lambda piece: work(*piece), pieces)
