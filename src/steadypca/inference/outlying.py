"""How far rows lie from a fitted subspace and within it, and how far is too far."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.tails import excess, upper_quantile
from steadypca.samples import Block

SUPPORT_FRACTION, FALSE_ALARM_RATE = 0.65, 0.01

FARTHEST = 1e100
"""Stands in for the square of a distance that overflows."""


@dataclass(frozen=True)
class OutlierMap:
    """The two distances of some rows, and the limits that they are held against.

    Attributes
    ----------
    score_distances : (m,)
        Within the subspace, in standard deviations of the components.
    orthogonal_distances : (m,)
        From the subspace, in the units of the space.
    """

    score_distances: Array
    orthogonal_distances: Array
    score_limit: float
    orthogonal_limit: float

    @property
    def outlyingness(self) -> Array:
        """The larger of a row's two distances, each as a multiple of its limit."""
        with np.errstate(over="ignore"):
            return np.maximum(
                self.score_distances / self.score_limit,
                self.orthogonal_distances / self.orthogonal_limit,
            )

    @property
    def flagged(self) -> Array:
        return self.outlyingness > 1


def distances(block: Block, axes: Array, variances: Array) -> Array:
    """Score and orthogonal distances (m, 2), from orthonormal axes of positive variance."""
    scores = block.project(axes)
    standard = scores / np.sqrt(variances)[:, None]
    squares = np.vecdot(standard.T, standard.T), block.squared_residuals(axes, scores)
    return np.sqrt(np.column_stack(squares))


def limits(
    fitted: Array, components: int, rate: float, most: float, rounding: float
) -> tuple[float, float]:
    """Limits that a share `rate` of clean rows passes, given the distances of the fitted rows.

    The share `most` of those may be foreign. Each distance decides for itself which are, so that
    a long but unbroken tail raises the limit even if the search for the bulk has cut it short.
    No orthogonal distance up to `rounding` counts.
    """
    score, orthogonal = (_limit(column, components, rate / 2, most) for column in fitted.T)
    return score, max(orthogonal, rounding)


def _limit(lengths: Array, components: int, rate: float, most: float) -> float:
    unit = np.median(lengths) or lengths.max() or 1.0
    with np.errstate(over="ignore"):
        squares = np.minimum((lengths / unit) ** 2, FARTHEST)
    squares = squares[squares <= excess(squares, min(most * len(squares), len(squares) // 2)).limit]
    # A fit leans towards its own rows. Left out, a row of mean leverage would lie this much
    # farther away, as a deleted residual does in regression.
    optimism = len(squares) / max(len(squares) - components - 1, 1)
    return float(optimism * unit * np.sqrt(upper_quantile(squares, rate)))


def contributions(rows: Array, axes: Array, variances: Array, outliers: OutlierMap) -> Array:
    """Each coordinate's part (m, d) of the squared outlyingness, from the distance that sets it."""
    scores = rows @ axes.T
    with np.errstate(over="ignore", invalid="ignore"):  # The parts of a wild row are infinite.
        within = rows * (scores / variances @ axes) / outliers.score_limit**2
        across = ((rows - scores @ axes) / outliers.orthogonal_limit) ** 2
        return np.where((within.sum(axis=1) > across.sum(axis=1))[:, None], within, across)
