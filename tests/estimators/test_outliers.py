"""PCAOutlierDetector: what it flags, and how rarely it is wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import assert_close, planted, rotation, shared_table

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustKernelPCA, RobustPCA
from steadypca.estimators.outliers import outlier_map


def flagged(labels):
    return np.flatnonzero(labels == -1).tolist()


def expected_failures(_):
    reason = "The check shuffles the weighted rows, and random choices follow the row numbers."
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks([PCAOutlierDetector()], expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "rows"), [("octane", [25, 26, *range(36, 40)]), ("hbk", range(1, 15))]
)
def test_the_known_outliers_of_real_tables_for_any_seed(name, rows):
    X = shared_table(name)
    for seed in range(8):
        labels = PCAOutlierDetector(2, random_state=seed).fit_predict(X)
        assert flagged(labels) == [row - 1 for row in rows]


@pytest.mark.parametrize(("degrees", "most"), [(None, 0.025), (5, 0.05)])
@pytest.mark.parametrize(("rows", "columns"), [(25, 5), (40, 200), (400, 10)])
def test_false_alarms_are_rare_in_and_out_of_sample(rows, columns, degrees, most):
    X = planted(12 * rows, columns, degrees=degrees).reshape(12, rows, columns)
    inside, outside, detector = [], [], PCAOutlierDetector(2)
    for old, new in zip(X, np.roll(X, 1, axis=0), strict=True):
        inside.append(detector.fit_predict(old) == -1)
        outside.append(detector.predict(new) == -1)
    assert max(np.mean(inside), np.mean(outside)) <= most


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_with_many_rows_false_alarms_come_at_the_rate_asked_for(rate):
    old, new = np.split(planted(40_000, degrees=5), 2)
    labels = PCAOutlierDetector(2, false_alarm_rate=rate).fit(old).predict(new)
    assert 0.7 * rate < np.mean(labels == -1) < 1.2 * rate


@pytest.mark.parametrize("shift", [70 * rotation(6)[0], 12 * rotation(6)[4]], ids=["in", "across"])
def test_35_percent_of_outliers_do_not_mask_each_other(B, shift):
    B[:105] = 0.3 * B[:105] + shift
    labels = PCAOutlierDetector(2).fit_predict(B)
    assert (labels[:105] == -1).all()
    assert np.mean(labels[105:] == -1) <= 0.025


def test_the_two_distances_are_those_of_the_definition(B):
    detector = PCAOutlierDetector(2, pca=RobustPCA(whiten=True)).fit(B)
    pca, found = detector.pca_, detector.distances(B)
    assert_close(found.score_distances, np.linalg.norm(pca.transform(B), axis=1))
    residuals = B - pca.inverse_transform(pca.transform(B))
    assert_close(found.orthogonal_distances, np.linalg.norm(residuals, axis=1))


def test_a_row_is_judged_the_same_in_any_company(B):
    detector = PCAOutlierDetector(2).fit(B)
    assert_close(detector.score_samples(B[:1]), detector.score_samples(np.r_[B[:1], 50 * B])[:1])


@pytest.mark.parametrize("value", [1e6, 1e300])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("components", [2, None])
def test_a_far_value_in_a_column_that_was_constant(B, components, scale, value):
    X = np.c_[B, np.ones(len(B))]
    detector = PCAOutlierDetector(components, pca=RobustPCA(scale=scale)).fit(X)
    assert detector.predict([[0] * 6 + [1], [0] * 6 + [value]]).tolist() == [1, -1]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounding_is_no_distance(B, dtype):
    X = (B[:, :2] @ B[:2]).astype(dtype)
    found = PCAOutlierDetector(2).fit(X).distances(X)
    assert found.orthogonal_distances.max() < found.orthogonal_limit


def test_contributions_add_up_and_name_the_column():
    X = pd.DataFrame(planted(300, 12), columns=list("abcdefghijkl"))
    X.loc[7, "e"] += 30
    detector = PCAOutlierDetector(2).fit(X)
    parts = detector.contributions(X)
    assert_close(parts.sum(axis=1), detector.score_samples(X) ** 2)
    assert detector.feature_names_in_[parts[7].argmax()] == "e"


def test_weights_set_the_limits_as_repeated_rows_do(B):
    counts = np.where(np.abs(B @ rotation(6)[3]) > 1.5, 1, 4)
    detector = PCAOutlierDetector(2, pca=RobustPCA(estimator="empirical"))
    expected = detector.fit(B.repeat(counts, axis=0)).score_samples(B)
    assert_close(detector.fit(B, sample_weight=counts).score_samples(B), expected)


def test_missing_cells(B):
    B[:60] += 25 * np.sign(rotation(6)[4])
    B[np.random.default_rng(0).random(B.shape) < 0.1] = np.nan
    labels = PCAOutlierDetector(2).fit_predict(B)
    assert (labels[:60] == -1).all()
    assert np.mean(labels[60:] == -1) <= 0.025


def test_a_kernel_finds_the_rows_inside_a_ring():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 400)
    X = np.c_[np.cos(angles), np.sin(angles)] + 0.03 * rng.normal(size=(400, 2))
    X[:10] *= 0.1
    detector = PCAOutlierDetector(4, pca=RobustKernelPCA(kernel="rbf"))
    labels = detector.fit_predict(X)
    assert (labels[:10] == -1).all()
    assert np.mean(labels[10:] == -1) <= 0.025
    with pytest.raises(ValueError, match="not sums over the columns"):
        detector.contributions(X)


def test_a_precomputed_kernel(B):
    B[:60] += 100 * rotation(6)[0]
    detector = PCAOutlierDetector(2, pca=RobustKernelPCA(kernel="precomputed"))
    assert flagged(detector.fit_predict(B @ B.T)[:60]) == list(range(60))
    assert_array_equal(detector.pca_.row_weights_ == 0, np.arange(300) < 60)


def test_curves_with_a_bump_are_flagged_at_the_bump():
    rng, grid = np.random.default_rng(0), np.linspace(0, 1, 60) ** 2
    X = rng.normal(size=(150, 2)) @ np.sin(np.pi * np.outer([1, 2], grid))
    X += 0.05 * rng.normal(size=X.shape)
    X[:30] += np.exp(-(((grid - 0.5) / 0.05) ** 2))
    detector = PCAOutlierDetector(2, pca=RobustFunctionalPCA(grid=grid))
    labels = detector.fit_predict(X)
    assert (labels[:30] == -1).all()
    assert np.mean(labels[30:] == -1) <= 0.025
    assert np.abs(grid[detector.contributions(X[:30]).argmax(axis=1)] - 0.5).max() < 0.05


def test_the_map_of_a_default_fit_shows_a_few_odd_rows(B):
    B[:3] += 12 * rotation(6)[4]
    found = outlier_map(RobustPCA(2).fit(B), B)
    assert found.flagged[:3].all()
    assert found.flagged[3:].mean() <= 0.025


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("support_fraction", 0.5),
        ("false_alarm_rate", 0),
        ("false_alarm_rate", "1%"),
        ("pca", PCA()),
    ],
)
def test_a_bad_parameter_is_named(B, name, value):
    with pytest.raises(ValueError, match=f"^{name}="):
        PCAOutlierDetector(**{name: value}).fit(B)
