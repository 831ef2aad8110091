"""Functional PCA of whole curves: references, grids, bases and channels."""

import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.integrate import trapezoid
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import assert_close, assert_same_fit, largest_angle, planted, shared_table

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustPCA, SetAsideWarning
from steadypca.samples import Chunks
from steadypca.spaces.curves import grid_from_headers

TECATOR = Path(__file__).parents[2] / "examples" / "data" / "tecator.csv"
EVEN = np.linspace(0, 1, 50)
LOPSIDED = np.r_[np.linspace(0, 0.1, 160, endpoint=False), np.linspace(0.1, 1, 40)]


def sines(times, count=3):
    """The eigenfunctions of Brownian motion on [0, 1]."""
    return 2**0.5 * np.sin(np.outer(np.arange(count) + 0.5, np.pi * times))


def curves(times, rows=200):
    return np.random.default_rng(0).standard_t(5, (rows, 3)) * [4, 2, 1] @ sines(times) + times


def expected_failures(model):
    reason = "The check shuffles the weighted rows, and random choices follow the row numbers."
    draws = model.estimator == "adaptive"
    return {"check_sample_weight_equivalence_on_dense_data": reason} if draws else {}


@parametrize_with_checks(
    [RobustFunctionalPCA(), RobustFunctionalPCA(estimator="empirical", whiten=True)],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_tecator_gives_the_eigenpairs_of_scikit_fda():
    """Recorded with scikit-fda 0.10.1 and multimethod 1.12. Its own weights are Simpson's.

    weights = np.convolve(np.diff(grid), [0.5, 0.5])
    fpca = FPCA(5, _weights=weights).fit(skfda.FDataGrid(X, grid))
    fpca.explained_variance_, fpca.components_.data_matrix[0, [0, 49, 99], 0]
    """
    X, grid = np.loadtxt(TECATOR, delimiter=",", skiprows=1), np.linspace(850, 1050, 100)
    pca = RobustFunctionalPCA(5, grid=grid, estimator="empirical").fit(X)
    theirs = [52.33219551095, 0.4770771404912, 0.1544552174444, 0.05998162844807, 0.00293527686078]
    np.testing.assert_allclose(pca.explained_variance_, theirs, rtol=1e-9)
    assert_close(pca.components_[0, [0, 49, 99]], [0.056089748462, 0.072554548015, 0.073242398849])


def test_brownian_motion_with_student_amplitudes_has_its_known_spectrum(estimator):
    rng, rows = np.random.default_rng(0), 8000
    grid = np.linspace(0, 1, 30) ** 2
    walks = (rng.normal(size=(rows, 30)) * np.sqrt(np.diff(grid, prepend=0))).cumsum(axis=1)
    X = walks * np.sqrt(4 / rng.chisquare(6, (rows, 1)))
    pca = RobustFunctionalPCA(3, grid=grid, estimator=estimator).fit(X)
    # Three standard errors at a kurtosis of 6 are 7.5%.
    known = 1 / (np.pi * np.array([0.5, 1.5, 2.5])) ** 2
    np.testing.assert_allclose(pca.explained_variance_, known, rtol=0.075)
    cosines = trapezoid(pca.eigenfunctions(EVEN) * sines(EVEN), EVEN)
    assert np.abs(cosines).min() > np.cos(np.radians(5))


def test_one_nox_reading_times_30_hardly_turns_the_first_eigenfunction():
    warnings.simplefilter("ignore", SetAsideWarning)  # Only the larger readings become errors.
    X = shared_table("nox_poblenou")
    first = RobustFunctionalPCA().fit(X).components_[0]
    order = np.argsort(X, axis=None)
    for cell in order[np.linspace(0, X.size - 1, 40).astype(int)]:
        spoiled = X.copy()
        spoiled.flat[cell] *= 30
        assert largest_angle(RobustFunctionalPCA().fit(spoiled).components_[0], first) < 3


@pytest.mark.parametrize("grid", [np.linspace(0, 1, 500), LOPSIDED], ids=["fine", "lopsided"])
def test_the_same_curves_on_any_grid_give_the_same_fit(grid, estimator):
    coarse = RobustFunctionalPCA(3, estimator=estimator).fit(curves(EVEN))
    pca = RobustFunctionalPCA(3, grid=grid, estimator=estimator).fit(curves(grid))
    assert_close(pca.explained_variance_, coarse.explained_variance_, 1e-3)
    signs = np.sign(np.vecdot(pca.eigenfunctions(EVEN), coarse.components_))
    assert_close(signs[:, None] * pca.eigenfunctions(EVEN), coarse.components_, 1e-3)
    assert_close(pca.mean_function(EVEN), coarse.mean_, 1e-3)


def test_15_curves_of_5000_points_are_solved_at_size_15():
    grid = np.linspace(0, 1, 5000)
    pca = RobustFunctionalPCA(None).fit(curves(grid, 15))
    assert pca.solver_ == "gram"
    assert np.count_nonzero(pca.explained_variance_) == 3
    assert_close(trapezoid(pca.components_[:, None] * pca.components_, grid), np.eye(15))


def test_scores_are_integrals_and_give_the_curves_back(center):
    X = curves(LOPSIDED) - LOPSIDED
    pca = RobustFunctionalPCA(3, grid=LOPSIDED, center=center).fit(X)
    scores = pca.transform(X)
    assert_close(scores, trapezoid((X - pca.mean_)[:, None] * pca.components_, LOPSIDED))
    assert_close(pca.inverse_transform(scores), X)
    assert_close(pca.inverse_transform(scores, EVEN), curves(EVEN) - EVEN, 1e-4)


@pytest.mark.parametrize("length", [1e-9, 1e18])
@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100])
def test_the_units_of_the_grid_and_of_the_curves_only_scale_the_fit(length, unit):
    reference = RobustFunctionalPCA(3).fit(curves(EVEN))
    pca = RobustFunctionalPCA(3, grid=length * EVEN).fit(unit * curves(EVEN))
    assert_close(pca.explained_variance_, reference.explained_variance_ * length * unit**2)
    assert_close(pca.components_, reference.components_ / length**0.5)


