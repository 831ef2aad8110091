"""Cubic splines on a grid, and the penalty on their curvature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg
from scipy.interpolate import BSpline

from steadypca.arrays import Array

ORDER = 4
"""Cubic: this many B-splines overlap at any time."""

MOST_KNOTS = 256
"""Keeps the eigenproblem of `Modes` to milliseconds. Shorter grids have a knot at every point."""

RESOLUTION = 4096
"""Knots lie on this many steps, since the penalty grows with the inverse cube of their spacing."""

BALANCE = 1e-7
"""The penalty per reading at strength 1. It halves the 18th mode, the geometric middle of the
modes, so that both ends of their spectrum keep their digits."""

STRENGTHS = (1e-9, 1e7)
"""From interpolation to a straight line."""


class Splines:
    """The B-splines with knots at the points of a grid, in a time that runs from 0 to 1."""

    def __init__(self, grid: Array) -> None:
        if len(grid) < 2:
            raise ValueError("Curves of one point can be neither smoothed nor filled in.")
        self._ends = grid[[0, -1]]
        chosen = grid[np.linspace(0, len(grid) - 1, MOST_KNOTS).round().astype(int)]
        self._breaks = np.unique(np.round(self._clock(chosen) * RESOLUTION)) / RESOLUTION
        self._knots = np.pad(self._breaks, ORDER - 1, "edge")
        self.size = len(self._knots) - ORDER

    def at(self, times: Array) -> Any:
        """The sparse (times, size) values, with `ORDER` stored entries in each row."""
        return BSpline.design_matrix(self._clock(times), self._knots, ORDER - 1)

    def curvature(self) -> Array:
        """The integrals of products of second derivatives, exact with two Gauss points a piece."""
        nodes, widths = np.polynomial.legendre.leggauss(2)[0], np.diff(self._breaks)
        times = self._breaks[:-1, None] + widths[:, None] * (nodes + 1) / 2
        second = BSpline(self._knots, np.eye(self.size), ORDER - 1)(times.ravel(), nu=2)
        return (second.T * np.repeat(widths / 2, 2)) @ second

    def _clock(self, times: Array) -> Array:
        return np.interp(times, self._ends, [0, 1])


@dataclass(frozen=True)
class Modes:
    """Splines that are orthogonal both over the readings and in curvature, the smoothest first.

    In this basis, Demmler and Reinsch's, penalised least squares shrinks each coefficient alone.

    Attributes
    ----------
    penalty : (size, size)
        At strength 1.
    coefficients : (size, size)
        A column for each mode.
    seen : (size,)
        Each mode's sum of squares over the readings. Its penalty is 1 - `seen`.
    """

    penalty: Array
    coefficients: Array
    seen: Array

    @classmethod
    def of(cls, splines: Splines, gram: Array) -> "Modes":
        """`gram` holds the sums over the readings of products of B-splines."""
        penalty = BALANCE * gram.sum() * splines.curvature()
        seen, coefficients = linalg.eigh(gram, gram + penalty)
        seen[-2:] = 1  # Straight lines are free at any strength.
        return cls(penalty, coefficients[:, ::-1], np.clip(seen[::-1], 0, 1))

    def curvatures(self, splines: Array) -> Array:
        """The penalty on each column of coefficients, at strength 1."""
        return (splines * (self.penalty @ splines)).sum(axis=0)

    def gains(self, strengths: Any) -> Array:
        """(..., size) factors from the modes' products with the readings to their coefficients."""
        return 1 / (self.seen + np.multiply.outer(strengths, 1 - self.seen))

    def freedom(self, strengths: Any) -> Array:
        """The effective degrees of freedom: the trace of the smoother."""
        return self.gains(strengths) @ self.seen
