"""Find the table in the text: titles above it, its header, units under that, notes below."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from steadypca.io.header import join_levels, names_columns
from steadypca.io.spelling import is_missing, split_numeral
from steadypca.io.table import ReadOptions, TableError, column_names, quote, quote_some

# The layout is judged on the top of the file, cell by cell in Python. Wide tables therefore show
# fewer rows, but still enough to outvote a title and a header.
_TOP_CELLS = 4_000
_TOP_ROWS = 10
# More lines of prose than this at the end of a file are rows with missing numbers, not notes.
_MOST_FOOTNOTES = 10
_MOST_QUOTED_LINES = 3
_REMARK = re.compile(r"[#*†©]( |$)|(sources?|notes?|quelle|exported|generated) ?:", re.IGNORECASE)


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
    delimiter : str
    start : int
        The offset of the first row in the text.
    cells_per_row : int
        The cells of the first row, which trailing delimiters make more than the columns.
    names, unnamed, index, notes
        As for `Source`.
    """

    delimiter: str
    start: int
    cells_per_row: int
    names: list[str]
    unnamed: set[str]
    index: list[str]
    notes: list[str]


def find_layout(text: str, delimiter: str, options: ReadOptions) -> Layout:
    """Locate the table at the top of a text."""
    records = list(_top_records(text, delimiter, options.header or 0))
    if not records:
        raise TableError("the file is empty.")
    numeric = _numeric_columns(records[len(records) // 2 :])
    if not numeric:
        raise TableError(
            f"found no rows of numbers. Line {records[-1].line} was split into "
            f"{quote(' | '.join(records[-1].cells))}; if that is wrong, use --delimiter."
        )

    table = _past_details(records)
    if options.header is None:
        header = _record_naming(records, options.columns) or _find_header(table, numeric)
    else:
        header = _record_at(records, options.header) if options.header else None
    rows = _data_rows(records if header else table, header, numeric)
    above = [r for r in records if r.line < rows[0].line and r is not header]
    given = _header_cells(header, rows, delimiter) if header else []
    if header and options.header is None and (other := _other_level(header, above, numeric)):
        above.remove(other)
        given = join_levels(given, other.cells, other.line < header.line, numeric)
    given += [""] * (0 if given else max(row.extent for row in rows))
    names = column_names(given)

    notes = skipped_lines("above the rows", [delimiter.join(filter(None, r.cells)) for r in above])
    if header is None:
        notes.append(f"There is no header: the columns are named {quote(names[0])} and so on.")
    return Layout(
        delimiter=delimiter,
        start=rows[0].offset,
        cells_per_row=len(rows[0].cells),
        names=names,
        unnamed={name for name, cell in zip(names, given, strict=True) if not cell},
        # pandas and R leave the cells above the row names empty.
        index=names[: next((j for j, cell in enumerate(given) if cell), 0)],
        notes=notes,
    )


def cut_footnotes(text: str, delimiter: str) -> tuple[str, list[str]]:
    """Return the text without the lines of prose at its end, and a note on them if any."""
    footnotes: list[str] = []
    stop = len(text)
    while stop > 0 and len(footnotes) <= _MOST_FOOTNOTES:
        start = text.rfind("\n", 0, stop - 1) + 1
        line = text[start:stop]
        filled = [cell for cell in next(_split(iter([line]), delimiter)) if cell]
        # An odd quotation mark ends a cell that began on an earlier line.
        if line.count('"') % 2 or (filled and not _is_prose(filled, delimiter)):
            return text[:stop], skipped_lines("below the rows", footnotes)
        if filled:
            footnotes.insert(0, delimiter.join(filled))
        stop = start
    return text, []


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            yield [" ".join(cell.split()) for cell in cells]
    except csv.Error as error:
        raise TableError(f"a quotation mark is never closed ({error}).") from error


def _top_records(text: str, delimiter: str, header_line: int) -> Iterator[_Record]:
    """Yield the first records that are not blank, going well past ``header_line``."""
    stream = io.StringIO(text)
    line, offset, n_rows, n_cells = 1, 0, 0, 0
    for cells in _split(iter(stream.readline, ""), delimiter):
        if any(cells):
            yield _Record(line, offset, cells)
            if line > header_line:
                n_rows, n_cells = n_rows + 1, n_cells + len(cells)
        if n_rows >= _TOP_ROWS and n_cells >= _TOP_CELLS:
            return
        line += text.count("\n", offset, stream.tell())
        offset = stream.tell()


def _is_prose(filled: list[str], delimiter: str) -> bool:
    """Say whether a line is a comment, or words that commas or spaces may have split."""
    if _REMARK.match(filled[0]):
        return True
    is_sentence = len(filled) == 1 or (delimiter in ", " and " " in delimiter.join(filled))
    return is_sentence and not any(is_missing(cell) or split_numeral(cell) for cell in filled)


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


def _record_naming(records: list[_Record], wanted: Sequence[str]) -> _Record | None:
    """Return the line that holds all the names asked for, which settles any doubt about it."""
    names = set(wanted)
    return next((r for r in records if names.issubset(r.cells)), None) if len(names) > 1 else None


def _other_level(header: _Record, above: list[_Record], numeric: list[int]) -> _Record | None:
    """Return the second line of a header with merged cells, if the first leaves names open."""
    own = _pick(header, range(numeric[-1] + 1))
    if all(own) and len(set(own)) == len(own):
        return None
    beside = [r for r in above if abs(r.line - header.line) == 1 and sum(map(bool, r.cells)) > 1]
    return next((r for r in beside if len(r.cells) == len(header.cells)), None)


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
            is_title = numbers == 0 < words or record.cells[0].startswith("# ")
            is_title |= record.extent == 1 <= numeric[0]
            is_row = len(record.cells) > numeric[-1] and not is_title
        else:
            is_row = numbers > 0 or words == 0
        if is_row:
            return below[position:]
    raise TableError("found no rows of numbers under the header.")


def _header_cells(header: _Record, rows: list[_Record], delimiter: str) -> list[str]:
    """Return the header's cells, lined up with the columns."""
    # numpy.savetxt opens the header with "# ".
    cells = [header.cells[0].removeprefix("# "), *header.cells[1:]]
    if delimiter == " ":
        cells = cells[cells[0] == "#" : header.extent]
        if len(cells) > max(row.extent for row in rows):
            raise TableError(
                f"line {header.line} has more names than there are columns. "
                "Put names that hold spaces in quotation marks."
            )
    # R's write.table leaves out the header's cell above the row names.
    if all(len(row.cells) == len(cells) + 1 for row in rows) and any(r.cells[-1] for r in rows):
        first = [row.cells[0] for row in rows]
        is_count = all(map(str.isdecimal, first)) and len(set(first)) == len(first)
        if is_count or not any(map(split_numeral, first)):
            return ["", *cells]
    return list(cells)


def skipped_lines(where: str, lines: list[str]) -> list[str]:
    """Return a note on some skipped lines, or none if there are none."""
    return [f"Skipped {where}: {quote_some(lines, _MOST_QUOTED_LINES)}."] if lines else []