def test_single_precision_keeps_its_components_on_a_grid_in_metres():
    pca = RobustFunctionalPCA(5, grid=1e-7 * EVEN).fit((curves(EVEN) + 100).astype(np.float32))
    assert pca.components_.dtype == np.float32
    assert np.count_nonzero(pca.explained_variance_) == 3


def test_dates_count_in_days():
    days = np.arange(50) ** 2
    pca = RobustFunctionalPCA(2, grid=np.datetime64("2024-01-01") + days.astype("m8[D]")).fit(
        curves(EVEN)
    )
    assert_same_fit(pca, RobustFunctionalPCA(2, grid=days).fit(curves(EVEN)))


def test_a_wild_cell_is_set_aside():
    X = curves(EVEN)
    X[7, 3] = 1e300
    with pytest.warns(SetAsideWarning, match="row 7"):
        pca = RobustFunctionalPCA(2).fit(X)
    assert largest_angle(pca.components_, RobustFunctionalPCA(2).fit(curves(EVEN)).components_) < 1


def test_an_orthonormal_basis_gives_the_pca_of_the_coefficients(table, estimator):
    pca = RobustFunctionalPCA(2, gram=np.eye(table.shape[1]), estimator=estimator).fit(table)
    assert_same_fit(pca, RobustPCA(2, estimator=estimator).fit(table), 1e-6)


@pytest.mark.parametrize("store", [np.asarray, lambda X: Chunks([X[:1], X[1:]])])
def test_coefficients_in_a_redundant_basis_give_the_fit_of_their_curves(store):
    basis = np.vstack([EVEN ** np.arange(5)[:, None], 1 + EVEN])
    coefficients, gram = planted(), trapezoid(basis[:, None] * basis, EVEN)
    pca = RobustFunctionalPCA(None, gram=gram, estimator="truncated").fit(store(coefficients))
    on_grid = RobustFunctionalPCA(5, estimator="truncated").fit(coefficients @ basis)
    assert_close(pca.explained_variance_, on_grid.explained_variance_, 1e-4)
    assert largest_angle(pca.components_[0] @ basis, on_grid.components_[0]) < 0.01
    assert_close(pca.components_ @ gram @ pca.components_.T, np.eye(5), 1e-8)
    back = pca.inverse_transform(pca.transform(store(coefficients)))
    assert_close(back @ basis, coefficients @ basis, 1e-8)


def test_the_inner_product_adds_up_over_channels():
    X = curves(EVEN)
    alone = RobustFunctionalPCA(2).fit(X)
    both = np.stack([X, 2 * X], axis=2)
    pca = RobustFunctionalPCA(2, channel_weights=[1, 2]).fit(both)
    assert_close(pca.explained_variance_, 9 * alone.explained_variance_)
    assert_close(pca.eigenfunctions()[:, :, 0], alone.components_ / 3)
    assert pca.inverse_transform(pca.transform(both), [0.5]).shape == (200, 1, 2)


