"""Turn a column of cells into numbers, or name the cell that stands in the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from steadypca.arrays import Array, Index
from steadypca.io.spelling import is_missing, plain_pattern, split_numeral
from steadypca.io.table import cell_error, quote

_WAY_OUT = (
    "Correct the cell, count it as missing with --missing, or leave the column out with --ignore."
)
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}
_TRUE_OR_FALSE = "true or false"


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers.

    Attributes
    ----------
    shown_decimal : str or None
        The decimal mark, if the user or some cell has settled it.
    customary_decimal : str or None
        The mark to assume otherwise.
    missing : sequence of str
        The user's words and numbers for a missing value.
    """

    shown_decimal: str | None
    customary_decimal: str | None
    missing: Sequence[str]

    @property
    def decimal(self) -> str | None:
        """The mark in force. With none, only whole numbers are safe."""
        return self.shown_decimal or self.customary_decimal

    def read(self, name: str, column: pa.ChunkedArray, unit: str, rows: Index) -> Array:
        """Return a column's values, with NaN where one is missing."""
        values = None
        if column.type != pa.string():
            values = try_cast(column, pa.float64())
        elif not unit:
            values = self._read_plain(column)
        if values is None:
            values = self._read_spelled(name, column, unit, rows)
        for numeral in filter(None, map(split_numeral, self.missing)):
            values = np.where(values == numeral.value(self.decimal or "."), np.nan, values)
        if (is_infinite := np.isinf(values)).any():
            raise cell_error(rows[is_infinite.argmax()], name, f"the value is infinite. {_WAY_OUT}")
        return values

    def _read_plain(self, column: pa.ChunkedArray) -> Array | None:
        if self.decimal == ",":
            if pc.any(pc.match_substring(column, ".")).as_py():
                return None
            column = pc.replace_substring(column, ",", ".")
        return try_cast(column, pa.float64() if self.decimal else pa.int64())

    def _read_spelled(self, name: str, column: pa.ChunkedArray, unit: str, rows: Index) -> Array:
        column = pc.utf8_trim_whitespace(column).fill_null("").combine_chunks()
        values = np.empty(len(column))
        is_left = np.ones(len(column), bool)
        is_plain = pc.match_substring_regex(column, plain_pattern(self.decimal))
        if not unit and (plain := self._read_plain(column.filter(is_plain))) is not None:
            is_left = ~is_plain.to_numpy(zero_copy_only=False)
            values[~is_left] = plain

        # Each spelling is read once, in order of appearance, so errors name the first bad cell.
        left = column.filter(is_left).dictionary_encode()
        codes, meanings = left.indices.to_numpy(), []
        for code, spelling in enumerate(left.dictionary.to_pylist()):
            try:
                meanings.append(self._value(spelling, unit))
            except ValueError as problem:
                row = rows[is_left][codes == code][0]
                raise cell_error(row, name, f"{quote(spelling)} {problem}") from None
        values[is_left] = np.array(meanings)[codes]
        return values

    def _value(self, cell: str, unit: str) -> float:
        if is_missing(cell) or cell in self.missing:
            return np.nan
        if unit == _TRUE_OR_FALSE and cell.lower() in _TRUTH_VALUES:
            return _TRUTH_VALUES[cell.lower()]
        if unit and cell.replace(unit, "", 1).strip() == "-":
            return 0.0  # as accounting formats show it: $ -
        numeral = split_numeral(cell)
        if numeral is None:
            raise ValueError(
                f"is not a number. {_WAY_OUT} If it is several cells, use --delimiter."
            )
        value = numeral.value(self.decimal or ".")
        if numeral.unit.strip() != unit and value != 0:
            others = f"in {quote(unit)}" if unit else "plain numbers"
            raise ValueError(f"is unlike the other cells, which are {others}. {_WAY_OUT}")
        if value is None:
            raise ValueError(
                f"is not a number if the decimal mark is {quote(self.decimal or '.')}. "
                "Correct the cell, or name the mark with --decimal."
            )
        is_open = self.shown_decimal is None and ("," in numeral.digits or not self.decimal)
        if is_open and (other := numeral.value(",")) not in (None, value):
            raise ValueError(
                f"could be {value:g} or {other:g}. Say which with --decimal point (for "
                f"{value:g}) or --decimal comma."
            )
        return value


def common_unit(filled: list[str]) -> str:
    """Return the unit, currency or percent sign that most of some cells have."""
    if filled and all(cell.lower() in _TRUTH_VALUES for cell in filled):
        return _TRUE_OR_FALSE
    units = Counter(numeral.unit.strip() for numeral in filter(None, map(split_numeral, filled)))
    return max(units, key=units.__getitem__, default="")


def try_cast(column: pa.ChunkedArray, kind: pa.DataType) -> Array | None:
    """Return a column as float64 if pyarrow can read every cell as this kind of number."""
    try:
        values = column.cast(kind, safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values.astype(np.float64, copy=False)
