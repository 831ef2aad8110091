"""Minsker's estimator: the geometric median of the covariances of groups of rows."""

import math
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.location import first_origin
from steadypca.covariance.scatter import ROWS_PER_COLUMN, effective_rows, solve
from steadypca.samples import Block, Sample
from steadypca.samples.chance import deal

DELTA = 0.1
"""The failure probability that the number of groups is chosen for, as for `catoni`."""

GROUPS = math.floor(math.log(1 / DELTA) / 0.29159) + 1

MEDIAN_STEPS, MEDIAN_TOLERANCE = 500, 1e-10


@dataclass(frozen=True)
class GroupWeights:
    """Gives a row its group's weight in the median, relative to the heaviest group."""

    weights: Array
    seed: int

    def __call__(self, block: Block) -> Array:
        return self.weights[deal(block.rows, len(self.weights), self.seed)[0]]


def median_of_means(sample: Sample, request: Request) -> Estimate:
    origin = first_origin(sample, request)
    groups = max(min(GROUPS, sample.count // 2), 1)

    def moments(block: Block) -> tuple[Array, Array, Array, Array]:
        group = deal(block.rows, groups, request.seed)[0]
        members = (group == np.arange(groups)[:, None]) * block.weights
        squares = block.squared_norms()
        matrices = np.empty((groups, sample.shape[1], sample.shape[1]))
        for member, matrix in zip(members, matrices, strict=True):
            rows = block.values[member > 0]
            np.matmul(rows.T, rows, out=matrix)
        return members.sum(axis=1), block.combine(members), matrices, members @ squares**2

    counts, means, matrices, fourth = sample.shifted(origin).reduce(
        moments, at_least=int(2 * ROWS_PER_COLUMN * sample.shape[1])
    )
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
    matrix *= sample.count / (sample.count - request.centred)
    rule = GroupWeights(per_row / per_row.max(), request.seed)
    spectrum = solve(matrix, request.components)
    return Estimate(spectrum, origin + centre, rows, origin, rule, {"groups": groups})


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
