"""Sparse rows, which are centred inside the products and never made dense."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from steadypca.arrays import Array, Index
from steadypca.samples.block import LARGEST, Block
from steadypca.samples.sample import BLOCK_CELLS
from steadypca.samples.storage import spans

FULL = 0.25
"""A column with a larger share of non-zeros is kept dense, and centred cell by cell. In any other
the mean is under the standard deviation, even within the half of the rows that a bulk may be, so
taking it out of a product cancels no digits."""

CLOSE = 1e-6
"""Pythagoras leaves ten digits of a squared residual that is this share of the squared norm."""


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A table as its few `full` columns (m, f), their numbers, and a CSR array of the `rest`.

    `rest` has all d columns and float64 values, and stores no cell twice.
    """

    rest: Any
    full: Array
    columns: Index

    @classmethod
    def of(cls, matrix: Any) -> "SparseRows":
        """From any of SciPy's formats. `matrix` is shared if it can be, and never changed."""
        rest = sparse.csr_array(matrix)
        if not rest.has_canonical_format:
            rest = rest.copy()
            rest.sum_duplicates()
        rest = _like(rest, rest.data.astype(float, copy=False))
        return cls(rest, np.empty((rest.shape[0], 0)), np.empty(0, np.intp)).balanced()

    @property
    def shape(self) -> tuple[int, int]:
        return self.rest.shape

    def __getitem__(self, index: tuple[slice, slice]) -> "SparseRows":
        """Consecutive rows, without a copy."""
        start, stop, _ = index[0].indices(self.shape[0])
        starts = self.rest.indptr[start : stop + 1]
        cells = slice(starts[0], starts[-1])
        parts = self.rest.data[cells], self.rest.indices[cells], starts - starts[0]
        rest = _view(sparse.csr_array, (stop - start, self.shape[1]), *parts)
        return SparseRows(rest, self.full[start:stop], self.columns)

    def balanced(self) -> "SparseRows":
        """The same table, with every column dense that is full in these rows."""
        counts = np.zeros(self.shape[1], np.intp)
        np.add.at(counts, self.rest.indices, 1)  # Unlike bincount, it does not copy the indices.
        return self.with_full(np.flatnonzero(counts > FULL * self.shape[0]))

    def with_full(self, columns: Index) -> "SparseRows":
        """The same table, with these `columns` dense too."""
        if not len(columns := np.setdiff1d(columns, self.columns)):
            return self
        rest = self.rest.copy()
        rest.data[np.isin(rest.indices, columns, kind="table")] = 0
        rest.eliminate_zeros()
        full = np.hstack([self.full, self.rest[:, columns].toarray()])
        return SparseRows(rest, full, np.append(self.columns, columns))

    def toarray(self) -> Array:
        values: Array = self.rest.toarray()
        values[:, self.columns] = self.full
        return values


