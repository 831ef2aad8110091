"""Draws for missing cells: the conditional mean, plus scatter as loud as the rest of the row."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import EPSILON, Array, Index
from steadypca.screen.factors import CLOSE, FactorModel, split

LONE = 10.0
"""A cell this many times farther out than the rest of its row says nothing about that row."""

LONE_DEVIATIONS = 30.0
"""Such a cell is clipped at so many standard deviations, as a one-in-1,000 indicator reaches."""


@dataclass(frozen=True)
class Loudness:
    """A row's expected variance over the model's, from its observed cells. Its mean is 1.

    Attributes
    ----------
    steadiness : float
        How many cells the belief is worth that a row is as loud as usual. For Student's t it is
        the degrees of freedom less 2.
    usual : float
        The mean squared Mahalanobis length per cell. Constant columns, for one, lower it.
    """

    steadiness: float = 2.0
    usual: float = 1.0

    @classmethod
    def of(cls, lengths: Array, observed: Array, evenness: Array) -> "Loudness":
        """From how much more the squared lengths vary than chi-squared variables do.

        Only the part counts that cells share: `evenness` is 0 if one cell makes up the length.
        """
        usual = max(lengths.sum() / observed.sum(), EPSILON)
        lengths = lengths / usual
        excess = np.sum((lengths - observed) ** 2 - 2 * observed) / (observed @ (observed + 2))
        shared = evenness @ lengths**2 / max(observed @ (observed - 1), 1) - 1
        return cls(float(2 + 2 / max(min(excess, shared), 1e-6)), float(usual))

    def __call__(self, lengths: Array, observed: Array) -> Array:
        return (self.steadiness + lengths / self.usual) / (self.steadiness + observed)


@dataclass(frozen=True)
class Imputer:
    """Rows are taken to be Gaussian, each with a loudness of its own."""

    model: FactorModel
    loudness: Loudness

    def draw(self, values: Array, rows: Index, seed: int) -> Array:
        """An array whose cells are conditional draws wherever `values` has NaN."""
        model = self.model
        seen, missing = split(values - model.mean)
        sizes, observed = (
            clip_lone(seen, model.deviations, LONE_DEVIATIONS),
            count_observed(missing),
        )
        seen /= model.noise
        means, lengths = model.condition(seen, missing, CLOSE)
        # A row that breaks a near-exact relation between columns is odd, but it is not loud.
        lengths = np.minimum(lengths, LONE * (sizes + observed))
        draws = model.scatter(missing, rows, seed)
        draws *= np.sqrt(self.loudness(lengths, observed))[:, None]
        draws += means
        draws *= model.noise
        draws += model.mean
        return draws


def count_observed(missing: Array) -> Array:
    return missing.shape[1] - missing @ np.ones(missing.shape[1])


def clip_lone(seen: Array, units: Array, limit: float) -> Array:
    """Pull in, in place, each cell past `limit` units that is alone in its row in being far.

    Returns the rows' squared lengths in those units, and 0 for a row with such a cell.
    """
    with np.errstate(over="ignore"):
        lengths = np.square(seen) @ units**-2.0
        far = np.flatnonzero(lengths > limit**2)
        if not len(far):
            return lengths
        sizes = np.column_stack([np.abs(seen[far]) / units, np.zeros(len(far))])
        second, first = np.partition(sizes, -2)[:, -2:].T
        # The last bound only keeps powers finite, in rows that are set aside or refused.
        limits = np.clip(LONE * second, limit, 1e30)
    bounds = np.outer(limits, units)
    seen[far] = np.clip(seen[far], -bounds, bounds)
    lengths[far[first > limits]] = 0
    return lengths
