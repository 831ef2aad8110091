"""The truncated covariance, (1/n) sum min(1, tau / |x|^2) x x'."""

from dataclasses import dataclass, replace

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.location import first_origin
from steadypca.covariance.scatter import full_weight, scatter
from steadypca.samples import Block, Sample

BUDGET = 6
"""The logarithm log(2 T / (|G| delta)) of the matrix Bernstein bound, at T / |G| = 10 and
delta = 0.05. Fewer rows than this are ever truncated."""


@dataclass(frozen=True, eq=False)
class Truncation:
    """Pulls a row back to the sphere of squared radius `level`, the tau of the formula."""

    level: float

    def __call__(self, block: Block) -> Array:
        return 1 / np.maximum(masses(block) / self.level, 1)


def masses(block: Block) -> Array:
    """What each row adds to the trace, before any rule weights it."""
    return block.weights * block.squared_norms()


def truncated(sample: Sample, request: Request) -> Estimate:
    origin = first_origin(sample, request)
    sample = sample.shifted(origin)
    rule = truncation(sample)
    return replace(scatter(sample, origin, rule, request), tuning={"level": rule.level})


def robust_mean(sample: Sample, request: Request, truncate: bool = True) -> Array:
    """The mean under the truncated estimator's weights, without the cost of its matrix."""
    origin = first_origin(sample, request)
    sample = sample.shifted(origin)
    rule = truncation(sample) if truncate else full_weight

    def sums(block: Block) -> tuple[float, Array]:
        weights = block.weights * rule(block)
        return weights.sum(), block.combine(weights)

    total, moved = sample.reduce(sums)
    return origin + moved / total


def truncation(sample: Sample) -> Truncation:
    """One pass that tunes the level to the rows' fourth moment."""

    def largest(block: Block) -> tuple[list[Array], float]:
        squares = masses(block)
        squares.partition(cut := max(len(squares) - BUDGET, 0))
        return [squares[cut:].copy()], float(squares[:cut] @ squares[:cut])

    tops, others = sample.reduce(largest)
    return Truncation(clip_level(np.concatenate(tops), others, BUDGET, sample.count))


def clip_level(largest: Array, others: float, budget: int, count: float) -> float:
    """The tau that solves sum min(|x|^2, tau)^2 = budget tau^2.

    This is Catoni's level, sqrt(n E|x|^4 / budget), with the fourth moment clipped at that same
    level so that a few rows cannot inflate it.

    Parameters
    ----------
    largest : array
        The largest squared norms, in any order.
    others : float
        The sum of |x|^4 over the remaining rows.
    count : float
        The number of rows. A very small sample has none to spare.
    """
    budget = min(budget, int(count // 4), len(largest) + 1)
    # Clipping j rows would give tau^2 = (the sum over the others) / (budget - j).
    unclipped = np.cumsum(np.append(others, np.sort(largest) ** 2))[::-1][:budget]
    level = np.sqrt((unclipped / np.arange(budget, 0, -1)).min(initial=np.inf))
    return float(level) or np.inf  # Zero: the few far rows are all the variance that there is.
