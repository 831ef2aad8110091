"""The default estimator's three passes: weigh the evidence, find the axes, measure them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.adaptive.cap import Cap, far_level, fit_cap
from steadypca.covariance.adaptive.checks import misled
from steadypca.covariance.adaptive.evidence import evidence, group_moments, tempering
from steadypca.covariance.adaptive.measuring import BATCH, measure, to_solve
from steadypca.covariance.adaptive.pilot import Pilot, fit_pilot
from steadypca.covariance.adaptive.variances import calibrate
from steadypca.covariance.adaptive.witness import best_witness, draw_witnesses
from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.scatter import scatter
from steadypca.covariance.truncated import Truncation, clip_level, masses, truncated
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

    def __call__(self, block: Block) -> Array:
        def compute() -> Array:
            return np.minimum(np.exp(self.tempering * self.pilot.weigh(block)), self.cap(block))

        return block.recall(self, compute)


def adaptive(sample: Sample, request: Request) -> Estimate:
    fitted = fit_pilot(sample, sample.subsample(PILOT_ROWS, request.seed), request)
    if fitted is None:
        return truncated(sample, request)
    pilot, subsample = fitted
    origin = pilot.metric.centre
    sample = subsample if subsample.storage is sample.storage else sample.shifted(origin)
    survey = _survey(sample, subsample.whole(), pilot, request)

    exact = request.components if request.exact is None else request.exact
    request = replace(request, components=to_solve(request.components), exact=exact)
    # The evidence is blind to a very rare group, and to a change that mimics a S + b I.
    # Measuring the axes then shows that the damping has misled them, and it is dropped.
    for exponent in (tempering(survey.evidence), 0.0):
        damped = scatter(sample, origin, Weighting(pilot, exponent, survey.cap), request)
        witness = best_witness(survey.drawn, damped, survey.light, BATCH) if exponent else None
        measured = measure(damped, survey.light, witness, request)
        if not (exponent and misled(measured, damped.rule_centre - origin)):
            break
    return replace(
        damped,
        spectrum=calibrate(damped.spectrum, measured),
        centre=origin + measured.mean,
        variance_rule=survey.light,
        tuning={"tempering": exponent, "evidence": survey.evidence, "dimension": pilot.dimension},
    )


class _Survey(NamedTuple):
    evidence: float
    cap: Cap
    light: Truncation
    drawn: Block


def _survey(sample: Sample, subsample: Block, pilot: Pilot, request: Request) -> _Survey:
    """One pass that weighs the evidence, and collects the far rows and the witnesses."""
    count, seed = sample.count, request.seed
    level = far_level(subsample.squared_norms(), count)
    total = count * np.minimum(subsample.squared_norms(), level).mean()

    def survey(block: Block) -> tuple[Array, float, list[Block], list[Block]]:
        scores = block.project(pilot.sketch)
        log_weights, mass = pilot.weigh(block, scores), masses(block)
        weights = np.exp(log_weights)
        moments = group_moments(block, scores, weights, log_weights, seed)
        drawn = draw_witnesses(block, mass * (1 - weights), total, seed)
        far = np.flatnonzero(mass > level)
        mass[far] = 0
        return moments, float(mass @ mass), [block[far]], [drawn]

    moments, near_fourth, *parts = sample.reduce(survey)
    far, drawn = map(Block.join, parts)
    light = Truncation(max(clip_level(masses(far), near_fourth, BUDGET, count), level))
    strength = evidence(moments, pilot, request.centred)
    return _Survey(strength, fit_cap(far, subsample, level, count), light, drawn)
