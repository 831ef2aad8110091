"""From scores back to points, by a regression that is learned with the fit."""

from dataclasses import dataclass, replace

import numpy as np

from steadypca.arrays import Array
from steadypca.samples.chance import choose_rows
from steadypca.samples.storage import spans
from steadypca.spaces.kernels.kernel import Kernel

BUMPS = 200
"""Gaussian bumps in the regression, and the most scores that also enter it linearly."""

RIDGES = np.logspace(-12, 0, 25)
"""The penalties that cross-validation chooses from, relative to the largest eigenvalue."""

FAR_SHARE = 0.05
"""The share of points that are pulled in, so that no far one decides a least-squares fit."""

BATCH_ROWS = 4096


def nearness(points: Array) -> Array:
    """Factors from 0 to 1 that pull the farthest points in to the distance of the others."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    if not distances.any():
        return np.ones(len(points))
    limit = np.quantile(distances[distances > 0], 1 - FAR_SHARE, method="lower")
    return limit / np.maximum(distances, limit)


@dataclass(frozen=True)
class PreImages:
    """The mean point with given scores: a linear map plus Gaussian bumps about `centres`.

    Attributes
    ----------
    unit : float
        The bumps' width, in which `centres` are measured.
    turn : (k, k) or None
        Takes scores back to the axes on which the regression was learned.
    """

    unit: float
    centres: Array
    coefficients: Array
    intercept: Array
    turn: Array | None = None

    @classmethod
    def learn(cls, scores: Array, points: Array) -> "PreImages":
        """Ridge regression, with the penalty chosen by generalised cross-validation."""
        lengths = np.linalg.norm(scores, axis=1)
        unit = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
        ordered = scores[np.argsort(scores[:, 0])] / unit
        centres = ordered[choose_rows(len(scores), BUMPS, seed=0)]
        design = _design(scores / unit, centres)

        roots = nearness(points) * nearness(scores)
        middle, mean = (np.average(part, axis=0, weights=roots**2) for part in (design, points))
        design, targets = (design - middle) * roots[:, None], (points - mean) * roots[:, None]
        values, vectors = np.linalg.eigh(design.T @ design)
        products = vectors.T @ (design.T @ targets)
        inverses = 1 / (np.maximum(values, 0) + RIDGES[:, None] * (values[-1] or 1))
        fitted = inverses * values
        explained = ((2 - fitted) * inverses) @ np.vecdot(products, products)
        freedom = len(points) - 1 - fitted.sum(axis=1)
        risks = np.maximum(np.vdot(targets, targets) - explained, 0) / np.maximum(freedom, 1) ** 2
        best = np.where(freedom >= 1, risks, np.inf).argmin()
        coefficients = vectors @ (inverses[best, :, None] * products)
        return cls(unit, centres, coefficients, mean - middle @ coefficients)

    def for_turned(self, rotation: Array) -> "PreImages":
        return replace(self, turn=rotation if self.turn is None else rotation @ self.turn)

    def __call__(self, scores: Array) -> Array:
        scores = scores if self.turn is None else scores @ self.turn
        batches = (scores[a:b].astype(float) / self.unit for a, b in spans(len(scores), BATCH_ROWS))
        points = np.vstack([_design(batch, self.centres) @ self.coefficients for batch in batches])
        return points + self.intercept


def _design(scores: Array, centres: Array) -> Array:
    return np.hstack([scores[:, :BUMPS], Kernel("rbf", gamma=0.5)(scores, centres)])
