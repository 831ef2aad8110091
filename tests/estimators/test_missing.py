"""Missing cells: the fit keeps the variances, and new rows get their conditional means."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import multivariate_normal
from support import assert_close, assert_same_fit, largest_angle, planted, rotation

from steadypca import RobustCovariance, RobustPCA, SetAsideWarning
from steadypca.samples import Chunks, InMemory
from steadypca.screen import Expected, FactorModel


def holed(X, share=0.25, seed=1):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def decaying(rows, columns, degrees=None):
    """Variances 1, 1/2, 1/3, ... along random axes: there is no noise floor."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns)) / np.sqrt(np.arange(1, columns + 1))
    if degrees:
        X /= np.sqrt(rng.chisquare(degrees, (rows, 1)))
    return X @ rotation(columns)


def assert_like_complete(X, incomplete, count=2, **options):
    complete, pca = (RobustPCA(count, **options).fit(rows) for rows in (X, incomplete))
    assert np.abs(pca.explained_variance_ / complete.explained_variance_ - 1).max() < 0.05
    assert abs(pca.total_variance_ / complete.total_variance_ - 1) < 0.05
    return complete, pca


@pytest.mark.parametrize("degrees", [None, 5])
@pytest.mark.parametrize("law", [planted, decaying])
def test_a_quarter_missing_keeps_the_leading_variances(estimator, law, degrees):
    X = law(6000, 12, degrees=degrees)
    complete, pca = assert_like_complete(X, holed(X), estimator=estimator)
    assert largest_angle(pca.components_, complete.components_) < 8


@pytest.mark.parametrize(
    "X",
    [planted(150, 300), decaying(300, 400), decaying(4000, 60), planted(3000, 3) @ rotation(9)[:3]],
    ids=["wide", "wide-decaying", "more-factors-than-the-model", "exact-rank"],
)
def test_so_it_does_for_other_shapes(X):
    assert_like_complete(X, holed(X))


def test_so_it_does_under_each_centring_and_scaling(center):
    X = (planted(4000) + 1) * np.logspace(-9, 9, 6)
    complete, pca = assert_like_complete(X, holed(X), center=center, scale=True)
    assert_close(pca.scale_ / complete.scale_, np.ones(6), 0.03)


def test_the_least_variances_are_kept_too_beside_constant_columns():
    X = np.hstack([planted(5000), np.ones((5000, 6))])
    complete, pca = assert_like_complete(X, holed(X))
    assert abs(pca.noise_variance_ / complete.noise_variance_ - 1) < 0.05


def test_indicator_columns_keep_their_variances():
    shares = 0.6 ** np.arange(16)
    X = np.eye(16)[np.random.default_rng(0).choice(16, 8000, p=shares / shares.sum())]
    assert_like_complete(X, holed(X), estimator="empirical")


def bias(X):
    """Four masks that remove each cell once, so that most of their chance cancels."""
    quarters = np.random.default_rng(1).integers(4, size=X.shape)
    tables = [X, *(np.where(quarters == quarter, np.nan, X) for quarter in range(4))]
    complete, *others = (RobustPCA(3).fit(rows).explained_variance_ for rows in tables)
    return np.abs(np.mean(others, axis=0) / complete - 1).max()


def test_shares_that_add_up_to_one_keep_their_variances():
    assert bias(np.random.default_rng(0).dirichlet(4 / np.arange(1, 31), 3000)) < 0.05


def test_the_noise_of_badly_measured_rows_is_not_copied_into_the_components():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 30)) * np.sqrt([16, 10, 6] + [0.5] * 27) @ rotation(30)
    X[::20] += 10 * rng.standard_normal((150, 30))
    assert bias(X) < 0.05


def test_skewed_amounts_keep_their_variances():
    assert bias(np.exp(decaying(6000, 20) * 1.5)) < 0.05


def test_faint_components_of_nearly_collinear_columns_are_kept():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 5)) * 10.0 ** -np.arange(5) @ rotation(80)[:5]
    assert_like_complete(X, holed(X), count=3)


