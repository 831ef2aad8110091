"""Each column's middle and spread, and the cells that lie far from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample
from steadypca.samples.sample import NO_ROWS

SPREAD_QUANTILE = 0.8
"""As high as leaves room for a fifth of the values to be errors."""

TIED_ALLOWANCE = 10
"""Where most values tie (claims, counts), the others are few and skewed: give them more room."""

FEW_VALUES = 10
"""With fewer untied values than this in the subsample, a spread is taken from all rows."""

MOST_CELLS, GROWTH = 250_000, 8
"""If those columns may hold more values than the first (8 MB), subsamples that grow by the second
are tried before all rows. Each leaves about GROWTH times FEW_VALUES cells in a column."""

ColumnNames: TypeAlias = Sequence[str] | None


class Cells(NamedTuple):
    """Cells of a table, with their values and absolute deviations from their columns' medians."""

    rows: Index
    columns: Index
    values: Array
    deviations: Array


NO_CELLS = Cells(NO_ROWS, NO_ROWS, np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Profile:
    """Medians and spreads of the columns, from a subsample.

    A spread is a quantile of the *distinct* deviations from the median. Ties therefore cannot
    make it zero, and a sentinel counts once, however often it occurs. It is infinite for a
    column that the subsample says too little about. A column is `tied` if most values are equal.
    """

    medians: Array
    spreads: Array
    tied: Array

    @classmethod
    def of(cls, rows: Array) -> "Profile":
        ordered = np.array(rows.T, order="C")
        ordered.sort()  # Missing cells go last.
        columns, counts = np.arange(len(ordered)), np.full(len(ordered), len(rows))
        gappy = np.isnan(ordered[:, -1])
        counts[gappy] = np.isnan(ordered[gappy]).argmax(axis=1)
        medians = ordered[columns, counts // 2]
        with np.errstate(over="ignore"):
            ordered -= medians[:, None]
        np.abs(ordered, out=ordered).sort()

        spreads = ordered[columns, (SPREAD_QUANTILE * (counts - 1) + 0.5).astype(np.intp)]
        # The two neighbours of a median often tie by symmetry; a few ties change nothing.
        ties = np.count_nonzero(ordered[:, 1:] == ordered[:, :-1], axis=1)
        repeats = np.flatnonzero((ties > counts // 20) | (spreads == 0))
        tied = ordered[columns, counts // 2] == 0
        if len(repeats):
            spreads[repeats] = _distinct_quantile(ordered[repeats])
            spreads[tied] *= TIED_ALLOWANCE
            spreads[tied & (ordered[columns, np.maximum(counts - FEW_VALUES, 0)] == 0)] = np.inf
        return cls(medians, spreads, tied)

    def informed(self, cells: Cells) -> "Profile":
        """Fill in the spreads of tied columns for which `cells` hold enough untied values."""
        columns, counts, found = self._tied_spreads(cells)
        spreads = self.spreads.copy()
        spreads[columns[counts >= FEW_VALUES]] = found[counts >= FEW_VALUES]
        return replace(self, spreads=spreads)

    def refined(self, sample: Sample, rows: int, seed: int) -> "Profile":
        """Learn the spreads that `rows` rows left open from ever more rows.

        Otherwise `cells_beyond` would gather most of a table whose columns are all rare.
        """
        profile, total = self, sample.shape[0]
        while np.isinf(profile.spreads).sum() * FEW_VALUES * total / rows > MOST_CELLS:
            if 2 * (rows := GROWTH * rows) >= sample.count:
                break
            profile = profile.informed(profile.cells_beyond(sample.thinned(rows, seed), np.inf))
        return profile

    def cells_beyond(self, sample: Sample, distance: float) -> Cells:
        """One pass that finds far and missing cells, and all untied ones in spreadless columns."""
        limits = np.where(np.isfinite(self.spreads), distance * self.spreads, 0)

        def find(block: Block) -> tuple[list[Cells]]:
            rows, columns, values = block.cells_beyond(limits)
            with np.errstate(over="ignore"):
                deviations = np.abs(values - self.medians[columns])
            return ([Cells(block.rows[rows], columns, values, deviations)],)

        (found,) = sample.shifted(self.medians).reduce(find)
        return Cells(*map(np.concatenate, zip(*found, strict=True)))

    def completed(self, cells: Cells) -> "Profile":
        """Fill in the missing spreads from `cells_beyond`. A constant column gets 0."""
        spreads = np.where(np.isfinite(self.spreads), self.spreads, 0)
        columns, counts, found = self._tied_spreads(cells)
        # A lone value has no company in its own column, so the other columns must judge it.
        spreads[columns[counts > 1]] = found[counts > 1]
        spreads[columns[counts == 1]] = np.minimum(found[counts == 1], spreads.max() or np.inf)
        return replace(self, spreads=spreads)

    def _tied_spreads(self, cells: Cells) -> tuple[Index, Index, Array]:
        """The spreadless columns among `cells`, their numbers of cells, and their spreads."""
        chosen = np.isinf(self.spreads)[cells.columns] & np.isfinite(cells.values)
        if not chosen.any():
            return NO_ROWS, NO_ROWS, np.empty(0)
        columns, deviations = cells.columns[chosen], cells.deviations[chosen]
        order = np.argsort(deviations)
        # Narrow integers are sorted by radix.
        keys = columns[order].astype(np.min_scalar_type(len(self.spreads)))
        ordered = deviations[order[np.argsort(keys, kind="stable")]]
        counts = np.bincount(columns)
        columns, counts = np.flatnonzero(counts), counts[counts > 0]
        starts, distinct = np.cumsum(counts) - counts, np.ones(len(ordered), bool)
        distinct[1:] = ordered[1:] != ordered[:-1]
        distinct[starts] = True
        kinds = np.add.reduceat(distinct, starts)
        places = np.cumsum(kinds) - kinds + (SPREAD_QUANTILE * (kinds - 1)).astype(np.intp)
        return columns, counts, TIED_ALLOWANCE * ordered[distinct][places]


def _distinct_quantile(ordered: Array) -> Array:
    """For each ascending row that starts at 0, a quantile of its distinct positive values."""
    rank = np.cumsum(ordered[:, 1:] > ordered[:, :-1], axis=1)
    chosen = (rank > SPREAD_QUANTILE * (rank[:, -1:] - 1) // 1).argmax(axis=1)
    return ordered[np.arange(len(ordered)), chosen + 1]


def name_column(column: int, names: ColumnNames) -> str:
    return f"column {column if names is None else repr(str(names[column]))}"


def name_cell(row: int, column: int, names: ColumnNames) -> str:
    """Say where a cell is, counting from 0 as NumPy and `DataFrame.iloc` do."""
    return f"row {row}, {name_column(column, names)}"


def refuse_non_finite(sample: Sample, names: ColumnNames) -> None:
    """Raise an error that names the first infinite cell, or else the first missing one."""
    refuse_infinity(sample, names)
    _refuse(sample, names, np.isnan, "a missing value (NaN)")


def refuse_infinity(sample: Sample, names: ColumnNames) -> None:
    _refuse(sample, names, np.isinf, "infinity")


def _refuse(sample: Sample, names: ColumnNames, is_bad: np.ufunc, what: str) -> None:
    limits = np.full(sample.shape[1], np.inf)

    def find(block: Block) -> tuple[list[Any]]:
        rows, columns, values = block.cells_beyond(limits)
        bad = np.flatnonzero(is_bad(values))
        return ([(block.rows[rows[cell]], columns[cell]) for cell in bad[:1]],)

    (cells,) = sample.reduce(find)
    if cells:
        row, column = cells[0]
        row = sample.storage.sources(np.array([row]))[0]
        raise bad_cell(what, row, column, names)


def bad_cell(what: str, row: int, column: int, names: ColumnNames) -> ValueError:
    return ValueError(
        f"X contains {what} at {name_cell(row, column, names)}. "
        "Replace such values or drop their rows."
    )


def finite_medians(rows: Array) -> Array:
    """Of each column's finite values, or 0 if it has none."""
    finite = np.isfinite(rows)
    ordered = np.sort(np.where(finite, rows, np.inf), axis=0)
    middle = ordered[finite.sum(axis=0) // 2, np.arange(rows.shape[1])]
    return np.where(np.isfinite(middle), middle, 0)
