"""Frequency weights, as repeated rows.

Robust rules ask how many rows agree, and a row of weight 50 is 50 rows that agree. So rows are
split into pieces of weight at most 1, and no estimator has to know about frequencies.
"""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.chance import choose_rows
from steadypca.samples.sample import NO_ROWS, Counting, Sample
from steadypca.samples.storage import Selection, Storage

MOST_PIECES, MOST_CELLS = 100_000, 10_000_000
"""Past either of these, and twice the rows, one piece stands for several observations."""


@dataclass(frozen=True)
class Repeats:
    """A sample of pieces, and for each piece the row that it came from."""

    sample: Sample
    sources: Index
    rows: int

    def per_row(self, values: Array) -> Array:
        """The mean of a value over each row's pieces; 0 for a row of frequency 0."""
        pieces = np.bincount(self.sources, minlength=self.rows)
        return np.bincount(self.sources, values, self.rows) / np.maximum(pieces, 1)


def repeat(storage: Storage, frequencies: Array) -> Repeats:
    """Whole frequencies of a moderate sum give exactly the table with its rows repeated."""
    total, rows = float(frequencies.sum()), int(np.count_nonzero(frequencies))
    room = max(2 * rows, min(MOST_PIECES, MOST_CELLS // max(storage.width, 1)))
    unit = min(total / rows, max(total / room, 1))
    sizes = frequencies / unit
    pieces = np.ceil(sizes * (1 - 1e-12)).astype(np.intp)
    sources = np.repeat(np.arange(len(pieces)), pieces)
    weights = np.minimum(sizes[sources] / pieces[sources], 1)
    counting = Counting(NO_ROWS, None if weights.min() > 1 - 1e-12 else weights, 1 / unit)
    return Repeats(Sample(Selection(storage, sources), counting), sources, len(frequencies))


def draw_rows(frequencies: Array, seed: int) -> Index:
    """Rows that follow the weighted law with no weights: whole frequencies give their repeats."""
    counts = frequencies / min(frequencies.mean(), 1)
    return choose_rows(len(counts), max(len(counts), MOST_PIECES), seed, counts)
