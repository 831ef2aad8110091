"""Find the table in the text: titles above it, its header, units under that, notes below."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from steadypca.io.header import names_columns
from steadypca.io.spelling import is_missing, split_numeral
from steadypca.io.table import TableError, distinct_names, quote
from steadypca.io.text import Text

# The layout is judged on the top of the file, cell by cell in Python. Wide tables therefore show
# fewer rows, but still enough to outvote a title and a header.
_TOP_CELLS = 4_000
_TOP_ROWS = 10
# More lines of prose than this at the end of a file are rows with missing numbers, not notes.
_MOST_FOOTNOTES = 10
_MOST_QUOTED_LINES = 3


class _Record(NamedTuple):
    line: int
    offset: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(j for j, cell in enumerate(self.cells, 1) if cell)


@dataclass(frozen=True)
class Layout:
    """Where the rows are and what the columns are called.

    Attributes
    ----------
    start, stop : int
        The offsets of the rows in the text.
    first_line : int
        The line on which they start, from 1.
    names : list of str
        A distinct name for each column.
    unnamed : set of str
        The names that were made up because the header gave none.
    has_header : bool
    top : list of list of str
        The first cells of each column that are not blank.
    notes : list of str
        What was skipped.
    """

    start: int
    stop: int
    first_line: int
    names: list[str]
    unnamed: set[str]
    has_header: bool
    top: list[list[str]]
    notes: list[str]


def find_layout(text: Text, header_line: int | None) -> Layout:
    """Locate the table. ``header_line`` is the user's word: a line from 1, or 0 for no header."""
    stop, footnotes = _find_footnotes(text)
    records = [record for record in _top_records(text, header_line or 0) if record.offset < stop]
    if not records:
        raise TableError("the file is empty.")
    numeric = _numeric_columns(records[len(records) // 2 :])
    if not numeric:
        raise TableError(
            f"found no rows of numbers. Line {records[-1].line} was split into "
            f"{quote(' | '.join(records[-1].cells))}; if that is wrong, use --delimiter."
        )

    table = _past_details(records)
    if header_line is None:
        header = _find_header(table, numeric)
    else:
        header = _record_at(records, header_line) if header_line else None
    rows = _data_rows(records if header else table, header, numeric)
    given = _header_cells(header, rows, text.delimiter) if header else []
    width = len(given) or max(row.extent for row in rows)
    given += [""] * (width - len(given))
    names = distinct_names(name or f"column {j}" for j, name in enumerate(given, 1))

    picked = [_pick(row, range(width)) for row in rows]
    above = [r for r in records if r.line < rows[0].line and r is not header]
    notes = [
        *_skipped("above the rows", [text.delimiter.join(filter(None, r.cells)) for r in above]),
        *_skipped("below the rows", footnotes),
    ]
    if header is None:
        notes.append(f"There is no header: the columns are named {quote(names[0])} and so on.")
    return Layout(
        start=rows[0].offset,
        stop=stop,
        first_line=rows[0].line,
        names=names,
        unnamed={name for name, cell in zip(names, given, strict=True) if not cell},
        has_header=header is not None,
        top=[list(filter(None, column)) for column in zip(*picked, strict=True)],
        notes=notes,
    )


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            yield [" ".join(cell.split()) for cell in cells]
    except csv.Error as error:
        raise TableError(f"a quotation mark is never closed ({error}).") from error


def _top_records(text: Text, header_line: int) -> Iterator[_Record]:
    """Yield the first records that are not blank, going well past ``header_line``."""
    stream = io.BytesIO(text.content)
    line, offset, n_rows, n_cells = 1, 0, 0, 0
    for cells in _split(map(bytes.decode, iter(stream.readline, b"")), text.delimiter):
        if any(cells):
            yield _Record(line, offset, cells)
            if line > header_line:
                n_rows, n_cells = n_rows + 1, n_cells + len(cells)
        if n_rows >= _TOP_ROWS and n_cells >= _TOP_CELLS:
            return
        line += text.content.count(b"\n", offset, stream.tell())
        offset = stream.tell()


def _find_footnotes(text: Text) -> tuple[int, list[str]]:
    """Return the offset at which the rows end, and the lines of prose that follow it."""
    content, footnotes = text.content, list[str]()
    stop = len(content)
    while stop > 0 and len(footnotes) <= _MOST_FOOTNOTES:
        start = content.rfind(b"\n", 0, stop - 1) + 1
        line = content[start:stop].decode()
        filled = [cell for cell in next(_split(iter([line]), text.delimiter)) if cell]
        # An odd quotation mark ends a cell that began on an earlier line.
        if line.count('"') % 2 or (filled and not _is_prose(filled)):
            return stop, footnotes
        if filled:
            footnotes.insert(0, text.delimiter.join(filled))
        stop = start
    return len(content), []


def _is_prose(filled: list[str]) -> bool:
    if filled[0].startswith("# "):
        return True
    return len(filled) == 1 and not is_missing(filled[0]) and not split_numeral(filled[0])


def _numeric_columns(records: list[_Record]) -> list[int]:
    """Return the positions at which at least half the filled cells are numbers."""
    numeric = []
    for j, cells in enumerate(zip_longest(*(r.cells for r in records), fillvalue="")):
        kinds = [split_numeral(cell) is not None for cell in cells if not is_missing(cell)]
        if kinds and 2 * sum(kinds) >= len(kinds):
            numeric.append(j)
    return numeric


def _count(record: _Record, numeric: list[int]) -> tuple[int, int]:
    """Count the numbers and the words that a record has where the rows have numbers."""
    cells = [record.cells[j] for j in numeric if j < len(record.cells)]
    numbers = sum(split_numeral(cell) is not None for cell in cells)
    return numbers, sum(not is_missing(cell) for cell in cells) - numbers


def _record_at(records: list[_Record], line: int) -> _Record:
    for record in records:
        if record.line == line:
            return record
    raise TableError(f"--header {line}: that line is empty or beyond the table.")


def _past_details(records: list[_Record]) -> list[_Record]:
    """Pass over lines such as ``Runs,12`` that a blank line sets off from the table."""
    start = 0
    for position, (record, following) in enumerate(pairwise(records), 1):
        if record.extent > 2 or split_numeral(record.cells[0]):
            break
        # In a table of two columns such lines could be rows, unless a header comes next.
        opens_table = following.extent > 2 or not any(map(split_numeral, following.cells))
        if opens_table and following.line > record.line + 1:
            start = position
    return records[start:]


def _find_header(records: list[_Record], numeric: list[int]) -> _Record | None:
    width = min(len(record.cells) for record in records[len(records) // 2 :])
    worded = []
    for position, record in enumerate(records):
        numbers, words = _count(record, numeric)
        if record.extent == 1 < records[-1].extent and numbers == 0:
            continue  # a title
        if words > numbers and 2 * (words + numbers) >= len(numeric):
            worded.append(record)
        elif 2 * numbers >= len(numeric) and len(record.cells) >= width:
            # Words that do not span the table may be a title over a header of years.
            if any(r.extent >= numeric[-1] for r in worded):
                break
            below = [_pick(r, numeric) for r in records[position + 1 :]]
            if names_columns(record.line, _pick(record, numeric), below):
                return record
            break
    # Rows of group names or of units repeat themselves, so the header has the most distinct cells.
    # A title split at its spaces or commas gives itself away by overrunning the table.
    widest = max(len(record.cells) for record in records[len(records) // 2 :])
    return max(
        worded, key=lambda r: (r.extent <= widest + 1, len(set(r.cells) - {""})), default=None
    )


def _pick(record: _Record, positions: Iterable[int]) -> list[str]:
    return [record.cells[j] if j < len(record.cells) else "" for j in positions]


def _data_rows(records: list[_Record], header: _Record | None, numeric: list[int]) -> list[_Record]:
    """Return the records from the first row on, past titles or past the header and its units."""
    below = [record for record in records if header is None or record.line > header.line]
    for position, record in enumerate(below):
        numbers, words = _count(record, numeric)
        if header is None:
            is_title = _is_prose(record.cells[: record.extent])
            is_row = len(record.cells) > numeric[-1] and not is_title
        else:
            is_row = numbers > 0 or words == 0
        if is_row:
            return below[position:]
    raise TableError("found no rows of numbers under the header.")


def _header_cells(header: _Record, rows: list[_Record], delimiter: str) -> list[str]:
    """Return the header's cells, lined up with the columns."""
    cells = header.cells
    if delimiter == " ":
        # numpy.savetxt opens the header with "# ".
        cells = cells[cells[0] == "#" : header.extent]
        if len(cells) > max(row.extent for row in rows):
            raise TableError(
                f"line {header.line} has more names than there are columns. "
                "Put names that hold spaces in quotation marks."
            )
    # R's write.table leaves out the header's cell above the row names.
    if all(row.extent == len(cells) + 1 for row in rows):
        first = [row.cells[0] for row in rows]
        if first == [str(i + 1) for i in range(len(rows))] or not any(map(split_numeral, first)):
            return ["", *cells]
    return list(cells)


def _skipped(where: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    shown = ", ".join(map(quote, lines[:_MOST_QUOTED_LINES]))
    more = len(lines) - _MOST_QUOTED_LINES
    return [f"Skipped {where}: {shown}{f' and {more} more' if more > 0 else ''}."]
