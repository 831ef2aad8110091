"""How far a map f(G) is expected to move between two independent samples, in operator norm.

In the eigenbasis, a small change E of G changes f(G) by E_jk (f_j - f_k) / (l_j - l_k). The
entries of E are nearly independent Gaussians, so the norm follows from their variances.
"""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.maths.filters import ramp

PROBE = 1.5
"""Standard errors by which a variance is moved each way to find the slope of a ramp."""

SINGLES = 10
LADDER = np.unique(np.r_[:SINGLES, (SINGLES * 1.25 ** np.arange(80)).astype(np.intp)])
"""Edges of bands of axes that are treated alike: single axes at first, then ever wider."""

NEAR = np.array([-16, -8, -4, -2, -1, 0, 1, 2, 4, 8, 16])
"""Further edges on both sides of a cut, where single gaps matter."""

LOST_GAP = 0.04
"""The squared first-order turn, a fifth, from which a gap is within the noise."""


def band_edges(count: int, around: int = 0) -> Index:
    """Bands that cover `count` axes, and are narrow at the start and `around` a hard cut."""
    edges = np.concatenate([LADDER, around + NEAR]) if around else LADDER
    return np.unique(np.minimum(np.maximum(edges, 0), count))


@dataclass(frozen=True)
class Noise:
    """An estimate's spectrum and its sampling noise.

    Attributes
    ----------
    variances : (k,)
    eigenvalues : (k,)
        Of the operator whose axes were taken. For "adaptive" they differ from the variances.
    entries : (b, b)
        For axes in the bands of `band_edges(k)`: Var E_jk / (l_j l_k), which is 1 / n for
        Gaussian rows.
    errors : (b,)
        The relative standard error of a variance, without the part that all have in common.
    unsolved, unsolved_level : int, float
        The number of further axes and their mean eigenvalue. If there are any, they make one
        more band, the last of `entries`.
    """

    variances: Array
    eigenvalues: Array
    entries: Array
    errors: Array
    unsolved: int = 0
    unsolved_level: float = 0.0

    def of_hard_cut(self, count: int) -> float:
        """The expected movement of the projection on the leading `count` axes."""
        return self.of_ramps(np.empty(0), 0, False, count)[1]

    def of_ramps(self, tops: Array, bottom: float, smooth: bool, count: int) -> tuple[Array, float]:
        """The expected movements of ramps over `count` axes, and of the hard cut after them."""
        edges = band_edges(len(self.variances), count)
        starts, sizes = edges[:-1], edges[1:] - edges[:-1]
        homes = LADDER.searchsorted(starts, side="right") - 1
        variances = np.add.reduceat(self.variances, starts) / sizes
        levels = np.add.reduceat(self.eigenvalues / self.eigenvalues[0], starts) / sizes
        if self.unsolved:
            starts, sizes = edges, np.append(sizes, self.unsolved)
            homes, variances = np.append(homes, -1), np.append(variances, 0)
            levels = np.append(levels, self.unsolved_level / self.eigenvalues[0])
        entries = self.entries[homes[:, None], homes]

        # Slopes by differences, so that a variance which may well cross a level counts as on it.
        errors = np.where(sizes > 1, np.sqrt(entries.diagonal()), self.errors[homes])
        probes = variances * (1 + PROBE * errors * np.array([[0], [1], [-1]]))
        weights, higher, lower = ramp(probes[:, None], tops[:, None], bottom, smooth)
        weights = np.vstack([weights, starts < count])

        noise = 2 * entries * levels * levels[:, None] + np.finfo(float).tiny
        # Near-tied axes turn freely, which moves the map by no more than their weights differ.
        turns = noise / (np.square(levels - levels[:, None]) + noise)
        squares = np.square(weights[:, :, None] - weights[:, None]) * turns
        each = np.arange(len(sizes))
        squares[:-1, each, each] = 2 * np.square((higher - lower) / (2 * PROBE))
        # First order gives the tangent of an angle, and a map moves by its sine.
        movements = np.sin(np.arctan(_expected_norm(squares, sizes)))
        return movements[:-1], float(movements[-1])


def _expected_norm(squares: Array, sizes: Index) -> Array:
    """Of symmetric Gaussian matrices, whose entries have the variances `squares`, by band.

    Each row is treated as one of an m x n matrix of equal entries, whose norm Tracy and Widom's
    law gives: n counts the row's own large entries, and m those of the rows that they lie in.
    """
    tiny = np.finfo(float).tiny ** 0.25
    rows = squares @ sizes + tiny
    entry = np.square(squares) @ sizes / rows + tiny
    columns = (squares @ (sizes * rows)[..., None])[..., 0] / rows
    n, m = (np.sqrt(np.maximum(x / entry, 1) - 0.35) for x in (rows, columns))
    norms = np.sqrt(entry) * (n + m - 0.6 * np.cbrt(1 / n + 1 / m))
    return norms.max(axis=1)


def gaussian_angle(variances: Array, rest: float, rows: float, count: int) -> float:
    """A 95% bound on the angle of the `count` leading axes to the truth, for Gaussian rows.

    `rest` is the variance beyond the given ones. The bound is the expected norm of the first-order
    turn, plus as much as its largest entry can add.
    """
    leading, later = variances[:count, None] / variances[0], variances[count:] / variances[0]
    last = later[-1] if len(later) else min(rest / variances[0], leading[-1, 0] / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = leading * later / (rows * np.square(leading - later))
        beyond = leading * (rest / variances[0]) / (rows * np.square(leading - last))
    largest = squares.max(initial=0)
    across = np.sqrt((squares.sum(axis=1) + beyond[:, 0] * (rest > 0)).max())
    down = np.sqrt(squares.sum(axis=0).max(initial=0))
    tangent = across + down + 0.4 * np.sqrt(largest)
    return float(np.arctan(tangent)) if largest < LOST_GAP and np.isfinite(tangent) else np.pi / 2
