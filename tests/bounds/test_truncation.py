"""Theorems A and B: their formulas, the steps of their proof, and their coverage."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from steadypca import bounds
from steadypca.bounds.truncation import BALANCE, CURVATURE, phi_inverse

LAW = {"kurtosis": 3, "trace": 5}


def phi(x):
    return np.expm1(x) - x


def c_plus(a):
    return phi(a) / a**2


def c_minus(a):
    return 1 / (4 * (1 - np.exp(-a))) if a < np.log(2) else 0.5


def solve_phi(y):
    return optimize.brentq(lambda x: phi(x) - y, 0, 705)


def theorem_a_on_a_grid(n, kurtosis, trace, norm, level, delta):
    def side(c):
        for theta in np.geomspace(1e-5, 10, 600) / math.sqrt(n * kurtosis * trace * norm):
            exponent = n * c(min(theta * level, 600)) * theta**2 * kurtosis * trace * norm
            if exponent < 600:
                yield solve_phi(2 * trace / (norm * delta) * np.expm1(exponent)) / (n * theta)

    return max(min(side(c_plus)), min(side(c_minus)))


@pytest.mark.parametrize(
    ("kurtosis", "trace", "n", "paper", "theorem_a"),
    [(3, 5, 1e4, 59.1, 0.138), (3, 5, 1e5, 2.69, 0.044), (9, 20, 1e5, 35.5, 0.170)],
)
def test_table_of_radii(kurtosis, trace, n, paper, theorem_a):
    law = {"n": n, "kurtosis": kurtosis, "trace": trace}
    assert float(f"{bounds.net_radius(1, delta=0.025, guard=False, **law):.3g}") == paper
    assert round(bounds.truncated_radius(norm=1, **law), 3) == theorem_a


@pytest.mark.parametrize(("n", "simulated"), [(10_000, 0.038), (100_000, 0.012)])
def test_table_of_simulated_gaussian_errors(n, simulated):
    # Variances 1 / j sum to 5. No Gaussian row comes near the level, so the fit is Wishart.
    G = np.diag(1 / np.arange(1, 84))
    errors = np.linalg.eigvalsh(stats.wishart(n, G / n).rvs(400, random_state=0) - G)
    assert np.quantile(np.abs(errors).max(axis=1), 0.95) == pytest.approx(simulated, rel=0.05)


@pytest.mark.parametrize("factor", [1e-3, 0.3, 1, 4, 40, 1e3])
@pytest.mark.parametrize(("trace", "delta"), [(1, 0.5), (5, 0.05), (400, 1e-6)])
def test_theorem_a_is_its_formula_at_any_level(factor, trace, delta):
    law = {"n": 1000, "kurtosis": 4, "trace": 2 * trace, "norm": 2, "delta": delta}
    level = factor * bounds.truncation_level(**law)
    radius, on_grid = (
        f(level=level, **law) for f in (bounds.truncated_radius, theorem_a_on_a_grid)
    )
    assert 0.95 * on_grid <= radius <= on_grid * (1 + 1e-5)


@pytest.mark.parametrize("trace", [1, 5, 1e6])
@pytest.mark.parametrize("delta", [0.5, 0.05, 1e-300])
def test_theorem_a_in_closed_form(trace, delta):
    radius = bounds.truncated_radius(n=1e4, kurtosis=3, trace=trace, norm=1, delta=delta)
    closed = 1.56 * math.sqrt(3 * trace * math.log(2 * trace / delta) / 1e4)
    assert 0.8 * closed < radius <= closed


@pytest.mark.parametrize(("factor", "cost"), [(2, 1.08), (0.5, 1.26)])
def test_a_wrong_level_costs_little(factor, cost):
    law = {"n": 1e4, "norm": 1, **LAW}
    radius = bounds.truncated_radius(level=factor * bounds.truncation_level(**law), **law)
    assert round(radius / bounds.truncated_radius(**law), 2) == cost


@pytest.mark.parametrize("level", [1e-300, 1e-20, 3.0, 300.0, 1e20, 1e300, math.inf])
def test_theorem_a_grows_with_the_norm_and_the_trace(level):
    sizes, law = np.geomspace(0.01, 5, 8), {"n": 1e4, "kurtosis": 3, "level": level}
    by_norm = [bounds.truncated_radius(trace=5, norm=size, **law) for size in sizes]
    by_trace = [bounds.truncated_radius(trace=size, norm=0.01, **law) for size in sizes]
    for radii in np.array([by_norm, by_trace]):
        assert (radii[1:] >= radii[:-1] * (1 - 1e-9)).all()
        assert radii[0] > 0


def test_theorem_b_is_its_formula():
    theta, envelope = 0.535 / 70, bounds.truncated_envelope(n=1e4, level=70, **LAW)
    assert envelope.alpha == pytest.approx(0.604 * theta * 15)
    assert envelope.beta == pytest.approx(solve_phi(1.208e4 * theta**2 * 75 / 0.05) / (1e4 * theta))
    far, none = (bounds.truncated_envelope(n=1e4, level=tau, **LAW) for tau in (1e12, math.inf))
    assert (none.alpha, none.beta) == (0, pytest.approx(far.beta))


def test_phi_inverse_never_falls_below_the_root():
    for x in np.geomspace(1e-12, 700, 200):
        y = phi(x) if x > 1e-3 else x**2 / 2 * (1 + x / 3 + x**2 / 12)
        assert x * (1 - 1e-9) <= phi_inverse(math.log(y)) <= x * (1 + 1e-7)


@pytest.mark.parametrize("a", [0.05, BALANCE, 0.7, 3])
def test_the_scalar_inequalities_of_the_proof_are_tight(a):
    y, x = np.linspace(a / 1e3, a, 1000), np.geomspace(1e-4, 100, 20_000)
    assert (phi(y) / y**2).max() == pytest.approx(c_plus(a))
    assert ((np.expm1(-np.minimum(x, a)) + x) / x**2).max() == pytest.approx(c_minus(a), rel=1e-4)


def test_the_constants_of_theorem_b_cover_both_sides():
    assert 0.602 < c_plus(BALANCE) < c_minus(BALANCE) <= CURVATURE


RADIAL_LAWS = {
    "gaussian": (3, lambda rng, shape: np.ones(shape)),
    "student": (6, lambda rng, shape: np.sqrt(4 / rng.chisquare(6, shape))),
    "two-point": (30, lambda rng, shape: np.sqrt(10) * (rng.random(shape) < 0.1)),
}


@pytest.mark.parametrize("name", RADIAL_LAWS)
def test_theorems_a_and_b_cover_the_truth(name):
    (kurtosis, radii), rng = RADIAL_LAWS[name], np.random.default_rng(0)
    variances, trials, n, delta = np.array([1, 0.5, 0.05]), 60, 2000, 0.2
    X = rng.standard_normal((trials, n, 3)) * np.sqrt(variances) * radii(rng, (trials, n, 1))
    law, G = {"n": n, "kurtosis": kurtosis, "delta": delta}, np.diag(variances)
    level = bounds.truncation_level(trace=variances.sum(), norm=1, **law)
    squares = (X**2).sum(axis=2, keepdims=True)
    fits = (X / np.maximum(squares / level, 1)).mT @ X / n

    radius = bounds.truncated_radius(trace=variances.sum(), norm=1, level=level, **law)
    errors = np.linalg.norm(fits - G, 2, axis=(1, 2))
    assert radius / 5 < np.quantile(errors, 1 - delta) <= radius

    envelope = bounds.truncated_envelope(trace=variances.sum(), level=level, **law)
    excess = [np.linalg.eigvalsh(sign * (fits - G) - envelope.alpha * G) for sign in (1, -1)]
    assert np.quantile(np.max(excess, axis=(0, 2)), 1 - delta) <= envelope.beta

    traces = [bounds.trace_bound(mean, **law) for mean in squares.mean(axis=(1, 2))]
    assert np.quantile(traces, delta) >= variances.sum()


@pytest.mark.parametrize("delta", [0.5, 0.05, 1e-6])
@pytest.mark.parametrize("kurtosis", [2, 10, 100])
def test_two_point_laws_miss_at_most_as_often_as_stated(kurtosis, delta):
    # X² is kurtosis with probability 1 / kurtosis and else 0, so the miss rates are exact.
    n, law = 2000, {"n": 2000, "kurtosis": kurtosis, "delta": delta}
    hits = np.arange(n + 1)
    chances = stats.binom.pmf(hits, n, 1 / kurtosis)
    for level in kurtosis * np.array([0.5, 1, 10]):
        errors = np.abs(hits * min(kurtosis, level) / n - 1)
        radius = bounds.truncated_radius(trace=1, norm=1, level=level, **law)
        assert chances[errors > radius].sum() <= delta
        envelope = bounds.truncated_envelope(trace=1, level=level, **law)
        assert chances[errors > envelope(1)].sum() <= delta
    assert chances[hits * kurtosis / n < 1 / bounds.trace_bound(1, **law)].sum() <= delta


def test_theorem_a_is_nearly_attained_by_the_bias():
    # A level of half the only non-zero square loses half the variance.
    radius = bounds.truncated_radius(n=1e8, kurtosis=10, trace=1, norm=1, level=5)
    assert 0.5 < radius < 0.501


def test_the_trace_bound_is_infinite_on_few_rows():
    assert bounds.trace_bound(1, n=17, kurtosis=3) == math.inf
    assert bounds.trace_bound(2, n=24, kurtosis=3, delta=1 / math.e) == pytest.approx(4)
    assert bounds.norm_bound(1, n=17, kurtosis=3, trace=math.inf, level=9) == math.inf
    assert bounds.truncated_radius(n=17, kurtosis=3, trace=math.inf, norm=1) == math.inf


@pytest.mark.parametrize("n", [300, 1e4, 1e12])
def test_the_norm_iteration_returns_the_largest_norm_that_the_fit_allows(n):
    law = {"n": n, "level": math.sqrt(n), **LAW}
    lowest_fit = 2 - bounds.truncated_radius(norm=2, **law)
    assert 2 <= bounds.norm_bound(lowest_fit, **law) * (1 + 1e-12) < 2.001
    assert bounds.norm_bound(4.9999999, **law) == 5


@pytest.mark.parametrize("factor", [1, 1.5])
def test_rows_needed_inverts_theorem_a(factor):
    def radius(n):
        level = factor * bounds.truncation_level(n=n, norm=1, **LAW)
        return bounds.truncated_radius(n=n, norm=1, level=level, **LAW)

    n = bounds.rows_needed(0.1, norm=1, level_factor=factor, **LAW)
    assert radius(n) <= 0.1 < radius(n - 1)
    assert bounds.rows_needed(0, norm=1, **LAW) == math.inf


def test_pairs_move_the_kurtosis_half_way_to_three():
    x = np.array([-1.0] * 9 + [9.0])
    pairs = (x[:, None] - x).ravel() / math.sqrt(2)
    before, after = (stats.kurtosis(values, fisher=False) for values in (x, pairs))
    assert bounds.paired_kurtosis(before) == pytest.approx(after)
