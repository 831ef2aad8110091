"""Turning components among themselves: towards an earlier fit, or towards simple loadings."""

import numpy as np

from steadypca.arrays import Array, Index

TIE = 5.0
"""Two equal variances differ by under this many times 1 / sqrt(rows) of their size, 95% of the
time: twice the length of two standard Gaussians."""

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
        V U'. Axes past the earlier fit's last are left as they are.
    tied : (k - 1,) bool
        Neighbours that may mix. Any other axis can only change its sign.
    """
    rotation = np.eye(len(overlap))
    groups: list[Index] = np.split(np.arange(len(overlap)), np.flatnonzero(~tied) + 1)
    for group in groups:
        targets = np.zeros((len(group), len(group)))
        known = group[group < overlap.shape[1]]
        targets[:, : len(known)] = overlap[np.ix_(group, known)]
        # Procrustes' problem. A faint pull to stay put settles what the earlier axes leave open.
        left, _, right = np.linalg.svd(targets + 1e-9 * np.eye(len(group)))
        rotation[np.ix_(group, group)] = (left @ right).T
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
