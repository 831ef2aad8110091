"""Cuts, ramps, whitening, scaling and the way back."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from support import assert_close, assert_same_fit, largest_angle, planted, rotation

from steadypca import RobustCovariance, RobustPCA

VARIANCES = np.array([10.0, 8, 6, 5, 2, 1])


@pytest.fixture
def exact():
    """A table whose sample covariance has exactly the eigenvalues VARIANCES."""
    X = planted(50)
    return np.linalg.qr(X - X.mean(axis=0))[0] * np.sqrt(49 * VARIANCES) @ rotation(6)


@pytest.mark.parametrize(
    ("cut", "weights"),
    [
        ({"n_components": 3}, [1, 1, 1]),
        ({"n_components": np.int64(2)}, [1, 1]),
        ({"n_components": None}, [1] * 6),
        ({"n_components": 0.6}, [1, 1, 1]),
        ({"n_components": (3, 3)}, [1, 1, 1]),
        ({"n_components": (2, 4)}, [1, 1, 4 / 6, 3 / 6]),
        ({"n_components": (4, 6)}, [1, 1, 1, 1, 2 / 5, 1 / 5]),
        ({"n_components": (1, 4), "ramp": "smooth"}, [1, 7 / 8, 1 / 2, 9 / 32]),
        ({"ramp": (9, 4)}, [1, 4 / 5, 2 / 5, 1 / 5]),
        ({"ramp": (20, 0)}, VARIANCES / 20),
        ({"ramp": (9, 4, "smooth")}, [1, 0.92, 0.32, 0.08]),
        ({"ramp": (lambda t: t / (t + 2), 0.5)}, VARIANCES / (VARIANCES + 2)),
        ({"ramp": (lambda t: max(3 - abs(t - 6), 0), 1)}, [0, 1, 3, 2]),
    ],
)
def test_each_kind_of_cut_weights_the_spectrum_as_stated(exact, cut, weights):
    pca = RobustPCA(estimator="empirical", **cut).fit(exact)
    assert pca.n_components_ == len(pca.get_feature_names_out()) == len(weights)
    assert_close(pca.component_weights_, weights)
    assert_close(pca.explained_variance_, VARIANCES[: len(weights)])


def test_a_soft_cut_ends_at_the_next_eigenvalue(table, estimator, center):
    options = {"estimator": estimator, "center": center}
    variances = RobustPCA(None, **options).fit(table).explained_variance_
    pca = RobustPCA((1, 3), **options).fit(table)
    assert_close(pca.component_weights_, (variances[:3] - variances[3]) / np.ptp(variances[:4]))
    assert_close(pca.components_ @ pca.components_.T, np.eye(3))
    scores = (table - pca.mean_) @ pca.components_.T * pca.component_weights_
    assert_close(pca.transform(table), scores)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_levels_are_in_the_units_of_the_variances(B, estimator, unit):
    pca = RobustPCA(estimator=estimator, ramp=(40 * unit**2, 5 * unit**2)).fit(B * unit)
    assert_close(pca.component_weights_, [1, (pca.explained_variance_[1] / unit**2 - 5) / 35])


@pytest.mark.parametrize("share", [0.5, 0.9, 0.99])
def test_a_share_keeps_the_fewest_components_that_hold_it(share, estimator):
    X = planted(200, 24, degrees=5)
    pca = RobustPCA(share, estimator=estimator).fit(X)
    assert pca.explained_variance_ratio_[:-1].sum() <= share < pca.explained_variance_ratio_.sum()
    if estimator == "empirical":
        assert pca.n_components_ == PCA(share).fit(X).n_components_


def test_a_ramp_over_tied_eigenvalues_is_finite(estimator):
    X = np.tile(np.vstack([np.eye(4), -np.eye(4)]), (10, 1))
    pca = RobustPCA((1, 3), estimator=estimator).fit(X)
    assert pca.component_weights_[0] == 1
    assert ((pca.component_weights_ >= 0) & (pca.component_weights_ <= 1)).all()


def test_without_a_gap_the_soft_map_moves_less_than_the_hard_one():
    samples = np.random.default_rng(0).standard_normal((8, 500, 20)) / np.arange(1, 21) ** 0.5

    def movement(cut):
        fits = [RobustPCA(cut).fit(X) for X in samples]
        maps = np.array([f.components_.T * f.component_weights_ @ f.components_ for f in fits])
        return np.linalg.norm(maps[1:] - maps[:-1], 2, axis=(1, 2)).mean()

    assert movement((3, 10)) < movement(6)


def test_whitening_precedes_the_ramp_and_only_it_is_undone(table, estimator):
    plain, white = (
        RobustPCA((1, 3), estimator=estimator, whiten=w).fit(table) for w in (False, True)
    )
    assert_close(white.transform(table), plain.transform(table) / plain.explained_variance_**0.5)
    soft_map = plain.components_.T * plain.component_weights_ @ plain.components_
    for pca in (plain, white):
        rows = pca.inverse_transform(pca.transform(table))
        assert_close(rows, (table - pca.mean_) @ soft_map + pca.mean_)


def test_whitened_classical_scores_have_unit_covariance(table):
    scores = RobustPCA(4, estimator="empirical", whiten=True).fit_transform(table)
    assert_close(np.cov(scores.T), np.eye(4))


@pytest.mark.parametrize("options", [{}, {"scale": True, "whiten": True}], ids=str)
def test_all_components_give_the_rows_back(B, estimator, center, options):
    pca = RobustPCA(None, estimator=estimator, center=center, **options)
    assert_close(pca.inverse_transform(pca.fit_transform(B + 3)), B + 3)


def test_all_components_of_a_wide_table_give_its_rows_back(estimator):
    X = planted(20, 40)
    pca = RobustPCA(None, estimator=estimator).fit(X)
    assert_close(pca.components_ @ pca.components_.T, np.eye(20))
    assert_close(pca.inverse_transform(pca.transform(X)), X)


def test_scaled_classical_pca_analyses_the_correlations(table):
    pca = RobustPCA(3, estimator="empirical", scale=True).fit(table)
    assert_close(pca.scale_, table.std(axis=0, ddof=1))
    assert_close(pca.explained_variance_, np.linalg.eigvalsh(np.corrcoef(table.T))[:-4:-1])


def test_scaling_frees_the_fit_from_the_units_of_the_columns(table, estimator, center):
    units = np.geomspace(1e-120, 1e120, table.shape[1])
    fits = [RobustPCA(2, estimator=estimator, center=center, scale=True) for _ in range(2)]
    assert_close(fits[0].fit_transform(table * units), fits[1].fit_transform(table), 1e-6)
    assert_same_fit(*fits, 1e-6)


def test_a_gram_operator_sees_the_mean(table, estimator):
    mean = 100 * rotation(table.shape[1])[-1]
    pca = RobustPCA(1, estimator=estimator, center=False).fit(table + mean)
    assert_array_equal(pca.mean_, 0)
    assert largest_angle(pca.components_, mean) < 2
    assert_allclose(pca.explained_variance_, mean @ mean, rtol=0.05)


def test_the_two_classes_give_one_estimate(table, estimator, center):
    pca = RobustPCA(None, estimator=estimator, center=center).fit(table)
    fit = RobustCovariance(estimator=estimator, center=center).fit(table)
    assert_close(fit.covariance_, pca.components_.T * pca.explained_variance_ @ pca.components_)
    assert_close(fit.covariance_ @ fit.precision_ @ fit.covariance_, fit.covariance_, 1e-7)
    assert_array_equal(fit.covariance_, fit.covariance_.T)
    assert_allclose(fit.location_, pca.mean_)
    assert_close(fit.row_weights_, pca.row_weights_)
    assert ((pca.row_weights_ >= 0) & (pca.row_weights_ <= 1)).all()


def test_the_precision_is_the_same_whether_stored_or_not(table):
    stored, lazy = (RobustCovariance(store_precision=flag).fit(table) for flag in (True, False))
    assert lazy.precision_ is None
    assert_close(lazy.get_precision(), stored.precision_, 1e-7)
