"""Fit `Factors` to curves with gaps, by penalised maximum likelihood.

Each step of EM regresses the readings on the expected scores, with a penalty on each factor's
curvature. The scores and the curves' weights are standardised, and the factors changed to match
(parameter expansion). Without that, EM crawls when the noise is small or the readings are many.
"""

import math

import numpy as np
from scipy import linalg
from scipy.special import gammaln

from steadypca.arrays import Array
from steadypca.maths.spectrum import orientation
from steadypca.spaces.curves.factors import DEGREES, LEAST_NOISE, MOST_FACTORS, Factors, posterior
from steadypca.spaces.curves.readings import Readings, Sums
from steadypca.spaces.curves.splines import ORDER, STRENGTHS, Modes, Splines

MOST_STEPS, TOLERANCE = 60, 1e-3
"""EM stops when the covariance changes by this share, far below its sampling error."""

NOISE_TOLERANCE = 0.05
"""EM also waits until the noise changes by less than this share."""

FIRST_NOISE = 0.01
"""In squared spreads. From a loud start, weak factors are smoothed away before they take shape."""

DOUBT = 0.2
"""While factors are learned from n curves, DOUBT / n of their variance is added to the noise.
Without it, the variances of 39 near-infrared spectra with long gaps came out severalfold."""

BULK, STRAY = 0.8, 100
"""A curve has no say at STRAY times the BULK quantile of the squared distances per reading.
Student's t with 4 degrees of freedom gets there about once in 30,000 curves."""

UNREAD_END = 0.2
"""The most of the grid, at either end, into which the model may extrapolate."""


def learn_factors(grid: Array, readings: Readings) -> Factors:
    splines = Splines(grid)
    _refuse_too_little(grid, readings)
    levels, spreads = np.transpose([*map(_level_and_spread, readings.values.T)])
    sums = readings.sums(splines, levels, spreads)
    # A silent majority would make all the other curves look like strays.
    sums = Sums(*(part[:, ~sums.silent] for part in sums))
    counts = sums.counts.sum(axis=0)
    grams = [_symmetric(bands.sum(axis=0)) for bands in sums.bands]
    modes = [Modes.of(splines, gram) for gram in grams]
    most = min(MOST_FACTORS, int(counts.max()), len(grid) * len(modes))
    # More factors would each serve a few curves, and run wild where those were not read.
    factors = min(math.isqrt(len(counts)), most)
    coefficients = _start(modes, sums.counts.sum(axis=1), factors)
    noise, strengths = np.full(len(modes), FIRST_NOISE), np.ones((len(modes), 1 + factors))

    residuals, covariance = np.empty(len(modes)), np.zeros((len(modes) * splines.size,) * 2)
    for _ in range(MOST_STEPS):
        weights, moments, heard, degrees = _expect(sums, counts, coefficients, noise)
        for c, channel in enumerate(modes):
            coefficients[c], residual = _regress(sums, c, weights, moments, channel, strengths[c])
            spare = max(sums.counts[c] @ heard - channel.freedom(strengths[c]).sum(), 1)
            residuals[c] = max(residual / spare, LEAST_NOISE)
        coefficients = _standardise(coefficients, moments.sum(axis=0), heard.sum(), grams)
        powers = np.square(coefficients[:, :, 1:]).sum(axis=2).mean(axis=1)
        previous_noise, noise = noise, residuals + DOUBT / len(counts) * powers
        strengths = np.array([*map(_restrain, modes, coefficients, noise, strengths)])

        loadings = coefficients[:, :, 1:].reshape(-1, factors)
        previous, covariance = covariance, loadings @ loadings.T
        steady = np.linalg.norm(covariance - previous) <= TOLERANCE * np.linalg.norm(covariance)
        if steady and np.allclose(noise, previous_noise, rtol=NOISE_TOLERANCE, atol=0):
            break
    # Draws are made along the factors, whose signs would otherwise be left to rounding.
    signs = orientation(coefficients[:, :, 1:].reshape(-1, factors).T)
    coefficients[:, :, 1:] *= signs
    return Factors(grid, levels, spreads, coefficients, residuals, degrees)


def _refuse_too_little(grid: Array, readings: Readings) -> None:
    if len(np.unique(readings.curves)) == len(readings.curves):
        raise ValueError("No curve has two readings, so nothing tells how a curve goes on.")
    differ = False
    for channel, values in enumerate(readings.values.T):
        read = ~np.isnan(values)
        times, first, places = np.unique(
            readings.times[read], return_index=True, return_inverse=True
        )
        ends = np.clip(grid[[0, -1]], times[0], times[-1]) if len(times) else np.inf
        if np.abs(ends - grid[[0, -1]]).max() > UNREAD_END * np.ptp(grid):
            where = f" of channel {channel}" * (readings.values.shape[1] > 1)
            raise ValueError(
                f"No curve{where} was read near one end of the grid, which runs from {grid[0]:g} "
                f"to {grid[-1]:g}. Shorten the grid, or leave out the empty columns."
            )
        # Where most times are shared, a reading is compared with the first at its time.
        peers = first[places] if 2 * len(times) <= len(places) else 0
        differ |= bool((values[read] != values[read][peers]).any())
    if not differ:
        raise ValueError("The curves agree wherever they were read, so there is no variance.")