def test_cells_may_be_missing_because_of_other_columns():
    X = planted(20_000)
    incomplete = X.copy()
    incomplete[X[:, 0] > np.quantile(X[:, 0], 0.6), 3:] = np.nan
    complete, pca = assert_like_complete(X, incomplete)
    naive = np.abs(np.nanmean(incomplete, axis=0) - complete.mean_).max()
    assert np.abs(pca.mean_ - complete.mean_).max() < 0.1 * naive


def test_columns_that_are_never_seen_together_are_related_through_the_others():
    X = planted(4000, 20)
    incomplete = X.copy()
    incomplete[:2000, :5] = incomplete[2000:, 15:] = np.nan
    complete, model = (RobustCovariance().fit(rows).covariance_ for rows in (X, incomplete))
    assert_close(model[:5, 15:], complete[:5, 15:], 0.15)


def test_a_column_may_be_absent_from_nearly_all_rows():
    X = planted(30_000)
    incomplete = X.copy()
    incomplete[300:, 2] = np.nan
    complete, model = (RobustCovariance().fit(rows).covariance_ for rows in (X, incomplete))
    assert_close(model[2], complete[2], 0.2)


@pytest.mark.parametrize("rows", [300, 20_000])
def test_one_missing_cell_changes_next_to_nothing(rows):
    X = planted(rows)
    complete = RobustPCA(2).fit(X)
    X[7, 3] = np.nan
    pca = RobustPCA(2).fit(X)
    assert_same_fit(pca, complete, 2 / rows)
    assert (pca.n_missing_, complete.n_missing_) == (1, 0)
    assert np.isnan(X[7, 3])
    assert "imputed" in pca._unproved()[0]


@pytest.mark.parametrize(("factor", "offset"), [(1e-100, 0), (1e100, 0), (1, 1e6)])
def test_units_and_origin_do_not_matter(B, factor, offset):
    X = holed(B)
    pca = RobustPCA(2).fit(X * factor + offset)
    assert_same_fit(pca, RobustPCA(2).fit(X), 1e-4, factor=factor)


def test_the_draws_do_not_depend_on_the_chunks(B):
    X = holed(B)
    chunked = RobustPCA(2).fit(Chunks([X[:1], X[1:1], X[1:299], X[299:]]))
    assert_same_fit(chunked, RobustPCA(2).fit(X), 1e-4)


@pytest.mark.parametrize("value", [1e12, 1e300])
def test_a_wild_cell_is_set_aside_and_reaches_no_other_cell(value):
    X = planted(3000)
    incomplete = holed(X)
    incomplete[17] = [1, np.nan, 1, value, np.nan, 1]
    with pytest.warns(SetAsideWarning):
        _, pca = assert_like_complete(X, incomplete)
    assert_array_equal(pca.set_aside_.rows, [17])


def test_a_wild_cell_that_is_kept_does_not_spread():
    X = planted(3000)
    incomplete = holed(X)
    incomplete[17] = [1, np.nan, 1, 1e12, np.nan, 1]
    assert_like_complete(X, incomplete, estimator="truncated")


def test_contamination_and_missing_cells_combine():
    X = planted(3000)
    mixed = np.vstack([X, 100 + planted(600, seed=1) / 20])
    complete, pca = (RobustPCA(2, contamination=0.25).fit(rows) for rows in (mixed, holed(mixed)))
    assert_close(pca.explained_variance_ / complete.explained_variance_, np.ones(2), 0.1)
    assert pca.n_missing_ == np.isnan(holed(mixed)).sum()


def test_an_empty_row_is_left_out_and_scores_zero(table, estimator):
    table[5] = np.nan
    pca = RobustPCA(2, estimator=estimator).fit(table)
    assert pca.row_weights_[5] == 0
    assert_array_equal(pca.transform(table)[5], 0)
    assert abs(pca.score_samples(table)[5]) < 1e-9
    if estimator == "empirical":
        assert_same_fit(pca, RobustPCA(2, estimator=estimator).fit(np.delete(table, 5, axis=0)))


