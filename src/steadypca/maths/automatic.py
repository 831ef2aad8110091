"""The cut for `n_components="auto"`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.cuts import Cut, components, hard
from steadypca.maths.filters import Ramp
from steadypca.maths.movement import SINGLES, Noise

SHARE = 0.9
"""Without a clear floor, components are kept until they hold this much of the variance."""

MOST_MOVEMENT = 0.3
"""How far the map may be expected to move between independent samples, in operator norm."""

AIM = 0.26
"""The movement that a ramp is chosen for: the limit, less the prediction's usual error."""

SURE = 3.0
"""Standard errors of a variance by which a gap is sure to be there in the next sample too. No ramp
is narrower."""

STEEPNESS = 0.35
"""Each sample chooses its own ramp, and where movement hardly depends on the width, samples would
disagree widely. So movement is taken to grow at least like this power of a ramp's slope."""

DOUBT = 2.0
"""Standard errors of the bottom that count as movement, since two samples each choose one."""

EDGE_MARGIN = 3.0
"""In Tracy-Widom units: pure noise passes it about once in 500 samples."""

UNUSUAL = (1.5, 3.75)
"""An axis's kurtosis, over that of the rest, counts against it between these two ratios."""

CLEAR_DROP, CLEAR_HEIGHT = 3.0, 1.2
"""A drop by the first factor is clear, and by more if the floor is uneven. Above a flat floor, it
is enough to exceed the noise edge by the second."""

EXACT_RANK = 1e-9
"""A last variance above this share of the first has not faded into rounding."""


@dataclass(frozen=True)
class Extent:
    """What the leading eigenvalues do not show.

    Attributes
    ----------
    trace, damped_trace : float
        The sums of all variances, and of all eigenvalues.
    rows : float
        The effective number of Gaussian rows.
    dimension, null : int
        The directions over which the trace is spread, and those in which there is none.
    """

    trace: float
    damped_trace: float
    rows: float
    dimension: int
    null: int = 0


def automatic(noise: Noise, extent: Extent, smooth: bool) -> Cut:
    """A hard cut at a clear noise floor; otherwise a ramp that is expected to stay put."""
    variances, edges = noise.variances, _noise_edges(noise, extent)
    heights = noise.eigenvalues / edges
    real = _before_noise(heights)

    def hard_at(count: int, reason: str) -> Cut:
        return replace(hard(count, reason), movement=noise.of_hard_cut(count))

    if count := _above_floor(noise, heights, real, extent.dimension):
        return hard_at(
            count, f"Kept {components(count)}: the spectrum then drops to a noise floor."
        )
    rank = len(variances)
    if _is_exact(variances, extent):
        return hard_at(rank, f"Kept {components(rank)}: the data vary in no other direction.")
    if real == 0:
        return hard_at(1, "Kept 1 component, but none is real: all variances are within noise.")

    # Both levels are continuous in the data, or the cut would jump between samples.
    levels = np.append(variances, variances[-1] * (rank < extent.dimension))
    by_share = np.interp(SHARE, np.cumsum(np.append(0, variances)) / extent.trace, levels)
    by_noise = np.interp(-edges[real], -noise.eigenvalues, variances) if real < rank else 0.0
    bottom = float(min(max(by_share, by_noise), levels[:2].mean(), variances[0] * (1 - 1e-6)))
    kept = int(np.count_nonzero(variances > bottom))
    top, movement = _lowest_top(noise, kept, bottom, _doubt(noise, heights, by_share), smooth)

    ramp = Ramp(top, bottom, smooth)
    weights = ramp(variances[:kept])
    s = "s" * (kept == 1)
    which = (
        f"stand{s} above the noise"
        if by_noise > by_share
        else f"hold{s} {SHARE:.0%} of the variance"
    )
    reason = f"No clear noise floor: kept the {components(kept)} that {which}"
    if (full := np.count_nonzero(weights == 1)) < kept:
        reason += f", {full or 'none'} at full weight and the rest on a ramp"
    reason += f". Other independent rows would move the map by about {movement:.2f}, out of 1."
    return Cut(weights, reason, ramp if full < kept else None, movement)


def axes_read(noise: Noise, extent: Extent) -> int:
    """How many axes of a partial spectrum decide the cut: all, if a later one might change it."""
    heights = noise.eigenvalues / _noise_edges(noise, extent)
    real = _before_noise(heights)
    floor = _above_floor(noise, heights, real, extent.dimension)
    return floor if floor and heights[-1] <= CLEAR_HEIGHT else real


