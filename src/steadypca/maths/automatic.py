"""The cut for `n_components="auto"`."""

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.cuts import Cut, components, count_for_share, hard, ramp_between, soft

SHARE = 0.9
"""Without a clear floor, components are kept until they hold this much of the variance."""

MOST_MOVEMENT = 0.3
"""How far the map may be expected to move between independent samples, in operator norm."""

EDGE_MARGIN = 3.0
"""In Tracy-Widom units: pure noise passes it about once in 500 samples."""

CLEAR_DROP, UNEVEN_FLOOR = 3.0, 2.0
"""After a drop by the first factor, a floor may stand above the noise edge by the second."""


def automatic(variances: Array, trace: float, rows: float, dimension: int, smooth: bool) -> Cut:
    """A hard cut at a clear noise floor; otherwise a ramp that is expected to stay put.

    Parameters
    ----------
    variances : (k,)
        The positive eigenvalues.
    rows : float
        The effective number of Gaussian rows.
    dimension : int
        The number of directions over which the trace is spread.
    """
    height = variances / _noise_edges(variances, trace, rows, dimension)
    real = int(np.argmax(np.append(height, 0) <= 1))
    if dimension == 1:
        return hard(1, "Kept the only direction in which the data vary.")
    if real == 0:
        return hard(1, "Kept 1 component, but none is real: all variances are within noise.")

    floor_size = dimension - np.arange(1, len(variances))
    drops = variances[:-1] >= CLEAR_DROP * variances[1:]
    clear = np.flatnonzero(drops & (height[1:] <= UNEVEN_FLOOR) & (floor_size >= 2)) + 1
    wide_floor = real < len(variances) and dimension - real >= max(2, dimension / 4)
    if wide_floor and _movement(variances, np.ones(real), rows) <= MOST_MOVEMENT:
        clear = np.array([real])
    if len(clear):
        count = int(clear[-1])
        return hard(count, f"Kept {components(count)}: the spectrum then drops to a noise floor.")

    enough = count_for_share(variances, trace, SHARE)
    kept = min(real, enough)
    which = f"hold {SHARE:.0%} of the variance" if enough <= real else "stand above the noise"

    def is_steady(full: int) -> bool:
        ramp = ramp_between(variances, full, kept, smooth)
        weights = np.ones(kept) if ramp is None else ramp(variances[:kept])
        return _movement(variances, weights, rows) <= MOST_MOVEMENT

    candidates = np.unique(np.geomspace(1, kept, 12).round().astype(int))[::-1]
    full = next((int(full) for full in candidates if is_steady(full)), 1)
    reason = f"No clear noise floor: kept the {components(kept)} that {which}"
    if full < kept:
        reason += f", {full} at full weight and the rest on a ramp, to steady the result"
    return soft(variances, full, kept, smooth, reason + ".")


def _noise_edges(variances: Array, trace: float, rows: float, dimension: int) -> Array:
    """How large each eigenvalue could be if it and all later ones were isotropic noise."""
    left = dimension - np.arange(len(variances))
    from_here = np.cumsum(variances[::-1])[::-1] + max(trace - variances.sum(), 0)
    root = np.sqrt(rows) + np.sqrt(left)
    edge = root**2 + EDGE_MARGIN * root * (rows**-0.5 + left**-0.5) ** (1 / 3)
    return from_here / left * edge / rows


def _movement(variances: Array, weights: Array, rows: float) -> float:
    """To first order, how far the map moves its least steady axis between two samples."""
    padded = np.append(weights, np.zeros(len(variances) - len(weights)))
    kept = variances[: len(weights), None]
    gaps = np.maximum(np.abs(kept - variances), 1e-12 * kept)
    slopes = (weights[:, None] - padded) / gaps
    return float(np.sqrt(2 / rows * (slopes**2 * kept * variances).sum(axis=1).max()))
