"""Kernel fits in the span of a few landmarks."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse.linalg import eigsh
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer
from support import ESTIMATORS, assert_close, planted

from steadypca import RobustKernelPCA, SetAsideWarning
from steadypca.samples import Chunks
from steadypca.spaces.kernels import space

B = planted()


@pytest.mark.parametrize("degrees", [None, 3])
def test_default_landmarks_keep_the_leading_variances_within_one_percent(degrees):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 20))
    X /= np.sqrt(rng.chisquare(degrees, (2500, 1))) if degrees else 1
    pca = RobustKernelPCA(10, estimator="empirical").fit(X)
    K = KernelCenterer().fit_transform(rbf_kernel(X, gamma=pca.gamma_))
    exact = eigsh(K, 10, v0=X[:, 0], tol=1e-4, return_eigenvectors=False)[::-1]
    assert pca.solver_ == "landmarks"
    assert pca.eigenvalues_ == pytest.approx(exact, rel=0.01)
    assert pca.total_variance_ == pytest.approx(np.trace(K) / 2499, rel=0.02)


@pytest.mark.parametrize("precomputed", [False, True])
def test_the_missed_variance_completes_the_total(precomputed):
    pca = RobustKernelPCA(None, gamma=0.02, estimator="empirical")
    total = pca.fit(B).total_variance_
    pca.set_params(landmarks=10, kernel="precomputed" if precomputed else "rbf")
    pca.fit(rbf_kernel(B, gamma=0.02) if precomputed else B)
    assert (pca.solver_, pca.n_landmarks_, pca.n_components_) == ("landmarks", 10, 10)
    assert pca.explained_variance_.sum() + pca.missed_variance_ == pytest.approx(total)
    assert pca.explained_variance_ratio_.sum() == pytest.approx(1 - pca.missed_variance_ / total)
    assert pca._unproved() == [
        "The bounds cover only the landmarks' span, not the variance outside it."
    ]


def test_a_share_beyond_the_landmarks_is_refused():
    with pytest.raises(ValueError, match="that the landmarks hold"):
        RobustKernelPCA(0.99, landmarks=5).fit(B)


def test_repeated_landmarks_count_once_however_the_kernel_is_given():
    rows = np.tile([3, 1, 4, 15, 9], 4)
    named = RobustKernelPCA(8, gamma=0.01, landmarks=B[rows]).fit_transform(B)
    given = RobustKernelPCA(8, kernel="precomputed", landmarks=rows)
    assert named.shape == (300, 5)
    assert_close(np.abs(given.fit_transform(rbf_kernel(B, gamma=0.01))), np.abs(named), 1e-7)


@pytest.mark.parametrize("center", [True, "pairs"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_recomputed_features_give_the_fit_of_kept_ones(estimator, center, monkeypatch):
    X = planted(2500, degrees=5)
    pca = RobustKernelPCA(3, kernel="poly", landmarks=12, estimator=estimator, center=center)
    kept = pca.fit_transform(X)
    monkeypatch.setattr(space, "KEPT_CELLS", 0)
    assert_close(pca.fit_transform(X), kept, 1e-7)


@pytest.mark.parametrize("columns", [2, 12], ids=["ill conditioned", "well conditioned"])
def test_long_recomputed_features_give_the_fit_of_kept_ones(columns, monkeypatch):
    X = np.random.default_rng(0).standard_t(4, (20_000, columns)) * np.linspace(2, 1, columns)
    pca = RobustKernelPCA(3, landmarks=100)
    kept = pca.fit_transform(X)
    monkeypatch.setattr(space, "KEPT_CELLS", 0)
    assert_close(pca.fit_transform(X), kept, 1e-7)


def test_recomputed_features_of_chunks_leave_out_a_sentinel(monkeypatch):
    X = np.abs(B)
    X[5, 0] = -1e12  # The chi-squared kernel is not defined there.
    pca = RobustKernelPCA(2, kernel="chi2", landmarks=30)
    with pytest.warns(SetAsideWarning):
        expected = pca.fit(X).explained_variance_
    monkeypatch.setattr(space, "KEPT_CELLS", 0)
    with pytest.warns(SetAsideWarning):
        pca.fit(Chunks([X[:1], X[:0], X[1:299], X[299:]]))
    assert_close(pca.explained_variance_, expected, 1e-7)


def test_many_rows_take_landmarks_and_little_memory():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    tracemalloc.start()
    pca = RobustKernelPCA(2).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pca.solver_ == "landmarks"
    assert pca.missed_variance_ < 1e-6
    assert peak < 500e6


def test_an_exact_fit_that_cannot_fit_is_refused_before_it_allocates():
    X = np.random.default_rng(0).normal(size=(1_000_000, 1))
    with pytest.raises(MemoryError, match="1,000,000 x 1,000,000"):
        RobustKernelPCA(2, landmarks="exact").fit(X)
