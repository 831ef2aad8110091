"""Turning components among themselves: towards an earlier fit, or towards simple loadings."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from steadypca.arrays import Array, Index

TIE = 5.0
"""Two equal variances differ by under this many times 1 / sqrt(rows) of their size, 95% of the
time: twice the length of two standard Gaussians."""

STAY = 1e-9
"""A faint pull to stay put, which settles what the earlier axes leave open."""

VARIMAX_STEPS, VARIMAX_TOLERANCE = 1000, 1e-10


def near_ties(variances: Array, rows: float) -> Array:
    """For each two neighbours, whether so many Gaussian rows fail to tell them apart."""
    earlier, later = variances[:-1], variances[1:]
    return np.abs(earlier - later) <= TIE * np.sqrt(earlier) * np.sqrt(later / rows)


def alignment(overlap: Array, tied: Array) -> Array:
    """The orthogonal R that turns axes V, as R V, closest to earlier axes U.

    Parameters
    ----------
    overlap : (k, j)
        V U', with j at most k. Axes that match no earlier one take the places left.
    tied : (k - 1,) bool
        Neighbours that may mix. Any other axis can only change its sign and its place.
    """
    count = len(overlap)
    targets = np.pad(overlap, [(0, 0), (0, count - overlap.shape[1])])
    groups: list[Index] = np.split(np.arange(count), np.flatnonzero(~tied) + 1)
    # Variances cross, so a group takes the places of the earlier axes that lie most in its span.
    within = np.vstack([[np.square(targets[group]).sum(axis=0)] * len(group) for group in groups])
    _, matches = linear_sum_assignment(within + STAY * np.eye(count), maximize=True)
    rotation = np.zeros((count, count))
    for group in groups:
        places = np.sort(matches[group])
        # Procrustes' problem.
        left, _, right = np.linalg.svd(targets[np.ix_(group, places)] + STAY * np.eye(len(group)))
        rotation[np.ix_(places, group)] = (left @ right).T
    return rotation


def varimax(loadings: Array, normalise: bool = True) -> Array:
    """The orthogonal (k, k) R for which the squares in each column of `loadings` R vary most.

    Kaiser's normalisation first gives each of the d rows unit length.
    """
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    loadings = loadings / (np.where(lengths > 0, lengths, 1) if normalise else lengths.max())
    rotation = np.eye(loadings.shape[1])
    for _ in range(VARIMAX_STEPS):
        turned = loadings @ rotation
        squares = turned**2
        gradient = loadings.T @ (turned * (squares - squares.mean(axis=0)))
        # Without the second term, the steps can swing between two rotations for ever.
        left, _, right = np.linalg.svd(gradient + np.abs(gradient).max() / 4 * rotation)
        previous, rotation = rotation, left @ right
        if np.abs(rotation - previous).max() < VARIMAX_TOLERANCE:
            break
    return rotation
