"""A table that is too large to load, as a storage that a fit can make its passes over.

Parsing costs several times what a pass does, so a file is parsed once, into a temporary copy.
"""

import errno
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.io.formats import size_as_numbers
from steadypca.io.reader import TableFile, open_table
from steadypca.io.table import ReadOptions, Table, TableError, require_two_rows
from steadypca.samples import Storage, disk
from steadypca.samples.storage import View

Progress: TypeAlias = Callable[[int, int | None], object]

# Each chunk may have notes of its own, and a long file has thousands of chunks.
_MOST_NOTES = 20


def is_large(path: Path) -> bool:
    """Say whether a file is better streamed by `store_table` than loaded by `read_table`."""
    return size_as_numbers(path) > disk.LARGE_BYTES


@dataclass
class RowNumbers:
    """The file's number for each row that is analysed, kept as runs of consecutive numbers."""

    starts: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    length: int = 0

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, rows: Index) -> Index:
        runs = np.searchsorted(self.starts, rows, side="right") - 1
        return np.take(self.numbers, runs) + rows - np.take(self.starts, runs)

    def extend(self, numbers: Index) -> None:
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1) != 1)
        self.starts += (self.length + firsts).tolist()
        self.numbers += numbers[firsts].tolist()
        self.length += len(numbers)

    def join(self, other: "RowNumbers") -> None:
        self.starts += [self.length + start for start in other.starts]
        self.numbers += other.numbers
        self.length += other.length


@dataclass
class Account:
    """What a reading of some chunks learns besides their numbers."""

    row_numbers: RowNumbers = field(default_factory=RowNumbers)
    notes: list[str] = field(default_factory=list)

    def numbers_of(self, chunks: Iterable[Table]) -> Iterator[Array]:
        for chunk in chunks:
            self.row_numbers.extend(chunk.row_numbers)
            self.notes += chunk.notes
            if len(chunk.numbers):
                yield chunk.numbers.to_numpy()


@dataclass(frozen=True)
class Reading:
    """A part of a file, or all of it, which is read afresh each time and must not have changed."""

    file: TableFile
    stamp: disk.Stamp | None
    part: int | None = None

    def chunks(self) -> Iterator[Table]:
        self._check()
        try:
            yield from self.file.chunks(self.part)
        except TableError:
            self._check()  # A file that is being rewritten looks damaged, but is not.
            raise
        self._check()

    def __iter__(self) -> Iterator[Array]:
        return (chunk.numbers.to_numpy() for chunk in self.chunks())

    def _check(self) -> None:
        if self.stamp is not None:
            self.stamp.check(TableError)


@dataclass(frozen=True)
class StoredTable:
    """As `Table`, but `numbers` is a storage, which estimators take in the place of an array."""

    numbers: Storage
    row_numbers: RowNumbers
    ignored: dict[str, str]
    notes: list[str]
    _reading: Reading

    @property
    def columns(self) -> list[str]:
        return self._reading.file.columns

    def chunks(self) -> Iterator[Table]:
        """Read the file again, with its labels: the same rows as `numbers`, in the same order."""
        for chunk in self._reading.chunks():
            if len(chunk.numbers):
                yield chunk


class _Named(View):
    """Stored rows under the names and numbers that they have in the file."""

    def __init__(self, parent: Storage, names: list[str], row_numbers: RowNumbers) -> None:
        super().__init__(parent, parent.shape)
        self.names, self._row_numbers = names, row_numbers

    def take(self, rows: Index) -> Array:
        return self.parent.take(rows)

    def sources(self, rows: Index) -> Index:
        return self._row_numbers[rows]


@contextmanager
def store_table(
    path: Path | str,
    options: ReadOptions | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = lambda rows, total: None,
) -> Iterator[StoredTable]:
    """Read a file of any length once, and keep its numbers for as long as the block lasts.

    Parameters
    ----------
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then make the passes.
    progress : callable, optional
        Gets the rows read so far, and the rows in the file or None.
    """
    path = Path(path)
    stamp = disk.Stamp.of(path.resolve()) if path.is_file() else None
    file = open_table(path if stamp is None else stamp.path, options)
    reading, account = Reading(file, stamp), Account()
    total = None if file.part_rows is None else sum(file.part_rows)

    def arrays() -> Iterator[Array]:
        for array in account.numbers_of(reading.chunks()):
            progress(len(account.row_numbers), total)
            yield array

    with ExitStack() as stack:
        storage: Storage
        if scheduler is None:
            storage = stack.enter_context(closing(disk.Spool(len(file.columns))))
            _fill(storage, arrays(), total)
        else:
            from steadypca.io.remote import connect, read_by_workers, send_to_workers

            client = stack.enter_context(connect(scheduler))
            if total is None or stamp is None:
                storage = send_to_workers(client, arrays(), len(file.columns))
            else:
                storage = read_by_workers(client, reading, account)
        require_two_rows(len(storage))
        notes = account.notes[:_MOST_NOTES]
        if more := len(account.notes) - len(notes):
            notes.append(f"Later rows have {more:,} more such notes.")
        numbers = _Named(storage, file.columns, account.row_numbers)
        yield StoredTable(numbers, account.row_numbers, file.ignored, file.notes + notes, reading)


def _fill(spool: disk.Spool, arrays: Iterable[Array], rows: int | None) -> None:
    folder = tempfile.gettempdir()
    free, needed = shutil.disk_usage(folder).free, 8 * (rows or 0) * spool.shape[1]
    size = f"{needed / 1e9:.3g} GB" if needed else "8 bytes a cell"
    no_room = TableError(
        f"a temporary copy of the numbers takes {size}, and {folder} has {free / 1e9:.3g} GB "
        "free. Set TMPDIR to a folder with more room, or use --scheduler."
    )
    if needed > free:
        raise no_room
    try:
        spool.fill(arrays)
    except OSError as error:
        raise (no_room if error.errno in (errno.ENOSPC, errno.EDQUOT) else error) from None