def above_noise(noise: Noise, extent: Extent) -> int:
    """How many of the leading components are too large to be noise."""
    heights = noise.eigenvalues / _noise_edges(noise, extent)
    return _before_noise(heights) or len(heights) * _is_exact(noise.variances, extent)


def _is_exact(variances: Array, extent: Extent) -> bool:
    """Whether the floor is exactly zero."""
    null = _is_wide(extent.null, len(variances) + extent.null)
    return bool(extent.dimension == 1 or (null and variances[-1] > EXACT_RANK * variances[0]))


def _before_noise(heights: Array) -> int:
    return int(np.argmax(np.append(heights, 0) <= 1))


def _doubt(noise: Noise, heights: Array, by_share: float) -> float:
    """The standard error of the bottom: any component near its noise edge may be the last."""
    error = noise.errors[:SINGLES].mean() + np.finfo(float).tiny
    chances = np.exp(-(np.minimum(np.abs(heights - 1) / error, 30) ** 2) / 2)
    bottoms = np.maximum(noise.variances / heights, by_share) / noise.variances[0]
    mean = chances @ bottoms / chances.sum()
    return float(
        noise.variances[0] * np.sqrt(chances @ (bottoms - mean) ** 2 / max(chances.sum(), 1))
    )


def _lowest_top(
    noise: Noise, kept: int, bottom: float, doubt: float, smooth: bool
) -> tuple[float, float]:
    """The top that keeps most variance among ramps that are steady enough, and its movement."""
    last, error = float(noise.variances[kept - 1]), float(noise.errors[:SINGLES].mean())
    widest = noise.variances[0] - bottom
    narrowest = min(max(last - bottom, SURE * error * bottom), widest)
    widths = widest * (narrowest / widest) ** np.linspace(0, 1, 8)
    movements, cliff = noise.of_ramps(bottom + widths, bottom, smooth, kept)
    movements = np.hypot(movements, DOUBT * doubt / widths)
    charged = np.maximum.accumulate(movements * widths**STEEPNESS) / widths**STEEPNESS
    if charged[0] > AIM:  # Not even the first axis has earned its full weight.
        return bottom + widest * charged[0] / AIM, AIM
    if charged[-1] <= AIM and narrowest <= last - bottom:
        return last, cliff
    steps = np.arange(len(widths))
    step = np.interp(np.log(AIM), np.log(charged + np.finfo(float).tiny), steps)
    width = np.exp(np.interp(step, steps, np.log(widths)))
    return float(bottom + width), float(np.interp(step, steps, movements))


def _above_floor(noise: Noise, heights: Array, real: int, dimension: int) -> int:
    """The number of components before a clear noise floor, or 0 if there is none."""
    counts = np.arange(1, len(heights))
    drops = noise.eigenvalues[:-1] / noise.eigenvalues[1:]
    wide = _is_wide(dimension - counts, dimension)
    clear = counts[wide & (drops >= CLEAR_DROP * np.maximum(heights[1:], 1) ** 2)]
    # A smaller drop is clear if the floor is flat and the drop is far beyond its ripples.
    if 0 < real < len(heights) and wide[real - 1] and heights[real - 1] > CLEAR_HEIGHT:
        ripples = 1 / (dimension - real) + SURE * noise.errors[:SINGLES].mean()
        if drops[real - 1] > CLEAR_HEIGHT + ripples:
            return real
    return int(clear.max(initial=0))


def _is_wide(floor: Any, dimension: int) -> Any:
    """Whether so many directions make a floor, and not just the end of a slope."""
    return floor >= max(2, dimension / 5)


def _noise_edges(noise: Noise, extent: Extent) -> Array:
    """How large each eigenvalue could be if it and all later ones were isotropic noise."""
    eigenvalues = noise.eigenvalues
    left = extent.dimension - np.arange(len(eigenvalues))
    rows = np.full(len(eigenvalues), extent.rows)
    # An axis that a few rows make by themselves has fewer effective rows than the others.
    own = noise.entries.diagonal()[:SINGLES] * extent.rows
    rows[:SINGLES] *= UNUSUAL[0] / np.minimum(np.maximum(own, UNUSUAL[0]), UNUSUAL[1])
    from_here = np.cumsum(eigenvalues[::-1])[::-1] + max(extent.damped_trace - eigenvalues.sum(), 0)
    root = np.sqrt(rows) + np.sqrt(left)
    edge = root**2 + EDGE_MARGIN * root * (rows**-0.5 + left**-0.5) ** (1 / 3)
    return from_here / left * edge / rows
