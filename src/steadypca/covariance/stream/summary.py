"""A summary of fixed size, to which one stretch of rows after another is added."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.estimate import Request
from steadypca.covariance.noise import NOISE_ROWS
from steadypca.covariance.stream.moments import Moments, Rows
from steadypca.samples.chance import choose_rows, uniform

FAR_ROWS = 128
"""Rows held back. Only a few are ever truncated, but a drift changes which are the farthest."""


@dataclass(frozen=True)
class Summary:
    """Every row is either in `far` or in `near`.

    Attributes
    ----------
    far : Rows
        The farthest so far. How much they are truncated depends on the final number of rows.
    near : Moments
        Exact, of all the others.
    drawn, sizes, keys
        A priority sample of the near rows, from which fourth moments are taken: those with the
        least keys, where a key is a uniform draw over the row's size. Farther rows are larger.
    pooled : Moments
        The robust estimates of the stretches, with the scatter between their centres.
    steady_rows : float
        How many Gaussian observations would leave as much noise in the axes of `pooled`.
    rows : int
    """

    far: Rows
    near: Moments
    drawn: Rows
    sizes: Array
    keys: Array
    pooled: Moments
    steady_rows: float
    rows: int

    @classmethod
    def none(cls, columns: int) -> "Summary":
        rows, moments, empty = Rows.none(columns), Moments.none(columns), np.empty(0)
        return cls(rows, moments, rows, empty, empty, moments, 0.0, 0)

    @property
    def count(self) -> float:
        return self.near.count + float(self.far.frequencies.sum())

    def add(
        self, rows: Rows, estimate: Moments, steady_rows: float, request: Request, scale: bool
    ) -> "Summary":
        """The summary with one more stretch, given the estimate from that stretch alone."""
        centred, seed = request.centred, request.seed
        total, pooled, new = self.rows + len(rows), self.pooled + estimate, rows + self.far
        variances = pooled.squares.diagonal() / pooled.count + (not centred) * pooled.mean**2
        metric = np.ones(len(variances))
        if scale:
            np.divide(1, variances, out=metric, where=variances > 0)
        squares = np.square(new.values - centred * pooled.mean) @ metric

        far, near = _split(-new.frequencies * squares, min(FAR_ROWS, total // 4))
        sizes = new.frequencies[near] * (1 + squares[near] / (variances @ metric or 1))
        keys = uniform(self.rows - len(self.far) + np.arange(len(near)), seed) / sizes
        entering = _split(keys, NOISE_ROWS)[0]
        keys, sizes = np.append(self.keys, keys[entering]), np.append(self.sizes, sizes[entering])
        staying = _split(keys, NOISE_ROWS)[0]
        return Summary(
            new[far],
            self.near + new[near].moments(),
            (self.drawn + new[near[entering]])[staying],
            sizes[staying],
            keys[staying],
            pooled,
            self.steady_rows + steady_rows,
            total,
        )

    def sample(self) -> tuple[Rows, Array]:
        """The far rows, then the drawn ones, and for how many rows of the stream each stands."""
        complete = len(self.drawn) + len(self.far) == self.rows
        chances = np.minimum(self.sizes * (np.inf if complete else self.keys.max()), 1)
        return self.far + self.drawn, np.append(np.ones(len(self.far)), 1 / chances)

    def typical(self, seed: int) -> Rows:
        """Rows drawn so that each observation of the stream has the same chance."""
        rows, stands_for = self.sample()
        weights, size = stands_for * rows.frequencies, min(len(rows), NOISE_ROWS)
        return rows[choose_rows(len(rows), size, seed, weights * (size / weights.sum()))]


def _split(keys: Array, count: int) -> tuple[Index, Index]:
    """The positions of the `count` least keys, and of the others, each ascending."""
    least = np.zeros(len(keys), bool)
    least[np.argpartition(keys, min(count, len(keys) - 1))[:count]] = True
    return np.flatnonzero(least), np.flatnonzero(~least)
