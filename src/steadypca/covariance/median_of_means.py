"""Minsker's estimator: the geometric median of the covariances of groups of rows."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.bounds import minsker_groups
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.location import first_origin
from steadypca.covariance.scatter import ROWS_PER_COLUMN, effective_rows, solve
from steadypca.samples import Block, Sample
from steadypca.samples.chance import group_of, members
from steadypca.samples.room import require_room

DELTA = 0.1
"""The failure probability that the number of groups is chosen for, as for `catoni`."""

GROUPS = minsker_groups(DELTA)

MEDIAN_STEPS, MEDIAN_TOLERANCE = 500, 1e-10

COPIES = 4
"""Of the groups' matrices: a total and a block's share in each of two threads."""


@dataclass(frozen=True)
class GroupWeights:
    """Gives a row its group's weight in the median, relative to the heaviest group."""

    weights: Array
    seed: int

    def __call__(self, block: Block) -> Array:
        return self.weights[group_of(block.rows, len(self.weights), self.seed)]


def refuse_too_large(shape: tuple[int, int], groups: int = GROUPS) -> None:
    rank = min(shape)
    require_room(
        COPIES * groups * rank**2,
        f"estimator='median_of_means', with a {rank:,} x {rank:,} matrix for each group of rows,",
        "Use estimator='adaptive' or 'truncated', which need no such matrix.",
    )


def median_of_means(sample: Sample, request: Request, groups: int = GROUPS) -> Estimate:
    refuse_too_large(sample.shape, groups)
    origin = first_origin(sample, request)
    sample = sample.shifted(origin)
    groups, size = max(min(groups, int(sample.count // 2)), 1), sample.shape[1]

    def moments(block: Block) -> tuple[Array, Array, Array, Array]:
        counts, fourth = np.zeros((2, groups))
        sums, matrices = np.zeros((groups, size)), np.zeros((groups, size, size))
        for group, seats in enumerate(members(block.rows, groups, request.seed)):
            if len(part := block[seats[seats < len(block)]]):
                counts[group] = part.weights.sum()
                fourth[group] = part.weights @ part.squared_norms() ** 2
                sums[group], matrices[group] = part.combine(part.weights), part.gram(part.weights)
        return counts, sums, matrices, fourth

    counts, means, matrices, fourth = sample.reduce(
        moments, at_least=int(2 * ROWS_PER_COLUMN * size)
    )
    counts[counts == 0] = 1  # A tiny sample may leave a group with masked rows only.
    means /= counts[:, None]
    matrices /= counts[:, None, None]
    centre = np.zeros_like(origin)
    if request.centred:
        centre = geometric_median(means) @ means
        for matrix, mean in zip(matrices, means, strict=True):
            matrix += np.array([mean - centre, mean]).T @ np.array([mean - centre, -mean])

    weights = geometric_median(matrices.reshape(groups, -1))
    matrix = np.tensordot(weights, matrices, 1)
    per_row = weights / counts
    rows = effective_rows(matrix, float(per_row**2 @ fourth), sample.count)
    matrix *= sample.count / sample.divisor(request.centred)
    rule = GroupWeights(per_row / per_row.max(), request.seed)
    spectrum = solve(matrix, request.components)
    centre, tuning = origin + centre, {"groups": float(groups)}
    return Estimate(spectrum, centre, sample, origin, rule, spectrum, centre, rows, tuning=tuning)


def geometric_median(points: Array) -> Array:
    """The weights that make the geometric median of the rows of `points` their weighted mean.

    Weiszfeld's iteration, on the points' inner products alone.
    """
    products = points @ points.T
    lengths = products.diagonal()
    weights = np.full(len(points), 1 / len(points))
    # Distances are differences of inner products, and mean nothing below their rounding error.
    floor = 1e-12 * np.median(lengths)
    if floor == 0:  # Most groups are all zeros: a median would erase the variance of the rest.
        return weights
    for _ in range(MEDIAN_STEPS):
        towards = products @ weights
        pull = np.maximum(lengths - 2 * towards + weights @ towards, floor) ** -0.5
        previous, weights = weights, pull / pull.sum()
        if np.abs(weights / previous - 1).max() < MEDIAN_TOLERANCE:
            break
    return weights
