"""Sections 2 and 3 of the paper, statement by statement."""

import math

import numpy as np
import pytest
from bounds.operators import Case, Operator, for_random_operators, holds

from steadypca import bounds


def on_the_fit(envelope):
    """The envelope as a function of the fitted variance, with t - g(t) non-decreasing."""
    if envelope.alpha > 0.5:
        return lambda t: 100.0
    return lambda t: envelope(t) / (1 - envelope.alpha)


@for_random_operators
def test_equation_2_2_expands_the_hilbert_schmidt_norm(case):
    distances = case.fit.values[:, None] - case.truth.values
    overlaps = case.fit.axes.T @ case.truth.axes
    assert np.linalg.norm(distances * overlaps) == pytest.approx(
        case.error.hilbert_schmidt, abs=1e-12
    )


@for_random_operators
def test_proposition_2_1_gap_is_at_least_the_mean_of_the_two_own_gaps(case):
    a, b, rank = case.fit.spectrum, case.truth.spectrum, max(case.rank, 1)
    larger, smaller = bounds.spectral_gaps(a, b, rank)
    assert holds([0, smaller, (a.gap(rank) + b.gap(rank)) / 2], [smaller, larger, larger])


@for_random_operators
def test_proposition_2_1(case):
    bound = bounds.projector_perturbation(
        case.fit.spectrum, case.truth.spectrum, case.rank, *case.error
    )
    assert holds(case.movement(case.rank), bound)


def test_proposition_2_1_is_trivial_at_a_zero_gap():
    tied = bounds.Eigenvalues([1, 1, 1, 1], dimension=4)
    assert bounds.projector_perturbation(tied, tied, 3, 0.0) == (1, math.sqrt(2))
    assert bounds.projector_perturbation(tied, tied, 4, 9.0) == (0, 0)


def test_proposition_2_1_is_attained_by_turning_a_projection():
    turn = np.array([[0.8, -0.6], [0.6, 0.8]])
    values = np.array([1.0, 0.0])
    case = Case(Operator(values, np.eye(2)), Operator(values, turn), 1, None)
    assert bounds.projector_perturbation(values, values, 1, *case.error) == pytest.approx(
        case.movement(1)
    )


@for_random_operators
def test_proposition_2_2(case):
    a, b, radius = case.fit.values, case.truth.values, case.error.operator
    for f in case.ramp(), case.wave():
        measured = bounds.lipschitz_perturbation(a, b, f.lipschitz, *case.error)
        infimum = bounds.lipschitz_perturbation(a, b, f.lipschitz, radius)
        closed = bounds.lipschitz_perturbation_from_traces(a.sum(), b.sum(), f.lipschitz, radius)
        assert holds([case.movement(f), measured, infimum], [measured, infimum, closed])


@pytest.mark.parametrize(
    ("radius", "operator", "hilbert_schmidt"),
    [(9, 9 + 20**0.5, 24**0.5), (1, 1 + 10**0.5, 2), (0.1, 0.5, 0.2)],
)
def test_proposition_2_2_takes_the_infimum_from_zero(radius, operator, hilbert_schmidt):
    bound = bounds.lipschitz_perturbation([3, 1], [13**0.5, 1], 1, radius)
    assert bound == pytest.approx((operator, hilbert_schmidt))


@for_random_operators
def test_proposition_2_3(case):
    for g in case.error.operator, case.envelope():
        lower, upper = bounds.eigenvalue_intervals(case.truth.values, g).T
        assert holds([lower, case.fit.values], [case.fit.values, upper])


def test_proposition_2_3_is_attained_by_a_multiple():
    intervals = bounds.eigenvalue_intervals([4, 2, 0], bounds.Envelope(0.5, 1))
    assert intervals.tolist() == [[1, 7], [0, 4], [0, 1]]


def test_proposition_3_1_reference_values():
    law = {"kurtosis": 3, "trace": 5, "delta": 0.05}
    assert bounds.net_radius(1, n=1e6, **law) == pytest.approx(0.304, abs=5e-4)
    n = bounds.net_rows_needed(1, norm=1, **law)
    assert n == pytest.approx(265_900, abs=50)
    assert bounds.net_radius(1, n=n, **law) <= 1 < bounds.net_radius(1, n=n - 1, **law)