@pytest.mark.parametrize("count", [1, 2, None])
@pytest.mark.parametrize("scale", [False, True])
def test_new_rows_are_conditioned_on_their_observed_cells(B, count, scale):
    pca = RobustPCA(count, scale=scale).fit(B + 5)
    mean, covariance = pca.mean_, pca.get_covariance()
    rows = holed(B[:30] + 5, 0.4)
    filled, likelihoods = rows.copy(), []
    for row in filled:
        seen = ~np.isnan(row)
        block = covariance[np.ix_(seen, seen)]
        likelihoods.append(multivariate_normal(mean[seen], block).logpdf(row[seen]))
        row[:] = mean + covariance[:, seen] @ np.linalg.solve(block, (row - mean)[seen])
    assert_close(pca.transform(rows), pca.transform(filled), 1e-7)
    assert_close(pca.score_samples(rows), np.array(likelihoods), 1e-7)


def test_rows_of_exactly_low_rank_are_recovered():
    X = planted(300, 3) @ rotation(20)[:3]
    pca = RobustPCA(5).fit(X)
    assert_close(pca.inverse_transform(pca.transform(holed(X))), X, 1e-5)


def test_a_row_transformed_alone_equals_that_row_in_a_batch(table):
    X = holed(table)
    pca = RobustPCA(3)
    batch = pca.fit_transform(X)
    assert_close(np.vstack([pca.transform(row[None]) for row in X[:20]]), batch[:20])


def test_rows_that_are_taken_get_the_same_means_as_in_a_pass(B):
    model = FactorModel(np.zeros(6), np.ones(6), rotation(6)[:2], np.array([60.0, 15.0]))
    X, rows = holed(B), np.array([3, 3, 40, 41])
    assert_close(Expected(InMemory(X), model).take(rows), model.expected(X)[rows], 1e-7)


def test_the_draws_have_the_conditional_covariance():
    model = FactorModel(np.zeros(6), np.ones(6), rotation(6)[:2], np.array([60.0, 15.0]))
    precision = np.linalg.inv(np.eye(6) + model.axes.T * model.strengths @ model.axes)
    missing = np.tile([1.0, 1, 1, 1, 0, 0], (40_000, 1))
    draws = model.scatter(missing, np.arange(len(missing)), seed=0)[:, :4]
    assert_close(draws.T @ draws / len(draws), np.linalg.inv(precision[:4, :4]), 0.03)


@pytest.mark.parametrize(
    "frame",
    [
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.DataFrame(X).astype("Float64"),
        lambda X: pd.DataFrame(X).astype("Float64").astype(object),
        lambda X: pl.DataFrame(X, orient="row").fill_nan(None).cast(pl.Int64),
        np.ma.masked_invalid,
        lambda X: np.where(np.isnan(X), None, X).tolist(),
    ],
    ids=["pandas-int", "pandas-float", "pandas-object", "polars", "masked", "none"],
)
def test_every_librarys_missing_value_counts(B, frame):
    X = holed(np.round(10 * B))
    pca, expected = RobustPCA(2).fit(frame(X)), RobustPCA(2).fit(X)
    assert pca.n_missing_ == np.isnan(X).sum()
    assert_close(pca.transform(frame(X)), expected.transform(X), 1e-5)


def test_infinity_among_missing_cells_is_named(B):
    X = holed(B)
    pca = RobustPCA(2).fit(X)
    X[17, 3:5] = np.nan, np.inf
    for use in (pca.transform, pca.score_samples, RobustPCA().fit):
        with pytest.raises(ValueError, match=r"infinity at row 17, column 4\."):
            use(X)


def test_too_little_to_go_on_is_refused_with_the_cause(B):
    frame = pd.DataFrame(B, columns=list("abcdef"))
    with pytest.raises(ValueError, match="Every cell of column 'c' is missing"):
        RobustPCA().fit(frame.assign(c=np.nan))
    with pytest.raises(ValueError, match="90% of the cells"):
        RobustPCA().fit(holed(planted(1000, 60), 0.9))
    frame.iloc[:150, :3] = frame.iloc[150:, 3:] = np.nan
    with pytest.raises(ValueError, match="relate column 'a' to column 'd'"):
        RobustPCA().fit(frame)
