"""Curves as lists of readings, and the sums over them that a spline model needs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from steadypca.arrays import Array, Index
from steadypca.spaces.curves.splines import ORDER, Splines

FARTHEST = 1e12
"""Readings are clipped at this many spreads: still plainly errors, but safe to square."""

FLAT_READINGS = 10
"""So many readings exactly at the usual level are no chance, even among counts."""


class Sums(NamedTuple):
    """For each channel and curve, sums over the readings y and the B-splines B at their times.

    Attributes
    ----------
    bands : (channels, n, ORDER * size)
        The diagonals of B'B, from the main one outwards.
    cross : (channels, n, size)
        B'y.
    squares, counts : (channels, n)
    """

    bands: Array
    cross: Array
    squares: Array
    counts: Array

    @property
    def silent(self) -> Array:
        """Which curves never leave their channels' levels, as a meter that was off."""
        return ~self.squares.any(axis=0) & (self.counts.sum(axis=0) >= FLAT_READINGS)


@dataclass(frozen=True)
class Readings:
    """The values of `count` curves at their own times.

    Attributes
    ----------
    curves : (m,) int
        The curve that each time belongs to, ascending.
    times : (m,)
    values : (m, channels)
        NaN where a channel was not read.
    """

    count: int
    curves: Index
    times: Array
    values: Array

    @classmethod
    def on_grid(cls, grid: Array, rows: Array) -> "Readings":
        """From (n, points * channels) rows with NaN in the gaps."""
        values = rows.reshape(len(rows), len(grid), -1)
        curves, points = np.nonzero(~np.isnan(values).all(axis=2))
        return cls(len(rows), curves, grid[points], values[curves, points])

    def take(self, chosen: Index) -> "Readings":
        """The curves with the given ascending numbers, which may repeat."""
        starts, stops = np.searchsorted(self.curves, [chosen, chosen + 1])
        curves = np.repeat(np.arange(len(chosen)), stops - starts)
        kept = np.arange(len(curves)) + (stops - np.cumsum(stops - starts))[curves]
        return Readings(len(chosen), curves, self.times[kept], self.values[kept])

    def as_rows(self, grid: Array) -> Array | None:
        """The inverse of `on_grid`, unless a time is off the grid or repeats within a curve."""
        points = np.minimum(np.searchsorted(grid, self.times), len(grid) - 1)
        cells = self.curves * len(grid) + points
        if (grid[points] != self.times).any() or len(np.unique(cells)) < len(cells):
            return None
        rows = np.full((self.count * len(grid), self.values.shape[1]), np.nan)
        rows[cells] = self.values
        return rows.reshape(self.count, -1)

    def sums(self, splines: Splines, levels: Array, spreads: Array) -> Sums:
        """Of the values less each channel's level, over its spread."""
        times, places = np.unique(self.times, return_inverse=True)
        starts = np.searchsorted(self.curves, np.arange(self.count + 1))
        design = splines.at(times)
        products = _band_products(design)

        def add(terms: Array, at_times: Any) -> Array:
            by_curve = sparse.csr_array((terms, places, starts), (self.count, len(times)))
            return (by_curve @ at_times).toarray()

        def of_channel(values: Array) -> tuple[Array, ...]:
            read = ~np.isnan(values)
            y = np.where(read, values, 0)
            totals = (np.bincount(self.curves, terms, self.count) for terms in (y * y, read))
            return add(read, products), add(y, design), *totals

        limits = FARTHEST * spreads
        standard = np.clip(self.values - levels, -limits, limits) / spreads
        return Sums(*map(np.stack, zip(*map(of_channel, standard.T), strict=True)))


def _band_products(design: Any) -> Any:
    """For each row b of a sparse design, the diagonals of b b' as `Sums.bands` lays them out."""
    (count, size), (i, j) = design.shape, np.triu_indices(ORDER)
    values, columns = design.data.reshape(-1, ORDER), design.indices.reshape(-1, ORDER)
    entries = (values[:, i] * values[:, j]).ravel(), (columns[:, i] + (j - i) * size).ravel()
    return sparse.csr_array((*entries, len(i) * np.arange(count + 1)), (count, ORDER * size))
