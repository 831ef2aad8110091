"""Kinds of input on which PCA tools are known to fail, for the classes beside `RobustPCA`."""

import sys
import threading
from functools import partial

import dask.array as da
import numpy as np
import pytest
from joblib import Parallel, delayed, parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.covariance import EmpiricalCovariance
from support import assert_close, planted
from threadpoolctl import threadpool_info

from steadypca import (
    PCAOutlierDetector,
    RobustCovariance,
    RobustFunctionalPCA,
    RobustKernelPCA,
    RobustPCA,
    SetAsideWarning,
)

KINDS = {
    "kernel": partial(RobustKernelPCA, 2),
    "curves": partial(RobustFunctionalPCA, 2),
    "covariance": RobustCovariance,
    "detector": lambda **options: PCAOutlierDetector(2, pca=RobustPCA(**options)),
}
SMALL = planted(80)


@pytest.fixture(params=KINDS)
def make(request):
    return KINDS[request.param]


@pytest.fixture(params=["kernel", "curves"])
def space(request):
    return KINDS[request.param]


def output(model, X):
    """What a fitted model says of each row, without units."""
    if isinstance(model, PCAOutlierDetector):
        return model.score_samples(X)
    if isinstance(model, RobustCovariance):
        return model.mahalanobis(X)
    return model.transform(X) / np.sqrt(model.explained_variance_)


def fitted_output(model, X):
    return output(model.fit(X), X)


@pytest.mark.parametrize(
    ("factor", "offset", "dtype"),
    [(1, 1e9, "f8"), (1, 1e4, "f4"), (1e-100, 0, "f8"), (1e100, 0, "f8")],
)
def test_offsets_and_units_change_nothing(make, estimator, factor, offset, dtype):
    X = (SMALL * factor + offset).astype(dtype)
    reference = (X.astype(float) - offset) / factor  # As storing it rounded it.
    model = make(estimator=estimator)
    tolerance = 1e-3 if dtype == "f4" else 1e-5
    assert_close(fitted_output(model, X), fitted_output(model, reference), tolerance)


@pytest.mark.parametrize("cell", [1e12, 1e300])
@pytest.mark.parametrize("kind", ["kernel", "curves", "covariance"])
def test_one_huge_cell_is_named_and_leaves_the_fit_of_the_other_rows(kind, table, cell):
    table[7, 2] = cell
    clean, model = np.delete(table, 7, axis=0), KINDS[kind]()
    with pytest.warns(SetAsideWarning):
        model.fit(table)
    assert model.set_aside_.rows.tolist() == [7]
    assert_close(output(model, clean), fitted_output(clone(model), clean), 0.1)


@pytest.mark.parametrize("cell", [1e12, 1e300])
def test_the_detector_flags_one_huge_cell_and_no_other_row(table, cell):
    table[7, 2] = cell
    assert np.flatnonzero(PCAOutlierDetector(2).fit_predict(table) < 0).tolist() == [7]


def mostly_zero(kind, share=0.6):
    rng, X = np.random.default_rng(1), planted(1000)
    if kind == "one-hot":
        return np.eye(6)[rng.choice(6, 1000, p=[0.6, 0.2, 0.08, 0.05, 0.04, 0.03])]
    if kind == "signs":
        return X > 0
    X[rng.random(1000) < share, 0 if kind == "column" else slice(None)] = 0
    return X


@pytest.mark.parametrize("kind", ["column", "rows", "one-hot"])
def test_mostly_zero_columns_keep_their_variance(estimator, kind):
    X = mostly_zero(kind)
    model = RobustCovariance(estimator=estimator).fit(X)
    assert_allclose(model.covariance_.diagonal(), X.var(axis=0), rtol=0.15)
    curves = RobustFunctionalPCA(2, estimator=estimator).fit(X)
    assert_allclose(curves.total_variance_, np.trapezoid(X.var(axis=0), dx=0.2), rtol=0.15)


@pytest.mark.parametrize("kind", ["column", "rows", "one-hot", "signs"])
def test_ties_do_not_make_outliers_of_the_other_rows(kind):
    assert np.mean(PCAOutlierDetector(2).fit_predict(mostly_zero(kind)) < 0) <= 0.025


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("share", [0.3, 0.45, 0.6, 0.8])
def test_rows_of_zeros_leave_the_bulk_its_other_rows(share, store):
    X = mostly_zero("rows", share)
    X[:50] = planted(50, seed=1) + 60
    pca = RobustPCA(2, contamination=0.35).fit(store(X))
    assert_array_equal(pca.row_weights_ == 0, np.arange(len(X)) < 50)


def test_redundant_columns_add_no_rank_and_no_whitened_noise(estimator):
    X = np.c_[SMALL, np.full(len(SMALL), 0.1), SMALL[:, 0] + SMALL[:, 1]]
    options = {"estimator": estimator, "whiten": True}
    assert RobustKernelPCA(None, kernel="linear", **options).fit(X).n_components_ == 6
    curves = RobustFunctionalPCA(None, **options).fit(X)
    assert_array_equal(curves.explained_variance_ > 0, [True] * 6 + [False] * 2)
    assert_array_equal(curves.transform(X)[:, 6:], 0)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.ones((50, 4)), "All rows of X are equal"),
        (SMALL[:1], "1 sample"),
        (SMALL[:0], "0 sample"),
        (np.vstack([SMALL, np.full(6, np.inf)]), "infinity at row 80"),
        (SMALL + 1j, "Complex"),
    ],
    ids=["equal", "one", "none", "infinity", "complex"],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(make, estimator, X, cause):
    with pytest.raises(ValueError, match=cause):
        make(estimator=estimator).fit(X)


