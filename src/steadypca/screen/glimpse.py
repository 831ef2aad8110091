"""A subsample as the screen reads it: dense columns, and the cells of the mostly zero ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block
from steadypca.samples.sparse import SparseRows
from steadypca.samples.storage import spans
from steadypca.samples.threads import in_order
from steadypca.screen.columns import NO_CELLS, Cells, Profile

STRIPE_CELLS = 100_000
"""Handled at once, so that they stay in the second-level cache from one step to the next."""


@dataclass(frozen=True)
class Glimpse:
    """The (m, f) `dense` values of some of the `width` columns, and the others' non-zero `cells`.

    The others have the median 0. Of dense rows there are none.
    """

    dense: Array
    columns: Index
    cells: Cells
    width: int

    @classmethod
    def of(cls, rows: Block) -> "Glimpse":
        """`rows` are as the user gave them: not shifted, scaled or masked."""
        width = len(rows.offset)
        if not isinstance(rows.stored, SparseRows):
            plain = isinstance(rows.stored, np.ndarray) and rows.stored.dtype == float
            return cls(rows.stored if plain else rows.values, np.arange(width), NO_CELLS, width)
        stored = rows.stored.balanced()
        rest = stored.rest.tocoo(copy=True)
        rest.eliminate_zeros()
        cells = Cells(rest.row, rest.col, rest.data, np.abs(rest.data))
        return cls(stored.full, stored.columns, cells, width)

    def spread_out(self, values: Array) -> Array:
        """A value for every column: these for the dense ones, and 0 for the others."""
        every = np.zeros(self.width)
        every[self.columns] = values
        return every

    def profile(self) -> Profile:
        height, width = self.dense.shape
        stripes = spans(width, max(STRIPE_CELLS // height, 1))
        if len(stripes) == 1 and width == self.width:
            return Profile.of(self.dense)
        parts = in_order(lambda span: Profile.of(self.dense[:, slice(*span)]), stripes)
        medians, spreads = np.zeros(self.width), np.full(self.width, np.inf)
        tied = np.ones(self.width, bool)
        for span, part in zip(stripes, parts, strict=True):
            columns = self.columns[slice(*span)]
            medians[columns], spreads[columns] = part.medians, part.spreads
            tied[columns] = part.tied
        return Profile(medians, spreads, tied).informed(self.cells)

    def deviations(self, medians: Array, units: Array) -> Iterator[tuple[slice, Array]]:
        """A few rows at a time, and their dense columns' (values - medians) / units."""
        medians, units = medians[self.columns], units[self.columns]
        for span in spans(len(self.dense), STRIPE_CELLS // max(len(medians), 1) + 1):
            with np.errstate(over="ignore", invalid="ignore"):
                scaled = self.dense[slice(*span)] - medians
                scaled /= units
            yield slice(*span), scaled

    def farthest(self, profile: Profile) -> tuple[Array, Array]:
        """For each row, its largest deviation in units of the column's spread, and that value."""
        distances, values = np.zeros((2, len(self.dense)))
        for few, each in self.deviations(profile.medians, profile.spreads):
            if len(self.columns):
                largest = np.arange(len(each)), np.abs(each, out=each).argmax(axis=1)
                distances[few], values[few] = each[largest], self.dense[few][largest]
        if not len(self.cells.rows):
            return distances, values
        with np.errstate(over="ignore"):
            others = self.cells.deviations / profile.spreads[self.cells.columns]
        np.maximum.at(distances, self.cells.rows, others)
        largest_cells = np.flatnonzero(others == distances[self.cells.rows])
        rows, first = np.unique(self.cells.rows[largest_cells], return_index=True)
        values[rows] = self.cells.values[largest_cells[first]]
        return distances, values
