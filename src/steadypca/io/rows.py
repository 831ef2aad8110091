"""Split rows of text into columns of cells."""

import csv
import io
from contextlib import suppress
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from steadypca.io.layout import Layout, skipped_lines
from steadypca.io.table import TableError, name_rows

# pyarrow's default block, widened for wide tables, where it makes an array per column and block.
_BLOCK_BYTES = 2**20
_BLOCK_BYTES_PER_COLUMN = 2**10
_END = "\N{END OF TEXT}"


def split_rows(text: str, layout: Layout, first_row: int, notes: list[str]) -> pa.Table:
    """Return a string column for each name. Blank cells are null, and blank rows are left out."""
    # pyarrow is many times faster than the csv module, but needs rows of one length, and would
    # misread a quotation mark that follows a space or is never closed.
    if '"' not in text or (f'{layout.delimiter} "' not in text and text.count('"') % 2 == 0):
        with suppress(pa.ArrowInvalid):
            cells = _split_even(text, layout)
            overflow = cells.columns[len(layout.names) :]
            if all(column.null_count == len(cells) for column in overflow):
                return _without_blank_rows(cells.select(layout.names))
    return _split_ragged(text, layout, first_row, notes)


def _split_even(text: str, layout: Layout) -> pa.Table:
    # No real column has a blank name.
    names = layout.names + [""] * (layout.cells_per_row - len(layout.names))
    block_size = min(max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(names)), 2**31 - 1)
    return pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
        pyarrow.csv.ParseOptions(delimiter=layout.delimiter, newlines_in_values='"' in text),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],  # "NA" may be Namibia
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _without_blank_rows(cells: pa.Table) -> pa.Table:
    if any(column.null_count == 0 for column in cells.columns):
        return cells
    return cells.filter(reduce(pc.or_, map(pc.is_valid, cells.columns)))


def _split_ragged(text: str, layout: Layout, first_row: int, notes: list[str]) -> pa.Table:
    width = len(layout.names)
    rows: list[list[str | None]] = []
    short, comments = [], []
    for cells in _records(text, layout.delimiter, first_row):
        row = first_row + len(rows)
        if len(cells) != width and (cells[0] or "").partition(" ")[0] == "#":
            comments.append(layout.delimiter.join(filter(None, cells)))
            continue
        if any(cells[width:]):
            raise TableError(
                f"row {row} has more cells than the table has columns ({width}). Put quotation "
                "marks around cells that hold the delimiter, or name it with --delimiter."
            )
        if len(cells) < width:
            short.append(row)
        rows.append(cells[:width] + [None] * (width - len(cells)))
    if short and layout.delimiter == " ":
        raise TableError(
            f"row {short[0]} has fewer cells than the table has columns ({width}), and spaces do "
            "not show which are missing. Write NA in them, or name another --delimiter."
        )
    notes += skipped_lines("among the rows", comments)
    if short:
        notes.append(f"Took the absent cells at the end of {name_rows(short)} as missing.")
    columns = list(zip(*rows, strict=True)) or [()] * width
    return pa.table([pa.array(column, pa.string()) for column in columns], layout.names)


def _records(text: str, delimiter: str, first_row: int) -> list[list[str | None]]:
    records = []
    # A last line of our own comes out as a record unless an open quotation swallows it.
    lines = io.StringIO(f"{text}\n{_END}")
    try:
        for record in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if any(cells := [cell.strip() or None for cell in record]):
                records.append(cells)
    except csv.Error:  # The quotation has outgrown the longest cell allowed.
        records.append([])
    if records.pop() != [_END]:
        row = first_row + len(records)
        raise TableError(f"row {row} opens a quotation mark that is never closed.")
    return records
