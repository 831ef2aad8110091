"""Find rows that sum up other rows. Analysed as data, one of them would own a component."""

import re
from functools import partial

import numpy as np
import pandas as pd

from steadypca.arrays import Array
from steadypca.io.table import ReadOptions, TableError, quote

_TOTAL_WORDS = ("total", "totals", "subtotal", "grand total", "sum", "summe", "gesamt")
_TOTAL_LABELS = [
    case(word)
    for word in _TOTAL_WORDS
    for case in (str.lower, str.upper, str.title, str.capitalize)
]
# These also occur as ordinary labels, so they count only at the end of the table, and only once.
_SUMMARY = re.compile(
    rf"({'|'.join(_TOTAL_WORDS)}|mean|average|avg|median|min|max|std|stdev|sd)([ :].*)?",
    re.IGNORECASE,
)
_LAST_ROWS = 6
# A printed total adds up unrounded values, so it may miss the sum of the printed ones.
_ROUNDING = 1e-3
# With fewer rows than this, one can be the sum of the others by chance.
_FEWEST_SUMMED = 4


def labelled_totals(texts: pd.DataFrame, *, ends_table: bool) -> dict[int, str]:
    """Return the rows that call themselves totals, each with the evidence."""
    found = {}
    for name, cells in texts.items():
        marked = cells[cells.isin(_TOTAL_LABELS)].to_dict()
        for row, cell in cells.iloc[::-1].iloc[: _LAST_ROWS * ends_table].dropna().items():
            if not _SUMMARY.fullmatch(cell.strip()) or (cells == cell).sum() > 1:
                break
            marked[row] = cell
        for row, cell in marked.items():
            found[int(str(row))] = f"column {quote(str(name))} says {quote(cell)}"
    return found


def unlabelled_totals(numbers: pd.DataFrame, earlier: Array | None) -> dict[int, str]:
    """Return the first or last row if each of its numbers is the sum of the rest of its column.

    ``earlier`` holds the column sums of the rows before these, if there were any.
    """
    if len(numbers) <= (_FEWEST_SUMMED if earlier is None else 0):
        return {}
    X = numbers.to_numpy()
    for position, others in ((-1, X[:-1]), (0, X[1:]))[: 2 if earlier is None else 1]:
        filled = np.flatnonzero(np.isfinite(X[position]))
        with np.errstate(all="ignore"):
            # Column by column, so that an ordinary row is cleared after one sum.
            sums = (
                np.nansum(others[:, j]) + (0 if earlier is None else earlier[j]) for j in filled
            )
            adds_up = all(
                map(partial(np.isclose, rtol=_ROUNDING, atol=0), X[position, filled], sums)
            )
        if adds_up and np.any(X[position, filled]):
            return {int(numbers.index[position]): "it is the sum of the other rows"}
    return {}


def settle_totals(found: dict[int, str], options: ReadOptions, notes: list[str]) -> list[int]:
    """Return the rows to drop, as the user asked. If the user has not said, refuse."""
    if not found or options.totals == "keep":
        return []
    rows = sorted(found)
    if options.totals is None:
        raise TableError(
            f"row {rows[0]} looks like a row of totals: {found[rows[0]]}. "
            "Leave such rows out with --totals drop, or analyse them with --totals keep."
        )
    notes.extend(f"Dropped row {row} as a row of totals: {found[row]}." for row in rows)
    return rows
