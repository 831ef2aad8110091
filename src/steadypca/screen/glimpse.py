"""A subsample as the screen reads it: dense columns, and the cells of the mostly zero ones."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block
from steadypca.samples.sample import NO_ROWS
from steadypca.samples.sparse import SparseRows
from steadypca.screen.columns import Cells, Profile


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
        width = len(rows.offset)
        if not isinstance(rows.stored, SparseRows):
            nothing = Cells(NO_ROWS, NO_ROWS, np.empty(0), np.empty(0))
            return cls(rows.values, np.arange(width), nothing, width)
        stored = rows.stored.balanced()
        rest = stored.rest.tocoo(copy=True)
        rest.eliminate_zeros()
        cells = Cells(rest.row, rest.col, rest.data, np.abs(rest.data))
        return cls(stored.full, stored.columns, cells, width)

    def spread_out(self, values: Array, others: float) -> Array:
        """A value for every column, given those of the dense ones."""
        every = np.full(self.width, others, values.dtype)
        every[self.columns] = values
        return every

    def profile(self) -> Profile:
        dense = Profile.of(self.dense)
        return Profile(
            self.spread_out(dense.medians, 0),
            self.spread_out(dense.spreads, np.inf),
            self.spread_out(dense.tied, True),
        ).informed(self.cells)

    def farthest(self, profile: Profile) -> tuple[Array, Array]:
        """For each row, its largest deviation in units of the column's spread, and that value."""
        distances, values = np.zeros((2, len(self.dense)))
        with np.errstate(over="ignore"):
            if len(self.columns):
                each = self.dense - profile.medians[self.columns]
                np.abs(each, out=each)
                each /= profile.spreads[self.columns]
                largest = np.arange(len(each)), each.argmax(axis=1)
                distances, values = each[largest], self.dense[largest]
            others = self.cells.deviations / profile.spreads[self.cells.columns]
        np.maximum.at(distances, self.cells.rows, others)
        largest_cells = np.flatnonzero(others == distances[self.cells.rows])
        rows, first = np.unique(self.cells.rows[largest_cells], return_index=True)
        values[rows] = self.cells.values[largest_cells[first]]
        return distances, values
