"""Tell a header of numbers (years, wavelengths, 0 1 2) from the first row of a bare table."""

import numpy as np
from numpy.typing import NDArray

from steadypca.io.spelling import is_missing, likely_decimal, split_numeral
from steadypca.io.table import TableError

# Seven measurements fall in order by chance once in 2,520 rows.
_ORDERED_BY_DESIGN = 7
_YEARS = range(1900, 2101)


def names_columns(line: int, cells: list[str], below: list[list[str]]) -> bool:
    """Say whether a first line with numbers in it is the header.

    Parameters
    ----------
    line : int
        Its line in the file, for the message if the answer is in doubt.
    cells : list of str
        Its cells in the numeric columns.
    below : list of list of str
        The same cells of the rows that follow.
    """
    if not below:
        return False
    # Names such as 450nm or 10Y read as numbers, but with a unit that their columns lack.
    unlike = [
        _unit(name) not in ("", _unit(cell)) for name, cell in zip(cells, below[0], strict=True)
    ]
    if 2 * sum(unlike) > len(cells):
        return True
    decimal = likely_decimal(cell for row in (cells, *below) for cell in row) or "."
    first = _values(cells, decimal)
    is_number = np.isfinite(first)
    has_words = any(not is_missing(cell) for cell in np.array(cells)[~is_number])
    first = first[is_number]
    rest = np.array([_values(row, decimal)[is_number] for row in below])

    is_axis = _is_axis(first) and 2 * sum(map(_is_axis, rest)) < len(rest)
    if is_axis and (has_words or _stands_out(first, rest)):
        return True
    if is_axis or has_words:
        raise TableError(
            f"line {line} could be column names or the first row. "
            f"Say which with --header {line} or --no-header."
        )
    return False


def _unit(cell: str) -> str:
    numeral = split_numeral(cell)
    return numeral.unit if numeral else ""


def _values(cells: list[str], decimal: str) -> NDArray[np.float64]:
    numerals = map(split_numeral, cells)
    values = np.array([numeral and numeral.value(decimal) for numeral in numerals], dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def _is_axis(values: NDArray[np.float64]) -> bool:
    steps = np.diff(values)
    if len(values) < 2 or not (np.all(steps > 0) or np.all(steps < 0)):
        return False
    if len(values) >= _ORDERED_BY_DESIGN or all(value in _YEARS for value in values.tolist()):
        return True
    if len(values) == 2:
        return values.tolist() == [0, 1]
    return bool(np.allclose(steps, steps[0], atol=0))


def _stands_out(first: NDArray[np.float64], rest: NDArray[np.float64]) -> bool:
    """Say whether a line is whole numbers over fractions, or mostly far from the values below."""
    if np.all(first % 1 == 0) and np.mean(rest % 1 > 0) > 0.5:
        return True
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    return bool(np.mean((first < low - (high - low)) | (first > high + (high - low))) > 0.5)
