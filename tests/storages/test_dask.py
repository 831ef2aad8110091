"""Dask collections, on the scheduler that runs in this thread."""

import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from support import assert_close, assert_same_fit, planted

from steadypca import RobustCovariance, RobustPCA

pytestmark = pytest.mark.usefixtures("one_thread")

X = planted(degrees=4)
FRAME = pd.DataFrame(X, columns=list("abcdef"))


def watched(rows, parts=3):
    """A Dask array, and a list that grows by one whenever a chunk is made."""
    reads = []

    def read(chunk):
        reads.append(len(chunk))
        return chunk

    array = da.from_array(rows, chunks=(len(rows) // parts, -1))
    return array.map_blocks(read, meta=rows[:0], name=f"read-{id(reads)}"), reads


@pytest.mark.parametrize(
    ("estimator", "passes"),
    [("adaptive", 5), ("truncated", 4), ("median_of_means", 3), ("empirical", 3)],
)
@pytest.mark.parametrize("rows", [6000, 24_000])
def test_the_passes_are_those_documented(estimator, passes, rows):
    array, reads = watched(np.random.default_rng(0).standard_normal((rows, 40)))
    RobustPCA(estimator=estimator).fit(array)
    assert sum(reads) == passes * rows


def test_a_refined_pilot_is_the_same_on_dask():
    rows = planted(30_000, 8, degrees=4)
    rows[::1000, 3] = -9999
    array, reads = watched(rows)
    with pytest.warns(UserWarning, match="Set aside 30 rows"):
        pca, expected = RobustPCA(2).fit(array), RobustPCA(2).fit(rows)
    assert sum(reads) > 7 * len(rows)
    assert_same_fit(pca, expected)
    assert_close(pca.set_aside_.share, expected.set_aside_.share)


def test_scores_and_weights_are_made_only_when_asked_for():
    array, reads = watched(X.astype(np.float32))
    pca = RobustPCA(2).fit(array)
    reads.clear()
    scores, weights = pca.transform(array), pca.row_weights_.defer()
    assert (scores.shape, scores.dtype, weights.shape, reads) == ((300, 2), "float32", (300,), [])
    assert_close(scores[100:200].compute(), pca.transform(X)[100:200], 1e-5)
    assert reads == [100]
    assert_close(weights.compute(), RobustPCA(2).fit(X).row_weights_, 1e-4)


def test_lazy_scores_go_back_lazily():
    array, reads = watched(X)
    pca = RobustPCA(2, whiten=True).fit(X)
    rows = pca.inverse_transform(pca.transform(array))
    assert not reads
    assert_close(rows.compute(), pca.inverse_transform(pca.transform(X)))


def test_a_frame_brings_its_names_and_missing_cells():
    frame = FRAME.assign(g=pd.array(np.arange(300) % 7, "Int64"))
    frame.iloc[::9, 6], frame.iloc[::7, 0] = pd.NA, np.nan
    lazy = dd.from_pandas(frame, npartitions=4)
    pca, expected = RobustPCA(2).fit(lazy), RobustPCA(2).fit(frame)
    assert_same_fit(pca, expected, 1e-6)
    assert (pca.n_missing_, pca.feature_names_in_.tolist()) == (77, list("abcdefg"))
    assert_close(pca.transform(lazy).compute(), expected.transform(frame), 1e-6)
    with pytest.raises(ValueError, match="feature names should match"):
        pca.transform(lazy[list("bacdefg")])


@pytest.mark.parametrize("options", [{"scale": True}, {"center": False}, {"contamination": 0.2}])
def test_options_and_frequencies_mean_the_same(options):
    array, counts = da.from_array(X, chunks=(70, 4)), np.arange(300) % 3
    for weights in (None, counts):
        pca = RobustPCA(2, **options).fit(array, sample_weight=weights)
        assert_same_fit(pca, RobustPCA(2, **options).fit(X, sample_weight=weights), 1e-6)


def test_the_bulk_of_a_long_table_is_found_from_some_distances(monkeypatch):
    rows = planted(3000)
    rows[::5] += 60
    monkeypatch.setattr("steadypca.covariance.bulk.search.LIMIT_ROWS", 1000)
    pca, expected = (RobustPCA(2, contamination=0.25).fit(R) for R in (watched(rows)[0], rows))
    assert_same_fit(pca, expected)
    foreign = pca.row_weights_ == 0
    assert foreign[::5].all()
    assert foreign.mean() < 0.21


def test_the_matrix_free_solver_runs_on_partitions(monkeypatch):
    monkeypatch.setattr("steadypca.spaces.solver.has_room", lambda _: False)
    rows = planted(300, 40, degrees=4)
    pca = RobustPCA(2).fit(watched(rows)[0])
    assert pca.solver_ not in ("covariance", "gram")
    assert_same_fit(pca, RobustPCA(2).fit(rows), 1e-6)


def test_the_covariance_is_the_same():
    covariance = RobustCovariance().fit(da.from_array(X, chunks=(70, 4))).covariance_
    assert_close(covariance, RobustCovariance().fit(X).covariance_)


def test_infinity_is_named_in_a_fit_and_in_lazy_scores():
    spoiled = FRAME.copy()
    spoiled.iloc[250, 1] = np.inf
    lazy = dd.from_pandas(spoiled, npartitions=3)
    with pytest.raises(ValueError, match="infinity at row 250, column 'b'"):
        RobustPCA(2).fit(lazy)
    scores = RobustPCA(2).fit(FRAME).transform(lazy)
    with pytest.raises(ValueError, match="infinity at row 250, column 'b'"):
        scores.compute()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (dd.from_pandas(FRAME.assign(id="x"), npartitions=2), "Column 'id' of X holds str"),
        (da.ones(10), "1 dimensions"),
        (da.ones((10, 2), dtype=complex), "not real numbers"),
        (da.ones((1, 2)), "two rows"),
    ],
)
def test_what_is_no_table_is_refused(bad, message):
    with pytest.raises(ValueError, match=message):
        RobustPCA().fit(bad)


@pytest.mark.parametrize(
    ("options", "way_out"),
    [({"center": "pairs"}, "Use center=True"), ({"estimator": "catoni"}, "estimator='adaptive'")],
)
def test_what_cannot_be_served_is_refused_before_any_pass(options, way_out):
    def never(chunk):
        raise AssertionError("A chunk was read.")

    array = da.ones((10**7, 100), chunks=(10**6, 100)).map_blocks(never, meta=X[:0])
    with pytest.raises(ValueError, match=way_out):
        RobustPCA(**options).fit(array)


def test_rows_that_change_between_passes_are_refused():
    lengths = iter([150, 150, 149, 150])
    array = da.zeros((300, 6), chunks=(150, 6)).map_blocks(lambda _: X[: next(lengths)], meta=X[:0])
    with pytest.raises(ValueError, match="no longer has 150 rows"):
        RobustPCA().fit(array)


def test_dask_is_not_imported_for_an_array():
    fit = "steadypca.RobustPCA(1).fit([[1, 2], [3, 5], [4, 4]])"
    code = f"import sys, steadypca.io; {fit}; sys.exit('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
