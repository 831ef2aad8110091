"""The sampling noise of an estimate, from the fourth moments of a few thousand of its rows."""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, RowRule
from steadypca.maths.movement import Noise, band_edges
from steadypca.samples import InMemory

NOISE_ROWS = 3000
"""They give a movement to about 2%."""


def sampling_noise(estimate: Estimate, seed: int) -> Noise:
    sample, count = estimate.sample, len(estimate.spectrum.variances)
    if isinstance(sample.storage, InMemory) and sample.shape[0] <= NOISE_ROWS:
        block = sample.whole()
    else:
        block = sample.take(sample.draw(NOISE_ROWS, seed))
    squares = np.square(block.project(estimate.spectrum.axes[band_edges(count)[:-1]]))
    weighted = estimate.weighted
    unsolved = 0 if weighted.is_complete else min(sample.shape) - count
    if unsolved:
        known = np.square(block.project(estimate.spectrum.axes)).sum(axis=0)
        squares = np.vstack([squares, np.maximum(block.squared_norms() - known, 0)])

    def parts(rule: RowRule) -> Array:
        """What each row supplies of each axis's variance."""
        terms = squares * (rule(block) * block.weights)
        return terms / (terms.sum(axis=1, keepdims=True) + np.finfo(float).tiny)

    damped = parts(estimate.rule)
    light = damped if estimate.variance_rule is None else parts(estimate.variance_rule)
    share = block.weights.sum() * sample.counting.one / sample.count
    entries = share * (damped @ damped.T)
    # Within a band, two different axes are meant: for Gaussian rows E y^4 = 3 E y^2 z^2.
    np.fill_diagonal(entries, entries.diagonal() / 3)
    # The variances are steadied by the damped eigenvalues, so their errors lie in between.
    damped, light = map(_own_spread, (damped, light))
    errors = np.sqrt(share * damped * np.sort(light)[len(light) // 2])
    eigenvalues = weighted.variances[:count]
    level = (weighted.trace - eigenvalues.sum()) / max(unsolved, 1)
    return Noise(estimate.spectrum.variances, eigenvalues, entries, errors, unsolved, level)


def _own_spread(parts: Array) -> Array:
    """The length of each row of `parts`, without what all rows have in common."""
    own = parts - parts.sum(axis=0) / len(parts)
    return np.sqrt(np.vecdot(own, own))
