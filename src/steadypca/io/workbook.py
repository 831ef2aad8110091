"""Spreadsheets. A sheet is written out as text, so that its table is found like any other."""

import csv
import io
from dataclasses import replace
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from steadypca.io.source import Source, reading_as
from steadypca.io.table import ReadOptions, TableError, quote, quote_some
from steadypca.io.text import TextSource


def sheet_source(stream: BinaryIO, options: ReadOptions) -> Source:
    """Open the sheet that was asked for, or else the visible one with the most numbers."""
    with reading_as("an Excel or OpenDocument workbook", CalamineError):
        book = CalamineWorkbook.from_filelike(stream)
        names = _visible(book) if options.sheet is None else [_named(book, options.sheet)]
        sheet = max(
            (book.get_sheet_by_name(name, load_merged_cells=False) for name in names),
            key=lambda sheet: sum(type(c) in (int, float) for r in sheet.to_python() for c in r),
        )

    # Empty rows stay, so that --header takes the number that the spreadsheet shows.
    text = io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])
    csv.writer(text, delimiter="\t").writerows(map(_as_shown, row) for row in sheet.to_python())
    content = text.getvalue().encode()
    source = TextSource(
        lambda: io.BytesIO(content), replace(options, encoding="utf-8", delimiter="\t")
    )
    if others := [name for name in names if name != sheet.name]:
        source.notes.insert(
            0,
            f"Read sheet {quote(sheet.name)}, which has the most numbers. "
            f"Choose another with --sheet: {quote_some(others)}.",
        )
    return source


def _visible(book: CalamineWorkbook) -> list[str]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    if not names:
        raise TableError("the workbook has no visible sheet. Name a hidden one with --sheet.")
    return names


def _named(book: CalamineWorkbook, request: str) -> str:
    names = book.sheet_names
    known = {str(i): name for i, name in enumerate(names, 1)} | {n.casefold(): n for n in names}
    if request.casefold() not in known:
        raise TableError(
            f"--sheet: there is no sheet {quote(request)}. The sheets are {quote_some(names)}."
        )
    return known[request.casefold()]


def _as_shown(cell: object) -> str:
    """Write an id or a year, which a workbook stores as a float, without ``.0``."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
