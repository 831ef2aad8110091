"""What the default does with far rows: signal counts, and errors are set aside openly."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import ESTIMATORS, assert_close, largest_angle, planted, rotation, shared_table

from steadypca import RobustCovariance, RobustPCA, SetAsideWarning


def assert_set_aside(X, rows, **options):
    """Exactly these rows are named, and the fit is that of the others."""
    with pytest.warns(SetAsideWarning, match=rf"\b{len(rows)} rows?\b.*\b{min(rows)}\b") as caught:
        pca = RobustPCA(2, **options).fit(X)
    assert len(caught) == 1
    assert_array_equal(pca.set_aside_.rows, np.sort(rows))
    assert_array_equal(np.flatnonzero(pca.row_weights_ == 0), np.sort(rows))

    others = np.delete(X, rows, axis=0)
    clean = RobustPCA(2, **options).fit(others)
    assert np.abs(pca.mean_ - clean.mean_).max() <= 0.05 * others.std(axis=0).max()
    if options.get("center") != "pairs":  # Other pairs are another sample.
        assert largest_angle(pca.components_, clean.components_) < 2
        assert_allclose(pca.explained_variance_, clean.explained_variance_, rtol=0.05)
    assert_allclose(pca.explained_variance_, clean.explained_variance_, rtol=0.7)
    return pca


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("value", [1e12, -1e300])
def test_one_wild_cell(table, center, value, scale):
    table[17, 3] = value
    assert_set_aside(table, [17], center=center, scale=scale)


def test_a_wild_cell_in_small_units(B):
    X = B * 1e-100
    X[17, 3] = 1e300
    assert_set_aside(X, [17])


@pytest.mark.parametrize("fault", ["sentinel", "sentinel rows", "units", "cluster", "scattered"])
@pytest.mark.parametrize("shape", [(300, 6), (30, 60), (5000, 20)], ids=str)
def test_a_tenth_of_rows_a_hundred_times_beyond_the_rest(shape, fault):
    rng, X = np.random.default_rng(1), planted(*shape)
    rows = rng.choice(len(X), len(X) // 10, replace=False)
    reach = 100 * np.linalg.norm(X, axis=1).max()
    directions = rng.standard_normal(X[rows].shape)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    match fault:
        case "sentinel":
            X[rows, rng.integers(shape[1], size=len(rows))] = -9999
        case "sentinel rows":
            X[rows] = -9999
        case "units":
            X[rows] *= reach / np.linalg.norm(X[rows], axis=1).min()
        case "cluster":
            X[rows] += 1.01 * reach * rotation(shape[1])[0]
        case "scattered":
            X[rows] = reach * directions
    assert_set_aside(X, rows)


def test_remote_rows_are_found_beside_a_skewed_column():
    X = planted(1000)
    X[:, 0] = np.random.default_rng(0).lognormal(0, 1.5, len(X))
    X[:100, 1] += 101 * np.linalg.norm(X, axis=1).max()
    assert_set_aside(X, range(100))


def test_remote_rows_are_found_when_their_distance_is_spread_over_many_columns():
    X = np.random.default_rng(0).standard_normal((500, 400)) * np.r_[8, 4, np.ones(398)]
    X[:50] += 101 * np.linalg.norm(X, axis=1).max() / 400**0.5
    assert_set_aside(X, range(50))


@pytest.mark.parametrize("rows", [300, 5000])
def test_a_hundredth_of_rows_that_no_tail_explains(rows):
    X = planted(rows)
    errors = np.arange(50, rows, 100)
    X[errors, 2] = X[:, 2].std() * np.random.default_rng(1).uniform(30, 60, len(errors))
    assert_set_aside(X, errors)


def test_errors_of_several_sizes_do_not_hide_each_other(B):
    B[:20, 0] = -9999
    B[40, 1], B[41, 2], B[42, 3] = 1e300, 1e12, 1e6
    assert_set_aside(B, [*range(20), 40, 41, 42])


def test_a_sentinel_in_a_column_of_small_units_beside_large_ones(B):
    X = B * [1e6, 1e6, 1, 1, 1, 1]
    X[:15, 4] = -9999
    assert_set_aside(X, range(15), scale=True)


@pytest.mark.parametrize("kind", ["ratings", "counts", "claims", "flag", "constant"])
def test_a_sentinel_in_a_column_of_ties(kind):
    rng, X = np.random.default_rng(1), planted(1000)
    X[:, 0] = {
        "ratings": rng.integers(1, 6, 1000),
        "counts": rng.poisson(0.3, 1000),
        "claims": rng.exponential(5, 1000) * (rng.random(1000) < 0.2),
        "flag": rng.random(1000) < 0.3,
        "constant": 1.0,
    }[kind]
    rows = [5] if kind == "constant" else range(5, 1000, 20)
    X[rows, 0] = 1e12 if kind == "constant" else -9999
    assert_set_aside(X, rows)


def test_the_warning_gives_the_share_of_the_raw_variance_and_points_at_the_caller(B):
    B[17, 3] = 300
    clean, raw = (len(X) * X.var(axis=0).sum() for X in (np.delete(B, 17, axis=0), B))
    for model in (RobustPCA(2), RobustCovariance()):
        with pytest.warns(SetAsideWarning, match=f"{1 - clean / raw:.1%}.*errors='keep'") as caught:
            model.fit(B)
        assert_close(model.set_aside_.share, 1 - clean / raw)
        assert caught[0].filename == __file__


def test_rows_set_aside_are_still_scored(B):
    B[17, 3] = 1e6
    with pytest.warns(SetAsideWarning):
        scores = RobustPCA(2).fit_transform(B)
    assert len(scores) == len(B)
    assert np.abs(scores).max(axis=1).argmax() == 17


@pytest.mark.parametrize(
    "options",
    [{"errors": "keep"}, *({"estimator": name} for name in ESTIMATORS if name != "adaptive")],
    ids=str,
)
def test_errors_count_when_kept_and_under_every_other_estimator(B, options):
    B[::10, 3] = -9999
    pca = RobustPCA(2, **options).fit(B)
    assert len(pca.set_aside_.rows) == 0
    assert pca.row_weights_.min() > 0
    assert largest_angle(pca.components_[0], np.eye(6)[3]) < 1
    assert_allclose(pca.explained_variance_[0], B[:, 3].var(), rtol=0.25)


@pytest.mark.parametrize("distance", [1e6, 1e12, 1e20])
@pytest.mark.parametrize("estimator", ESTIMATORS[:-1])
def test_no_robust_estimator_lets_one_kept_row_make_an_axis(B, estimator, distance):
    clean = RobustPCA(2, estimator=estimator).fit(B)
    B[17] = distance * rotation(6)[-1]
    pca = RobustPCA(2, estimator=estimator, errors="keep").fit(B)
    assert largest_angle(pca.components_, clean.components_) < 5
    if estimator != "catoni":  # By definition it is tuned to the raw fourth moment.
        assert_allclose(pca.explained_variance_, clean.explained_variance_, rtol=0.25)


TAILS = {
    "student": lambda rng, shape: rng.standard_t(4, shape),
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "pareto": lambda rng, shape: rng.pareto(4.5, shape),
    "counts": lambda rng, shape: rng.negative_binomial(0.1, 0.05, shape),
    "claims": lambda rng, shape: rng.lognormal(7, 1, shape) * (rng.random(shape) < 0.03),
    "rare flags": lambda rng, shape: rng.random(shape) < 0.01,
}


@pytest.mark.parametrize("shape", [(100, 5), (3000, 5), (30, 60)], ids=str)
@pytest.mark.parametrize("law", TAILS)
def test_heavy_tails_and_skew_are_not_errors(law, shape):
    warnings.simplefilter("ignore", SetAsideWarning)
    rng = np.random.default_rng(0)
    fits = [RobustPCA(1).fit(TAILS[law](rng, shape)) for _ in range(10)]
    assert sum(len(fit.set_aside_.rows) > 0 for fit in fits) <= 1


@pytest.mark.parametrize("share", [0.004, 0.05, 0.3])
@pytest.mark.parametrize("shape", [(5000, 6), (20_000, 30)], ids=str)
def test_far_values_that_vary_in_a_column_of_ties_are_signal(shape, share):
    rng, X = np.random.default_rng(1), planted(*shape)
    X[:, 0] = rng.gamma(2, 5000, len(X)) * (rng.random(len(X)) < share)
    pca = RobustPCA(1).fit(X)
    assert largest_angle(pca.components_, np.eye(shape[1])[0]) < 1
    assert_allclose(pca.explained_variance_, X[:, 0].var(), rtol=0.3)


@pytest.mark.parametrize(("share", "distance"), [(0.01, 40), (0.03, 25), (0.2, 100)])
def test_a_minority_at_a_plausible_distance_makes_its_axis(share, distance):
    X, axis = planted(2000), rotation(6)[-1]
    X[: int(share * len(X))] += distance * axis
    pca, classical = (RobustPCA(3, estimator=name).fit(X) for name in ("adaptive", "empirical"))
    assert largest_angle(pca.components_, classical.components_) < 2
    assert_allclose(pca.explained_variance_, classical.explained_variance_, rtol=0.1)


@pytest.mark.parametrize("name", ["sp500_20_returns", "nmes_health", "rain_innsbruck"])
def test_real_heavy_tails_keep_all_their_rows(name):
    assert RobustPCA(2).fit(shared_table(name)).row_weights_.min() > 0


def test_gaussian_rows_are_trusted_and_loud_rows_are_not(table):
    assert RobustPCA(2).fit(table).row_weights_.mean() > 0.8
    table[::10] *= 6
    weights = RobustPCA(2).fit(table).row_weights_
    assert np.median(weights[::10]) < 0.25 * np.median(weights)


@pytest.mark.parametrize("factor", [1e3, 1e4, 1e6])
@pytest.mark.parametrize(("rows", "share"), [(2000, 0.08), (2000, 0.1), (50_000, 0.05)])
def test_a_wrong_unit_is_found_in_a_column_that_is_centred_on_zero(rows, share, factor):
    X = planted(rows)
    clean = RobustPCA(2).fit(X)
    X[: int(share * rows), 1] *= factor
    with pytest.warns(SetAsideWarning):
        pca = RobustPCA(2).fit(X)
    assert pca.set_aside_.rows.max() < share * rows
    assert_allclose(pca.explained_variance_, clean.explained_variance_, rtol=0.15)
