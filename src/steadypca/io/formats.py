"""Choose the source for a file. Its first bytes decide, since a pipe has no suffix."""

import gzip
import io
import sys
from pathlib import Path
from typing import BinaryIO, cast

from steadypca.estimators.saving.archive import holds_model
from steadypca.io.source import Source
from steadypca.io.table import ReadOptions, TableError
from steadypca.io.text import TextSource
from steadypca.io.typed import ArraySource, ParquetSource
from steadypca.io.workbook import sheet_source

STANDARD_INPUT = Path("-")

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET, _ARRAY, _GZIP = b"PAR1\x15", b"\x93NUMPY", b"\x1f\x8b"
# About what gzip makes of a table of short numbers.
_GZIP_RATIO = 4


def open_source(path: Path, options: ReadOptions) -> Source:
    """Open a file, or standard input for ``-``."""
    if holds_model(path):
        raise TableError("this is a saved model, not a table.")
    stored: Path | bytes = path
    # A pipe can be read only once, so its content is kept.
    if path == STANDARD_INPUT:
        stored = sys.stdin.buffer.read()
    elif not path.is_file():
        stored = path.read_bytes()

    def reopen() -> BinaryIO:
        return stored.open("rb") if isinstance(stored, Path) else io.BytesIO(stored)

    with reopen() as stream:
        signature = stream.read(8)
    if signature.startswith(_WORKBOOK):
        with reopen() as stream:
            return sheet_source(stream, options)
    if options.sheet is not None:
        raise TableError("--sheet: this file is not a workbook.")
    if signature.startswith(_PARQUET):
        return ParquetSource(stored)
    if signature.startswith(_ARRAY):
        return ArraySource(stored)
    if signature.startswith(_GZIP):
        return TextSource(lambda: cast(BinaryIO, _unzip(stored)), options)
    return TextSource(reopen, options)


def size_as_numbers(path: Path) -> int:
    """Estimate the bytes in a file's numbers; 0 for pipes and workbooks, which are held whole."""
    if path == STANDARD_INPUT or not path.is_file():
        return 0
    with path.open("rb") as stream:
        signature = stream.read(8)
    if signature.startswith(_WORKBOOK):
        return 0
    if signature.startswith((_PARQUET, _ARRAY)):
        source = open_source(path, ReadOptions())
        return 8 * len(source.names) * sum(source.part_rows or [])
    return path.stat().st_size * (_GZIP_RATIO if signature.startswith(_GZIP) else 1)


def _unzip(stored: Path | bytes) -> gzip.GzipFile:
    return gzip.open(stored if isinstance(stored, Path) else io.BytesIO(stored))
