"""Rows on a disk, of which only a few pieces are in memory at a time."""

import tempfile
import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.storage import Result, Storage, Work, spans
from steadypca.samples.threads import in_order

LARGE_BYTES = 200 * 10**6
"""More numbers than this stay on disk. Reading text whole takes about five times its size."""

WINDOW_BYTES = 2**26
"""The most of a file that one thread maps at once, and so may make resident."""

TILE_CELLS = 2**17
"""Columns are turned into rows and written 1 MB at a time, which stays in cache."""


@dataclass(frozen=True)
class Stamp:
    """What tells that a file has been written to or replaced."""

    path: Path
    state: tuple[int, int]

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(path, (status.st_size, status.st_mtime_ns))

    def check(self, error: type[ValueError] = ValueError) -> None:
        if not self.path.exists() or self.of(self.path) != self:
            raise error(f"{self.path.name} changed while it was in use. Run again on a copy.")


class OnDisk(Storage):
    """Rows of which any run can be reached without reading the others."""

    @abstractmethod
    def _run(self, start: int, stop: int) -> Array:
        """Consecutive rows, which are read only when they are used."""

    @property
    def _window(self) -> int:
        return max(WINDOW_BYTES // (8 * self.shape[1]), 1)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        pieces = spans(len(self), min(size, self._window))
        return in_order(lambda span: work(span[0], self._run(*span)), pieces)

    def take(self, rows: Index) -> Any:
        breaks = np.flatnonzero(np.diff(rows // self._window)) + 1
        runs = np.split(rows, breaks) if len(rows) else []
        taken = [self._run(run[0], run[-1] + 1)[run - run[0]] for run in runs]
        return np.concatenate(taken or [np.empty((0, self.shape[1]))])


class Mapped(OnDisk):
    """A memory map. Unlike `InMemory`, it has nothing kept beside its rows."""

    def __init__(self, array: np.memmap[Any, Any]) -> None:
        self._array, self.shape = np.asarray(array), array.shape
        self.dtype = np.float32 if array.dtype == np.float32 else np.float64
        path = Path(array.filename or "")
        # The time stamp of a map that may be written to moves whenever the system flushes it.
        self._stamp = Stamp.of(path) if array.mode == "r" and path.is_file() else None

    def _run(self, start: int, stop: int) -> Array:
        if self._stamp is not None:
            self._stamp.check()
        return self._array[start:stop]


class Spool(OnDisk):
    """Rows that are slow to read, copied once to a temporary file of float64.

    The file has no name, so the system reclaims it however the process ends.
    """

    def __init__(self, columns: int) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115  (`close` closes it)
        self.shape = (0, columns)

    def fill(self, chunks: Iterable[Array]) -> None:
        """Append the chunks. Other threads write while this one reads the next."""
        lock = threading.Lock()

        def placed() -> Iterator[tuple[int, Array]]:
            for chunk in chunks:
                start, self.shape = len(self), (len(self) + len(chunk), self.shape[1])
                yield start, chunk

        def write(job: tuple[int, Array]) -> None:
            start, chunk = job
            for first, last in spans(len(chunk), max(TILE_CELLS // self.shape[1], 1)):
                tile = np.ascontiguousarray(chunk[first:last], np.float64)
                with lock:
                    self._file.seek(self._offset(start + first))
                    self._file.write(tile.data)

        for _ in in_order(write, placed()):
            pass
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def _offset(self, row: int) -> int:
        return 8 * int(row) * self.shape[1]

    def _run(self, start: int, stop: int) -> Array:
        if self._file.closed:
            raise ValueError("These rows are gone: use them inside the block that stored them.")
        # A map of its own for each run, or the pages of the whole file would stay resident.
        shape = (int(stop - start), self.shape[1])
        return np.asarray(np.memmap(self._file, np.float64, "r", self._offset(start), shape))
