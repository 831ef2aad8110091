"""The estimator of Giulini (2017) in its practical form.

The second moment in any one direction has a robust estimate S, by Catoni's influence function.
The polarisation identity, <u, G v> = (S(u + v) - S(u - v)) / 4, turns that into a matrix in any
basis, and the basis is then replaced by that matrix's eigenvectors.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.scatter import full_weight, scatter
from steadypca.covariance.truncated import robust_mean, truncation
from steadypca.maths.spectrum import Spectrum, orient
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.sample import NO_ROWS, Counting

DELTA = 0.1
ROUNDS = 4

NEWTON_STEPS = 60
NEWTON_TOLERANCE = 3e-4
"""On the last step in log S. The error that it leaves is of the order of its square."""

LONG, HEAVY_SHARE, MOST_HEAVY = 4000, 0.08, 50_000
"""From so many rows, the roots are first found on this share of them, or that many at most."""

TILE_CELLS = 40_000
"""Directions times rows handled at once: three such arrays fit in the second-level cache."""

MOST_WORK = 1e10
"""Rows times rank squared. It takes minutes on two cores."""


def refuse_too_large(shape: tuple[int, int]) -> None:
    rows, rank = shape[0], min(shape)
    if rows * rank**2 > MOST_WORK:
        raise ValueError(
            f"estimator='catoni' solves an equation over all rows for each pair of axes, and "
            f"{rows} rows x {rank}^2 pairs is past its limit of {MOST_WORK:.0e}. "
            "Use estimator='adaptive' or 'truncated'."
        )


def catoni(sample: Sample, request: Request) -> Estimate:
    refuse_too_large(sample.shape)
    rank = min(sample.shape)
    centre = robust_mean(sample, request) if request.centred else np.zeros(sample.shape[1])
    sample = sample.shifted(centre)
    plain = scatter(sample, centre, full_weight, Request(centred=False))

    axes = plain.spectrum.axes
    if len(axes) < rank:  # One far row can sink all other directions below the plain rounding.
        clipped = scatter(sample, centre, truncation(sample), Request(centred=False))
        axes = max(axes, clipped.spectrum.axes, key=len)
    heavy = _heavy_rows(sample, request.seed)
    for _ in range(ROUNDS):
        values, turn = np.linalg.eigh(_polarised(sample, heavy, axes))
        axes = orient(turn.T[::-1] @ axes)
    values = values[::-1] * sample.count / sample.divisor(request.centred)
    values = values[values > 0]
    spectrum = Spectrum(values, axes[: len(values)], float(values.sum()))
    return replace(plain, spectrum=spectrum, weighted=spectrum)


def _polarised(sample: Sample, heavy: Sample | None, axes: Array) -> Array:
    """The estimate in the basis `axes`."""
    size = len(axes)
    # Entry (j, k) stands for the direction j + k on and above the diagonal, and j - k below it.
    signs = np.where(np.tri(size, k=-1, dtype=bool), -1.0, 1.0)
    mean, variance = (moment.ravel() for moment in _moments(sample, axes, signs))
    u = 2 * math.log(1 / DELTA) / sample.count
    # Too few rows for any confidence, or squares that do not vary: the mean is all there is.
    pending = np.flatnonzero((variance > 1e-10 * mean**2) & (u < 1))
    slope = np.zeros_like(mean)
    slope[pending] = mean[pending] * np.sqrt(u * (1 - u) / variance[pending])

    def exact(rows: Sample, directions: Index, logs: Array) -> tuple[Array, Array]:
        squares = mean[directions] * np.exp(logs)
        return _influence(rows, axes, directions, slope[directions], squares)

    logs = np.zeros_like(mean)  # log(S / mean)
    if heavy is not None:
        # psi is nearly linear for the other rows, so their sum of squares stands for them.
        light = sample.count * mean - heavy.count * _moments(heavy, axes, signs)[0].ravel()

        def rough(directions: Index, logs: Array) -> tuple[Array, Array]:
            excess, fall = exact(heavy, directions, logs)
            linear = slope[directions] * light[directions] / mean[directions] * np.exp(-logs)
            return excess + linear - slope[directions] * (sample.count - heavy.count), fall + linear

        logs = _roots(rough, pending, logs)
    solved = (mean * np.exp(_roots(partial(exact, sample), pending, logs))).reshape(size, size)
    upper = np.triu(solved - solved.T, 1)
    return (upper + upper.T + np.diag(solved.diagonal())) / 4


def _heavy_rows(sample: Sample, seed: int) -> Sample | None:
    """The farthest rows of a long sample, from which the roots get a start that is nearly right."""
    if sample.count < LONG:
        return None
    squares = sample.subsample(LONG, seed).whole().squared_norms()
    level = np.quantile(squares, 1 - min(HEAVY_SHARE, MOST_HEAVY / sample.count)) * (1 + 1e-9)
    (parts,) = sample.reduce(
        lambda block: ([block[np.flatnonzero(block.squared_norms() > level)]],)
    )
    rows = Block.join(parts)
    storage = InMemory(rows.stored, sample.storage.block)
    return sample.over(storage, Counting(NO_ROWS, rows.weights)) if len(rows) else None


def _moments(sample: Sample, axes: Array, signs: Array) -> tuple[Array, Array]:
    """Mean and variance of (y_j +- y_k)^2, expanded into matrix products."""

    def powers(block: Block) -> tuple[Array, Array, Array]:
        scores = block.project(axes)
        squares, counted = scores * scores, scores * block.weights
        return counted @ scores.T, (counted * scores) @ squares.T, (counted * squares) @ scores.T

    second, even, odd = (total / sample.count for total in sample.reduce(powers))
    mean = np.add.outer(second.diagonal(), second.diagonal()) + 2 * signs * second
    fourth = np.add.outer(even.diagonal(), even.diagonal()) + 6 * even + 4 * signs * (odd + odd.T)
    return mean, fourth - mean**2


def _roots(
    equation: Callable[[Index, Array], tuple[Array, Array]], pending: Index, start: Array
) -> Array:
    """For the `pending` directions, the logs at which the sum of psi is 0, by Newton's method."""
    logs = start.copy()
    low, high = np.full_like(logs, -np.inf), np.full_like(logs, np.inf)
    for _ in range(NEWTON_STEPS):
        if not len(pending):
            break
        now = logs[pending]
        excess, fall = equation(pending, now)
        low[pending] = np.where(excess > 0, now, low[pending])
        high[pending] = np.where(excess > 0, high[pending], now)
        # Far from the root the sum is flat, so a step may at most double the way travelled.
        reach = np.clip(np.abs(now), 1, 8)
        step = excess / np.maximum(fall, np.abs(excess) / reach + np.finfo(float).tiny)
        inside = (low[pending] <= now + step) & (now + step <= high[pending])
        logs[pending] = now + step
        astray = pending[~inside]
        logs[astray] = (low[astray] + high[astray]) / 2
        # Nothing pulls back when nearly all of p is zero. There is no root: keep the mean.
        rootless = (fall == 0) & np.isinf(low[pending])
        logs[pending[rootless]] = 0
        pending = pending[(np.abs(step) > NEWTON_TOLERANCE) & ~rootless]
    return logs


