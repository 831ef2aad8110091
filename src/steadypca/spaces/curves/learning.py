"""Fit `Factors` to curves with gaps, by penalised maximum likelihood.

Each step of EM regresses the readings on the expected scores, with a penalty on each factor's
curvature. The scores are then standardised and the factors changed to match (parameter
expansion), without which EM crawls when the noise is small.
"""

import numpy as np
from scipy import linalg
from scipy.special import gammaln

from steadypca.arrays import Array
from steadypca.spaces.curves.factors import DEGREES, LEAST_NOISE, MOST_FACTORS, Factors, posterior
from steadypca.spaces.curves.readings import Readings, Sums
from steadypca.spaces.curves.splines import ORDER, STRENGTHS, Modes, Splines

MOST_STEPS, TOLERANCE = 60, 1e-3
"""EM stops when the covariance changes by this share, far below its sampling error."""

CURVES_PER_FACTOR = 3
"""With fewer, factors reproduce single curves and leave nothing to tell the noise by."""

BULK, STRAY = 0.8, 100
"""A curve has no say at STRAY times the BULK quantile of the squared distances per reading.
Student's t with 4 degrees of freedom gets there about once in 30,000 curves."""


def learn_factors(grid: Array, readings: Readings) -> Factors:
    splines = Splines(grid)
    channels = range(readings.values.shape[1])
    levels, spreads = np.transpose([_level_and_spread(readings, c) for c in channels])
    sums = readings.sums(splines, levels, spreads)
    counts = sums.counts.sum(axis=0)
    if sums.counts.max() < 2:
        raise ValueError("No curve has two readings, so nothing tells how a curve goes on.")
    grams = [_symmetric(bands.sum(axis=0)) for bands in sums.bands]
    modes = [Modes.of(splines, gram) for gram in grams]
    most = min(MOST_FACTORS, int(counts.max()), len(grid) * len(modes))
    factors = min(max(readings.count // CURVES_PER_FACTOR, 1), most)
    coefficients = _start(modes, sums.counts.sum(axis=1), factors)
    noise, strengths = np.ones(len(modes)), np.ones((len(modes), 1 + factors))

    covariance = np.zeros((len(modes) * splines.size,) * 2)
    for _ in range(MOST_STEPS):
        weights, moments, heard, degrees = _expect(sums, counts, coefficients, noise)
        previous_noise = noise.copy()
        for c, channel in enumerate(modes):
            normal = (sums.bands[c].T @ moments.reshape(len(counts), -1)).reshape(
                ORDER, splines.size, 1 + factors, -1
            )
            targets = sums.cross[c].T @ moments[:, 0]
            fitted = coefficients[c] = _solve(normal, targets, channel.penalty, strengths[c])
            # At the solution, the residual sum of squares needs no further pass.
            explained = np.vdot(fitted, targets) + strengths[c] @ channel.curvatures(fitted)
            freedom = channel.freedom(strengths[c])
            spare = max(sums.counts[c] @ heard - freedom.sum(), 1)
            noise[c] = max((weights @ sums.squares[c] - explained) / spare, LEAST_NOISE)
        coefficients = _standardise(coefficients, moments.sum(axis=0), heard.sum(), grams)
        strengths = np.array([*map(_restrain, modes, coefficients, noise, strengths)])

        loadings = coefficients[:, :, 1:].reshape(-1, factors)
        previous, covariance = covariance, loadings @ loadings.T
        steady = np.linalg.norm(covariance - previous) <= TOLERANCE * np.linalg.norm(covariance)
        if steady and np.allclose(noise, previous_noise, rtol=0.05, atol=0):
            break
    return Factors(grid, levels, spreads, coefficients, noise, degrees)


def _level_and_spread(readings: Readings, channel: int) -> tuple[float, float]:
    values = readings.values[:, channel]
    read = ~np.isnan(values)
    if len(np.unique(readings.times[read])) < 2:
        raise ValueError(f"Channel {channel} of X was read at fewer than two different times.")
    level = np.median(values[read])
    deviations = np.abs(values[read] - level)
    return level, np.median(deviations[deviations > 0]) if deviations.any() else 1.0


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

    Also which curves are heard, and the likeliest degrees of freedom.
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
    return weights, moments, heard, degrees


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
