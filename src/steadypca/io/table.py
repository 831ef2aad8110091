"""What a reader is told, what it returns, and how it refuses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Enough of a cell or a line to recognise it in a message.
_QUOTED_LENGTH = 60
_MOST_LISTED = 8


class TableError(ValueError):
    """A file cannot be read as it stands. The message says where, and what settles it."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what a file leaves open. ``None`` means "work it out".

    Attributes
    ----------
    encoding, delimiter, decimal : str or None
        The text encoding, the character between cells, and the decimal mark.
    sheet : str or None
        The name of a workbook's sheet, or its position from 1.
    header : int or None
        The line of the file that holds the column names, from 1; 0 if there is none.
    columns, include, ignore : sequence of str
        Names of the only columns to analyse, in the order wanted; of columns to analyse although
        they look like labels; and of columns to leave out.
    missing : sequence of str
        Further words or numbers that stand for a missing value.
    totals : {"drop", "keep"} or None
        What to do with rows that look like totals. ``None`` refuses them.
    """

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    header: int | None = None
    columns: Sequence[str] = ()
    include: Sequence[str] = ()
    ignore: Sequence[str] = ()
    missing: Sequence[str] = ()
    totals: Literal["drop", "keep"] | None = None


@dataclass(frozen=True)
class Table:
    """A table of numbers, with an account of everything in the file that is not part of it.

    Attributes
    ----------
    numbers : DataFrame of shape (n_rows, n_columns)
        Float64 values, NaN where missing and never infinite.
        The index holds row numbers, from 1 after the header.
    labels : DataFrame of shape (n_rows, n_labels)
        The columns that are carried to the output and not analysed, as text.
    ignored : dict
        Why each column that is not in ``numbers`` was left out, by name.
    notes : list of str
        One sentence for each thing that was skipped or read in an unusual way.
    """

    numbers: pd.DataFrame
    labels: pd.DataFrame
    ignored: dict[str, str]
    notes: list[str]

    @property
    def row_numbers(self) -> NDArray[np.int64]:
        """The number by which the user knows each row."""
        return self.numbers.index.to_numpy()


def quote(text: str) -> str:
    """Return the user's text in quotes, cut to a length that suits a message."""
    return f'"{text}"' if len(text) <= _QUOTED_LENGTH else f'"{text[:_QUOTED_LENGTH]}..."'


def quote_some(texts: Sequence[str], most: int = _MOST_LISTED) -> str:
    """Return the first few of the user's texts in quotes, and a count of the rest."""
    return _list_some([quote(text) for text in texts], most)


def name_rows(rows: Sequence[int]) -> str:
    """Return ``row 3`` or ``rows 3, 8``, and a count of the rest if they are many."""
    return ("row " if len(rows) == 1 else "rows ") + _list_some(rows, _MOST_LISTED)


def _list_some(items: Sequence[object], most: int) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def cell_error(row: object, column: object, problem: str) -> TableError:
    """Return an error that opens with the address of a cell."""
    return TableError(f"row {row}, column {quote(str(column))}: {problem}")


def require_two_rows(rows: int) -> None:
    """Refuse a table that has no variance to analyse."""
    if rows < 2:
        raise TableError(f"PCA needs at least 2 rows, and the table has {rows}.")


def column_names(given: Iterable[str]) -> list[str]:
    """Return distinct names without stray spaces, and ``column 3`` where none is given."""
    tidy = (" ".join(name.split()) for name in given)
    return distinct_names(name or f"column {j}" for j, name in enumerate(tidy, 1))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats, so that ``a, a`` becomes ``a, a (2)``."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in taken:
            copy += 1
            candidate = f"{name} ({copy})"
        taken[candidate] = None
    return list(taken)
