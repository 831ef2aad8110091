"""Row weights for the case that far rows are only louder copies of near ones.

If x = s g, with g Gaussian and a random loudness s, the best weight for a row is E[1 / s^2 | x].
The law of s is fitted freely, so Gaussian rows keep equal weights, Student-t rows get Student's,
and a few noisy rows are switched off at no cost to the others.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.adaptive.metric import BLOCK, HEAD, NULL, Metric, learn_metric
from steadypca.covariance.estimate import Request
from steadypca.covariance.location import rough_centre
from steadypca.samples import Block, Sample

INNER_SHARE = 0.1
"""The innermost rows share one weight, so that ties at the centre cannot take it all."""

TIED = 1 + 1e-6
"""Squared distances within this factor belong to equal rows."""

LOG_SCALES = np.arange(-12, 29) * math.log(2) / 2
"""The values of log s^2 that the mixture may use, relative to the median distance."""

STEP = 1 / 8
LOG_DISTANCES = np.arange(-40, 81) * STEP
"""Where the weights are tabulated, on the same scale."""

EM_STEPS = 30

METRIC_NOISE = 0.1
"""The share of the axes' error that may come from learning the metric on too few rows."""

MOST_REFINEMENTS = 6

_RATIOS = LOG_SCALES + np.exp(LOG_DISTANCES[:, None] - LOG_SCALES)
_MISFIT = _RATIOS - _RATIOS.min(axis=1, keepdims=True)
"""Minus the log-likelihood of each scale at each distance, per two dimensions."""


@dataclass(frozen=True, eq=False)
class Pilot:
    """A metric and a falling curve of weights over its distances.

    Attributes
    ----------
    dimension : float
        The effective dimension of the rows in the metric.
    sketch : (k, d)
        The metric's head, then random directions from the rest, all orthonormal.
    unit, curve : float, array
        The log weight at each of LOG_DISTANCES, the logarithms of squared distances less `unit`.
    """

    metric: Metric
    dimension: float
    sketch: Array
    unit: float
    curve: Array

    def weigh(self, block: Block, scores: Array | None = None) -> Array:
        """Each row's log weight, for a block centred like the metric."""

        def compute() -> Array:
            head = block.project(self.metric.head) if scores is None else scores
            distances = self.metric.distances(block.squared_norms(), head)
            return _log_weight(np.log(distances + np.finfo(float).tiny) - self.unit, self.curve)

        return block.recall(self, compute)


def fit_pilot(sample: Sample, subsample: Sample, request: Request) -> tuple[Pilot, Sample] | None:
    """The pilot, and the subsample about its centre. None if too few of those rows vary."""
    size, columns = subsample.shape
    mixing = _mixing(size, request.seed)
    centre = rough_centre(subsample.whole()) if request.centred else np.zeros(columns)
    metric = learn_metric(subsample, centre, mixing, request.centred)
    if metric is None:
        return None
    about = subsample.shifted(metric.centre)
    dimension = metric.dimension(about.whole())

    # An error in the metric reaches the weighted covariance damped by 2 / (dimension + 2). In few
    # dimensions and with many rows, that would outweigh the sampling error: take more rows.
    damping = (2 / (dimension + 2)) ** 2
    wanted = int(sample.count * damping / METRIC_NOISE)
    if sample.count > size and wanted > 2 * size:
        origin = metric.centre
        larger = sample.thinned(wanted, request.seed).shifted(origin)
        steps = math.ceil(math.log(size / wanted) / math.log(damping))
        for _ in range(min(steps, MOST_REFINEMENTS)):
            metric = metric.improved(larger, origin, request.centred)
        about = subsample.shifted(metric.centre)

    head, rows = metric.head, about.whole()
    distances = metric.distances(rows.squared_norms(), rows.project(head))
    probes = rows.combine(mixing[HEAD:] * np.sqrt(metric.student_weights(distances)))
    curve = _weight_curve(distances, dimension)
    return Pilot(metric, dimension, _extended(head, probes), *curve), about


@lru_cache(maxsize=2)
def _mixing(rows: int, seed: int) -> Array:
    """Random coefficients for sums of rows. Rolling windows ask for the same ones many times."""
    return np.random.default_rng(seed).random((BLOCK, rows)) - 0.5


def _extended(head: Array, probes: Array) -> Array:
    """`head`, then an orthonormal basis for what `probes` add to it."""
    size = np.linalg.norm(probes)
    axes, lengths, _ = np.linalg.svd((probes - probes @ head.T @ head).T, full_matrices=False)
    return np.vstack([head, axes.T[lengths > NULL**0.5 * size]])


def _weight_curve(distances: Array, dimension: float) -> tuple[float, Array]:
    """Fit the law of the loudness by EM on a histogram, and tabulate log E[1 / s^2 | distance]."""
    ordered = np.sort(distances)
    # Rows that tie at the centre say nothing about loudness: they join the innermost others.
    ordered = np.maximum(ordered, ordered[np.argmax(ordered > ordered[0] * TIED)])
    # When most rows are next to the centre, the scale of the others must set the grid.
    floor = max(
        ordered[int(INNER_SHARE * len(ordered))],
        1e-4 * ordered[int((1 - INNER_SHARE) * len(ordered))],
    )
    unit = max(ordered[len(ordered) // 2], floor)
    logs = np.log(np.maximum(ordered, floor) / unit)

    # Sharing each row between its two knots keeps the fit continuous in the data.
    below, above = _place(np.minimum(logs, LOG_DISTANCES[-1]))
    histogram = np.bincount(below, 1 - above, len(LOG_DISTANCES))
    histogram += np.bincount(below + 1, above, len(LOG_DISTANCES))

    likelihood = np.exp(np.maximum(-dimension / 2 * _MISFIT, -100))
    seen = histogram > 0
    observed, counts = likelihood[seen], histogram[seen]
    mixture = np.ones(len(LOG_SCALES))
    for _ in range(EM_STEPS):
        mixture *= (counts / observed.dot(mixture)).dot(observed)
    # One imagined row, spread over all scales, prepares for rows beyond the subsample's range.
    mixture += 1 / len(LOG_SCALES)
    curve = np.log(likelihood @ (mixture * np.exp(-LOG_SCALES)) / (likelihood @ mixture))
    curve = np.minimum(curve - np.interp(logs[0], LOG_DISTANCES, curve), 0)
    curve[-1] = curve[-2] - STEP  # From here on, the weight falls like 1 / distance.
    return math.log(unit), curve


def _place(logs: Array) -> tuple[Index, Array]:
    """The knot below each log distance, and the steps from it: past the table, more than one."""
    places = np.maximum((logs - LOG_DISTANCES[0]) / STEP, 0)
    below = np.minimum(places, len(LOG_DISTANCES) - 2).astype(np.intp)
    return below, places - below


def _log_weight(logs: Array, curve: Array) -> Array:
    below, above = _place(logs)
    return curve.take(below) + above * (curve[1:] - curve[:-1]).take(below)
