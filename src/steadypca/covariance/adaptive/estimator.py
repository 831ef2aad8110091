"""The default estimator's three passes: weigh the evidence, find the axes, measure them."""

import math
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.adaptive.cap import Cap, far_level, fit_cap
from steadypca.covariance.adaptive.evidence import evidence, group_moments, tempering
from steadypca.covariance.adaptive.pilot import Pilot, fit_pilot
from steadypca.covariance.adaptive.variances import BATCH, calibrate, measure
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.scatter import scatter, solve
from steadypca.covariance.truncated import Truncation, clip_level, truncated
from steadypca.samples import Block, Sample

PILOT_ROWS = 2000

BUDGET = 3
"""Of the light truncation under which variances are measured: log(1 / 0.05)."""


@dataclass(frozen=True, eq=False)
class Weighting:
    """The frozen rule: the pilot's weight to the power `tempering`, within the cap."""

    pilot: Pilot
    tempering: float
    cap: Cap
    light: Truncation

    def __call__(self, block: Block) -> Array:
        def compute() -> Array:
            squares, log_weights = self.pilot.measure(block)
            return np.minimum(np.exp(self.tempering * log_weights), self.cap(block, squares))

        return block.recall(self, compute)

    def both(self, block: Block) -> tuple[Array, Array, Array]:
        """Squared norms, the weights for variances, and the weights for axes."""
        squares = self.pilot.measure(block)[0]
        return squares, self.light.of(squares), self(block)


def adaptive(sample: Sample, request: Request) -> Estimate:
    rows = sample.subsample(PILOT_ROWS, request.seed)
    pilot = fit_pilot(sample, rows, request)
    if pilot is None:
        return truncated(sample, request)
    origin = pilot.metric.centre
    sample = sample.shifted(origin)
    strength, cap, light = _survey(sample, rows - origin, pilot, request)
    estimate = _estimate(sample, Weighting(pilot, tempering(strength), cap, light), request)
    # The evidence is blind to a change that mimics a S + b I, as most do in two dimensions.
    estimate = estimate or _estimate(sample, Weighting(pilot, 0.0, cap, light), request)
    assert estimate is not None
    estimate.tuning["evidence"] = strength
    return estimate


def _survey(
    sample: Sample, rows: Array, pilot: Pilot, request: Request
) -> tuple[float, Cap, Truncation]:
    """One pass that weighs the evidence and collects the far rows."""
    squares = np.einsum("ij,ij->i", rows, rows)
    level = far_level(squares, sample.count)

    def survey(block: Block) -> tuple[Array, list[Array], float]:
        scores = block.project(pilot.sketch)
        squares, log_weights = pilot.measure(block, scores)
        far = squares > level
        moments = group_moments(block, scores, log_weights, request.seed)
        return moments, [block.values[far]], np.square(squares[~far]).sum()

    moments, parts, near_fourth = sample.reduce(survey)
    far, near = np.vstack(parts), rows[squares <= level]
    near *= math.sqrt((sample.count - len(far)) / len(near))
    far_squares = np.einsum("ij,ij->i", far, far)
    light = Truncation(max(clip_level(far_squares, near_fourth, BUDGET, sample.count), level))
    return evidence(moments, pilot, request.centred), fit_cap(near, far, level), light


def _estimate(sample: Sample, rule: Weighting, request: Request) -> Estimate | None:
    """Two passes. Returns None if the measured variances show that damping misled the axes."""
    moments = scatter(sample, rule, request.centred)
    wanted = request.components and _whole_batches(request.components)
    damped = solve(moments.matrix, wanted)

    count = wanted if request.used is None else BATCH
    measured = measure(sample, damped.axes[:count], rule.both, request.centred)
    if rule.tempering > 0 and measured.contradicts_order():
        return None
    spectrum = calibrate(damped, measured)
    if request.used is not None and len(damped.axes) > BATCH:
        count = _whole_batches(request.used(spectrum, moments.effective_rows))
        if count > BATCH:
            measured = measure(sample, damped.axes[:count], rule.both, request.centred)
            spectrum = calibrate(damped, measured)

    origin = rule.pilot.metric.centre
    tuning = {"tempering": rule.tempering, "dimension": rule.pilot.dimension}
    return Estimate(spectrum, origin + measured.mean, moments.effective_rows, origin, rule, tuning)


def _whole_batches(count: int) -> int:
    return BATCH * math.ceil(count / BATCH)