def test_balanced_channels_do_not_depend_on_their_units():
    X = np.stack([curves(EVEN), curves(EVEN)[::-1]], axis=2)
    pca, other = (
        RobustFunctionalPCA(3, channel_weights="balanced").fit(X * [1, unit]) for unit in (1, 1e-6)
    )
    assert_close(other.explained_variance_ratio_, pca.explained_variance_ratio_)


def test_objects_shaped_like_those_of_scikit_fda_bring_their_grid_or_basis():
    def on(grid):
        return SimpleNamespace(data_matrix=curves(grid)[:, :, None], grid_points=(grid,))

    pca = RobustFunctionalPCA(2).fit(on(LOPSIDED))
    assert_same_fit(pca, RobustFunctionalPCA(2, grid=LOPSIDED).fit(curves(LOPSIDED)))
    assert_close(pca.transform(on(LOPSIDED)), pca.transform(curves(LOPSIDED)))
    assert_close(pca.transform(on(EVEN)), pca.transform(curves(LOPSIDED)), 1e-3)

    basis = SimpleNamespace(gram_matrix=lambda: 4 * np.eye(6))
    pca = RobustFunctionalPCA(2).fit(SimpleNamespace(coefficients=planted(), basis=basis))
    assert_close(pca.explained_variance_, 4 * RobustPCA(2).fit(planted()).explained_variance_, 1e-6)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"grid": [0, 2, 1, 3, 4, 5]}, "not sorted: 2 at position 1"),
        ({"grid": [0, 1, 1, 3, 4, 5]}, "repeats the point 1"),
        ({"grid": [0, 1, 2]}, "grid has 3 points, but each curve in X has 6"),
        ({"grid": [0, 1, 2, 3, 4, np.nan]}, "grid holds nan"),
        ({"grid": list("abcdef")}, "array of numbers"),
        ({"gram": np.eye(5)}, "6 coefficients"),
        ({"gram": np.tri(6)}, "not symmetric"),
        ({"gram": 1 - np.eye(6) / 2}, "negative eigenvalue"),
        ({"gram": np.eye(6), "grid": np.arange(6)}, "grid applies to curves on a grid"),
        ({"smoothing": 0.1}, "degrees of freedom from 2"),
        ({"channel_weights": [1, 2]}, "each of the 1 channels"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message, B):
    with pytest.raises(ValueError, match=message):
        RobustFunctionalPCA(**parameters).fit(B)


def test_eigenfunctions_are_not_made_up_far_outside_the_grid(B):
    with pytest.raises(ValueError, match="the time 2, far outside the grid"):
        RobustFunctionalPCA(2).fit(B).eigenfunctions([2])


@pytest.mark.parametrize(
    ("headers", "grid"),
    [
        ("850 852.5 1e3", [850, 852.5, 1000]),
        ("-2 -1 0", [-2, -1, 0]),
        ("X850 X850.5", [850, 850.5]),
        ("X.1 X.2 X.10", [1, 2, 10]),
        ("850.5nm 851,5nm", [850.5, 851.5]),
        ("h01 h02 h10", [1, 2, 10]),
        ("day-1 day-2", [1, 2]),
        ("t-2 t-1 t0 t1", [-2, -1, 0, 1]),
        ("NO2_1 NO2_3", [1, 3]),
        ("00:30 1:00 24:00:00", [0.5, 1, 24]),
        ("1970-01-02 1970-01-03T12:00 1970-02", [1, 2.5, 31]),
    ],
)
def test_headers_give_a_grid(headers, grid):
    assert grid_from_headers(headers.split()).tolist() == grid


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        ("h1 h2 fat", "'fat' names no point"),
        ("id 00:30 01:00", "'id' names no point"),
        ("a1 a2 b3", "'b3' names no point"),
        ("height weight", "'height' names no point"),
        ("h2 h1", "not sorted"),
        ("h1 h01", "repeats the point 1"),
        ("850", "at least two columns"),
    ],
)
def test_headers_that_give_no_grid_are_named(headers, message):
    with pytest.raises(ValueError, match=message):
        grid_from_headers(headers.split())


def test_the_outlier_detector_finds_a_curve_of_another_shape():
    X = curves(EVEN) + 0.1 * np.random.default_rng(1).normal(size=(200, 50))
    X[5] += 0.5 * np.sin(40 * EVEN)
    detector = PCAOutlierDetector(3, pca=RobustFunctionalPCA()).fit(X)
    assert detector.score_samples(X).argmin() == 5
    assert detector.predict(X)[5] == -1