def _influence(
    sample: Sample, axes: Array, directions: Index, slope: Array, squares: Array
) -> tuple[Array, Array]:
    """The sum of psi(lam (p^2 / S - 1)) for each direction, and minus its derivative in log S.

    psi(t) = -log(1 - t + t^2 / 2) on [0, 1], constant beyond, and odd. With h = max(1 - |t|, 0)
    that is sign(t) (log 2 - log(1 + h^2)).
    """
    first, second = np.divmod(directions, len(axes))
    stretch = np.sqrt(slope / squares)

    def add(block: Block) -> tuple[Array, Array]:
        scores = block.project(axes)
        sums = np.zeros((2, len(directions)))
        height = max(TILE_CELLS // len(block), 1)
        for start in range(0, len(directions), height):
            tile = slice(start, start + height)
            mixing = np.zeros((len(first[tile]), len(axes)))
            each = np.arange(len(mixing))
            mixing[each, first[tile]] = stretch[tile]
            mixing[each, second[tile]] += np.copysign(stretch[tile], second[tile] - first[tile])
            q = np.square(mixing @ scores)
            t = q - slope[tile, None]
            h = np.maximum(1 - np.abs(t), 0)
            g = (1 + h * h) / 2
            q *= h
            q /= g
            sums[0, tile] = np.copysign(np.log(g, out=g), t, out=g) @ block.weights
            sums[1, tile] = q @ block.weights
        return sums[0], sums[1]

    return sample.reduce(add)
