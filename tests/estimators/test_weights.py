"""`sample_weight` holds frequencies: a row of weight 3 counts as three equal rows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import assert_close, assert_same_fit, largest_angle, planted

from steadypca import RobustCovariance, RobustPCA, SetAsideWarning


def frequencies(X, most=4):
    return np.random.default_rng(1).integers(0, most + 1, len(X))


@pytest.mark.parametrize("scale", [False, True])
def test_whole_weights_equal_repeated_rows(table, estimator, center, scale):
    weights = frequencies(table)
    options = {"estimator": estimator, "center": center, "scale": scale}
    pca = RobustPCA(2, **options).fit(table, sample_weight=weights)
    repeated = RobustPCA(2, **options).fit(np.repeat(table, weights, axis=0))
    assert_same_fit(pca, repeated)
    assert_close(pca.transform(table), repeated.transform(table))
    assert_close(pca.singular_values_, repeated.singular_values_)


@pytest.mark.parametrize("size", [0.01, 0.7, 40, 1e6, 1e15, 1e200])
def test_weights_of_any_size_give_the_weighted_covariance(table, size):
    weights = size * np.random.default_rng(1).lognormal(2, 1, len(table))
    model = RobustCovariance(estimator="empirical").fit(table, sample_weight=weights)
    biased = np.cov(table.T, aweights=weights / size, ddof=0)
    assert_close(model.covariance_, biased / (1 - 1 / weights.sum()))
    assert_close(model.location_, np.average(table, axis=0, weights=weights))


@pytest.mark.parametrize("size", [0.1, 1, 1e9])
def test_weights_that_change_the_law_move_every_estimator_with_it(estimator, center, size):
    X = planted(6000)
    X[3000:] *= 1.5
    weights = size * np.repeat([0.3, 2.7], 3000)
    pca = RobustPCA(2, estimator=estimator, center=center).fit(X, sample_weight=weights)
    exact = RobustPCA(2, estimator="empirical").fit(X, sample_weight=weights)
    assert np.abs(pca.explained_variance_ / exact.explained_variance_ - 1).max() < 0.08
    assert largest_angle(pca.components_, exact.components_) < 2


def test_a_row_of_weight_zero_is_never_read(B, estimator):
    weights = np.ones(len(B))
    weights[:3] = 0
    expected = RobustPCA(2, estimator=estimator).fit(B[3:])
    B[:3] = np.array([np.inf, np.nan, 1e300])[:, None]
    pca = RobustPCA(2, estimator=estimator).fit(B, sample_weight=weights)
    assert_same_fit(pca, expected)
    assert_array_equal(pca.row_weights_, np.r_[0, 0, 0, expected.row_weights_])
    assert pca.n_missing_ == 0


def test_rows_are_named_by_their_place_in_the_users_table(B):
    weights = 1 + frequencies(B)
    B[200, 3] = 1e12
    with pytest.warns(SetAsideWarning, match="row 200,"):
        assert RobustPCA(2).fit(B, sample_weight=weights).row_weights_[200] == 0
    with pytest.raises(ValueError, match="row 200, column 3"):
        RobustPCA(2, errors="keep").fit(B * np.where(B == 1e12, 1e200, 1), sample_weight=weights)
    B[200, 3] = np.inf
    with pytest.raises(ValueError, match=r"infinity at row 200, column 3\."):
        RobustPCA(2).fit(B, sample_weight=weights)


def test_weights_and_missing_cells_combine(B):
    weights = frequencies(B)
    B[np.random.default_rng(2).random(B.shape) < 0.2] = np.nan
    pca = RobustPCA(2).fit(B, sample_weight=weights)
    assert_same_fit(pca, RobustPCA(2).fit(np.repeat(B, weights, axis=0)), 1e-5)
    assert pca.n_missing_ == np.isnan(B[weights > 0]).sum()


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.full(300, 1 / 300), "adds up to 1"),
        (np.zeros(300), "zero"),
        (np.r_[1, -1, np.ones(298)], "-1.0 at row 1"),
        (np.r_[1, np.nan, np.ones(298)], "nan at row 1"),
        (np.full(300, 1e307), "float64"),
        (np.ones(299), "300 rows"),
    ],
    ids=["shares", "zeros", "negative", "nan", "overflow", "short"],
)
def test_weights_that_are_no_frequencies_are_refused(B, weights, message):
    with pytest.raises(ValueError, match=message):
        RobustPCA(2).fit(B, sample_weight=weights)