def _level_and_spread(values: Array) -> tuple[float, float]:
    level = np.nanmedian(values)
    deviations = np.abs(values - level)
    deviations = deviations[deviations > 0]
    return level, np.median(deviations) if len(deviations) else 1.0


def _start(modes: list[Modes], counts: Array, factors: int) -> Array:
    """A mean of zero. Each factor is one of the smoothest modes of one channel, in turn."""
    coefficients = np.zeros((len(modes), len(modes[0].seen), 1 + factors))
    for factor in range(factors):
        mode, channel = divmod(factor, len(modes))
        size = np.sqrt(counts[channel]) / (1 + mode)
        coefficients[channel, :, 1 + factor] = size * modes[channel].coefficients[:, mode]
    return coefficients


def _expect(
    sums: Sums, counts: Array, coefficients: Array, noise: Array
) -> tuple[Array, Array, Array, float]:
    """Each curve's weight w = E[1 / loudness^2] and E[w z z'] for z = (1, scores).

    Both are divided by the mean weight. Also returns which curves are heard, and the likeliest
    degrees of freedom.
    """
    scores, precisions, distances = posterior(sums, coefficients, noise)
    strays = distances / np.maximum(counts, 1)
    heard = strays <= STRAY * max(float(np.quantile(strays, BULK, method="lower")), 1)
    candidates = np.array(DEGREES)[:, None]
    halves = (candidates + counts[heard]) / 2
    densities = gammaln(halves) - gammaln(candidates / 2) - counts[heard] / 2 * np.log(candidates)
    densities -= halves * np.log1p(distances[heard] / candidates)
    degrees = DEGREES[densities.sum(axis=1).argmax()]

    weights = heard * (degrees + counts) / (degrees + distances)
    extended = np.column_stack([np.ones(len(scores)), scores])
    moments = (weights[:, None] * extended)[:, :, None] * extended[:, None, :]
    moments[:, 1:, 1:] += heard[:, None, None] * np.linalg.inv(precisions)
    level = weights.sum() / heard.sum()
    return weights / level, moments / level, heard, degrees


def _regress(
    sums: Sums, channel: int, weights: Array, moments: Array, modes: Modes, strengths: Array
) -> tuple[Array, float]:
    """A channel's new coefficients, and its expected residual sum of squares."""
    normal = np.tensordot(sums.bands[channel].T, moments, 1).reshape(ORDER, -1, *moments.shape[1:])
    targets = sums.cross[channel].T @ moments[:, 0]
    fitted = _solve(normal, targets, modes.penalty, strengths)
    explained = np.vdot(fitted, targets) + strengths @ modes.curvatures(fitted)
    return fitted, weights @ sums.squares[channel] - explained


def _solve(normal: Array, targets: Array, penalty: Array, strengths: Array) -> Array:
    """The penalised normal equations, given as (ORDER, size) diagonals of square blocks."""
    size, columns = targets.shape
    band = np.zeros((ORDER * columns, size, columns))
    for offset in range(ORDER):
        blocks = normal[offset, : size - offset]
        blocks = blocks + np.multiply.outer(penalty.diagonal(offset), np.diag(strengths))
        i, j = np.nonzero(np.tri(columns, k=offset * columns))
        band[offset * columns + i - j, : size - offset, j] = blocks[:, i, j].T
    # B-splines that no reading touches rest on the penalty alone, which may be all but zero.
    band[0] += LEAST_NOISE * normal[0].diagonal(axis1=1, axis2=2).mean(axis=0)
    solution = linalg.solveh_banded(band.reshape(len(band), -1), targets.ravel(), lower=True)
    return solution.reshape(size, columns)


def _standardise(coefficients: Array, moments: Array, count: float, grams: list[Array]) -> Array:
    """The same curves from scores of mean 0 and covariance I, with orthogonal factors."""
    centre = moments[0] / moments[0, 0]
    scatter = (moments - np.outer(moments[0], centre))[1:, 1:] / count
    loadings = coefficients[:, :, 1:] @ np.linalg.cholesky(scatter)
    turn = np.linalg.eigh((loadings.mT @ np.array(grams) @ loadings).sum(axis=0))[1][:, ::-1]
    return np.concatenate([coefficients @ centre[:, None], loadings @ turn], axis=2)


def _restrain(modes: Modes, coefficients: Array, noise: float, strengths: Array) -> Array:
    """A step of each penalty towards its greatest marginal likelihood (Fellner and Schall)."""
    curvatures = modes.curvatures(coefficients)
    allowance = noise * np.maximum(modes.freedom(strengths) - 2, LEAST_NOISE)
    return np.maximum(allowance / np.maximum(curvatures, allowance / STRENGTHS[1]), STRENGTHS[0])


def _symmetric(bands: Array) -> Array:
    """The symmetric matrix with the given diagonals, which are padded to one length."""
    diagonals = bands.reshape(ORDER, -1)
    upper = sum(np.diag(row[: len(row) - offset], offset) for offset, row in enumerate(diagonals))
    return upper + np.triu(upper, 1).T
