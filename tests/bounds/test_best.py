"""The combined bounds hold from partial knowledge, beat their parts, and ignore the scale."""

import math
import subprocess
import sys

import numpy as np
import pytest
from bounds.operators import for_random_operators, holds

from steadypca import bounds
from steadypca.bounds import Deviation, Eigenvalues, Envelope, Ramp


def partial_knowledge(case):
    """Some leading eigenvalues, perhaps the dimension, and some of the facts about the error."""
    values, rng = case.fit.values, case.rng
    leading = values[: rng.integers(len(values) + 1)]
    known = Eigenvalues(leading, values.sum(), len(values) if rng.integers(2) else math.inf)
    facts = {
        "radius": case.error.operator,
        "hs_radius": case.error.hilbert_schmidt,
        "envelope": case.envelope(),
        "true_trace": case.truth.values.sum() + 1e-13,
    }
    return known, Deviation(**{name: fact for name, fact in facts.items() if rng.integers(3)})


def cuts(case):
    return case.rank, case.ramp(), case.ramp(smooth=True), case.wave()


@for_random_operators
def test_leading_eigenvalues_bound_the_others(case):
    known, values = partial_knowledge(case)[0], case.fit.values
    for i, value in enumerate(values):
        assert holds([known.floor(i + 1), value], [value, known.ceiling(i + 1)])
        assert np.linalg.norm(values[i:]) <= known.tail_norm(i) + 1e-7
        assert known.count_above(value - 1e-9) > i


@for_random_operators
def test_operator_and_variance_bounds(case):
    known, deviation = partial_knowledge(case)
    assert holds(case.error, bounds.operator_bounds(known, deviation))
    lower, upper = bounds.variance_bounds(known, deviation).T
    truth = case.truth.values[: len(lower)]
    assert holds([0 * lower, lower, truth], [lower, truth, upper])


@for_random_operators
def test_projection_bounds(case):
    known, deviation = partial_knowledge(case)
    for cut in cuts(case):
        assert holds(case.movement(cut), bounds.projection_bounds(known, deviation, cut))


@for_random_operators
def test_energy_bounds(case):
    known, deviation = partial_knowledge(case)
    for cut in cuts(case):
        energy, kept = bounds.energy_bounds(known, deviation, cut), case.energy(cut)
        assert holds([0, energy.lower, kept], [energy.lower, kept, energy.upper])
        full = int(np.cumprod(cut(known.leading) >= 1).sum()) if callable(cut) else cut
        assert holds(case.truth.values[:full].sum() - kept, energy.lost)


@for_random_operators
def test_the_best_bounds_are_no_worse_than_the_papers(case):
    known, radius, f = case.fit.spectrum, case.error.operator, case.wave()
    hard, soft = (bounds.projection_bounds(known, radius, cut) for cut in (case.rank, f))
    assert holds(hard.operator, bounds.projector_error(known, radius, case.rank))
    assert holds(soft.operator, bounds.lipschitz_error(known, radius, f.lipschitz))
    lost = bounds.energy_bounds(known, radius, case.rank).lost
    assert holds(lost, bounds.energy_loss(case.fit.values, radius, case.rank))


def test_an_envelope_narrows_the_intervals_of_small_variances():
    deviation = Deviation(10, envelope=Envelope(0.2, 0.1).widened(0.1))
    intervals = bounds.variance_bounds([100, 1.4], deviation)
    assert intervals == pytest.approx(np.array([[90, 110], [1, 2]]))


def test_a_hard_cut_allows_for_two_axes_that_swap():
    # Moving the two eigenvalues at the cut by 0.51 each reverses their order.
    deviation = Deviation(hs_radius=0.51 * math.sqrt(2))
    bound = bounds.projection_bounds([9, 8, 7, 3, 2], deviation, 4)
    assert bound.operator == 1
    assert math.sqrt(2) <= bound.hilbert_schmidt < 2.1


def test_a_hilbert_schmidt_radius_passes_through_a_filter():
    bound = bounds.projection_bounds([5, 4, 3, 2], Deviation(hs_radius=0.3), Ramp(4.0, 1.0))
    assert bound == pytest.approx((0.1, 0.1))


def test_a_ramp_has_a_finite_hilbert_schmidt_bound_in_infinite_dimension():
    known = Eigenvalues([5, 3, 0.5], trace=100)
    assert bounds.projection_bounds(known, 0.1, Ramp(3.0, 1.0)).hilbert_schmidt == pytest.approx(
        0.1
    )