@pytest.mark.parametrize("kurtosis", [1, 3, 50])
def test_proposition_3_1_is_monotone_or_infinite(kurtosis):
    variances, finite = np.geomspace(1e-7, 1e4, 60), 0
    for n in np.geomspace(1, 1e12, 25):
        g = np.array([bounds.net_radius(t, n=n, kurtosis=kurtosis, trace=5) for t in variances])
        assert (g > 0).all()
        if np.isfinite(g).any():
            finite += 1
            assert holds(0, [np.diff(g), np.diff(variances - g)])
    assert 10 < finite < 20


def test_proposition_3_1_as_printed_is_not_monotone_on_few_rows():
    law = {"n": 1e4, "kurtosis": 3, "trace": 5}
    low, high = (t - bounds.net_radius(t, guard=False, **law) for t in (30, 40))
    assert high < low
    assert bounds.net_radius(30, **law) == math.inf


@for_random_operators
def test_corollary_3_1(case):
    envelope, f = case.envelope(), case.wave()
    for known, g in (case.truth.spectrum, envelope), (case.fit.spectrum, on_the_fit(envelope)):
        assert holds(case.movement(case.rank).operator, bounds.projector_error(known, g, case.rank))
        assert holds(case.movement(f).operator, bounds.lipschitz_error(known, g, f.lipschitz))


def test_corollary_3_1_reference_value():
    assert bounds.projector_error([9, 8, 7, 6, 2], lambda t: t / 90, 4) == pytest.approx(0.1)


@for_random_operators
def test_a_ramp_lies_between_two_projections(case):
    ramp, values = case.ramp(), case.fit.values
    inner, outer = (values >= ramp.top).sum(), (values > ramp.bottom).sum()
    assert holds(0, np.linalg.eigvalsh(case.fit.cut(ramp) - case.fit.cut(inner)))
    assert holds(0, np.linalg.eigvalsh(case.fit.cut(outer) - case.fit.cut(ramp)))


@for_random_operators
def test_proposition_3_2_energy_lost(case):
    envelope, loss = case.envelope(), case.loss(case.rank)
    assert holds(0, loss)
    assert holds(loss, bounds.energy_loss(case.truth.values, envelope, case.rank))
    assert holds(loss, bounds.energy_loss(case.fit.values, on_the_fit(envelope), case.rank))


@for_random_operators
def test_proposition_3_2_energy_estimated(case):
    envelope, values, ramp = case.envelope(), case.fit.values, case.ramp()
    for cut, weights in (case.rank, np.ones(case.rank)), (ramp, ramp(values)):
        error = case.energy(cut) - values[: len(weights)] @ weights**2
        assert holds(abs(error), bounds.energy_error(values, on_the_fit(envelope), weights))


@for_random_operators
def test_proposition_3_2_energy_of_a_ramp(case):
    ramp, values = case.ramp(), case.fit.values
    r, s = (values >= ramp.top).sum(), (values > ramp.bottom).sum()
    lowest = case.truth.values[:r].sum() - bounds.energy_loss(values, case.error.operator, r)
    assert holds([lowest, case.energy(ramp)], [case.energy(ramp), case.truth.values[:s].sum()])


def test_proposition_3_2_is_attained_when_two_axes_swap():
    fit, truth = Operator(np.ones(2), np.eye(2)), Operator(np.array([1.5, 0.5]), np.eye(2)[::-1])
    case = Case(fit, truth, 1, None)
    assert bounds.energy_loss(fit.values, 0.5, 1) == case.loss(1)
    assert bounds.energy_error(fit.values, 0.5, [1]) == 1 - case.energy(1)


def test_minsker_needs_two_rows_a_group():
    assert bounds.minsker_groups(0.05) == 11
    assert bounds.minsker_radius(n=21, kurtosis=3, trace=2) == math.inf
    radius = bounds.minsker_radius(n=22, kurtosis=3, trace=2, hs_norm=1)
    assert radius == pytest.approx(11 * math.sqrt((12 - 1) * math.log(28) / 22))


@pytest.mark.parametrize(("delta", "wins"), [(0.05, False), (0.0012, False), (0.0011, True)])
def test_minsker_beats_chebyshev_only_at_high_confidence(delta, wins):
    law = {"n": 1000, "kurtosis": 3, "trace": 5, "delta": delta}
    assert (bounds.minsker_radius(**law) < bounds.chebyshev_radius(**law)) == wins
