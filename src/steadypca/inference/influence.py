"""What each group of rows adds to an estimate, in its leading subspace.

To first order an estimate is a mean over rows, with the rows' weights frozen. So one pass that
sums by group is enough: a resample is then a random combination of the groups, and never a refit.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance import Estimate
from steadypca.samples import Block
from steadypca.samples.chance import uniform

GROUPS = (20, 200)
"""As many groups as fit in `MOST_CELLS`, within this range."""

MOST_CELLS = 10_000_000
"""Of all groups' k x d sums: 80 MB."""

GROUP_ROWS = 100
"""Rows of a block that each group should get, to outweigh the cost of a call."""


@dataclass(frozen=True)
class Influence:
    """Each of g groups' deviation from its share of a mean, scaled so that they add like noise.

    Attributes
    ----------
    products : (g, k, d)
        Of the weighted operator times each of the k leading axes.
    eigenvalues : (g, k + 1)
        Of that operator along these axes and the next, where there is one.
    light, raw : (g, k + 2)
        Of the variances along them and of the trace: as the estimator measures them, and with no
        weights at all.
    raw_variances : (k + 2,)
        The means to which `raw` belongs.
    slant : (k, d)
        The operator under the variances' weights times each axis, less its part along that axis.
        Where damping has not biased the axis, it is noise.
    slant_trust : (k,)
        The share of its square that noise does not explain.
    """

    products: Array
    eigenvalues: Array
    light: Array
    raw: Array
    raw_variances: Array
    slant: Array
    slant_trust: Array


class _Sums(NamedTuple):
    """The raw material of an `Influence`, whose attributes of the same names say what is summed.

    Attributes
    ----------
    sizes, weights : (g,)
        Each group's rows, counted by their frequencies, and also by the estimator's weights.
    doubt : (k,)
        The part of the squared `slant` that independent rows would leave.
    """

    sizes: Array
    weights: Array
    products: Array
    eigenvalues: Array
    light: Array
    raw: Array
    slant: Array
    doubt: Array


def influence(
    estimate: Estimate, count: int, block_length: int, observed: float, seed: int
) -> Influence:
    """One pass. Stretches of `block_length` rows stay together, and go to groups at random.

    `observed` is the share of cells that are not missing. Filled cells look like information, but
    two columns are seen together only in the square of that share of the rows.
    """
    sample, axes = estimate.sample, estimate.spectrum.axes[:count]
    sums = _sum_by_group(estimate, count, block_length, seed)
    filled = sums.sizes > 0
    scale = (sample.counting.one * filled.sum() / max(filled.sum() - 1, 1)) ** 0.5 / observed
    # A rule fixes its weights only up to a factor, which the first variance reveals.
    damped_unit = estimate.weighted.variances[0] / sums.eigenvalues[:, 0].sum()
    light_unit = estimate.spectrum.variances[0] / sums.light[:, 0].sum()
    slant = sums.slant - np.vecdot(sums.slant, axes)[:, None] * axes
    trust = 1 - sums.doubt * sample.counting.one / (np.vecdot(slant, slant) + np.finfo(float).tiny)
    slant *= (estimate.variance_rule is not None) / _gains(estimate, count) / sample.count

    def deviations(parts: Array, shares: Array) -> Array:
        return scale * (parts - np.multiply.outer(shares / shares.sum(), parts.sum(axis=0)))[filled]

    return Influence(
        products=deviations(sums.products, sums.weights) * damped_unit,
        eigenvalues=deviations(sums.eigenvalues, sums.weights) * damped_unit,
        light=deviations(sums.light, sums.sizes) * light_unit,
        raw=deviations(sums.raw, sums.sizes) / sample.count,
        raw_variances=sums.raw.sum(axis=0) / sample.count,
        slant=slant,
        slant_trust=np.maximum(trust, 0),
    )


def _gains(estimate: Estimate, count: int) -> Array:
    """A column of the reported variances over those of the weighted operator."""
    return (estimate.spectrum.variances[:count] / estimate.weighted.variances[:count])[:, None]


def _sum_by_group(estimate: Estimate, count: int, block_length: int, seed: int) -> _Sums:
    sample, axes = estimate.sample, estimate.spectrum.axes[: count + 1]
    rule, light = estimate.rule, estimate.variance_rule or estimate.rule
    rows, columns = sample.shape
    stretches = max(rows // block_length, 1)
    groups = min(stretches, int(np.clip(MOST_CELLS // (count * columns), *GROUPS)))
    centre, rule_centre = estimate.centre - estimate.origin, estimate.rule_centre - estimate.origin
    directions = np.vstack([axes, centre])
    shifts, rule_shifts = (directions @ centre)[:, None], (axes @ rule_centre)[:, None]
    gains = _gains(estimate, count)

    def group_of(numbers: Index) -> Index:
        stretch = numbers * stretches // rows
        return stretch if stretches == groups else (uniform(stretch, seed) * groups).astype(np.intp)

    def sums(block: Block) -> tuple[Array, Array, Array, Array]:
        scores, weights = block.project(directions), block.weights * rule(block)
        squares = np.square(scores - shifts)
        squares[-1] = block.squared_norms() - 2 * scores[-1] + shifts[-1]
        lightly = block.weights * light(block)
        along = (scores[:count] - shifts[:count]) * lightly
        scores = scores[:-1] - rule_shifts
        coefficients = weights * scores[:count]
        slant = block.combine(along) - along.sum(axis=1)[:, None] * centre
        doubt = np.vecdot(np.square(along - gains * coefficients), squares[-1] - squares[:count])
        weighted = weights * scores**2, block.weights * squares, lightly * squares
        records = np.vstack([block.weights, weights, *weighted])

        group = group_of(block.rows)
        order = np.argsort(group.astype(np.min_scalar_type(groups)), kind="stable")
        present, starts = np.unique(group[order], return_index=True)
        totals, products = np.zeros((groups, len(records))), np.zeros((groups, count, columns))
        totals[present] = np.add.reduceat(records.take(order, axis=1), starts, axis=1).T
        coefficients = coefficients.take(order, axis=1)
        for member, run in zip(present, pairwise([*starts, len(order)]), strict=True):
            products[member] = block[order[slice(*run)]].combine(coefficients[:, slice(*run)])
        products[present] -= (
            np.add.reduceat(coefficients, starts, axis=1).T[..., None] * rule_centre
        )
        return totals, products, slant, doubt

    # With longer blocks each group has rows enough to outweigh its k x d sum.
    totals, products, slant, doubt = sample.reduce(
        sums, at_least=min(groups * max(2 * count, GROUP_ROWS), MOST_CELLS // columns)
    )
    eigenvalues, raw, lightly = np.split(totals[:, 2:], [len(axes), 2 * len(axes) + 1], axis=1)
    return _Sums(totals[:, 0], totals[:, 1], products, eigenvalues, lightly, raw, slant, doubt)
