"""From rows and fitted axes to a certificate. docs/certificates.md gives the argument."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from steadypca import bounds
from steadypca.arrays import Array
from steadypca.bounds import Deviation, Eigenvalues, Energy, Envelope, Norms
from steadypca.bounds.knowledge import times
from steadypca.inference.certificate import Certificate, Plan
from steadypca.inference.completion import FURTHER, Completion
from steadypca.inference.dependence import dependence
from steadypca.inference.kurtosis import Survey, estimate_kurtosis, refutes, survey
from steadypca.inference.reference import WILD, Reference, Split
from steadypca.maths.cuts import Cut
from steadypca.maths.filters import LipschitzFunction, Ramp
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Sample
from steadypca.samples.pairs import independent_pairs
from steadypca.screen import ColumnNames, refuse_non_finite

PROBES = 6
"""Kurtosis is read along this many fitted axes, and twice as many of the split's own."""

LARGEST_TRACE = 1e290
"""Leaves room for the bounds, which are multiples of it, to stay finite."""

GRID = 256
"""Points at which a user's filter is read past the cut. Its Lipschitz constant covers the rest."""


@dataclass(frozen=True)
class _Proof:
    """What the theorems give, in the units of the rows. The defaults say nothing."""

    fitted: Eigenvalues
    plan: Plan
    deviation: Deviation = Deviation()  # noqa: RUF009  (it is frozen)
    intervals: Array | None = None
    distance: float = math.inf
    minsker_radius: float = math.inf


def certify(
    sample: Sample,
    fit: Spectrum,
    cut: Cut,
    *,
    centred: bool,
    kurtosis: float | None,
    confidence: float,
    seed: int,
    minsker: bool = False,
    caveats: Sequence[str] = (),
    names: ColumnNames = None,
) -> Certificate:
    """Bound the error of a fit, whatever rows it came from, in three passes over `sample`.

    Parameters
    ----------
    sample : Sample
        The rows about the fitted centre, with no mask or weights, in the basis of `fit`.
    fit : Spectrum
        The kept axes and their variances, which may be zero.
    minsker : bool
        Whether to compute Minsker's radius even where it cannot be the best.
    """
    # In units of the fitted trace, high powers of ordinary rows stay in range.
    unit = 2.0 ** round(math.log2(fit.trace) / 2)
    sample = sample.scaled(np.full(sample.shape[1], unit))
    terms = independent_pairs(sample, seed) if centred else sample
    split = Split.of(terms, 2 * PROBES, seed) if terms.shape[0] > 1 else None
    probes = fit.axes[fit.variances > 0][:PROBES]
    seen = survey(sample, probes if split is None else np.vstack([probes, split.spectrum.axes]))

    tame = seen.second[-1] < min(WILD, LARGEST_TRACE / float(fit.trace))
    if not tame:
        refuse_non_finite(Sample(sample.storage), names)
    caveats = (*_caveats(seen if tame else None, len(probes), kurtosis, centred), *caveats)
    if kurtosis is None:
        kurtosis = estimate_kurtosis(seen) if tame else math.inf

    of_terms = bounds.paired_kurtosis(kurtosis) if centred and tame else kurtosis
    rank = fit.trace / float(fit.variances[0]) if tame else math.inf
    proof = _Proof(
        Eigenvalues(fit.variances, fit.trace, sample.shape[1]), Plan(of_terms, rank, 0, centred)
    )
    if tame and split is not None:
        delta, components = min(1 - confidence, 0.5), len(fit.variances) + FURTHER + 1
        reference = Reference(terms, split, of_terms, delta, components)
        proof = _prove(reference, fit, cut, proof.plan, unit * unit, minsker, seed)
    return _conclude(proof, fit.variances, cut, kurtosis, confidence, caveats)


