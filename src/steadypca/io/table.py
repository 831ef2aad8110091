"""What a reader is told, what it returns, and how it refuses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Enough of a cell or a line to recognise it in a message.
_QUOTED_LENGTH = 60


class TableError(ValueError):
    """A file cannot be read as it stands. The message says where, and what settles it."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what a file leaves open. ``None`` means "work it out".

    Attributes
    ----------
    encoding, delimiter, decimal : str or None
        The text encoding, the character between cells, and the decimal mark.
    header : int or None
        The line of the file that holds the column names, from 1; 0 if there is none.
    columns, include, ignore : sequence of str
        Names of the only columns to analyse, of columns to analyse although they look like
        labels, and of columns to leave out.
    totals : {"drop", "keep"} or None
        What to do with rows that look like totals. ``None`` refuses them.
    """

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    columns: Sequence[str] = ()
    include: Sequence[str] = ()
    ignore: Sequence[str] = ()
    totals: Literal["drop", "keep"] | None = None


@dataclass(frozen=True)
class Table:
    """A table of numbers, with an account of everything in the file that is not part of it.

    Attributes
    ----------
    numbers : DataFrame of shape (n_rows, n_columns)
        Finite float64 values. The index holds row numbers, from 1 after the header.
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


def cell_error(row: object, column: object, problem: str) -> TableError:
    """Return an error that opens with the address of a cell."""
    return TableError(f"row {row}, column {quote(str(column))}: {problem}")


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
