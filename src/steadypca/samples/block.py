"""A few rows, and the products that estimators are built from."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.threads import in_order

NARROW = 8
"""Up to this many columns, NumPy's loops are faster down the columns than along the rows."""

LONG_LOOP = 10_000
"""NumPy copies a broadcast vector through a buffer unless it has about this many numbers."""

LARGEST = float(np.finfo(float).max)


class Notes:
    """Numbers per row that a sample in memory keeps from one pass to the next."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._pages: dict[Hashable, tuple[Array, Array | None]] = {}

    def recall(self, key: Hashable, rows: Index, compute: Callable[[], Array]) -> Array:
        """What `compute` gives for these `rows`: all of them, or some consecutive ones."""
        page = self._pages.get(key)
        if len(rows) == self._rows:
            return (page or self._pages.setdefault(key, (compute(), None)))[0]
        if page is None:
            page = self._pages.setdefault(key, (np.empty(self._rows), np.zeros(self._rows, bool)))
        (values, known), span = page, slice(rows[0], rows[-1] + 1)
        # A pass covers every row, so one row speaks for its block.
        if known is not None and not known[span.start]:
            values[span], known[span] = compute(), True
        return values[span]


@dataclass(slots=True, eq=False)
class Block:
    """The rows (stored - offset) * factor of a dense array.

    Everything that a block returns is a NumPy array of float64. Other kinds of array subclass
    it and override the products, so that they are never made dense or moved.

    Attributes
    ----------
    stored : (m, d)
        The rows as they are kept, of any real type. Never written to.
    weights : (m,)
        How much each row counts, from 0 to 1. A row of weight 0 is masked, and reads as zeros.
    rows : (m,)
        The rows' numbers in the whole sample, ascending.
    """

    stored: Any
    offset: Array
    factor: Array | None
    weights: Array
    rows: Index
    notes: Notes | None = None
    _values: Any = field(default=None, init=False, repr=False)

    bulk: ClassVar[int] = 1
    """How many cache-sized pieces make one block of this kind."""

    gram_cells: ClassVar[int] = 0
    """The size of block at which `gram` is cheapest, if that is larger than usual."""

    @staticmethod
    def each(work: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]:
        """The results of work on pieces of this kind of array, in order."""
        return in_order(work, pieces)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Index) -> Self:
        stored = self.pick(self.stored, chosen)
        return type(self)(stored, self.offset, self.factor, self.weights[chosen], self.rows[chosen])

    @staticmethod
    def width(stored: Any) -> int:
        """About how many numbers a row of a stored array takes."""
        return int(stored.shape[1])

    @staticmethod
    def pick(stored: Any, chosen: Index) -> Any:
        """Some rows of a stored array."""
        return stored.take(chosen, axis=0) if stored.flags.c_contiguous else stored[chosen]

    @staticmethod
    def stack(parts: Sequence[Any]) -> Any:
        """Stored arrays, one below the other."""
        return np.concatenate(parts)

    @staticmethod
    def difference(first: Any, second: Any) -> Any:
        """Of two stored arrays, in float64, where integers cannot wrap around."""
        return np.subtract(first, second, dtype=np.float64)

    @classmethod
    def join(cls, blocks: Sequence[Self]) -> Self:
        """One block from several of the same pass."""
        first = blocks[0]
        if len(blocks) == 1:
            return first
        stored = first.stack([block.stored for block in blocks])
        weights = np.concatenate([block.weights for block in blocks])
        rows = np.concatenate([block.rows for block in blocks])
        return type(first)(stored, first.offset, first.factor, weights, rows)

    @classmethod
    def dense(cls, stored: Any) -> Array:
        """A stored array as a dense copy in float64."""
        rows, columns = stored.shape
        return cls(stored, np.zeros(columns), None, np.ones(rows), np.arange(rows)).values

    def shifted(self, origin: Array) -> Self:
        """The same rows, measured from `origin`."""
        offset = self.offset + (origin if self.factor is None else origin / self.factor)
        return type(self)(self.stored, offset, self.factor, self.weights, self.rows)

    @property
    def values(self) -> Array:
        """The rows as a dense (m, d) array, made on first use. Centring precedes any product."""
        if self._values is None:
            stored, narrow = np.asarray(self.stored), len(self.offset) <= NARROW
            values = np.empty_like(stored, np.float64, "F" if narrow else "K")
            with np.errstate(over="ignore"):  # Only in cells that the screen masks or refuses.
                _each_row(np.subtract, stored, np.asarray(self.offset, np.float64), values)
                if self.factor is not None:
                    _each_row(np.multiply, values, self.factor, values)
            if not self.weights.all():
                values[self.weights == 0] = 0
            self._values = values
        return self._values

    def recall(self, key: Hashable, compute: Callable[[], Array]) -> Array:
        """A number per row that an earlier pass may have computed already. Do not change it."""
        if self.notes is None:
            self.notes = Notes(len(self))
        return self.notes.recall(key, self.rows, compute)

    def squared_norms(self) -> Array:
        return self.recall("squared norms", self._squared_norms)

    def _squared_norms(self) -> Array:
        return _squared_lengths(self.values)

    def squared_residuals(self, axes: Array, scores: Array) -> Array:
        """Squared distances to the span of the orthonormal `axes`, given the scores on them."""
        values = self._use_up()
        values -= scores.T @ axes  # Pythagoras would cancel for a row close to the span.
        return _squared_lengths(values)

    def project(self, axes: Array) -> Array:
        """Scores (k, m) on the rows of `axes` (k, d). Long rows keep NumPy's loops fast."""
        return axes @ self.values.T

    def squared_scores(self, axes: Array) -> Array:
        """For each row, the sum of its squared scores on `axes`."""
        return _squared_lengths(self.project(axes).T)

    def combine(self, coefficients: Array) -> Array:
        """Linear combinations of the rows: (k, m) coefficients give (k, d)."""
        return coefficients @ self.values

    def inner(self, other: Self) -> Array:
        """The (m, m') inner products with the rows of another block."""
        return self.values @ other.values.T

    def gram(self, weights: Array) -> Array:
        """The (d, d) sum of w x x'."""
        values = self.values
        if len(changed := np.flatnonzero(weights != 1)):
            # Picking a row out costs several times what scaling it in place does.
            rows = changed if 8 * len(changed) < len(self) else slice(None)
            values = self._use_up()
            values[rows] *= np.sqrt(weights[rows])[:, None]
        return values.T @ values

    def column_moments(self, limit: float = np.inf) -> tuple[Array, Array]:
        """Each column's weighted sum and sum of squares, with the values clipped at `limit`."""
        values = self._use_up()
        if limit < np.inf:
            np.clip(values, -limit, limit, out=values)
        return self.weights @ values, self.weights @ np.square(values, out=values)

    def cells_beyond(self, limits: Array) -> tuple[Index, Index, Array]:
        """Rows, columns and stored values of the cells beyond +-`limits` or not finite."""
        values = self._use_up()
        near = np.empty_like(values, bool)
        _each_row(np.less_equal, np.abs(values, out=values), np.minimum(limits, LARGEST), near)
        if near.flags.f_contiguous:
            columns, rows = np.divmod(np.flatnonzero(~near.T), len(self))
        else:
            rows, columns = np.divmod(np.flatnonzero(~near), len(limits))
        order = np.argsort(rows, kind="stable")
        rows, columns = rows[order], columns[order]
        return rows, columns, self.stored[rows, columns].astype(float)

    def _use_up(self) -> Array:
        """The values, to be overwritten. The block makes them afresh if it needs them again."""
        values, self._values = self.values, None
        return values


def _each_row(operation: np.ufunc, rows: Array, vector: Array, out: Array) -> None:
    """`operation(rows, vector, out)`, with many short rows laid end to end as one."""
    if rows.size > 8 * LONG_LOOP and rows.flags.c_contiguous and out.flags.c_contiguous:
        fold = LONG_LOOP // len(vector) + 1
        whole, long = len(rows) // fold * fold, (-1, fold * len(vector))
        operation(rows[:whole].reshape(long), np.tile(vector, fold), out[:whole].reshape(long))
        rows, out = rows[whole:], out[whole:]
    operation(rows, vector, out, order="F" if out.flags.f_contiguous else "K")


def _squared_lengths(rows: Array) -> Array:
    if rows.flags.c_contiguous and rows.shape[1] > 2 * NARROW:
        return np.vecdot(rows, rows)
    return np.einsum("ij,ij->i", rows, rows)