def _prove(
    reference: Reference,
    fit: Spectrum,
    cut: Cut,
    plan: Plan,
    unit: float,
    minsker: bool,
    seed: int,
) -> _Proof:
    """Carry the theorems from Ĝ to the fit. `unit` takes variances back to those of the rows."""
    spectrum, dimension, count = reference.spectrum, fit.axes.shape[1], len(fit.variances)
    cap = min(fit.variances[-1], cut.filter.bottom if isinstance(cut.filter, Ramp) else math.inf)
    completion = Completion.of(fit.variances / unit, fit.axes, cap / unit, spectrum)
    measured = reference.measure(completion.axes)
    distance = completion.distance(measured.images, spectrum.trace)
    deviation, by_median = reference.deviation(measured, minsker, seed)

    # The eigenvalues of G owe nothing to the fit, so their intervals come from Ĝ itself.
    leading = np.append(spectrum.variances, np.zeros(count))[:count]
    intervals = bounds.variance_bounds(Eigenvalues(leading, dimension=dimension), deviation)
    trace = completion.variances.sum() + completion.rest(measured.images, spectrum.trace)
    if deviation.radius < math.inf and measured.mean_square > 0 and leading[0] > 0:
        plan = replace(
            plan,
            effective_rank=max(float(measured.mean_square / leading[0]), 1),
            overhead=float(distance.operator / leading[0]) * math.sqrt(reference.n),
        )
    envelope = deviation.envelope.widened(distance.operator)
    return _Proof(
        Eigenvalues(completion.variances * unit, trace * unit, dimension),
        plan,
        Deviation(
            (deviation.radius + distance.operator) * unit,
            (deviation.hs_radius + distance.hilbert_schmidt) * unit,
            Envelope(envelope.alpha, envelope.beta * unit),
            deviation.true_trace * unit,
        ),
        intervals * unit,
        distance.operator * unit,
        (by_median + distance.hilbert_schmidt) * unit,
    )


def _conclude(
    proof: _Proof,
    variances: Array,
    cut: Cut,
    kurtosis: float,
    confidence: float,
    caveats: tuple[str, ...],
) -> Certificate:
    known, deviation, count = proof.fitted, proof.deviation, len(variances)
    radius = bounds.operator_bounds(known, deviation)
    lower, upper = bounds.variance_bounds(known, deviation)[:count].T
    if proof.intervals is not None:
        lower = np.maximum(lower, proof.intervals[:, 0])
        upper = np.minimum(upper, proof.intervals[:, 1])
    projection, energy = _map_bounds(known, deviation, cut, count)
    paired = proof.plan.paired
    return Certificate(
        radius=radius.operator,
        hs_radius=radius.hilbert_schmidt,
        variances=np.column_stack([np.minimum(lower, variances), np.maximum(upper, variances)]),
        projection=float(projection.operator),
        hs_projection=float(projection.hilbert_schmidt),
        energy=energy,
        minsker_radius=float(proof.minsker_radius),
        distance=proof.distance,
        kurtosis=kurtosis,
        confidence=confidence,
        assumptions=(
            "The rows are independent draws from one law, any that the fit set aside included.",
            f"No direction has a kurtosis above {kurtosis:.4g}, "
            f"about {'the mean' if paired else 'zero'}.",
        ),
        caveats=caveats,
        fitted_variances=variances,
        plan=proof.plan,
    )


def _map_bounds(
    known: Eigenvalues, deviation: Deviation, cut: Cut, count: int
) -> tuple[Norms, Energy]:
    """Bounds for the map that `transform` applies, which gives no weight past `count` axes."""
    function = count if cut.filter is None else cut.filter
    projection = bounds.projection_bounds(known, deviation, function)
    energy = bounds.energy_bounds(known, deviation, function)
    if not isinstance(function, LipschitzFunction) or count == known.dimension:
        return projection, energy
    # A user's function vanishes on the variances that the fit dropped, but perhaps not on E's.
    grid, step = np.linspace(0, known.ceiling(count + 1), GRID, retstep=True)
    leak = float(np.abs(function(grid)).max() + function.lipschitz * step / 2)
    leaked = times(leak * leak, deviation.true_trace)
    return (
        Norms(
            projection.operator + leak,
            projection.hilbert_schmidt + leak * math.sqrt(known.dimension - count),
        ),
        Energy(
            float(cut.weights**2 @ known.leading[:count]),
            max(energy.lower - leaked, 0.0),
            energy.upper,
            energy.lost + leaked,
        ),
    )


def _caveats(seen: Survey | None, leading: int, kurtosis: float | None, centred: bool) -> list[str]:
    """What the rows themselves hold against the assumptions. None stands for overflow."""
    if seen is None:
        return ["X holds values too far from the fit to compute with."]
    caveats = []
    if kurtosis is None:
        caveats.append("The kurtosis was estimated from the rows, which cannot prove it.")
    elif refutes(seen, kurtosis, centred):
        caveats.append(
            f"The rows refute kurtosis={kurtosis:g}: theirs is about {estimate_kurtosis(seen):.3g}."
        )
    order = dependence(seen.scores[:leading].T)
    if order.sorted:
        caveats.append("The rows look sorted, or follow a trend. Shuffle them if only sorted.")
    elif order.dependent:
        caveats.append(f"The rows look dependent, over about {order.block_length} rows.")
    return caveats
