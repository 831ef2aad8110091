"""Read a CSV file as people really save it.

The top of the file shows which columns are plain numbers. pandas parses those at full speed; only
the others are read as text and looked at cell by cell.
"""

import io
import re
import warnings
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from steadypca.io.convert import require_finite, to_numbers
from steadypca.io.layout import Layout, find_layout
from steadypca.io.roles import chosen_roles, reason_to_ignore
from steadypca.io.spelling import is_plain, likely_decimal
from steadypca.io.table import ReadOptions, Table, TableError, quote
from steadypca.io.text import read_text
from steadypca.io.totals import labelled_totals, settle_totals, unlabelled_totals

# One column more than the table has. It catches overlong rows, which pandas would sometimes cut
# short without a word. No real column has this name, since blank names are replaced.
_OVERFLOW = ""


def read_table(path: Path, options: ReadOptions | None = None) -> Table:
    """Find the table of numbers in a delimited text file.

    Raises
    ------
    TableError
        If the file is malformed or can be read in two ways. The message names the cell and the
        option that settles it.
    """
    options = options or ReadOptions()
    text = read_text(path, options)
    layout = find_layout(text, options.header)
    notes = list(layout.notes)
    roles = chosen_roles(layout.names, options)
    index_name = layout.names[0] if layout.has_header and layout.names[0] in layout.unnamed else ""

    def role(name: str, cells: "pd.Series[str]") -> str | None:
        if name in roles:
            return roles[name]
        return reason_to_ignore(name, cells, is_index=name == index_name)

    measured = {
        name: top
        for name, top in zip(layout.names, layout.top, strict=True)
        if role(name, pd.Series(top, dtype=object)) is None
    }
    decimal = options.decimal or likely_decimal(chain.from_iterable(measured.values()))
    plain = [name for name, top in measured.items() if _all_plain(top, decimal)]
    parsed, texts = _parse(layout, text.delimiter, decimal or ".", plain, notes)

    texts = texts.drop(index=settle_totals(labelled_totals(texts), options, notes))
    reasons = {name: role(name, texts[name]) for name in texts.columns}
    spelled = [name for name, reason in reasons.items() if reason is None]
    decimal = decimal or likely_decimal(
        chain.from_iterable(texts[name].dropna().unique() for name in spelled)
    )
    if decimal == ",":
        notes.append("The decimal mark is a comma.")

    columns = {name: parsed[name].loc[texts.index].to_numpy() for name in parsed.columns}
    for name in spelled:
        columns[name], unit = to_numbers(texts[name], decimal, text.delimiter)
        if unit:
            notes.append(f"Column {quote(name)} is read without its unit, {quote(unit)}.")
    if not columns:
        raise TableError(f"no column is left to analyse. {_explain(reasons)}")
    numbers = pd.DataFrame(
        {name: columns[name] for name in layout.names if name in columns},
        index=texts.index,
        dtype=np.float64,
    )
    if summed := settle_totals(unlabelled_totals(numbers), options, notes):
        numbers, texts = numbers.drop(index=summed), texts.drop(index=summed)
    require_finite(numbers)

    # A column with neither a name nor a value is a stray delimiter, not a column.
    ignored = {
        name: reason
        for name, reason in reasons.items()
        if reason and not (name in layout.unnamed and texts[name].isna().all())
    }
    return Table(numbers, texts[list(ignored)].fillna(""), ignored, notes)


def _all_plain(cells: list[str], decimal: str | None) -> bool:
    # Until the decimal mark is known, only whole numbers are safe to leave to pandas.
    return all(
        is_plain(cell, decimal) if decimal else cell.lstrip("-").isdigit() for cell in cells if cell
    )


def _parse(
    layout: Layout, delimiter: str, decimal: str, plain: list[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the columns that are plain numbers throughout, and the rest as text."""
    names = [*layout.names, _OVERFLOW]
    frame = _read_csv(layout.body, names, delimiter, decimal, plain)
    clean = [name for name in plain if frame[name].dtype.kind in "iuf"]
    if clean != plain:
        # Text turned up further down. Only a second reading has those cells as they were written.
        frame = _read_csv(layout.body, names, delimiter, decimal, clean)

    is_blank = frame.isna().all(axis="columns")
    if n_blank := int(is_blank.sum()):
        frame = frame[~is_blank]
        notes.append(f"Skipped {n_blank} {'row' if n_blank == 1 else 'rows'} of empty cells.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    if (row := frame.pop(_OVERFLOW).first_valid_index()) is not None:
        raise _too_many_cells(f"row {row}", len(layout.names))
    return frame[clean], frame.drop(columns=clean)


def _read_csv(
    body: bytes, names: list[str], delimiter: str, decimal: str, plain: list[str]
) -> pd.DataFrame:
    try:
        with warnings.catch_warnings():
            # Mixed types and overlong rows are both found by the caller, who names the cell.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("ignore", pd.errors.ParserWarning)
            return pd.read_csv(
                io.BytesIO(body),
                sep=delimiter,
                decimal=decimal,
                header=None,
                names=names,
                index_col=False,
                dtype=dict.fromkeys(set(names) - set(plain), object),
                skipinitialspace=True,
                keep_default_na=False,  # "NA" may be Namibia
                na_values=[""],
            )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(f"row {line[1]}", len(names) - 1) from error
        if line := re.search(r"inside string starting at row (\d+)", str(error)):
            row = int(line[1]) + 1
            raise TableError(f"row {row} opens a quotation mark that is never closed.") from error
        raise TableError(f"cannot split the rows into cells: {error}") from error


def _too_many_cells(where: str, width: int) -> TableError:
    return TableError(
        f"{where} has more cells than the table has columns ({width}). Put quotation marks around "
        "cells that hold the delimiter, or name the right one with --delimiter."
    )


def _explain(reasons: dict[str, str | None]) -> str:
    name, reason = next(iter(reasons.items()))
    return f"Column {quote(name)}, for one, is ignored ({reason}); --include overrides that."
