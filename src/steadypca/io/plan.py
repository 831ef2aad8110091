"""Settle, from the first rows read, which columns to analyse and how they are written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from steadypca.io.convert import Notation, common_unit, try_cast
from steadypca.io.roles import chosen_roles, reason_to_ignore
from steadypca.io.source import Source
from steadypca.io.spelling import is_missing, likely_decimal, split_numeral
from steadypca.io.table import ReadOptions, TableError, quote

# Columns are judged in Python, on this many cells in all, but on no fewer from each than this.
_JUDGED_CELLS = 6_000
_FEWEST_JUDGED = 30
_TWO_HALVES = re.compile(r"\d+(%|[eE][-+]\d+)? +-?\d+")


@dataclass(frozen=True)
class Plan:
    """What holds for every row of a file.

    Attributes
    ----------
    units : dict
        The columns to analyse, in order, each with the unit on its cells or ``""``.
    ignored : dict
        The others, each with the reason.
    notation : Notation
    notes : list of str
    """

    units: dict[str, str]
    ignored: dict[str, str]
    notation: Notation
    notes: list[str]


def make_plan(source: Source, cells: pa.Table, options: ReadOptions) -> Plan:
    """Judge each column on the given rows."""
    columns = dict(zip(source.names, cells.columns, strict=True))
    size = max(_FEWEST_JUDGED, _JUDGED_CELLS // len(columns))
    judged = {name: filled_cells(c, size, options.missing) for name, c in columns.items()}
    roles = chosen_roles(source.names, options)
    for name in source.names:
        if name not in roles:
            if name in source.unnamed and name not in source.index:
                _check_split(name, judged[name])
            reason = reason_to_ignore(name, columns[name], judged[name])
            roles[name] = reason or ("row names" if name in source.index else None)
    order = roles if options.columns else source.names
    units = {name: common_unit(judged[name]) for name in order if roles[name] is None}
    ignored = {name: reason for name in source.names if (reason := roles[name])}
    if not units:
        name, reason = next(iter(ignored.items()))
        raise TableError(
            f"no column is left to analyse. Column {quote(name)}, for one, is ignored ({reason}); "
            "--include overrides that."
        )

    written = [name for name in units if columns[name].type == pa.string()]
    sample = chain.from_iterable(judged[name] for name in written)
    decimal = (
        options.decimal
        or likely_decimal(islice(sample, _JUDGED_CELLS))
        or likely_decimal(_spellings(columns[name] for name in written))
    )
    notes = [
        f"Column {quote(name)} is read without its unit, {quote(unit)}."
        for name, unit in units.items()
        if unit
    ]
    if decimal == ",":
        notes.append("The decimal mark is a comma.")
    notation = Notation(decimal, source.customary_decimal, options.missing)
    return Plan(units, ignored, notation, notes)


def filled_cells(column: pa.ChunkedArray, size: int, missing: Sequence[str]) -> list[str]:
    """Return up to ``size`` cells that are not missing, from all along a column, as text."""

    def filled(cells: pa.Array) -> list[str]:
        texts = (cell.strip() for cell in cells.drop_null().cast(pa.string()).to_pylist())
        return list(islice((c for c in texts if not is_missing(c) and c not in missing), size))

    if len(column) <= size:
        return filled(column)
    spread = filled(column.take(np.linspace(0, len(column) - 1, size, dtype=int)))
    # In a column that is nearly all missing, the spread may have passed over what is there.
    return spread if 2 * len(spread) > size else filled(column.unique())


def _check_split(name: str, filled: list[str]) -> None:
    """Refuse ``1,5 2,5`` split at its commas, which would pass for two numbers and a label."""
    if filled and all(map(_TWO_HALVES.fullmatch, filled)) and not all(map(split_numeral, filled)):
        raise TableError(
            f"{quote(filled[0])} in {quote(name)} looks like parts of two numbers. "
            "Name the right --delimiter, or carry the column as it is with --ignore."
        )


def _spellings(columns: Iterable[pa.ChunkedArray]) -> Iterator[str]:
    """Yield the distinct cells of those columns that could show a decimal mark."""
    for column in columns:
        if try_cast(column, pa.int64()) is None:
            yield from column.drop_null().unique().to_pylist()
