"""Formats that know their own columns and types: Parquet and NumPy's ``.npy``."""

import io
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from steadypca.io.source import Source, reading_as
from steadypca.io.table import TableError, column_names

# 16 MB as float64, and long enough columns to hide the cost of visiting each in Python.
BATCH_CELLS = 2_000_000
# Without a buffer, pyarrow loads a whole row group, which may be gigabytes.
_BUFFER_BYTES = 2**16
_PARQUET_FAILURES = (pa.ArrowException, OSError, ValueError)


class ParquetSource(Source):
    """A Parquet file. Its parts are its row groups."""

    def __init__(self, stored: Path | bytes) -> None:
        self._stored = stored
        with reading_as("Parquet", *_PARQUET_FAILURES), self._open(None) as file:
            self._metadata, schema = file.metadata, file.schema_arrow
            index = (schema.pandas_metadata or {}).get("index_columns", [])
        self.names = column_names(schema.names)
        self.index = [
            n for n, given in zip(self.names, schema.names, strict=True) if given in index
        ]
        self.notes = []
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        self.part_rows = [group.num_rows for group in groups]

    def batches(self, part: int | None, notes: list[str]) -> Iterator[pa.Table]:
        size = _batch_rows(len(self.names))
        with reading_as("Parquet", *_PARQUET_FAILURES), self._open(self._metadata) as file:
            for group in range(file.num_row_groups) if part is None else [part]:
                for batch in file.iter_batches(size, [group]):
                    yield pa.table(list(map(_as_cells, batch.columns)), self.names)

    def _open(self, metadata: pq.FileMetaData | None) -> pq.ParquetFile:
        file = self._stored if isinstance(self._stored, Path) else pa.BufferReader(self._stored)
        return pq.ParquetFile(file, metadata=metadata, buffer_size=_BUFFER_BYTES, pre_buffer=False)


class ArraySource(Source):
    """A ``.npy`` file, mapped into memory. Its parts are runs of rows."""

    def __init__(self, stored: Path | bytes) -> None:
        self._stored = stored
        array = self._load()
        fields = array.dtype.names
        if array.ndim not in ((1,) if fields else (1, 2)):
            raise TableError(f"the array has shape {array.shape}; a table has rows and columns.")
        if not fields and array.dtype.kind not in "biuf":
            raise TableError(f"the array holds {array.dtype.name}, not real numbers.")
        self.names = column_names(fields or [""] * (array.shape[1] if array.ndim == 2 else 1))
        self.notes = []
        self._size = _batch_rows(len(self.names))
        self._starts = range(0, len(array), self._size)
        self.part_rows = [min(self._size, len(array) - start) for start in self._starts]

    def batches(self, part: int | None, notes: list[str]) -> Iterator[pa.Table]:
        for start in self._starts if part is None else [self._starts[part]]:
            # A map of its own for each batch, or the pages of the whole file would stay resident.
            rows = self._load()[start : start + self._size]
            rows = rows.astype(rows.dtype.newbyteorder("=") if rows.dtype.names else np.float64)
            fields = rows.dtype.names
            columns = [rows[name] for name in fields] if fields else rows.reshape(len(rows), -1).T
            with reading_as("a table", pa.ArrowException):
                yield pa.table([_as_cells(pa.array(column)) for column in columns], self.names)

    def _load(self) -> np.ndarray:
        with reading_as("an array of numbers", ValueError, EOFError, SyntaxError, TokenError):
            if isinstance(self._stored, Path):
                return np.load(self._stored, mmap_mode="r", allow_pickle=False)
            return np.load(io.BytesIO(self._stored), allow_pickle=False)


def _batch_rows(n_columns: int) -> int:
    return max(1, BATCH_CELLS // max(1, n_columns))


def _as_cells(column: pa.Array) -> pa.Array:
    """Keep numbers as they are, and write out the rest: dates, categories, lists."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64())
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array([None if c is None else str(c) for c in column.to_pylist()], pa.string())
