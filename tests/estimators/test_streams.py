"""`partial_fit` gives what `fit` on all rows so far would."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from support import assert_close, assert_same_fit, largest_angle, planted, rotation

from steadypca import RobustCovariance, RobustPCA, SetAsideWarning, load
from steadypca.estimators.streams import stream

CAPACITY = 1000


@pytest.fixture(autouse=True)
def _small_buffer(monkeypatch):
    monkeypatch.setattr(stream, "MOST_ROWS", CAPACITY)


def streamed(model, X, size=700, weights=None):
    model = clone(model)
    for start in range(0, len(X), size):
        batch = slice(start, start + size)
        model.partial_fit(X[batch], sample_weight=None if weights is None else weights[batch])
    return model


def assert_alike(pca, reference, degrees=1.0, share=0.03):
    assert largest_angle(pca.components_, reference.components_) < degrees
    assert_close(pca.explained_variance_ / reference.explained_variance_, np.ones(2), share)


def test_within_the_buffer_a_stream_is_the_fit(table, estimator):
    pca = RobustPCA(estimator=estimator)
    assert_same_fit(streamed(pca, table, 7), pca.fit(table), 1e-12)


@pytest.mark.parametrize("size", [1, 333, 10_000])
def test_the_size_of_the_batches_does_not_matter(size):
    X = planted(2600, degrees=4)
    assert_same_fit(streamed(RobustPCA(2), X, size), streamed(RobustPCA(2), X), 1e-12)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_empirical_is_exact(center, scale, weighted):
    X = planted(4000, degrees=4) + np.linspace(0, 30, 4000)[:, None] + 1e6 * center
    X[:, 3] = 5
    weights = np.random.default_rng(0).exponential(size=4000) if weighted else None
    pca = RobustPCA(3, estimator="empirical", center=center, scale=scale)
    ours = streamed(pca, X, weights=weights)
    assert_same_fit(ours, pca.fit(X, sample_weight=weights))
    assert_close(ours.transform(X), pca.transform(X))
    assert_close(ours.singular_values_, pca.singular_values_)


def drifting(kind):
    X = planted(8000, degrees=6)
    if kind == "sorted":
        return X[np.argsort(X[:, 0])]
    if kind == "trend":
        return X + np.outer(np.linspace(-20, 20, len(X)), rotation(6)[4])
    if kind == "louder regime":  # It starts with a few rows at the end of a stretch.
        X[4980:] = 300 * X[4980:, ::-1]
    if kind == "rare cluster":
        X[::250] += 100 * rotation(6)[4]
    return X


@pytest.mark.parametrize("kind", ["steady", "sorted", "trend", "louder regime", "rare cluster"])
@pytest.mark.parametrize("scale", [False, True])
def test_a_drifting_stream_gives_the_fit_to_all_rows(kind, scale):
    X, pca = drifting(kind), RobustPCA(2, scale=scale)
    assert_alike(streamed(pca, X), pca.fit(X), 1.5, 0.05)


def test_every_estimator_agrees_with_its_fit(estimator):
    X, model = planted(4000), RobustCovariance(estimator=estimator)
    ours = streamed(model, X)
    assert_close(ours.covariance_, model.fit(X).covariance_, 0.04)
    assert np.abs(ours.location_ - model.location_).max() < 0.2


def test_heavy_tails_cost_a_stream_less_than_they_cost_classical_pca():
    angles = np.zeros(2)
    for seed in range(4):
        X = planted(5000, 20, degrees=3, seed=seed)
        fits = streamed(RobustPCA(2, errors="keep"), X), RobustPCA(2, estimator="empirical").fit(X)
        angles += [largest_angle(fit.components_, rotation(20)[:2]) for fit in fits]
    assert angles[0] < angles[1] / 2


@pytest.mark.parametrize(
    "cut",
    [
        {},
        {"n_components": 0.9},
        {"n_components": (1, 3)},
        {"n_components": None},
        {"ramp": (30, 5)},
    ],
    ids=str,
)
def test_every_cut(cut):
    X, pca = planted(4000), RobustPCA(**cut)
    assert_close(streamed(pca, X).component_weights_, pca.fit(X).component_weights_, 0.02)


@pytest.mark.parametrize("rows", [np.arange(40, 6000, 400), np.arange(2100, 3100)], ids=len)
def test_errors_are_named_by_their_place_in_the_stream(rows):
    X = planted(6000)
    clean = RobustPCA(2).fit(np.delete(X, rows, axis=0))
    X[rows, 1] = -9999
    pca = streamed(RobustPCA(2), X)
    with pytest.warns(SetAsideWarning, match=f"rows {rows[0]}, {rows[1]}"):
        assert_alike(pca, clean)
    assert_array_equal(pca.set_aside_.rows, rows)
    assert pca.set_aside_.share == pytest.approx(1 - 84 / X.var(axis=0).sum(), abs=1e-3)


def test_missing_cells_and_a_sensor_that_is_out_for_a_while():
    X = planted(5000)
    complete = RobustPCA(2).fit(X)
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    X[2000:3200, 0] = np.nan
    X = np.vstack([np.full((600, 6), np.nan), X])
    pca = streamed(RobustPCA(2), X)
    assert_alike(pca, complete, 2, 0.05)
    assert pca.n_missing_ == np.isnan(X).sum()


def test_stretches_that_are_constant_or_weightless():
    X, weights = planted(5000), np.ones(5000)
    X[:1200], weights[3000:4100] = 0, 0
    pca = RobustPCA(2, estimator="empirical")
    assert_same_fit(streamed(pca, X, weights=weights), pca.fit(X, sample_weight=weights))


@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_units_do_not_matter(factor):
    X = planted(3000, degrees=5)
    reference = streamed(RobustPCA(2), X)
    assert_same_fit(streamed(RobustPCA(2), X * factor), reference, 1e-6, factor=factor)


def test_memory_does_not_grow_and_a_pickle_carries_on():
    X = planted(16_000)
    early = pickle.dumps(streamed(RobustPCA(2), X[:6000]))
    late = pickle.loads(early).partial_fit(X[6000:])
    assert len(pickle.dumps(late)) < 1.01 * len(early)
    assert_same_fit(late, streamed(RobustPCA(2), X), 1e-12)


def test_looking_does_not_change_the_stream_and_fit_ends_it(B):
    X, pca = planted(3000), RobustPCA(2)
    assert pca.partial_fit(X[:1700]).n_samples_ == 1700
    assert_same_fit(pca.partial_fit(X[:0]).partial_fit(X[1700:]), streamed(pca, X), 1e-12)
    assert pca.n_samples_seen_ == 3000
    assert not hasattr(pca, "row_weights_")
    assert_same_fit(pca.partial_fit(X).fit(B), RobustPCA(2).fit(B))
    with pytest.warns(UserWarning, match="starts a new stream"):
        assert pca.partial_fit(X[:50]).n_samples_ == 50


def test_a_bad_batch_loses_nothing():
    X, pca = planted(4000), RobustPCA(2, errors="keep")
    pca.partial_fit(X[:1100])
    for cell, message in [(np.inf, "infinity at row 2500, column 1"), (1e300, r"1e\+300 at row")]:
        bad = X[1100:].copy()
        bad[2500, 1] = cell
        with pytest.raises(ValueError, match=message):
            pca.partial_fit(bad)
    with pytest.raises(ValueError, match="5 features"):
        pca.partial_fit(X[:, :5])
    with pytest.raises(ValueError, match="not a frequency"):
        pca.partial_fit(X[:2], sample_weight=[1, -1])
    with pytest.raises(ValueError, match="middle of a stream"):
        pca.set_params(scale=True).partial_fit(X)
    assert_same_fit(pca.set_params(scale=False).partial_fit(X[1100:]), streamed(pca, X), 1e-12)


def test_a_batch_may_be_overwritten_afterwards(B):
    pca, batch = RobustPCA(2), np.empty((100, 6))
    for part in np.split(B, 3):
        batch[:] = part
        pca.partial_fit(batch)
    assert_same_fit(pca, RobustPCA(2).fit(B))


def test_too_few_rows_are_named_and_more_may_follow(B):
    pca = RobustPCA(3).partial_fit(B[:2])
    with pytest.raises(NotFittedError, match=r"after 2 rows.*3 components"):
        pca.transform(B)
    assert_same_fit(pca.partial_fit(B[2:]), RobustPCA(3).fit(B))


@pytest.mark.parametrize(
    ("model", "columns", "way_out"),
    [
        (RobustPCA(center="pairs"), 6, "Use center=True"),
        (RobustPCA(contamination=0.1), 6, "Use fit"),
        (RobustCovariance(), 5000, "Use fit"),
        (RobustPCA(7), 6, "at most 6"),
    ],
)
def test_what_cannot_be_served_is_refused_at_once(model, columns, way_out):
    with pytest.raises(ValueError, match=way_out):
        model.partial_fit(np.ones((1, columns)))
    assert not hasattr(model, "n_features_in_")


def test_frames_keep_their_names_and_float32_stays():
    frame = pd.DataFrame(planted(2000).astype(np.float32), columns=list("abcdef"))
    pca = streamed(RobustPCA(2), frame)
    assert pca.components_.dtype == np.float32
    with pytest.raises(ValueError, match="same order"):
        pca.partial_fit(frame[list("fedcba")])


def test_error_bars_and_certificates_follow_a_stream():
    X = planted(4000)
    pca = streamed(RobustPCA(2), X)
    for bars in (pca.uncertainty(X, 0.99).variances, pca.certificate(X, kurtosis=3).variances):
        assert (bars[:, 0] < [64, 16]).all()
        assert (bars[:, 1] > [64, 16]).all()


def test_a_stream_is_saved_as_its_fit(tmp_path):
    X = planted(3000)
    streamed(RobustPCA(2), X).save(tmp_path / "model.npz")
    assert_same_fit(load(tmp_path / "model.npz"), streamed(RobustPCA(2), X), 0)


def test_a_first_stretch_that_cannot_be_screened_names_a_way_out_that_works():
    X, pca = planted(3000), RobustPCA(2)
    X[::5, 0] = X[1::5, 0] = -9999
    with pytest.raises(ValueError, match=r"Rows 0 to 499 of the stream.*errors='keep'"):
        pca.partial_fit(X[:900]).partial_fit(X[900:])
    assert pca.set_params(errors="keep").partial_fit(X[900:]).n_samples_ == 3000
