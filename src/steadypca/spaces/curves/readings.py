"""Curves as lists of readings, and the sums over them that a spline model needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
        design, size = splines.at(self.times), splines.size
        basis = design.data.reshape(-1, ORDER)
        cells = design.indices.reshape(-1, ORDER) + size * self.curves[:, None]

        def add(terms: Array) -> Array:
            places = cells[:, : terms.shape[1]].ravel()
            return np.bincount(places, terms.ravel(), self.count * size).reshape(-1, size)

        def of_channel(values: Array) -> tuple[Array, ...]:
            read = ~np.isnan(values)
            y, seen = np.where(read, values, 0), basis * read[:, None]
            bands = np.hstack([add(seen[:, : ORDER - o] * seen[:, o:]) for o in range(ORDER)])
            totals = (np.bincount(self.curves, terms, self.count) for terms in (y * y, read))
            return bands, add(seen * y[:, None]), *totals

        limits = FARTHEST * spreads
        standard = np.clip(self.values - levels, -limits, limits) / spreads
        return Sums(*map(np.stack, zip(*map(of_channel, standard.T), strict=True)))
