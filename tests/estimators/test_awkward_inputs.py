"""Kinds of input on which PCA tools are known to fail."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from support import assert_close, assert_same_fit, largest_angle, planted
from threadpoolctl import threadpool_info, threadpool_limits

from steadypca import RobustCovariance, RobustPCA


@pytest.fixture
def fit(estimator):
    return lambda X, k=2, **options: RobustPCA(k, estimator=estimator, **options).fit(X)


@pytest.mark.parametrize("center", [True, "pairs"])
@pytest.mark.parametrize(("offset", "dtype"), [(1e9, "f8"), (1e4, "f4")])
def test_a_large_offset_cancels_nowhere(fit, table, center, offset, dtype):
    X = (table + offset).astype(dtype)
    table = X.astype(float) - offset  # As storing it rounded it.
    pca, reference = fit(X, center=center), fit(table, center=center)
    assert_same_fit(pca, reference, 1e-6)
    assert_close(pca.transform(X), reference.transform(table), offset * np.finfo(dtype).eps)


@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_extreme_units_change_only_the_variances(fit, table, center, factor):
    pca, reference = (fit(X, center=center, whiten=True) for X in (table * factor, table))
    assert_same_fit(pca, reference, 1e-6, factor=factor)
    assert_close(pca.transform(table * factor), reference.transform(table), 1e-6)


def test_columns_in_very_different_units_all_keep_their_variance(fit):
    deviations = np.array([1e9, 1e3, 1, 1e-6])
    X = np.random.default_rng(0).standard_normal((8000, 4)) * deviations
    assert_allclose(fit(X, 4).explained_variance_, deviations**2, rtol=0.2)


def test_the_default_fits_any_mixture_of_units():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((40, 20)) * 10.0 ** rng.integers(-8, 8, 20)
        assert 0.5 < RobustPCA(2).fit(X).explained_variance_[0] / X.var(axis=0).max() < 2


@pytest.mark.parametrize("centred", [True, False])
def test_one_large_column_leaves_the_other_components_exact(table, centred):
    table[:, 3] *= 1e8
    pca = RobustPCA(3, estimator="empirical", center=centred).fit(table)
    exact = np.linalg.svd(table - centred * table.mean(axis=0), compute_uv=False)
    assert_allclose(pca.singular_values_, exact[:3], rtol=1e-6)
    assert_close(pca.components_ @ pca.components_.T, np.eye(3), 1e-6)


@pytest.mark.parametrize("stored", [True, False])
def test_distances_do_not_depend_on_the_units_of_a_column(B, stored):
    model = RobustCovariance(estimator="empirical", store_precision=stored)
    X = B * [1, 1, 1, 1e9, 1, 1]
    assert_close(model.fit(X).mahalanobis(X), model.fit(B).mahalanobis(B), 1e-5)


def mostly_zero(kind):
    rng, X = np.random.default_rng(1), planted(1000)
    if kind == "one-hot":
        return np.eye(6)[rng.choice(6, 1000, p=[0.6, 0.2, 0.08, 0.05, 0.04, 0.03])]
    X[rng.random(1000) < 0.6, 0 if kind == "column" else slice(None)] = 0
    return X


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("kind", ["column", "rows", "one-hot"])
def test_mostly_zero_columns_keep_their_variance(fit, kind, scale):
    X = mostly_zero(kind)
    pca = fit(X, None, scale=scale)
    assert_allclose(pca.get_covariance().diagonal(), X.var(axis=0), rtol=0.15)
    if scale:
        assert_allclose(pca.scale_, X.std(axis=0), rtol=0.05)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("dtype", "offset"), [("f8", 0), ("f8", 1e9), ("f4", 100)])
def test_redundant_columns_add_no_rank_and_no_whitened_noise(fit, B, scale, dtype, offset):
    X = B + offset
    X = np.c_[X, np.full(len(B), 0.1), X[:, 0] + X[:, 1]].astype(dtype)
    pca = fit(X, None, scale=scale, whiten=True)
    assert_array_equal(pca.explained_variance_ > 0, [True] * 6 + [False] * 2)
    assert_array_equal(pca.transform(X)[:, 6:], 0)
    assert_close(pca.components_ @ pca.components_.T, np.eye(8), 1e-6)


@pytest.mark.parametrize(("dtype", "offset"), [("f8", 0), ("f8", 1e9), ("f4", 100)])
def test_the_precision_does_not_invert_rounding_noise(estimator, B, dtype, offset):
    X = B + offset
    X = np.c_[X, X[:, 0] + X[:, 1]].astype(dtype)
    assert np.linalg.norm(RobustCovariance(estimator=estimator).fit(X).precision_, 2) < 2


def test_a_wide_table_of_low_rank(fit, center):
    X = planted(30, 3) @ planted(3, 60)
    assert np.count_nonzero(fit(X, None, center=center).explained_variance_) == 3


def test_two_rows_give_the_line_through_them(fit, B):
    for center in (True, "pairs"):
        pca = fit(B[:2], 1, center=center)
        assert largest_angle(pca.components_, B[0] - B[1]) < 1e-9
        assert_close(pca.explained_variance_[0], B[:2].var(axis=0, ddof=1).sum())
        assert_close(pca.mean_, B[:2].mean(axis=0))


@pytest.mark.parametrize("rows", [2, 3, 5, 9, 12])
def test_a_handful_of_rows_gives_a_fit(fit, center, rows):
    X = planted(rows)
    pca = fit(X, "auto", center=center)
    assert np.isfinite(pca.transform(X)).all()
    assert pca.explained_variance_[0] > 0


def test_one_column(fit, B, center):
    pca = fit(B[:, :1], "auto", center=center)
    assert_close(pca.components_, [[1]])
    assert_close(pca.explained_variance_ratio_, [1])
    assert_allclose(pca.explained_variance_, B[:, 0].var(), rtol=0.25)


def test_equal_rows_have_a_gram_operator(fit):
    pca = fit(np.tile([3.0, 4.0], (50, 1)), center=False)
    assert_close(pca.explained_variance_, [25, 0])
    assert_close(pca.components_[0], [0.6, 0.8])


def test_one_row_that_differs_from_all_the_others_gives_the_axis(fit, center):
    X = np.zeros((50, 3))
    X[7] = [3, 4, 0]
    pca = fit(X, 1, center=center)
    assert_close(pca.components_, [[0.6, 0.8, 0]])
    assert_close(pca.explained_variance_ratio_, [1])


@pytest.mark.parametrize("X", [[[0], [1], [0]], [[0], [1], [1], [0]]], ids=["odd", "even"])
def test_pairs_that_all_tie_give_a_fit_or_say_why_not(fit, X):
    for seed in range(10):
        try:
            outcome = fit(X, 0.9, center="pairs", random_state=seed).explained_variance_[0] > 0
        except ValueError as error:
            outcome = "pairs" in str(error)
        assert outcome


STORAGES = {
    "int64": lambda X: (100 * X).astype(np.int64) + 10**10,
    "uint8": lambda X: (3 * X + 128).astype(np.uint8),
    "bool": lambda X: X > 0,
    "float64": np.array,
    "column-major": np.asfortranarray,
    "strided": lambda X: X[::-1, ::2],
}


@pytest.mark.parametrize("storage", STORAGES)
def test_storage_changes_nothing_and_is_never_written_to(fit, table, storage):
    X = STORAGES[storage](table)
    copy = np.array(X, dtype=float, order="C")
    X.flags.writeable = False
    pca, reference = fit(X, scale=True), fit(copy, scale=True)
    assert_close(pca.transform(X), reference.transform(copy), 1e-6)
    assert_array_equal(X, copy)


def test_writable_input_is_unchanged_and_not_kept(fit, table, center):
    X = table.copy()
    pca = fit(X, center=center, whiten=True)
    scores = pca.transform(X)
    pca.inverse_transform(scores)
    pca.score(X)
    assert_array_equal(X, table)
    X[:] = 0
    assert_array_equal(pca.transform(table), scores)


def test_tied_loadings_get_the_same_signs_in_any_row_order(fit, B):
    X, rng = np.c_[B[:100, 0], -B[:100, 0], B[:100, 1] / 10], np.random.default_rng(0)
    signs = {tuple(np.sign(fit(rng.permutation(X), 1).components_[0, :2])) for _ in range(40)}
    assert signs == {(1, -1)}


@pytest.mark.parametrize("order", ["sorted", "regime change", "periodic"])
def test_the_order_of_rows_matters_only_within_sampling_error(estimator, center, order):
    X = planted(6000, 4)
    if order == "sorted":
        X = X[np.argsort(X[:, 0])]
    else:
        X[slice(3000, None) if order == "regime change" else slice(0, None, 8)] *= [1, 1, 3, 1]
    model = RobustCovariance(estimator=estimator, center=center)
    shuffled = clone(model).fit(np.random.default_rng(0).permutation(X))
    assert_close(model.fit(X).covariance_, shuffled.covariance_, 0.1)


@pytest.mark.parametrize("shape", [(300, 6), (30, 60), (300, 140)], ids=str)
def test_asking_for_more_components_changes_none(fit, estimator, shape):
    if estimator == "catoni":  # It always solves for every axis, at a cost of columns squared.
        shape = np.minimum(shape, 30)
    X = planted(*shape, degrees=5)
    few, every = fit(X), fit(X, None)
    assert_close(few.explained_variance_ratio_, every.explained_variance_ratio_[:2])
    assert_close(few.components_, every.components_[:2])
    assert_allclose(every.explained_variance_ratio_.sum(), 1, rtol=1e-9)
    assert (np.diff(every.explained_variance_) <= 0).all()


def test_one_row_alone_scores_as_within_a_batch(fit, table):
    pca = fit(table, (1, 3), scale=True, whiten=True)
    assert_close(pca.transform(table[7:8]), pca.transform(table)[7:8], 1e-12)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fit_leaves_the_thread_limit_as_it_found_it(threads):
    with threadpool_limits(threads):
        before = threadpool_info()
        RobustPCA(2).fit(planted(40_000))
        with pytest.raises(ValueError, match="equal"):
            RobustPCA(2).fit(np.ones((40_000, 6)))
        assert threadpool_info() == before
