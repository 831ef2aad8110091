"""Draws for missing cells: the conditional mean, plus scatter as loud as the rest of the row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from steadypca.arrays import EPSILON, Array, Index
from steadypca.screen.factors import CLOSE, FactorModel, split

LONE = 10.0
"""A cell this many times farther out than the rest of its row says nothing about that row."""

LONE_DEVIATIONS = 30.0
"""Such a cell is clipped at so many standard deviations, as a one-in-1,000 indicator reaches."""

SHARES = np.array([0.03, 0.1, 0.3, 0.6, 0.9, 0.99])
"""The candidates for `Loudness.apart`. None is 1, so a row's own evidence can always prevail."""

TELLING = 3.0
"""The log-likelihood by which one of them must beat 0. Chance gives that once in 140 times."""

SURE = 30.0
"""Log odds are clipped here, which keeps their exponentials finite."""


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
    apart : float
        The share of rows in which only the noise is loud or quiet, and the factors are as usual.
        It is 0 for Student's t, and 1 where some rows were measured badly.
    """

    steadiness: float = 2.0
    usual: float = 1.0
    apart: float = 0.0

    @classmethod
    def of(cls, lengths: Array, observed: Array, evenness: Array, evidence: Array) -> "Loudness":
        """From how much more the squared lengths vary than chi-squared variables do.

        Only the part counts that cells share: `evenness` is 0 if one cell makes up the length.
        `evidence` is from `Imputer.gains`.
        """
        usual = max(lengths.sum() / observed.sum(), EPSILON)
        lengths = lengths / usual
        excess = np.sum((lengths - observed) ** 2 - 2 * observed) / (observed @ (observed + 2))
        shared = evenness @ lengths**2 / max(observed @ (observed - 1), 1) - 1
        ratios = np.exp(np.clip(evidence, -SURE, SURE))
        likelihoods = np.log1p(np.outer(SHARES, ratios - 1)).sum(axis=1)
        apart = SHARES[likelihoods.argmax()] if likelihoods.max() > TELLING else 0
        return cls(float(2 + 2 / max(min(excess, shared), 1e-6)), float(usual), float(apart))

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
        factors, lengths = model.condition(seen, missing, CLOSE)
        # A row that breaks a near-exact relation between columns is odd, but it is not loud.
        lengths = np.minimum(lengths, LONE * (sizes + observed))
        loudness = self.loudness(lengths, observed)
        gains = self.gains(factors, loudness, observed)[0] if self.loudness.apart else 1.0
        draws = model.scatter(missing, rows, seed, gains)
        draws *= np.sqrt(loudness)[:, None]
        draws += (factors * gains) @ model.loadings
        draws *= model.noise
        draws += model.mean
        return draws

    def gains(self, factors: Array, loudness: Array, observed: Array) -> tuple[Array, Array]:
        """How far to trust each row's factors, and the log odds that only its noise is loud.

        Loud noise passes for factors, and would be copied into the missing cells as such. Both
        results take a row to show each factor by the share of its cells that are observed.
        """
        strengths, quiet = self.model.strengths, 1 / loudness[:, None]
        signals = np.outer(observed / len(self.model.mean), strengths)
        # The variance of a factor's score if only the noise is loud, over that if all is.
        ratios = (signals * quiet + 1) / (signals + 1)
        trust = quiet / ratios
        misfit = (factors**2 * trust) @ (1 / (1 + strengths)) * (1 - quiet[:, 0])
        evidence = -(np.log(ratios).sum(axis=1) + misfit) / 2
        chances = expit(evidence + logit(self.loudness.apart))
        return 1 + chances[:, None] * (trust - 1), evidence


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
