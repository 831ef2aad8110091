"""Rows are foreign only if they are separate: skew, zeros and classes are the bulk's own."""

import numpy as np
import pytest
from support import planted, rotation, shared_table

from steadypca import PCAOutlierDetector, RobustPCA

ROWS, COLUMNS = 1000, 12


def factors(rng):
    return rng.gamma(0.7, size=(ROWS, 3)) @ rng.gamma(0.5, 2, size=(3, COLUMNS))


LAWS = {
    "skewed": lambda rng: rng.exponential(size=(ROWS, COLUMNS)) * np.geomspace(8, 1, COLUMNS),
    "counts": lambda rng: rng.poisson(factors(rng)),
    "zero rows": lambda rng: factors(rng) * (rng.random((ROWS, 1)) < 0.3),
    "classes": lambda rng: rng.normal(size=(ROWS, COLUMNS)) + 12 * one_hot(rng, COLUMNS, 5),
    "one-hot": lambda rng: np.hstack([one_hot(rng, k, k) for k in (3, 4, 5)]),
    "indicator": lambda rng: np.c_[rng.normal(size=(ROWS, COLUMNS - 1)), rng.random(ROWS) < 0.2],
}


def one_hot(rng, columns, levels):
    return np.eye(columns)[rng.integers(levels, size=ROWS)]


@pytest.fixture(params=LAWS)
def clean(request):
    return LAWS[request.param](np.random.default_rng(0)).astype(float)


@pytest.mark.parametrize("scale", [False, True])
def test_a_clean_table_keeps_its_rows(clean, scale):
    detector = PCAOutlierDetector(2, pca=RobustPCA(scale=scale))
    assert np.mean(detector.fit_predict(clean) == -1) <= 0.05
    assert np.mean(detector.pca_.row_weights_ == 0) <= 0.05


def test_a_far_cluster_is_still_found_beside_it(clean):
    noise = np.random.default_rng(1).normal(size=(200, COLUMNS))
    clean[:200] = clean.std() * (0.1 * noise - 20)
    flagged = PCAOutlierDetector(2).fit_predict(clean) == -1
    assert flagged[:200].all()
    assert flagged[200:].mean() <= 0.05


def test_rows_scattered_far_along_one_axis_need_no_mode():
    X = planted(600, 10)
    shifts = 300 * np.random.default_rng(1).normal(size=120)
    X[:120] += np.outer(shifts, rotation(10)[5])
    masked = RobustPCA(2, contamination=0.25).fit(X).row_weights_ == 0
    assert masked[:120][np.abs(shifts) > 10].all()
    assert masked[120:].mean() <= 0.01


@pytest.mark.parametrize("scale", [False, True])
def test_word_frequencies_are_no_outliers(scale):
    labels = PCAOutlierDetector(2, pca=RobustPCA(scale=scale)).fit_predict(shared_table("spam"))
    assert np.mean(labels == -1) <= 0.05
