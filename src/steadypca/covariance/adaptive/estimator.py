"""The default estimator's three passes: weigh the evidence, find the axes, measure them."""

from dataclasses import dataclass, replace

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.adaptive.cap import Cap, far_level, fit_cap
from steadypca.covariance.adaptive.evidence import evidence, group_moments, tempering
from steadypca.covariance.adaptive.pilot import Pilot, fit_pilot
from steadypca.covariance.adaptive.variances import calibrate, measure, to_solve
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
    sample = sample.shifted(origin)
    strength, cap, light = _survey(sample, subsample, pilot, request)

    request = replace(request, components=to_solve(request.components))
    # The evidence is blind to a change that mimics a S + b I, as most do in two dimensions. The
    # measured variances then contradict the order of the axes, and the damping is dropped.
    for exponent in (tempering(strength), 0.0):
        damped = scatter(sample, origin, Weighting(pilot, exponent, cap), request)
        measured = measure(damped, light, request)
        if exponent == 0 or not measured.contradicts_order():
            break
    return replace(
        damped,
        spectrum=calibrate(damped.spectrum, measured),
        centre=origin + measured.mean,
        variance_rule=light,
        tuning={"tempering": exponent, "evidence": strength, "dimension": pilot.dimension},
    )


def _survey(
    sample: Sample, subsample: Block, pilot: Pilot, request: Request
) -> tuple[float, Cap, Truncation]:
    """One pass that weighs the evidence and collects the far rows."""
    level = far_level(subsample.squared_norms(), sample.count)

    def survey(block: Block) -> tuple[Array, list[Block], float]:
        scores = block.project(pilot.sketch)
        moments = group_moments(block, scores, pilot.weigh(block, scores), request.seed)
        mass = masses(block)
        far = np.flatnonzero(mass > level)
        mass[far] = 0
        return moments, [block[far]], mass @ mass

    moments, parts, near_fourth = sample.reduce(survey)
    far = Block.join(parts)
    light = Truncation(max(clip_level(masses(far), near_fourth, BUDGET, sample.count), level))
    cap = fit_cap(far, subsample, level, sample.count)
    return evidence(moments, pilot, request.centred), cap, light
