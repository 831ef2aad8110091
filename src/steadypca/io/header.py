"""Headers that are hard to read: numbers (years, wavelengths, 0 1 2), and merged cells."""

import numpy as np
from numpy.typing import NDArray

from steadypca.io.spelling import is_missing, likely_decimal, split_numeral
from steadypca.io.table import TableError

# Seven measurements fall in order by chance once in 2,520 rows.
_ORDERED_BY_DESIGN = 7
# Over this many columns, measurements seldom take even steps or all come out whole and in order.
_EVEN_BY_DESIGN = 4
_YEARS = range(1900, 2101)


@np.errstate(over="ignore", invalid="ignore")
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

    # Rows that grow are in order too, and then only even steps or distance mark an axis.
    is_ordered = _is_axis(first) and 2 * sum(map(_is_axis, rest)) < len(rest)
    is_even = _is_axis(first) and _is_even(first) and 2 * sum(map(_is_even, rest)) < len(rest)
    is_far = (_is_axis(first) or _is_rising(first)) and _stands_out(first, rest)
    if (is_ordered or is_even) and (has_words or is_far):
        return True
    is_round = _is_rising(first) and _is_whole_over_fractions(first, rest)
    if (is_even or is_round) and len(first) >= _EVEN_BY_DESIGN:
        return True
    if is_ordered or is_even or is_far or has_words:
        raise TableError(
            f"line {line} could be column names or the first row. "
            f"Say which with --header {line} or --no-header."
        )
    return False


def join_levels(own: list[str], other: list[str], is_above: bool, numeric: list[int]) -> list[str]:
    """Complete a header from the line above or below it.

    A merged cell is saved as its text and then blanks. Where the names of the numeric columns
    repeat, ``Height, (blank)`` over ``min, max`` gives ``Height min, Height max``.
    """
    other = (other + [""] * len(own))[: len(own)]
    upper, lower = (other, own) if is_above else (own, other)
    if all(upper[1:]) and len(set(upper)) == len(upper):
        return upper  # The lower line holds units.
    named = [lower[j] for j in numeric if j < len(lower) and lower[j]]
    if len(set(named)) == len(named):
        return [low or high for high, low in zip(upper, lower, strict=True)]
    groups = upper[:1]
    for cell in upper[1:]:
        groups.append(cell or groups[-1])
    return [
        f"{group} {low}".strip() if low else high
        for group, high, low in zip(groups, upper, lower, strict=True)
    ]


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
    return _is_even(values)


def _is_even(values: NDArray[np.float64]) -> bool:
    steps = np.diff(values)
    return len(steps) > 1 and bool(np.allclose(steps, steps[0], atol=0))


def _is_rising(values: NDArray[np.float64]) -> bool:
    return len(values) > 2 and bool(np.all(np.diff(values) > 0))


def _is_whole_over_fractions(first: NDArray[np.float64], rest: NDArray[np.float64]) -> bool:
    return bool(np.all(first % 1 == 0) and np.mean(rest % 1 > 0) > 0.5)


def _stands_out(first: NDArray[np.float64], rest: NDArray[np.float64]) -> bool:
    """Say whether a line is whole numbers over fractions, or mostly far from the values below."""
    if _is_whole_over_fractions(first, rest):
        return True
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    return bool(np.mean((first < low - (high - low)) | (first > high + (high - low))) > 0.5)
