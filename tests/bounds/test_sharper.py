"""The sharper perturbation bounds hold, and little can be taken off them."""

import numpy as np
import pytest
from bounds.operators import Case, Operator, for_random_operators, holds

from steadypca import bounds


def leaked(case, kept):
    outside = np.eye(len(case.fit.values)) - case.fit.cut(kept)
    return np.linalg.norm(outside @ case.truth.cut(case.rank), 2)


def worst_in_a_plane(values, radius, measure):
    """The largest `measure` over the reflections of norm `radius` added to diag(values)."""
    fit = Operator(np.array(values), np.eye(2))
    angles = np.linspace(0, np.pi, 300)
    reflections = [
        np.array([[-c, s], [s, c]]) for c, s in zip(np.cos(angles), np.sin(angles), strict=True)
    ]
    truths = [Operator.positive_part(fit.matrix + radius * change) for change in reflections]
    return max(measure(Case(fit, truth, 1, None)) for truth in truths)


@for_random_operators
def test_davis_kahan(case):
    known, radius = case.fit.spectrum, case.error.operator
    bound = bounds.davis_kahan(known, radius, case.rank)
    assert holds(case.movement(case.rank).operator, bound)
    assert holds(bound, bounds.projector_error(known, radius, case.rank))


@for_random_operators
def test_leakage(case):
    for kept in range(case.rank, len(case.fit.values) + 1):
        bound = bounds.leakage(case.fit.spectrum, case.error.operator, case.rank, kept)
        assert holds(leaked(case, kept), bound)


@for_random_operators
def test_variance_lost(case):
    radius, hs_radius = case.error
    bound = bounds.variance_lost(case.fit.spectrum, radius, case.rank, hs_radius)
    assert holds(case.loss(case.rank), bound)
    assert holds(bound, bounds.energy_loss(case.fit.values, radius, case.rank))


@pytest.mark.parametrize("smooth", [False, True])
@for_random_operators
def test_ramp_error(case, smooth):
    ramp = case.ramp(smooth)
    assert holds(case.movement(ramp).operator, bounds.ramp_error(ramp, case.error.operator))


@pytest.mark.parametrize("radius", [0.01, 0.3, 0.49])
def test_davis_kahan_is_attained(radius):
    worst = worst_in_a_plane([3.0, 2.0], radius, lambda case: case.movement(1).operator)
    assert worst == pytest.approx(bounds.davis_kahan([3, 2], radius, 1), rel=1e-3)


def test_leakage_is_nearly_attained():
    worst = worst_in_a_plane([3.0, 2.0], 0.01, lambda case: leaked(case, 1))
    assert worst == pytest.approx(bounds.leakage([3, 2], 0.01, 1, 1), rel=0.02)


def test_leakage_exceeds_the_radius_over_the_gap():
    worst = worst_in_a_plane([3.0, 2.0], 0.4, lambda case: leaked(case, 1))
    assert 0.44 < worst <= bounds.leakage([3, 2], 0.4, 1, 1)


@pytest.mark.parametrize("radius", [0.01, 0.7, 1.5])
def test_variance_lost_is_attained(radius):
    worst = worst_in_a_plane([3.0, 2.0], radius, lambda case: case.loss(1))
    assert worst == pytest.approx(bounds.variance_lost([3, 2], radius, 1), rel=1e-3)


def test_the_smooth_ramp_bound_is_attained_at_its_middle():
    ramp = bounds.Ramp(3.0, 1.0, smooth=True)
    moved = ramp(np.array(2.001)) - ramp(np.array(2.0))
    assert moved == pytest.approx(bounds.ramp_error(ramp, 0.001), rel=1e-3)


def test_the_linear_ramp_moves_more_than_its_slope():
    ramp, radius = bounds.Ramp(3.0, 2.0), 1e-4
    # Eigenvalues on both sides of the kink at 2, at very different distances from it.
    fit = Operator(np.array([2.9, 2.03, 1.7]), np.eye(3))
    rng, moved = np.random.default_rng(0), []
    for normal in rng.standard_normal((300, 3)):
        reflection = np.eye(3) - 2 * np.outer(normal, normal) / (normal @ normal)
        truth = Operator.positive_part(fit.matrix + radius * reflection)
        moved.append(Case(fit, truth, 1, None).movement(ramp).operator)
    assert 1.02 * radius * ramp.lipschitz < max(moved) <= bounds.ramp_error(ramp, radius)


def test_the_linear_ramp_bound_has_its_stated_form():
    ramp = bounds.Ramp(9.0, 1.0)
    assert bounds.ramp_error(ramp, np.pi / np.e) == pytest.approx(1 / np.e)
    assert bounds.ramp_error(ramp, 1.01 * np.pi) == 1
