"""Files and memory maps: what is read, how often, and what is kept."""

import gc
import os
import pickle
import shutil
import sys
import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from support import assert_close, assert_same_fit, planted
from threadpoolctl import threadpool_limits

from steadypca import RobustPCA, SetAsideWarning
from steadypca.covariance.adaptive import cap
from steadypca.io import ReadOptions, TableError, is_large, read_table, store_table
from steadypca.io.typed import ParquetSource
from steadypca.samples import Chunks, InMemory, Sample, disk
from steadypca.samples.lazy import LazyRows

FRAME = pd.DataFrame(planted(degrees=4), columns=list("abcdef"))


@pytest.fixture
def parquet(tmp_path, small_pieces):
    FRAME.to_parquet(tmp_path / "X.parquet", row_group_size=130)
    return tmp_path / "X.parquet"


def mapped(path, X):
    np.save(path, X)
    return np.load(path, mmap_mode="r")


def test_a_stored_table_is_the_table_that_would_be_loaded(tmp_path, small_pieces):
    frame = FRAME.assign(name=[f"item {i}" for i in range(300)])
    frame.iloc[[0, 70, 71, 299], :6] = np.nan
    frame.iloc[[5, 200], 1], frame.iloc[150, 2] = np.nan, -9999
    frame.to_csv(path := tmp_path / "X.csv", index=False)
    loaded = read_table(path)
    with store_table(path) as table, pytest.warns(SetAsideWarning):  # noqa: PT031
        pca, expected = RobustPCA(2).fit(table.numbers), RobustPCA(2).fit(loaded.numbers)
        labels = pd.concat(chunk.labels for chunk in table.chunks())
        weights = np.fromiter(pca.row_weights_, float)
    assert_same_fit(pca, expected)
    assert_close(weights, expected.row_weights_)
    assert labels.equals(loaded.labels)
    assert (table.columns, table.ignored) == (list("abcdef"), loaded.ignored)
    assert pca.feature_names_in_.tolist() == table.columns
    assert table.row_numbers[np.arange(296)].tolist() == loaded.row_numbers.tolist()
    assert table.row_numbers[pca.set_aside_.rows].tolist() == [151]
    assert any("71, 72" in note for note in table.notes)


def test_an_error_names_the_row_as_the_file_numbers_it(tmp_path):
    frame = FRAME.copy()
    frame.iloc[3], frame.iloc[99, 1] = np.nan, 1e60
    frame.to_parquet(path := tmp_path / "X.parquet")
    with store_table(path) as table, pytest.raises(ValueError, match="row 100, column 'b'"):
        RobustPCA(2, errors="keep").fit(table.numbers)


def test_a_file_is_parsed_once(parquet, monkeypatch):
    rows, batches = [], ParquetSource.batches

    def counted(*arguments):
        for batch in batches(*arguments):
            rows.append(len(batch))
            yield batch

    monkeypatch.setattr(ParquetSource, "batches", counted)
    with store_table(parquet) as table:
        RobustPCA(scale=True).fit(table.numbers).certificate(table.numbers)
    assert sum(rows[1:]) == 300  # The first batch is also read to judge the columns.


