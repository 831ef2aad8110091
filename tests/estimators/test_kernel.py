"""RobustKernelPCA against its references, and on awkward inputs."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles
from sklearn.decomposition import KernelPCA
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel, sigmoid_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import CENTERS, ESTIMATORS, SHARED_DATA, assert_close, planted, shared_table

from steadypca import PCAOutlierDetector, RobustKernelPCA, RobustPCA, SetAsideWarning

SMALL, NEW = planted(120), planted(20, seed=1)


def classical(n_components=2, **parameters):
    return RobustKernelPCA(n_components, estimator="empirical", **parameters)


def assert_close_up_to_sign(scores, expected, tolerance):
    assert_close(scores * np.sign((scores * expected).sum(axis=0)), expected, tolerance)


def cauchy(x, y, width):
    return 1 / (1 + (x - y) @ (x - y) / width)


@pytest.mark.parametrize(
    "kernel",
    [
        {"kernel": "linear"},
        {"kernel": "cosine"},
        {"kernel": "rbf", "gamma": 0.01},
        {"kernel": "rbf", "gamma": 1e-5},
        {"kernel": "poly", "gamma": 0.01, "degree": 2, "coef0": 2},
        {"kernel": "sigmoid", "gamma": 0.002, "coef0": 0.5},
        {"kernel": cauchy, "kernel_params": {"width": 50}},
    ],
    ids=["linear", "cosine", "rbf", "wide rbf", "poly", "sigmoid", "callable"],
)
def test_empirical_is_scikit_learns_kernel_pca(kernel):
    X, new = SMALL + 3, NEW + 3
    ours, theirs = classical(3, **kernel).fit(X), KernelPCA(3, **kernel).fit(X)
    assert_close_up_to_sign(ours.transform(new), theirs.transform(new), 1e-6)
    assert_close(ours.eigenvalues_, theirs.eigenvalues_, 1e-8)
    assert (ours.solver_, ours.missed_variance_) == ("exact", 0)


@pytest.mark.parametrize("center", CENTERS)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_linear_kernel_gives_robust_pca(estimator, center):
    X, settings = planted(120, degrees=4) + 1, {"estimator": estimator, "center": center}
    expected = RobustPCA((2, 3), **settings).fit(X).transform(NEW)
    named = RobustKernelPCA((2, 3), kernel="linear", **settings).fit(X)
    assert_close(named.transform(NEW), expected)
    # The same kernel, but known only by its values.
    given = RobustKernelPCA((2, 3), kernel="precomputed", **settings).fit(X @ X.T)
    assert_close_up_to_sign(given.transform(NEW @ X.T), expected, 1e-6)


@pytest.mark.parametrize("kernel", ["laplacian", "chi2", "additive_chi2"])
def test_kernels_that_kernel_pca_takes_only_as_matrices(kernel):
    X, new = np.abs(SMALL), np.abs(NEW)
    ours = classical(3, kernel=kernel).fit(X)
    K = pairwise_kernels(np.vstack([X, new]), X, kernel, filter_params=True, gamma=ours.gamma_)
    theirs = KernelPCA(3, kernel="precomputed").fit(K[:120])
    assert_close_up_to_sign(ours.transform(new), theirs.transform(K[120:]), 1e-6)


def test_shares_are_of_the_whole_variance_in_feature_space():
    pca = classical().fit(SMALL)
    assert pca.gamma_ == pytest.approx(1 / np.median(pdist(SMALL, "sqeuclidean")))
    K = rbf_kernel(SMALL, gamma=pca.gamma_)
    total = (np.trace(K) - K.sum() / len(K)) / (len(K) - 1)
    assert_close(pca.explained_variance_ratio_, pca.transform(SMALL).var(axis=0, ddof=1) / total)


@pytest.mark.parametrize("estimator", ["adaptive", "empirical"])
@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_an_offset_or_a_change_of_units_changes_nothing(kernel, estimator):
    pca = RobustKernelPCA(2, kernel=kernel, estimator=estimator)
    expected = pca.fit_transform(SMALL)
    assert_close(pca.fit_transform(SMALL + 1e9), expected, 1e-6)
    assert_close(pca.fit_transform(SMALL * 1e-100), expected, 1e-6)
    assert_close(pca.fit_transform(SMALL * 1e100), expected, 1e-6)
    assert_close(pca.fit_transform((SMALL + 1e4).astype(np.float32)), expected, 1e-3)


@pytest.mark.parametrize("kernel", ["cosine", "poly", "sigmoid"])
@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_kernels_of_inner_products_have_no_units_either(kernel, factor):
    pca = RobustKernelPCA(2, kernel=kernel)
    assert_close(pca.fit_transform(SMALL * factor), pca.fit_transform(SMALL), 1e-6)


def test_distances_within_a_far_group_do_not_cancel():
    X = np.vstack([SMALL, NEW + 1e8])
    K = np.exp(-0.01 * cdist(X, X, "sqeuclidean"))
    expected = classical(4, kernel="precomputed").fit(K).explained_variance_
    assert_close(classical(4, gamma=0.01).fit(X).explained_variance_, expected, 1e-6)


@pytest.mark.parametrize("cell", [1e12, 1e300])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_one_huge_cell_is_set_aside(kernel, cell):
    X = SMALL.copy()
    X[7, 2] = cell
    with pytest.warns(SetAsideWarning, match="row 7"):
        pca = RobustKernelPCA(2, kernel=kernel).fit(X)
    clean = RobustKernelPCA(2, kernel=kernel).fit(np.delete(X, 7, axis=0))
    assert_close(pca.transform(NEW), clean.transform(NEW), 0.05)


def test_scale_keeps_the_origin_that_a_polynomial_kernel_sees():
    X = SMALL + 5
    scores = classical(kernel="poly", scale=True).fit_transform(X)
    assert_close(scores, classical(kernel="poly").fit_transform(X / X.std(axis=0, ddof=1)), 1e-8)


def test_rows_that_mostly_tie_still_set_a_bandwidth():
    X = SMALL * (np.arange(120) % 5 == 0)[:, None]
    assert RobustKernelPCA(2).fit(X).explained_variance_.min() > 1e-3


@pytest.mark.parametrize("precomputed", [False, True])
def test_components_past_the_rank_of_float32_data_are_dropped(precomputed):
    X = (SMALL[:, :3] @ np.random.default_rng(0).normal(size=(3, 8))).astype(np.float32)
    pca = classical(6, kernel="precomputed" if precomputed else "linear")
    scores = pca.fit_transform(X @ X.T if precomputed else X)
    assert scores.dtype == np.float32
    assert_close_up_to_sign(scores, RobustPCA(3, estimator="empirical").fit_transform(X), 1e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_indefinite_kernel_reports_its_negative_mass(estimator):
    X = SMALL[:60]
    pca = RobustKernelPCA(2, kernel="sigmoid", estimator=estimator).fit(X)
    centring = np.eye(60) - 1 / 60
    values = np.linalg.eigvalsh(centring @ sigmoid_kernel(X, gamma=pca.gamma_) @ centring)
    assert pca.negative_mass_ == pytest.approx(-values[values < 0].sum() / np.abs(values).sum())
    assert np.isfinite(pca.transform(NEW)).all()
    assert any("indefinite" in reason for reason in pca._unproved())


def test_minus_half_the_squared_distances_give_plain_pca():
    pca = classical(kernel="precomputed").fit(-cdist(SMALL, SMALL, "sqeuclidean") / 2)
    expected = RobustPCA(2, estimator="empirical").fit(SMALL).transform(NEW)
    assert_close_up_to_sign(pca.transform(-cdist(NEW, SMALL, "sqeuclidean") / 2), expected, 1e-9)
    assert pca.negative_mass_ == 0


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_overwriting_the_training_rows_changes_no_score(kernel):
    X = SMALL.copy()
    pca = RobustKernelPCA(2, kernel=kernel).fit(X)
    scores = pca.transform(NEW)
    X[:] = 0
    assert_array_equal(pca.transform(NEW), scores)
    assert_close(pca.transform(NEW[3:4]), scores[3:4])


def test_signs_do_not_depend_on_the_order_of_the_rows():
    expected = classical(5).fit(SMALL).transform(NEW)
    for seed in range(5):
        shuffled = np.random.default_rng(seed).permutation(SMALL)
        assert_close(classical(5).fit(shuffled).transform(NEW), expected, 1e-7)


@pytest.mark.parametrize("precomputed", [False, True])
def test_weights_are_frequencies(precomputed):
    counts = np.arange(120) % 3
    expected = classical(gamma=0.01).fit(np.repeat(SMALL, counts, axis=0)).explained_variance_
    pca = classical(gamma=0.01, kernel="precomputed" if precomputed else "rbf")
    pca.fit(rbf_kernel(SMALL, gamma=0.01) if precomputed else SMALL, sample_weight=counts)
    assert_close(pca.explained_variance_, expected)


def test_a_missing_cell_is_filled_from_the_other_columns():
    X, new = SMALL.copy(), NEW.copy()
    X[::10, 1] = new[:, 1] = np.nan
    pca = RobustKernelPCA(2).fit(X)
    filled, at_mean, true = (pca.transform(rows) for rows in (new, np.nan_to_num(new), NEW))
    assert np.linalg.norm(filled - true) < np.linalg.norm(at_mean - true) / 2


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_residuals_are_true_distances_in_feature_space(kernel):
    X, new = SMALL, np.vstack([NEW, np.full(6, 22)])
    if kernel == "precomputed":
        X, new = (rbf_kernel(rows, SMALL, gamma=0.01) for rows in (X, new))
    pca = classical(kernel=kernel, center=False).fit(X)
    sample, axes = pca._embed(pca._table(new, fitting=False))
    residuals = sample.map(lambda block: block.squared_residuals(axes, block.project(axes)))
    assert_close(residuals, 1 - np.square(pca.transform(new)).sum(axis=1), 1e-7)
    assert residuals[-1] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(("columns", "cut"), [(6, "auto"), (6, 2), (2, "auto"), (2, 2)])
def test_a_new_row_that_is_far_in_a_constant_column_is_an_outlier(columns, cut):
    X, new = np.split(np.column_stack([planted(320, columns), np.zeros(320)]), [300])
    new[0, -1] = 1e6
    labels = PCAOutlierDetector(cut, pca=RobustKernelPCA()).fit(X).predict(new)
    assert labels[0] == -1
    assert (labels[1:] == 1).mean() > 0.8


def test_a_certificate_is_proved_only_for_a_given_bandwidth():
    assert RobustKernelPCA(2, gamma=0.01).fit(SMALL).certificate(SMALL, kurtosis=9).proved
    assert "bandwidth was fitted" in str(RobustKernelPCA(2).fit(SMALL).certificate(SMALL, 9))


def test_contamination_leaves_out_a_foreign_group():
    X = np.vstack([SMALL, NEW / 8 + 30])
    pca = RobustKernelPCA(2, contamination=0.2).fit(X)
    assert not pca.row_weights_[120:].any()
    assert_close(pca.explained_variance_, RobustKernelPCA(2).fit(SMALL).explained_variance_, 0.1)


def test_contamination_keeps_the_edges_of_a_clean_sample():
    assert RobustKernelPCA(2, contamination=0.35).fit(planted(300, 2)).row_weights_.all()


def test_pre_images_take_the_noise_off_a_circle():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 400)
    clean = 50 + np.column_stack([np.cos(angles), np.sin(angles), np.zeros((400, 8))])
    noisy = clean + 0.1 * rng.normal(size=clean.shape)
    pca = RobustKernelPCA(2, whiten=True).fit(noisy[:300])
    restored = pca.inverse_transform(pca.transform(noisy[300:]))
    assert np.square(restored - clean[300:]).mean() < np.square(noisy - clean).mean() / 3


def test_a_component_tells_two_circles_apart():
    X, inner = make_circles(200, factor=0.3, noise=0.05, random_state=0)
    assert_array_equal(RobustKernelPCA(3).fit_transform(X)[:, 2] < 0, inner)


def test_the_default_bandwidth_finds_the_phonemes():
    X = shared_table("phoneme")
    labels = np.loadtxt(SHARED_DATA / "labels" / "phoneme.csv", dtype=str, skiprows=1)
    groups = KMeans(5, n_init=5, random_state=0).fit_predict(RobustKernelPCA(5).fit_transform(X))
    assert adjusted_rand_score(labels, groups) > 0.7


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({"kernel": "precomputed"}, SMALL, "square matrix, but X is 120 x 6"),
        ({"kernel": "precomputed"}, np.tri(4), r"not symmetric: entry \(0, 1\) is 0"),
        ({"kernel": "precomputed"}, np.full((4, 4), np.nan), "NaN"),
        ({"kernel": "precomputed"}, np.ones((4, 4)), "no variance"),
        ({"kernel": "precomputed"}, np.zeros((4, 4)), "no variance"),
        ({"kernel": "precomputed"}, cdist(NEW, NEW), "If it holds distances"),
        ({"kernel": "precomputed", "scale": True}, np.eye(4), "needs columns"),
        ({"kernel": lambda x, y: x[0] * y[1]}, NEW, "not symmetric"),
        ({"kernel": lambda x, y: np.nan}, NEW, "not finite"),
        ({"kernel": "gauss"}, NEW, "kernel='gauss' is not one of"),
        ({"gamma": 0}, NEW, "gamma=0 is not a finite positive"),
        ({"landmarks": 0}, NEW, "landmarks is not"),
        ({"landmarks": np.ones((3, 2))}, NEW, "points with 6 columns"),
        ({}, np.ones((9, 2)), "All rows of X are equal"),
    ],
)
def test_bad_input_is_refused_with_its_cause(parameters, X, message):
    with pytest.raises(ValueError, match=message):
        RobustKernelPCA(**parameters).fit(X)


def test_infinity_in_a_new_row_is_named():
    with pytest.raises(ValueError, match="infinity at row 0, column 0"):
        RobustKernelPCA(2).fit(SMALL).transform(np.r_[np.inf, np.zeros(5)][None])


def expected_failures(model):
    reason = "The check shuffles the weighted rows, and random choices follow the row numbers."
    draws = model.estimator == "adaptive"
    return {"check_sample_weight_equivalence_on_dense_data": reason} if draws else {}


@parametrize_with_checks(
    [RobustKernelPCA(), classical("auto"), RobustKernelPCA(kernel="precomputed")],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)
