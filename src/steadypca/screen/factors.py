"""A Gaussian factor model, and what it says of the cells that a row lacks.

In units of the noise, the model's precision matrix is I - B'B, with B of size k x d. If a row is
x with zeros for its missing cells, and B_m holds their columns of B, those cells have the mean
B_m' A^-1 B x and the covariance I + B_m' A^-1 B_m, where A = I - B_m B_m'. Every row has its own
A, yet a product with all of them takes just two matrix products, so conjugate gradients solve
for all rows at once.
"""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.maths.spectrum import orientation
from steadypca.samples.chance import uniform

LEAST_NOISE = 1e-8
"""Of the largest variance. It keeps A invertible for data of exactly low rank."""

ROUGH, CLOSE, FINE, EXACT = 3e-2, 5e-3, 1e-3, 1e-16
"""Squared errors of `_solve`, relative to the conditional variance: for the scatter of a draw,
for its mean, for EM, which must not lose the small correlations it starts from, and for scores."""

SINGLE_PRECISION = 1e-10
"""Squared residuals above this are within reach of float32, which takes half the time."""


@dataclass(frozen=True)
class FactorModel:
    """The law of mean + noise * (factors @ axes + white noise).

    Attributes
    ----------
    mean, noise : (d,)
        Each column's mean, and the standard deviation of its own noise.
    axes : (k, d)
        Orthonormal.
    strengths : (k,)
        The variances of the factors, in units of the noise.
    """

    mean: Array
    noise: Array
    axes: Array
    strengths: Array

    @classmethod
    def of_components(
        cls, mean: Array, axes: Array, variances: Array, rest: float, scale: Array | None = None
    ) -> "FactorModel":
        """Probabilistic PCA of (X - mean) / scale, with the variance `rest` off the `axes`."""
        variances = variances.astype(float)
        if len(axes) == len(mean):
            rest = variances[-1]
        rest = max(rest, LEAST_NOISE * variances[0])
        noise = rest**0.5 * (np.ones(len(mean)) if scale is None else scale.astype(float))
        count = np.count_nonzero(variances > rest)
        return cls(mean, noise, axes[:count], variances[:count] / rest - 1)

    @property
    def deviations(self) -> Array:
        """Each column's standard deviation."""
        return self.noise * np.sqrt(1 + self.strengths @ self.axes**2)

    def expected(self, rows: Array) -> Array:
        """The rows, with each NaN replaced by its conditional mean."""
        seen, missing = split((rows - self.mean) / self.noise)
        means = self.condition(seen, missing, EXACT)[0] @ self.loadings
        return np.where(missing, self.mean + means * self.noise, rows)

    def condition(self, seen: Array, missing: Array, tolerance: float) -> tuple[Array, Array]:
        """A^-1 B x, and the squared Mahalanobis length of the observed cells.

        The arguments are from `split`, in units of the noise. The first result times `loadings`
        holds the missing cells' means.
        """
        loadings = self.loadings
        scores = seen @ loadings.T
        # Scores are as large as the factors, and the error must be small beside the noise.
        typical = 1 + self.strengths.sum() / max(len(loadings), 1)
        factors = self._solve(scores, missing, tolerance / typical)
        lengths = np.vecdot(seen, seen) - np.vecdot(scores, factors)
        return factors, np.maximum(lengths, 0)

    def scatter(self, missing: Array, rows: Index, seed: int, gains: Array | float = 1.0) -> Array:
        """For the missing cells, draws about 0 with their conditional covariance.

        They are made from random signs, whose squares, unlike Gaussians', add no noise.
        `gains` multiply the variance that each factor adds to each row.
        """
        loadings, columns = self.loadings, missing.shape[1]
        own = _signs(rows, columns, 2 * seed + 1)
        # The signs of the observed cells are free to give the factors the covariance A.
        shared = (own - own * missing) @ loadings.T
        # An eigensolver leaves the sign of an axis to rounding, and the draws must not follow it.
        sizes = orientation(self.axes) / np.sqrt(1 + self.strengths)
        shared += _signs(rows, len(loadings), 2 * seed + 2) * sizes
        own += (self._solve(shared, missing, ROUGH) * np.sqrt(gains)) @ loadings
        return own

    def log_peaks(self, missing: Array) -> Array:
        """For each row of a boolean mask, the log density of those cells at their mean."""
        loadings, counts = self.loadings, missing.sum(axis=1)
        peaks = -(missing @ np.log(self.noise * np.sqrt(2 * np.pi)))
        for row in np.flatnonzero(counts):
            part = loadings[:, missing[row]]
            product = part @ part.T if len(part) < counts[row] else part.T @ part
            peaks[row] += np.linalg.slogdet(np.eye(len(product)) - product)[1] / 2
        return peaks

    @property
    def loadings(self) -> Array:
        """B."""
        return self.axes * np.sqrt(self.strengths / (1 + self.strengths))[:, None]

    def _solve(self, targets: Array, missing: Array, tolerance: float) -> Array:
        """A^-1 times each row of `targets`. A row stops by itself, whatever its company."""
        # No eigenvalue of A is below 1 / (1 + the largest strength).
        tolerance /= 1 + self.strengths.max(initial=0)
        dtype = np.float32 if tolerance > SINGLE_PRECISION else np.float64
        sizes = np.sqrt(np.vecdot(targets, targets))[:, None] + np.finfo(float).tiny
        loadings, missing = self.loadings.astype(dtype), missing.astype(dtype, copy=False)
        targets = (targets / sizes).astype(dtype, copy=False)
        solution, active = np.zeros_like(targets), np.arange(len(targets))
        found, residual, direction = solution.copy(), targets.copy(), targets.copy()
        size = np.vecdot(residual, residual)
        goal = size * tolerance
        # Without rounding, k steps would be exact.
        for _ in range(10 * len(loadings)):
            moving = size > goal
            if not moving.any():
                break
            if 2 * np.count_nonzero(moving) < len(moving):
                solution[active] = found
                state = active, found, residual, direction, size, goal, missing, moving
                active, found, residual, direction, size, goal, missing, moving = (
                    part[moving] for part in state
                )
            image = direction @ loadings
            image *= missing
            image = direction - image @ loadings.T
            step = _ratio(size, np.vecdot(direction, image), moving)
            found += step * direction
            residual -= step * image
            size, last = np.vecdot(residual, residual), size
            direction *= _ratio(size, last, moving)
            direction += residual
        solution[active] = found
        return solution * sizes


def split(values: Array) -> tuple[Array, Array]:
    """Zero the NaN in `values`, in place, and return them with 1.0 for each such cell."""
    missing = np.isnan(values)
    # Clearing the bits is several times faster than a branch that goes either way at random.
    bits = values.view(np.int64)
    bits *= ~missing
    return values, missing.astype(float)


def _ratio(above: Array, below: Array, where: Array) -> Array:
    return np.divide(above, below, out=np.zeros_like(above), where=where)[:, None]


def _signs(rows: Index, count: int, seed: int) -> Array:
    """For each row number, `count` draws of +-1."""
    words = -(-count // 32)
    draws = uniform(rows[:, None] * words + np.arange(words), seed)
    bits = np.unpackbits((draws * 2.0**32).astype("<u4").view(np.uint8), axis=1, count=count)
    return (2 * bits.view(np.int8) - 1).astype(float)
