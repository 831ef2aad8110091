"""The state of `partial_fit`: the latest rows as they came, and a summary of the earlier ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from steadypca.arrays import Array
from steadypca.estimators.fitting import Fit, Settings, fit_table
from steadypca.estimators.inputs.tables import Table, check_total
from steadypca.estimators.streams.past import Past
from steadypca.samples import InMemory
from steadypca.samples.threads import blas
from steadypca.screen import ColumnNames

MOST_ROWS, MOST_CELLS = 100_000, 4_000_000
"""The buffer holds at most so many rows, and 32 MB unless that is under two rows a column."""

MOST_COLUMNS = 4096
"""A d x d matrix then takes 134 MB, and a stream needs about ten at its peak."""


def capacity(columns: int) -> int:
    """Up to this many rows, a stream gives exactly what `fit` does."""
    return max(min(MOST_ROWS, MOST_CELLS // columns), 2 * columns)


@dataclass
class Stream:
    """A full buffer passes its older half on to `past`, so no stretch is ever a short one.

    Attributes
    ----------
    buffer : list of (m, d) rows and their (m,) frequencies
    rows : int
        How many rows have come, those in `past` too.
    size : float
        How large a row's largest cell typically is.
    """

    settings: Settings
    names: ColumnNames
    past: Past | None = None
    buffer: list[tuple[Array, Array]] = field(default_factory=list)
    rows: int = 0
    size: float = 0.0
    weighted: bool = False
    single: bool = True

    def extend(self, pieces: Iterable[tuple[Array, Array]]) -> None:
        """Take in all the pieces of rows and frequencies or, after any error, none."""
        past, buffer, rows, known = self.past, self.buffer, self.rows, len(self.buffer)
        try:
            for piece in pieces:
                buffer.append(piece)
                rows, room = rows + len(piece[0]), capacity(piece[0].shape[1])
                if rows - (past.rows if past else 0) <= room:
                    continue
                values, frequencies = _joined(buffer)
                while len(values) > room:
                    half = room // 2
                    past = self._folded(past, values[:half], frequencies[:half])
                    values, frequencies = values[half:], frequencies[half:]
                buffer = [(values.copy(), frequencies.copy())]
        except BaseException:
            del self.buffer[known:]
            raise
        self.past, self.buffer, self.rows = past, buffer, rows

    def fit(self, components: int | None) -> tuple[Fit, int]:
        """The fit to all rows so far, and their number of missing cells."""
        values, frequencies = _joined(self.buffer)
        self.buffer = [(values, frequencies)]
        past = self.past and self._folded(self.past, values, frequencies)
        check_total(past.summary.count if past else float(frequencies.sum()))
        dtype = np.float32 if self.single else np.float64
        if past:
            shape = InMemory(np.broadcast_to(0.0, (self.rows, values.shape[1])))
            weights = np.broadcast_to(1.0, self.rows) if self.weighted else None
            table = Table(shape, dtype, self.names, weights)
            return past.fit(table, self.settings, components), past.missing
        table = Table(InMemory(values), dtype, self.names, frequencies if self.weighted else None)
        fit = fit_table(table, self.settings, components)
        return fit, fit.missing

    def _folded(self, past: Past | None, values: Array, frequencies: Array) -> Past:
        past = past or Past.before(values, self.settings)
        try:
            with blas.single_threaded():
                return past.add(values, frequencies, self.settings, self.names)
        except ValueError as error:
            raise ValueError(
                f"Rows {past.rows} to {past.rows + len(values) - 1} of the stream cannot be "
                f"summarised. Counting from the first of them: {error}"
            ) from error


def _joined(buffer: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(buffer) == 1:
        return buffer[0]
    values, frequencies = zip(*buffer, strict=True)
    return np.concatenate(values), np.concatenate(frequencies)