@pytest.mark.filterwarnings("ignore::steadypca.SetAsideWarning")
@pytest.mark.parametrize("columns", [3, 12])
def test_memory_does_not_grow_with_the_rows(columns, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LARGE_BYTES", 0)
    peaks = []
    for rows in (100_000, 500_000):
        X = mapped(tmp_path / f"{rows}.npy", planted(rows, columns, degrees=4))
        gc.collect()
        tracemalloc.start()
        with threadpool_limits(1):
            RobustPCA(2).fit(X)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 4 * 400_000  # Half a number for each further row.


@pytest.mark.parametrize("size", [1, 37, 140])
def test_thinning_without_a_list_draws_the_listed_rows(size):
    X, masked = planted(), np.arange(0, 300, 23)
    listed, unlisted = (
        Sample(storage).without(masked).thinned(size, 3).whole()
        for storage in (InMemory(X), Chunks(np.split(X, [1, 1, 8, 150, 299])))
    )
    assert np.array_equal(unlisted.values[unlisted.weights > 0], listed.values)
    assert unlisted.rows.tolist() == list(range(size))


def test_errors_too_many_to_hold_have_the_same_share(monkeypatch):
    X = planted()
    X[::15, 2] = -9999
    with pytest.warns(SetAsideWarning):
        expected = RobustPCA(2).fit(X).set_aside_
    monkeypatch.setattr(sys.modules["steadypca.screen.screen"], "BLOCK_CELLS", 0)
    monkeypatch.setattr(Chunks, "take", lambda _, rows: X[rows] if len(rows) > 20 else None)
    with pytest.warns(SetAsideWarning):
        found = RobustPCA(2).fit(Chunks(np.split(X, [1, 100]))).set_aside_
    assert_close(1 - found.share, 1 - expected.share)


def test_far_rows_too_many_to_pair_get_the_same_caps(monkeypatch):
    X = planted(3000)
    X[::150] *= np.geomspace(20, 1e4, 20)[:, None]
    paired = RobustPCA(2, errors="keep").fit(X)
    monkeypatch.setattr(cap, "MOST_PAIRED", 0)
    unpaired = RobustPCA(2, errors="keep").fit(X)
    assert_same_fit(unpaired, paired)
    assert_close(np.log(unpaired.row_weights_), np.log(paired.row_weights_), 1e-6)


def test_a_file_that_changes_is_refused(parquet):
    with store_table(parquet) as table:
        FRAME[:200].to_parquet(parquet)
        with pytest.raises(TableError, match=r"X\.parquet changed"):
            list(table.chunks())
    with (
        pytest.raises(TableError, match="changed"),
        store_table(parquet, progress=lambda *_: os.utime(parquet, (0, 0))),
    ):
        pass


def test_a_map_that_changes_is_refused(tmp_path, small_pieces):
    pca = RobustPCA(2).fit(mapped(path := tmp_path / "X.npy", planted()))
    os.utime(path, (0, 0))
    with pytest.raises(ValueError, match=r"X\.npy changed"):
        pca.row_weights_.compute()


def test_the_temporary_copy_never_has_a_name(parquet, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with store_table(parquet) as table:
        pca = RobustPCA(2).fit(table.numbers)
        assert os.name == "nt" or not list(scratch.iterdir())
    assert not list(scratch.iterdir())
    with pytest.raises(ValueError, match="inside the block"):
        pca.row_weights_.compute()


def test_a_copy_that_cannot_fit_is_refused_before_reading(parquet, monkeypatch):
    usage, seen = shutil.disk_usage(parquet)._replace(free=10_000), []
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with (
        pytest.raises(TableError, match=r"1\.44e-05 GB.*TMPDIR"),
        store_table(parquet, progress=lambda *count: seen.append(count)),
    ):
        pass
    assert not seen


def test_one_row_is_too_few(tmp_path):
    (path := tmp_path / "X.csv").write_text("a,b\n1.5,2.5\n")
    with pytest.raises(TableError, match="at least 2 rows"), store_table(path, ReadOptions()):
        pass


def test_lazy_weights_are_not_pickled(parquet):
    with store_table(parquet) as table:
        pca = RobustPCA(2).fit(table.numbers)
        assert isinstance(pca.row_weights_, LazyRows)
        copy = pickle.loads(pickle.dumps(pca))
    assert copy.row_weights_ is None
    assert_close(copy.transform(FRAME), pca.transform(FRAME))


def test_a_small_map_is_an_ordinary_array(tmp_path):
    pca = RobustPCA(2, center="pairs").fit(mapped(tmp_path / "X.npy", planted()))
    assert isinstance(pca.row_weights_, np.ndarray)


def test_a_file_is_large_by_its_numbers_not_its_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LARGE_BYTES", 50_000)
    zeros = pd.DataFrame(np.zeros((5000, 2)), columns=["a", "b"])
    zeros.to_parquet(packed := tmp_path / "zeros.parquet")
    FRAME.to_csv(short := tmp_path / "short.csv")
    pd.concat([FRAME] * 2).to_csv(long := tmp_path / "long.csv")
    assert packed.stat().st_size < short.stat().st_size
    assert [is_large(path) for path in (packed, short, long)] == [True, False, True]
