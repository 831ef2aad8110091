"""Delimited text. The encoding is chardet's guess, and the delimiter is clevercsv's."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

import chardet
import clevercsv
import pyarrow as pa

from steadypca.io.layout import cut_footnotes, find_layout
from steadypca.io.rows import split_rows
from steadypca.io.source import Source, marking_last, reading_as
from steadypca.io.table import ReadOptions, TableError

# Several of pyarrow's blocks, so that its threads have work.
PIECE_CHARACTERS = 2**23
# A table of numbers has too few letters to tell one legacy code page from another: given a free
# choice, chardet reads "Größe" as Chinese. The other code pages need --encoding.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Far more than chardet's default, because the first accent may come late.
_EXAMINED_BYTES = 2**23
_DELIMITERS = ",;\t| "
# clevercsv takes about 2 ms per 1,000 characters, and minutes on a whole file.
_SNIFFED_CHARACTERS = 16_000
_SNIFFED_LINES = 9
# clevercsv favours the split whose cells it recognises, and it knows neither 1,5E+03 nor 12 €.
# So it is shown only the shape of the rows: a word or number, with any words after it, becomes 0.
_PHRASE = re.compile(r'[^,;\t| \n"]+(?:(?: [^\d,;\t| \n"-]+)+(?=[,;\t|\n"]|$))?')
# A quotation mark that is still open after this many lines is a stray one, as in 12".
_LONGEST_CELL_LINES = 1_000


class TextSource(Source):
    """A text file, read in pieces that end where rows end."""

    def __init__(self, reopen: Callable[[], BinaryIO], options: ReadOptions) -> None:
        self._reopen = reopen
        self._encoding = options.encoding or self._guess_encoding()
        head, is_whole = next(self._pieces(), ("", True))
        delimiter = options.delimiter or _guess_delimiter(head)
        if is_whole:
            head, _ = cut_footnotes(head, delimiter)
        self._layout = layout = find_layout(head, delimiter, options)
        self.names, self.unnamed, self.index = layout.names, layout.unnamed, layout.index
        self.notes = layout.notes
        # Semicolons hint at a country where 1.234 is over a thousand.
        self.customary_decimal = None if delimiter == ";" else "."

    def batches(self, part: int | None, notes: list[str]) -> Iterator[pa.Table]:
        start, n_rows = self._layout.start, 0
        for text, is_last in self._pieces():
            if is_last:
                text, skipped = cut_footnotes(text, self._layout.delimiter)
                notes += skipped
            batch = split_rows(text[start:], self._layout, n_rows + 1, notes)
            start, n_rows = 0, n_rows + len(batch)
            yield batch

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        with reading_as("gzip", gzip.BadGzipFile, EOFError, zlib.error), self._reopen() as stream:
            yield stream

    def _guess_encoding(self) -> str:
        with self._open() as stream:
            head = stream.read(_EXAMINED_BYTES)
        guess = chardet.detect(head, max_bytes=_EXAMINED_BYTES, include_encodings=_ENCODINGS)
        if guess["encoding"] is None:
            raise TableError("this is not a text file, a workbook, Parquet or .npy.")
        return guess["encoding"]

    def _pieces(self) -> Iterator[tuple[str, bool]]:
        try:
            with self._open() as stream, io.TextIOWrapper(stream, self._encoding) as text:
                yield from marking_last(_cut(text))
        except (UnicodeError, LookupError) as error:
            raise TableError(
                f"cannot read the text as {self._encoding} ({error}). "
                "Name its encoding with --encoding, such as cp1252."
            ) from error


def _cut(stream: TextIO) -> Iterator[str]:
    """Yield runs of whole rows. The remainder joins the last, which so holds any footnotes."""
    piece = _read_rows(stream).removeprefix("\ufeff")
    while len(following := _read_rows(stream)) >= PIECE_CHARACTERS:
        yield piece
        piece = following
    # DOS programs end a file with Ctrl-Z.
    yield (piece + following).removesuffix("\x1a")


def _read_rows(stream: TextIO) -> str:
    lines = [stream.read(PIECE_CHARACTERS), stream.readline()]
    quotes = sum(line.count('"') for line in lines if '"' in line)
    while quotes % 2 and lines[-1] and len(lines) < _LONGEST_CELL_LINES:
        lines.append(stream.readline())
        quotes += lines[-1].count('"')
    # Fixed-width exports pad with NUL. Looking for one is ten times faster than replacing none.
    return "".join(line.replace("\0", "") if "\0" in line else line for line in lines)


def _guess_delimiter(head: str) -> str:
    top = head[:_SNIFFED_CHARACTERS].split("\n")
    if len(top) < _SNIFFED_LINES:
        length = _SNIFFED_CHARACTERS // _SNIFFED_LINES
        top = [line[:length] for line in head.split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES]]
    # Titles and notes are prose, full of commas and spaces: show rows, and one line of names.
    rows = [i for i, line in enumerate(top) if any(map(str.isdigit, line))] or range(len(top))
    names = top[max(rows[0] - 1, 0) : rows[0]]
    sample = "\n".join([*filter(None, names), *(top[i] for i in rows[len(rows) // 3 :])])
    dialect = clevercsv.Detector().detect(_PHRASE.sub("0", sample), delimiters=_DELIMITERS)
    if dialect is None:
        raise TableError("cannot tell what separates the cells. Name it with --delimiter.")
    # A single column has no delimiter, so any character that it lacks will do.
    return dialect.delimiter or "\t"