@pytest.mark.parametrize(
    "X", [SMALL[:2], SMALL[:, :1], planted(15, 30)], ids=["two", "one", "wide"]
)
def test_two_rows_one_column_and_wide_tables_give_a_fit(make, estimator, X):
    model = make(estimator=estimator)
    if hasattr(model, "n_components"):
        model.set_params(n_components=1)
    result = fitted_output(model, X)
    assert np.isfinite(result).all()
    assert result.any()


STORED = {
    "int64": (100 * SMALL).astype(np.int64) + 10**10,
    "uint8": (3 * SMALL + 128).astype(np.uint8),
    "bool": SMALL > 0,
    "column-major": np.asfortranarray(SMALL),
}


@pytest.mark.parametrize("storage", STORED)
def test_storage_changes_nothing_and_is_never_written_to(make, storage):
    X = STORED[storage]
    X.flags.writeable = False
    copy = np.array(X, dtype=float, order="C")
    assert_close(fitted_output(make(), X), fitted_output(make(), copy), 1e-6)


def test_white_noise_gives_the_exact_decomposition():
    X = np.random.default_rng(0).standard_normal((800, 200))
    exact = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:5] ** 2 / 799
    for pca in RobustKernelPCA(kernel="linear"), RobustFunctionalPCA(gram=np.eye(200)):
        scores = pca.set_params(n_components=5, estimator="empirical").fit_transform(X)
        assert_close(pca.explained_variance_, exact)
        assert_array_equal(scores, pca.fit(X).transform(X))


def test_tied_loadings_of_curves_get_the_same_signs_in_any_row_order():
    X, rng = np.c_[SMALL[:, 0], SMALL[:, 1] / 10, -SMALL[:, 0]], np.random.default_rng(0)
    fits = (RobustFunctionalPCA(1).fit(rng.permutation(X)) for _ in range(40))
    assert {tuple(np.sign(pca.components_[0, ::2])) for pca in fits} == {(1, -1)}


def test_sorted_rows_give_the_variances_of_shuffled_ones(space, estimator):
    X = planted(1000 if space is KINDS["curves"] else 120)
    pca, ordered = space(estimator=estimator), X[np.argsort(X[:, 0])]
    assert_close(pca.fit(ordered).explained_variance_, pca.fit(X).explained_variance_, 0.15)


def test_asking_for_more_components_changes_no_share(space, estimator):
    few, many = (space(estimator=estimator).set_params(n_components=k).fit(SMALL) for k in (2, 6))
    assert_close(few.explained_variance_ratio_, many.explained_variance_ratio_[:2], 1e-6)
    assert many.explained_variance_ratio_.sum() <= 1 + 1e-9


def test_one_row_alone_scores_as_within_a_batch(make, table):
    model = make().fit(table)
    assert_close(output(model, table[7:8]), output(model, table)[7:8], 1e-9)


def test_fits_in_a_process_pool_keep_to_its_limit_on_threads():
    def most_threads():
        """The threads that small fits start, and for a long one the most at once and in BLAS."""
        seen = []

        def look(*_):
            sys.setprofile(None)
            blas = max(pool["num_threads"] for pool in threadpool_info())
            seen.append((threading.active_count() - idle, blas))

        idle = threading.active_count()
        threading.setprofile(look)
        for model in RobustPCA(2), RobustKernelPCA(2), PCAOutlierDetector(2):
            model.fit(np.random.default_rng(0).normal(size=(100, 6)))
        small = len(seen)
        RobustPCA(2).fit_transform(np.random.default_rng(0).normal(size=(100_000, 6)))
        threading.setprofile(None)
        return small, max(seen)

    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(2)(delayed(most_threads)() for _ in range(2))
    assert results == [(0, (1, 1))] * 2


@pytest.mark.parametrize("store", [sparse.csr_array, partial(da.from_array, chunks=30)])
def test_a_covariance_measures_rows_in_the_storage_that_it_was_fitted_to(store):
    X = np.random.default_rng(0).poisson(np.exp(SMALL / 6)) + 10**6 * np.eye(6)[5]
    model = RobustCovariance().fit(store(X))
    assert_close(model.mahalanobis(store(X)), EmpiricalCovariance.mahalanobis(model, X), 1e-6)
    assert_close(model.score(store(X)), EmpiricalCovariance.score(model, X), 1e-6)


def test_a_covariance_puts_a_huge_cell_at_infinity_and_names_a_missing_one(B):
    model = RobustCovariance().fit(B)
    B[7, 2] = 1e300
    assert np.flatnonzero(np.isinf(model.mahalanobis(B))).tolist() == [7]
    assert model.score(B) == -np.inf
    B[7, 2] = np.nan
    with pytest.raises(ValueError, match=r"\(NaN\) at row 7, column 2"):
        model.mahalanobis(B)
