"""Turn columns of text into numbers, or name the cell that stands in the way."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from steadypca.io.spelling import Numeral, customary_decimal, is_missing, split_numeral
from steadypca.io.table import cell_error, quote

_WAY_OUT = "Correct the cell, or leave the column out with --ignore."


def to_numbers(
    texts: pd.DataFrame, decimal: str | None, delimiter: str, notes: list[str]
) -> pd.DataFrame:
    """Return the values of some columns, with NaN where one is missing.

    ``decimal`` is None if no cell in the file shows which mark it is.
    """
    columns = {}
    for name, cells in texts.items():
        columns[name], unit = _read_column(cells, decimal, delimiter)
        if unit:
            notes.append(f"Column {quote(str(name))} is read without its unit, {quote(unit)}.")
    return pd.DataFrame(columns, index=texts.index)


def _read_column(
    cells: "pd.Series[str]", decimal: str | None, delimiter: str
) -> tuple[NDArray[np.float64], str]:
    # Each spelling is read once, in order of first appearance, so errors name the first bad cell.
    codes, spellings = pd.factorize(cells.fillna(""))
    numerals = [split_numeral(spelling) for spelling in spellings]
    units = Counter(numeral.unit.strip() for numeral in numerals if numeral)
    unit = max(units, key=units.__getitem__, default="")

    values = np.full(len(spellings), np.nan)
    for code, (spelling, numeral) in enumerate(zip(spellings, numerals, strict=True)):
        if is_missing(spelling):
            continue
        try:
            values[code] = _value(numeral, unit, decimal, delimiter)
        except ValueError as problem:
            row = cells.index[codes == code][0]
            raise cell_error(row, cells.name, f"{quote(spelling.strip())} {problem}") from None
    return values[codes], unit


def _value(numeral: Numeral | None, unit: str, decimal: str | None, delimiter: str) -> float:
    if numeral is None:
        raise ValueError(f"is not a number. {_WAY_OUT} If it is several cells, use --delimiter.")
    if numeral.unit.strip() != unit:
        others = f"in {quote(unit)}" if unit else "plain numbers"
        raise ValueError(f"is unlike the other cells, which are {others}. {_WAY_OUT}")
    value = numeral.value(decimal or ".")
    if value is None:
        raise ValueError(
            f"is not a number if the decimal mark is {quote(decimal or '.')}. "
            "Correct the cell, or name the mark with --decimal."
        )
    if decimal is None and ("," in numeral.digits or not customary_decimal(delimiter)):
        other = numeral.value(",")
        if other is not None and other != value:
            raise ValueError(
                f"could be {value:g} or {other:g}. Say which with --decimal point (for "
                f"{value:g}) or --decimal comma."
            )
    return value


def require_finite(numbers: pd.DataFrame) -> None:
    """Refuse the first cell that is missing or infinite."""
    is_bad = ~np.isfinite(numbers.to_numpy())
    if not is_bad.any():
        return
    i, j = np.argwhere(is_bad)[0]
    if np.isinf(numbers.to_numpy()[i, j]):
        problem = f"the value is infinite. {_WAY_OUT}"
    else:
        problem = (
            "the value is missing, and missing values are not supported "
            f"({is_bad[:, j].sum()} in this column). "
            "Fill them in, delete their rows, or leave the column out with --ignore."
        )
    raise cell_error(numbers.index[i], numbers.columns[j], problem)
