"""Whether neighbouring rows are alike, and over what distance.

Variances are means of squares, so the squared scores decide: returns are uncorrelated, yet their
volatility clusters.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from steadypca.arrays import Array
from steadypca.covariance import Estimate
from steadypca.samples import Block

SERIES = 4
"""Leading components that are looked at, each by itself and pooled."""

SERIES_ROWS = 40_000
"""The most consecutive rows in which dependence is looked for."""

SIGNIFICANT = 4.0
"""Standard errors. Over all series and windows, independent rows pass this about 2% of the time."""

LAGS_PER_BLOCK = 16
"""A block this many times the mean lag of the dependence misses about 6% of the variance."""

FEWEST_BLOCKS = 10
"""Blocks are never so long that the rows make fewer than this."""

USUAL, CLIP = 0.9, 2
"""Scores are clipped at CLIP times their USUAL quantile, or two far rows side by side would pass
for dependence."""

TREND = 0.5
"""The correlation with the row number from which rows look sorted."""


@dataclass(frozen=True)
class Dependence:
    """How rows must be resampled.

    Attributes
    ----------
    block_length : int
        Stretches of so many rows are nearly independent. 1 if the rows themselves are.
    sorted : bool
        A score rises or falls through the table: it is sorted, or a series with a trend.
    """

    block_length: int
    sorted: bool

    @property
    def dependent(self) -> bool:
        return self.block_length > 1 or self.sorted


def dependence_of_rows(estimate: Estimate) -> Dependence:
    """One pass. A long table is judged by a stretch, and by rows spread over its whole length."""
    sample, axes = estimate.sample, estimate.spectrum.axes[:SERIES]
    shifts = axes @ (estimate.centre - estimate.origin)
    stride = -(-sample.shape[0] // SERIES_ROWS)
    first = (sample.shape[0] - SERIES_ROWS) // 2

    def gather(block: Block) -> tuple[list[Array], list[Array]]:
        scores = (block.project(axes).T - shifts) * (block.weights > 0)[:, None]
        within = (first <= block.rows) & (block.rows < first + SERIES_ROWS)
        return [scores[within]], [scores[(block.rows % stride == 0) & (stride > 1)]]

    near, far = (dependence(np.vstack(parts)) for parts in sample.reduce(gather))
    length = max(near.block_length, stride * far.block_length if far.block_length > 1 else 1)
    return Dependence(length, near.sorted or far.sorted)


def dependence(scores: Array) -> Dependence:
    """Judge the (n, k) centred scores of consecutive rows."""
    rows, scores = len(scores), np.array(scores[:, :SERIES].T)
    if rows < 2 * FEWEST_BLOCKS:
        return Dependence(1, False)
    sizes = np.quantile(np.abs(scores), USUAL, axis=1, keepdims=True)
    scores = np.clip(scores[sizes[:, 0] > 0] / sizes[sizes[:, 0] > 0], -CLIP, CLIP)
    squares = np.square(scores)
    series = _standardised(np.vstack([scores, squares, squares.sum(axis=0)]))
    trends = np.abs(series @ _standardised(np.arange(rows)[None])[0])
    is_sorted = bool(trends.max(initial=0) > max(TREND, SIGNIFICANT / rows**0.5))

    longest = rows // FEWEST_BLOCKS
    size = fft.next_fast_len(rows + longest, real=True)
    correlations = fft.irfft(np.abs(fft.rfft(series, size)) ** 2, size)[:, 1 : longest + 1]
    length = max((_block_length(row, rows) for row in correlations), default=1)
    return Dependence(min(length, longest), is_sorted)


def _standardised(series: Array) -> Array:
    """The series that vary, centred and of unit length."""
    centred = series - series.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1)
    varying = lengths > 1e-8 * np.linalg.norm(series, axis=1)
    return centred[varying] / lengths[varying, None]


def _block_length(correlations: Array, rows: int) -> int:
    """From the autocorrelations at lags 1, 2, ..., pooled over windows that double in length."""
    edges = np.append(2 ** np.arange(len(correlations).bit_length()) - 1, len(correlations))
    pooled, lags = np.add.reduceat(correlations, edges[:-1]), np.diff(edges)
    so_far = np.cumsum(pooled)
    significant = np.abs(so_far) > SIGNIFICANT * np.sqrt(edges[1:] / rows)
    if not significant.any():
        return 1
    # The dependence ends where two windows in a row are lost in their noise.
    noise = np.sqrt(lags / rows * np.maximum(1 + so_far - pooled, 1))
    lost = np.append(np.abs(pooled) < 2 * noise, [True, True])
    lost[: significant.argmax()] = False
    reach = slice(np.argmax(lost[:-1] & lost[1:]) + 1)
    mean_lag = 2 * np.abs(pooled[reach]) @ (edges[:-1] + (lags + 1) / 2)[reach]
    return max(round(LAGS_PER_BLOCK * mean_lag / (1 + 2 * np.abs(pooled[reach]).sum())), 2)
