"""What a curve's readings say about the rest of it.

A curve is a mean plus smooth factors times Student-t scores, and is read with white noise. The
model only fills curves in: the estimators then treat them as any others.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from steadypca.arrays import Array, Index
from steadypca.maths.spectrum import Spectrum
from steadypca.samples.chance import uniform
from steadypca.samples.storage import spans
from steadypca.spaces.curves.grid import trapezoid_weights
from steadypca.spaces.curves.readings import Readings, Sums
from steadypca.spaces.curves.splines import ORDER, STRENGTHS, Modes, Splines

MOST_FACTORS = 20
"""They leave 1% of the variance of Brownian motion, the roughest curve in common use, to noise."""

LEAST_NOISE = 1e-11
"""In squared spreads. Residuals come from sums of squares, whose rounding this exceeds."""

DEGREES = (3, 4, 5, 6, 8, 12, 20, 50, 1000)
"""Of the scores' Student-t law: from the heaviest with a variance to all but Gaussian."""

BATCH = 2000
"""Curves that are filled at once, each with a matrix of its own."""


class Posterior(NamedTuple):
    """The scores' law given the readings, at loudness 1.

    Attributes
    ----------
    scores : (n, factors)
    precisions : (n, factors, factors)
    distances : (n,)
        The readings' squared Mahalanobis distances.
    """

    scores: Array
    precisions: Array
    distances: Array


@dataclass(frozen=True)
class Factors:
    """The model, for readings less their channel's level, over its spread.

    Attributes
    ----------
    grid : (points,)
    levels, spreads, noise : (channels,)
        `noise` is a variance.
    coefficients : (channels, size, 1 + factors)
        In `Splines(grid)`: the mean, then the factors.
    degrees : float
    """

    grid: Array
    levels: Array
    spreads: Array
    coefficients: Array
    noise: Array
    degrees: float

    @classmethod
    def of_spectrum(cls, grid: Array, mean: Array, spectrum: Spectrum) -> "Factors":
        """The model that a fit to whole curves implies. What its axes leave over is noise."""
        variances, splines = spectrum.variances, Splines(grid)
        curves = np.vstack([mean, spectrum.axes * np.sqrt(variances)[:, None]])
        curves = curves.reshape(len(curves), len(grid), -1).T
        levels = curves[:, :, 0].mean(axis=1)
        curves[:, :, 0] -= levels[:, None]
        powers = np.average(np.square(curves), axis=1, weights=trapezoid_weights(grid))
        spreads = np.sqrt(np.where(powers.any(axis=1), powers.sum(axis=1), 1))
        noise = powers[:, 1:].sum(axis=1) / spreads**2 * (spectrum.trace / variances.sum() - 1)

        design = splines.at(grid)
        modes = Modes.of(splines, (design.T @ design).toarray())
        products = (design @ modes.coefficients).T @ (curves / spreads[:, None, None])
        coefficients = modes.coefficients * modes.gains(STRENGTHS[0]) @ products
        return cls(grid, levels, spreads, coefficients, np.maximum(noise, LEAST_NOISE), DEGREES[-1])

    def predict(self, readings: Readings, rows: Index, seed: int | None, noisy: bool) -> Array:
        """(n, points * channels) curves on the grid: their conditional expectations.

        Expectations vary less than curves do, and would shrink the variances of a fit. With a
        `seed` the curves are drawn from their conditional law instead, as `noisy` readings or not.
        """
        splines, factors = Splines(self.grid), self.coefficients.shape[2] - 1
        shapes = splines.at(self.grid).toarray() @ self.coefficients
        shapes = shapes.T.reshape(1 + factors, -1)
        deviations = np.tile(np.sqrt(self.noise), len(self.grid))
        curves = np.empty((readings.count, len(deviations)))
        for start, stop in spans(readings.count, BATCH):
            sums = readings.take(np.arange(start, stop)).sums(splines, self.levels, self.spreads)
            scores, precisions, distances = posterior(sums, self.coefficients, self.noise)
            curves[start:stop] = shapes[0] + scores @ shapes[1:]
            if seed is not None:
                counts = sums.counts.sum(axis=0)
                loudness = np.sqrt((self.degrees + distances) / (self.degrees + counts - 2))
                draws = _normal(rows[start:stop], factors + len(deviations), seed)
                roots = np.linalg.cholesky(precisions).mT
                errors = np.linalg.solve(roots, draws[:, :factors, None])[..., 0] @ shapes[1:]
                errors += noisy * draws[:, factors:] * deviations
                curves[start:stop] += loudness[:, None] * errors
            curves[start:stop][sums.silent] = 0
        return np.tile(self.levels, len(self.grid)) + np.tile(self.spreads, len(self.grid)) * curves

    def fill(self, curves: Array, rows: Index, seed: int | None) -> Array:
        """A copy of (n, points * channels) curves in which `predict` has replaced each NaN."""
        filled, gaps = curves.copy(), np.isnan(curves)
        if len(partial := np.flatnonzero(gaps.any(axis=1))):
            readings = Readings.on_grid(self.grid, curves[partial])
            filled[gaps] = self.predict(readings, rows[partial], seed, noisy=True)[gaps[partial]]
        return filled


def posterior(sums: Sums, coefficients: Array, noise: Array) -> Posterior:
    """Condition each curve's scores on its readings in all channels."""
    channels, size, columns = coefficients.shape
    scaled = coefficients / np.sqrt(noise)[:, None, None]
    pairs = np.zeros((channels, ORDER, size, columns, columns))
    for offset in range(ORDER):
        outer = scaled[:, : size - offset, :, None] * scaled[:, offset:, None, :]
        pairs[:, offset, : size - offset] = outer + outer.mT if offset else outer
    grams = (sums.bands @ pairs.reshape(channels, ORDER * size, -1)).sum(axis=0)
    grams = grams.reshape(-1, columns, columns)
    products = (sums.cross @ (coefficients / noise[:, None, None])).sum(axis=0)

    precisions = grams[:, 1:, 1:] + np.eye(columns - 1)
    pulls = products[:, 1:] - grams[:, 1:, 0]
    scores = np.linalg.solve(precisions, pulls[..., None])[..., 0]
    squares = (1 / noise) @ sums.squares - 2 * products[:, 0] + grams[:, 0, 0]
    return Posterior(scores, precisions, np.maximum(squares - np.vecdot(pulls, scores), 0))


def _normal(rows: Index, width: int, seed: int) -> Array:
    """Standard normal draws that depend on the seed and the row number alone."""
    return ndtri(uniform(rows[:, None] * width + np.arange(width), seed))
