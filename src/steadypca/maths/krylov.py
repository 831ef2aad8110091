"""Leading eigenpairs of an operator that can only be applied: block Lanczos with thick restarts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from steadypca.arrays import EPSILON, Array

ANGLE = 1e-7
"""An exact axis's residual over its gap, which bounds the sine of its error (Davis and Kahan)."""

LOOSE = 0.05
"""A spare axis's residual over its eigenvalue. Axes within noise cost ten times as much exact."""

ROUNDING = 1e-13
"""Of the largest eigenvalue: no residual can be trusted below this."""

RESOLVED = ROUNDING / ANGLE
"""So eigenvalues under this share of the largest are solved for again, without the large ones."""

NULL = 1e-22
"""Of the largest eigenvalue: 10,000 times what axes that are off by ROUNDING leave behind."""

TIED = 1e-9
"""Eigenvalues this close, relatively, are taken for copies of one."""

MOST_STEPS = 3000
"""Ten axes of pure noise in 20,000 columns take about 400 steps of the narrowest block."""

BASIS_PER_AXIS, BASIS_BLOCKS, LEAST_BASIS = 2, 10, 128
"""The basis is restarted at this size. A larger one saves few steps, and each costs more."""


def basis_size(count: int, block: int) -> int:
    return max(BASIS_PER_AXIS * count + BASIS_BLOCKS * block, LEAST_BASIS)


@dataclass(frozen=True)
class Lanczos:
    """A symmetric non-negative operator on `size` dimensions.

    `apply` maps (block, size) vectors to their images. The start depends on `seed` alone.
    """

    apply: Callable[[Array], Array]
    size: int
    block: int
    seed: int = 0

    def leading(self, count: int, exact: int) -> tuple[Array, Array]:
        """Up to `count` positive eigenvalues and their axes, of which the first are `exact`.

        The spare axes are orthonormal too, and their values are the operator's along them.
        """
        values, axes, count = np.empty(0), np.empty((0, self.size)), min(count, self.size)
        while len(values) < count:
            null = NULL * values.max(initial=0)
            found, along = self._beside(axes, count - len(axes), exact - len(axes), null)
            kept = np.count_nonzero(found > max(RESOLVED * found[0], null))
            if not kept:
                break
            values, axes = np.append(values, found[:kept]), np.vstack([axes, along[:kept]])
        # A block sees no more copies of an eigenvalue than it has vectors.
        tied = (
            values[self.block - 1 :] > (1 - TIED) * values[: max(len(values) - self.block + 1, 0)]
        )
        if self.block < count and tied.any():
            return replace(self, block=count).leading(count, exact)
        return values, axes

    def _beside(self, known: Array, count: int, exact: int, null: float) -> tuple[Array, Array]:
        """The leading eigenpairs of the operator on the complement of the `known` axes."""
        rng, room = np.random.default_rng([self.seed, len(known)]), self.size - len(known)
        capacity = min(basis_size(count, self.block), room)
        basis, projected = np.empty((capacity, self.size)), np.zeros((capacity, capacity))
        fresh = _orthonormal(rng.standard_normal((min(self.block, room), self.size)), known)
        filled = coupled = 0
        for _ in range(MOST_STEPS):
            last, filled = filled, filled + len(fresh)
            basis[last:filled] = fresh
            rest = _without(self.apply(fresh), known)
            projected[last:filled, coupled:filled] = rest @ basis[coupled:filled].T
            rest -= projected[last:filled, coupled:filled] @ basis[coupled:filled]
            values, turn = np.linalg.eigh(projected[:filled, :filled])
            values, turn, coupled = values[::-1], turn.T[::-1], last

            # Random rounding errors carry the search on where the images span nothing new.
            jitter = (rng.random(rest.shape) - 0.5) * (EPSILON * values[0] / self.size**0.5)
            directions, lengths = linalg.qr((rest + jitter).T, mode="economic", check_finite=False)
            residuals = np.linalg.norm(turn[:count, last:] @ lengths.T, axis=1)
            settled = filled > count and (residuals <= _allowed(values, count, exact)).all()
            if settled or filled == room or values[0] <= null:
                return values[:count], turn[:count] @ basis[:filled]
            fresh = _orthonormal(directions.T[: room - filled], known, basis[:filled])

            if filled + len(fresh) > capacity:
                kept = (count + capacity - self.block) // 2
                basis[:kept] = turn[:kept] @ basis[:filled]
                projected[:] = np.diag(np.append(values[:kept], np.zeros(capacity - kept)))
                filled, coupled = kept, 0
        raise np.linalg.LinAlgError(
            f"The iterative solver did not converge in {MOST_STEPS} passes over the rows: the "
            "variances at the cut are all but equal. Ask for fewer components."
        )


def _allowed(values: Array, count: int, exact: int) -> Array:
    """The largest residual that each of the first `count` of more Ritz values may have."""
    if values[count - 1] <= RESOLVED * values[0]:  # These axes will be taken out of the operator.
        return np.where(values[:count] > RESOLVED * values[0], ROUNDING * values[0], np.inf)
    below = -np.diff(values[: count + 1])
    gaps = np.minimum(below, np.append(np.inf, below[:-1]))
    allowed = np.where(np.arange(count) < exact, ANGLE * gaps, LOOSE * values[:count])
    return np.maximum(allowed, ROUNDING * values[0])


def _without(vectors: Array, axes: Array) -> Array:
    return vectors - vectors @ axes.T @ axes if len(axes) else vectors


def _orthonormal(vectors: Array, *others: Array) -> Array:
    """A basis for what `vectors` add to the orthonormal `others`."""
    for axes in others:
        vectors = _without(vectors, axes)
    return linalg.qr(vectors.T, mode="economic", check_finite=False)[0].T
