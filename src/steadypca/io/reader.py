"""Read a CSV file as people really save it.

The top of the file shows which columns are plain numbers. pandas parses those at full speed; only
the others are read as text and looked at cell by cell.
"""

from itertools import chain
from pathlib import Path

import pandas as pd

from steadypca.io.convert import require_finite, to_numbers
from steadypca.io.layout import find_layout
from steadypca.io.roles import chosen_roles, reason_to_ignore
from steadypca.io.rows import parse_rows
from steadypca.io.spelling import customary_decimal, is_plain, likely_decimal
from steadypca.io.table import ReadOptions, Table, TableError, quote
from steadypca.io.text import read_text
from steadypca.io.totals import labelled_totals, settle_totals, unlabelled_totals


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

    def role(name: str, cells: list[str]) -> str | None:
        if name in roles:
            return roles[name]
        return reason_to_ignore(name, cells, is_index=name == index_name)

    tops = dict(zip(layout.names, layout.top, strict=True))
    measured = {name: top for name, top in tops.items() if role(name, top) is None}
    decimal = options.decimal or likely_decimal(chain.from_iterable(measured.values()))
    assumed = decimal or customary_decimal(text.delimiter)
    plain = [name for name, top in measured.items() if _all_plain(top, assumed)]
    numbers, texts = parse_rows(text, layout, assumed, plain, notes)

    if dropped := settle_totals(labelled_totals(texts), options, notes):
        numbers, texts = numbers.drop(index=dropped), texts.drop(index=dropped)
    reasons = {name: role(name, texts[name].dropna().tolist()) for name in texts.columns}
    if spelled := [name for name, reason in reasons.items() if reason is None]:
        decimal = decimal or likely_decimal(set(texts[spelled].fillna("").to_numpy().flat))
        converted = to_numbers(texts[spelled], decimal, text.delimiter, notes)
        numbers = pd.concat([numbers, converted], axis="columns")
        numbers = numbers[[name for name in layout.names if name in numbers]]
    if decimal == ",":
        notes.append("The decimal mark is a comma.")
    if numbers.columns.empty:
        raise TableError(f"no column is left to analyse. {_explain(reasons)}")

    if dropped := settle_totals(unlabelled_totals(numbers), options, notes):
        numbers, texts = numbers.drop(index=dropped), texts.drop(index=dropped)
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
    return all(is_plain(cell, decimal) if decimal else cell.lstrip("-").isdigit() for cell in cells)


def _explain(reasons: dict[str, str | None]) -> str:
    name, reason = next(iter(reasons.items()))
    return f"Column {quote(name)}, for one, is ignored ({reason}); --include overrides that."
