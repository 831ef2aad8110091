"""Agreement with R, with an exact SVD and with each estimator's defining formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from support import assert_close, planted, shared_table

from steadypca import RobustCovariance, RobustPCA

# prcomp(X)$sdev in R 4.2.2.
R_DEVIATIONS = {
    "hbk": [14.93718834, 2.353225019, 1.299299829, 0.9559814466],
    "octane": [0.3642040879, 0.09352036802, 0.03690554646, 0.02728029672],
    "sp500_20_returns": [5.659974235, 3.744744226, 3.352534319, 2.887644141],
}


@pytest.mark.parametrize("name", R_DEVIATIONS)
def test_empirical_matches_prcomp(name):
    X = shared_table(name)
    variances = RobustPCA(4, estimator="empirical").fit(X).explained_variance_
    eigenvalues = np.linalg.eigvalsh(RobustCovariance(estimator="empirical").fit(X).covariance_)
    assert_allclose(np.sqrt([variances, eigenvalues[:-5:-1]]), [R_DEVIATIONS[name]] * 2, rtol=1e-8)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("shape", [(800, 200), (30, 60)], ids=str)
def test_empirical_is_an_exact_svd_even_without_a_gap(shape, whiten):
    X = np.random.default_rng(0).standard_normal(shape) + 3
    pca = RobustPCA(5, estimator="empirical", whiten=whiten).fit(X)
    exact = PCA(5, svd_solver="full", whiten=whiten).fit(X)
    signs = np.sign(np.vecdot(pca.components_, exact.components_))
    assert_close(pca.components_ * signs[:, None], exact.components_)
    assert_close(pca.transform(X) * signs, exact.transform(X))
    for name in ("explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_"):
        assert_close(getattr(pca, name), getattr(exact, name))
    assert_close(pca.noise_variance_, exact.noise_variance_)


def test_the_probabilistic_model_is_scikit_learns(table):
    pca = RobustPCA(2, estimator="empirical").fit(table)
    exact = PCA(2, svd_solver="full").fit(table)
    assert_close(pca.get_covariance(), exact.get_covariance())
    assert_close(pca.score_samples(table), exact.score_samples(table))


def test_empirical_covariance_and_gram_operator(table):
    X = table + 5
    centred = RobustCovariance(estimator="empirical").fit(X)
    gram = RobustCovariance(estimator="empirical", center=False).fit(X)
    assert_close(centred.covariance_, np.cov(X.T))
    assert_close(centred.location_, X.mean(axis=0))
    assert_close(gram.covariance_, X.T @ X / len(X))
    assert not gram.location_.any()


def test_distances_and_likelihood_are_scikit_learns(B):
    ours = RobustCovariance(estimator="empirical", center=False).fit(B)
    theirs = EmpiricalCovariance(assume_centered=True).fit(B)
    assert_close(ours.mahalanobis(B), theirs.mahalanobis(B))
    assert_close(ours.score(B), theirs.score(B))


def test_truncated_pulls_rows_back_to_one_sphere():
    X = planted(degrees=3)
    fit = RobustCovariance(estimator="truncated", center=False).fit(X)
    squares = (X**2).sum(axis=1)
    level = (fit.row_weights_ * squares).max()
    assert level < squares.max()
    assert_close(fit.row_weights_, np.minimum(1, level / squares))
    assert_close(fit.covariance_, (X.T * fit.row_weights_) @ X / len(X))


def test_median_of_means_is_the_geometric_median_of_its_groups():
    X = planted(320, degrees=3)
    fit = RobustCovariance(estimator="median_of_means", center=False).fit(X)
    groups = [X[fit.row_weights_ == weight] for weight in np.unique(fit.row_weights_)]
    assert [len(rows) for rows in groups] == [40] * 8
    # At a geometric median, the unit vectors towards the points cancel.
    pulls = [rows.T @ rows / len(rows) - fit.covariance_ for rows in groups]
    assert np.linalg.norm(sum(pull / np.linalg.norm(pull) for pull in pulls)) < 1e-6


def catoni_by_definition(X):
    def psi(t):
        size = np.minimum(np.abs(t), 1)
        return -np.sign(t) * np.log(1 - size + size**2 / 2)

    def S(p):
        q, u = p**2, 2 * np.log(10) / len(p)
        slope = q.mean() * np.sqrt(u * (1 - u) / q.var()) if q.any() else 0
        return slope and brentq(lambda s: psi(slope * (q / s - 1)).sum(), q.min(), q.max())

    Q = X.T @ X / len(X)
    for _ in range(4):
        axes = np.linalg.eigh(Q)[1]
        Y = (X @ axes).T
        Q = axes @ np.array([[S(a + b) - S(a - b) for a in Y] for b in Y]) @ axes.T / 4
    values, axes = np.linalg.eigh(Q)
    return axes * np.maximum(values, 0) @ axes.T


def test_catoni_follows_its_definition():
    X = planted(100, 4, degrees=3)
    fit = RobustCovariance(estimator="catoni", center=False).fit(X)
    assert_close(fit.covariance_, catoni_by_definition(X), 1e-6)


def mixture_errors(estimator, runs):
    """Squared Frobenius errors on 100 rows, each from N(0, 16 I) with probability 0.05."""
    rng = np.random.default_rng(0)
    M = 0.01 * np.eye(10)
    M[:2, :2] = [[2, 1], [1, 1]]
    root, truth = np.linalg.cholesky(M).T, 0.95 * M + 0.05 * 16 * np.eye(10)
    model = RobustCovariance(estimator=estimator, center=False, store_precision=False)
    for _ in range(runs):
        Z = rng.standard_normal((100, 10))
        X = np.where(rng.random((100, 1)) < 0.05, 4 * Z, Z @ root)
        yield ((model.fit(X).covariance_ - truth) ** 2).sum()


def test_catoni_beats_its_target_on_a_gaussian_mixture():
    errors = np.array(list(mixture_errors("catoni", 200)))
    assert errors.mean() + 2 * errors.std() / len(errors) ** 0.5 < 5.9