class SparseBlock(Block):
    """A dense block of the full columns, beside the rest as (S - 1 offset') * factor."""

    @staticmethod
    def width(stored: SparseRows) -> int:
        return int(stored.rest.nnz // max(stored.shape[0], 1) + len(stored.columns) + 1)

    @staticmethod
    def pick(stored: SparseRows, chosen: Index) -> SparseRows:
        return SparseRows(stored.rest[chosen], stored.full[chosen], stored.columns)

    @staticmethod
    def stack(parts: Sequence[SparseRows]) -> SparseRows:
        rest = sparse.vstack([part.rest for part in parts], format="csr")
        return SparseRows(rest, np.concatenate([part.full for part in parts]), parts[0].columns)

    @staticmethod
    def difference(first: SparseRows, second: SparseRows) -> SparseRows:
        return SparseRows(first.rest - second.rest, first.full - second.full, first.columns)

    @property
    def values(self) -> Array:
        dense = Block(self.stored.toarray(), self.offset, self.factor, self.weights, self.rows)
        return dense.values

    def _squared_norms(self) -> Array:
        rest, centre = self._scaled(), self._centre()
        with np.errstate(over="ignore", invalid="ignore"):
            squares = _like(rest, np.square(rest.data)) @ np.ones(len(centre))
            about = np.maximum(squares - 2 * (rest @ centre) + centre @ centre, 0)
        about[np.isinf(squares)] = np.inf
        return self._masked(about) + self._full()._squared_norms()

    def squared_residuals(self, axes: Array, scores: Array) -> Array:
        squares = self.squared_norms()
        residuals = squares - np.vecdot(scores.T, scores.T)
        close = np.flatnonzero(residuals < CLOSE * squares)
        for span in spans(len(close), BLOCK_CELLS // axes.shape[1] + 1):
            few = close[slice(*span)]
            residuals[few] = Block.squared_residuals(self[few], axes, scores[:, few])
        return residuals

    def project(self, axes: Array) -> Array:
        scores = (self.stored.rest @ (axes if self.factor is None else axes * self.factor).T).T
        scores = np.subtract(scores, (axes @ self._centre())[:, None], order="C")
        if len(columns := self.stored.columns):
            scores += self._full().project(axes[:, columns])
        return self._masked(scores)

    def combine(self, coefficients: Array) -> Array:
        coefficients = self._masked(coefficients)
        sums: Array = (_transposed(self.stored.rest) @ coefficients.T).T
        sums = np.subtract(sums, coefficients.sum(axis=-1, keepdims=True) * self.offset, order="C")
        if self.factor is not None:
            sums *= self.factor
        if len(columns := self.stored.columns):
            sums[..., columns] = self._full().combine(coefficients)
        return sums

    def inner(self, other: Self) -> Array:
        ours, theirs, centre = self._scaled(), other._scaled(), other._centre()
        products = (ours @ theirs.T).toarray()
        products -= (ours @ centre)[:, None]
        products -= theirs @ self._centre() - centre @ self._centre()
        products += self._full().inner(other._full())
        return self._masked(other._masked(products).T).T

    def gram(self, weights: Array) -> Array:
        rest, centre, weights = self._scaled(), self._centre(), self._masked(weights)
        weighted = _like(rest, rest.data * np.repeat(weights, np.diff(rest.indptr)))
        matrix: Array = (rest.T @ weighted).toarray()
        half = weights @ rest - weights.sum() / 2 * centre
        matrix -= np.array([half, centre]).T @ np.array([centre, half])
        if len(columns := self.stored.columns):
            matrix[columns] = self.combine(self._full().values.T * weights)
            matrix[:, columns] = matrix[columns].T
        return matrix

    def column_moments(self, limit: float = np.inf) -> tuple[Array, Array]:
        rest, centre = self._scaled(), self._centre()
        values = np.clip(rest.data - centre[rest.indices], -limit, limit)
        zeros = np.clip(-centre, -limit, limit)
        unstored = self.weights.sum() - self.weights @ _like(rest, np.ones(rest.nnz))
        sums = self.weights @ _like(rest, values) + unstored * zeros
        squares = self.weights @ _like(rest, values**2) + unstored * zeros**2
        sums[self.stored.columns], squares[self.stored.columns] = self._full().column_moments(limit)
        return sums, squares

    def cells_beyond(self, limits: Array) -> tuple[Index, Index, Array]:
        # Where a zero is itself far, the column has to be looked at cell by cell.
        stored = self.stored.with_full(np.flatnonzero(np.abs(self._centre()) > limits))
        block = SparseBlock(stored, self.offset, self.factor, self.weights, self.rows)
        rest, centre = block._scaled(), block._centre()
        values = rest.data - centre[rest.indices] if centre.any() else rest.data
        cells = np.flatnonzero(~(np.abs(values) <= np.minimum(limits, LARGEST).take(rest.indices)))
        found = rest.indptr.searchsorted(cells, side="right") - 1, rest.indices[cells]
        rows, places, values = block._full().cells_beyond(limits[stored.columns])
        rows, columns = np.append(found[0], rows), np.append(found[1], stored.columns[places])
        order = np.argsort(rows * len(limits) + columns, kind="stable")
        return rows[order], columns[order], np.append(stored.rest.data[cells], values)[order]

    def column_values(self, columns: Index) -> Array:
        """The dense values of a few columns."""
        values = self.stored.rest[:, columns].toarray()
        asked, kept = np.intersect1d(columns, self.stored.columns, return_indices=True)[1:]
        values[:, asked] = self.stored.full[:, kept]
        return self._of_columns(values, columns).values

    def _use_up(self) -> Array:
        return self.values

    def _full(self) -> Block:
        if self._values is None:
            self._values = self._of_columns(self.stored.full, self.stored.columns)
        return self._values

    def _of_columns(self, stored: Array, columns: Index) -> Block:
        factor = None if self.factor is None else self.factor[columns]
        return Block(stored, self.offset[columns], factor, self.weights, self.rows)

    def _scaled(self) -> Any:
        """S * factor, with zeros in the masked rows."""
        rest = self.stored.rest
        data = rest.data
        if not self.weights.all():
            data = np.where(np.repeat(self.weights > 0, np.diff(rest.indptr)), data, 0)
        with np.errstate(over="ignore"):  # Only in cells that the screen masks or refuses.
            return _like(rest, data if self.factor is None else data * self.factor[rest.indices])

    def _centre(self) -> Array:
        """offset * factor, with zeros for the full columns."""
        centre = self.offset.copy()
        centre[self.stored.columns] = 0
        return centre if self.factor is None else centre * self.factor

    def _masked(self, per_row: Array) -> Array:
        return per_row if self.weights.all() else np.where(self.weights > 0, per_row, 0)


def _view(kind: Any, shape: tuple[int, int], data: Array, indices: Index, starts: Index) -> Any:
    """SciPy's constructors copy a slice of a larger array, which costs as much as a product."""
    view = kind(shape)
    view.data, view.indices, view.indptr = data, indices, starts
    return view


def _like(rest: Any, data: Array) -> Any:
    return _view(sparse.csr_array, rest.shape, data, rest.indices, rest.indptr)


def _transposed(rest: Any) -> Any:
    return _view(sparse.csc_array, rest.shape[::-1], rest.data, rest.indices, rest.indptr)