def test_no_knowledge_gives_the_trivial_bounds():
    known = Eigenvalues([5, 3], trace=9)
    assert bounds.operator_bounds(known, math.inf) == (math.inf, math.inf)
    assert bounds.projection_bounds(known, math.inf, 2) == (1, 2)
    assert bounds.projection_bounds(known, math.inf, Ramp(5.0, 1.0)) == (1, math.inf)
    assert bounds.energy_bounds(known, math.inf, 1) == (5, 0, math.inf, math.inf)
    assert bounds.variance_bounds(known, math.inf).tolist() == [[0, math.inf]] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_bounds_follow_the_scale_of_the_data(scale):
    def in_units(unit):
        known = Eigenvalues(unit * np.array([5, 3, 1, 0.5]), 12 * unit)
        radius, ramp = 0.1 * unit, Ramp(3 * unit, 0.3 * unit)
        deviation = Deviation(radius, envelope=Envelope(0.05, radius / 9), true_trace=13 * unit)
        law = {"n": 1e12, "kurtosis": 3, "trace": 5 * unit}
        level = bounds.truncation_level(norm=unit, **law)
        envelope = bounds.truncated_envelope(level=level, **law)
        variances = [
            *bounds.operator_bounds(known, deviation),
            *bounds.variance_bounds(known, deviation).ravel(),
            *bounds.energy_bounds(known, deviation, ramp),
            *bounds.lipschitz_perturbation(known, known, 1, radius),
            *bounds.lipschitz_perturbation_from_traces(unit, unit, 1, radius),
            bounds.truncated_radius(norm=unit, level=2 * level, **law),
            bounds.norm_bound(unit, level=level, **law),
            bounds.net_radius(unit, **law),
            bounds.minsker_radius(hs_norm=unit, **law),
            envelope.beta,
        ]
        return [
            *np.divide(variances, unit),
            *bounds.projection_bounds(known, deviation, 2),
            *bounds.projection_bounds(known, deviation, ramp),
            envelope.alpha,
            bounds.rows_needed(radius, kurtosis=3, trace=5 * unit, norm=unit),
        ]

    assert np.isfinite(in_units(1.0)).all()
    assert in_units(scale) == pytest.approx(in_units(1.0), rel=1e-9)


LAW = {"n": 100, "kurtosis": 3, "trace": 5, "norm": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Eigenvalues([1, 2]), "descending"),
        (lambda: Eigenvalues([1, -1e-17]), "non-negative"),
        (lambda: Eigenvalues([np.nan]), "finite"),
        (lambda: Eigenvalues(np.eye(2)), "one-dimensional"),
        (lambda: Eigenvalues([2e-200, 1e-200], trace=2e-200), "below the sum"),
        (lambda: Eigenvalues([2, 1], dimension=1), "do not fit"),
        (lambda: bounds.projection_bounds([2, 1], -1, 1), "radius=-1"),
        (lambda: bounds.projection_bounds([2, 1], np.nan, 1), "radius=nan"),
        (lambda: bounds.projection_bounds([2, 1], 1, 0.5), "not a rank"),
        (lambda: bounds.projection_bounds([2, 1], 1, np.sqrt), "LipschitzFunction"),
        (lambda: bounds.projection_bounds([2, 1], 1, Ramp(1, 1)), "top > bottom"),
        (lambda: bounds.davis_kahan(Eigenvalues([2], dimension=2), 1, 3), "exceeds the dimension"),
        (lambda: bounds.variance_bounds([9], Deviation(1, true_trace=2)), "contradicts"),
        (lambda: bounds.leakage([2, 1], 1, 2, 1), "at most kept"),
        (lambda: bounds.energy_loss([2, 1], 1, 3), "as many eigenvalues"),
        (lambda: bounds.eigenvalue_intervals([2], lambda t: -t), r"g\(2\)"),
        (lambda: bounds.truncated_radius(**LAW, delta=0.95), "0.05 for a confidence"),
        (lambda: bounds.truncated_radius(**LAW, level=0), "level=0"),
        (lambda: bounds.truncated_radius(**LAW | {"kurtosis": 0}), "not the excess"),
        (lambda: bounds.truncated_radius(**LAW | {"n": 0}), "n=0"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_bounds_are_there_after_a_bare_import():
    script = "import steadypca; print(steadypca.bounds.paired_kurtosis(9))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "6.0"
