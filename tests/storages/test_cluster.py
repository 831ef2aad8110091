"""A real cluster of two worker processes, on loopback."""

import os
import pickle
import socket

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import assert_close, assert_same_fit, planted

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustKernelPCA, RobustPCA
from steadypca.io import store_table
from steadypca.samples.cluster import Cluster

X = planted(1200, degrees=4)


@pytest.fixture(scope="module")
def address():
    # A worker that needs data from a dead one would keep trying it for 30 seconds.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        yield cluster.scheduler_address


@pytest.fixture
def client(address):
    with Client(address) as client:
        yield client


@pytest.fixture
def array(client):
    return da.from_array(X, chunks=(400, -1)).persist()


@pytest.mark.parametrize("estimator", ["adaptive", "median_of_means"])
def test_the_fit_is_that_in_memory(estimator, array):
    pca, expected = (RobustPCA(2, estimator=estimator).fit(rows) for rows in (array, X))
    assert_same_fit(pca, expected)
    assert_close(pca.transform(array).compute(), expected.transform(X))
    assert_close(np.fromiter(pca.row_weights_, float), expected.row_weights_)


def test_only_small_statistics_reach_the_client(client, monkeypatch):
    fetched, gather = [], client.gather

    def weighed(*arguments, **options):
        result = gather(*arguments, **options)
        fetched.append(len(pickle.dumps(result)))
        return result

    monkeypatch.setattr(client, "gather", weighed)
    rows = da.random.default_rng(0).standard_t(5, (200_000, 10), chunks=(50_000, -1)).persist()
    RobustPCA(2).fit(rows)
    assert 2000 * 10 * 8 < sum(fetched) < 8 * len(rows)  # The pilot's rows; one number a row.


def test_bars_and_certificates(array):
    pca = RobustPCA(2).fit(X)
    assert_close(pca.uncertainty(array).variances, pca.uncertainty(X).variances, 1e-6)
    # Rows are paired within partitions here, so the bound is another draw of the same one.
    assert_close(pca.certificate(array, 9).radius, pca.certificate(X, 9).radius, 0.5)


def test_outliers_among_rows_with_missing_cells(client):
    rows = X.copy()
    rows[:100] += 200
    rows[100::5, 2] = np.nan
    flags = PCAOutlierDetector(2).fit_predict(da.from_array(rows, chunks=(400, -1)))
    assert (flags[:100] == -1).all()
    assert flags.tolist() == PCAOutlierDetector(2).fit_predict(rows).tolist()


@pytest.mark.parametrize("kind", [RobustKernelPCA, RobustFunctionalPCA])
def test_kernels_and_curves(kind, array):
    scores = kind(2).fit(array[:500]).transform(array)
    assert_close(scores.compute(), kind(2).fit(X[:500]).transform(X), 1e-6)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_on_a_scheduler_given_by_address(suffix, address, tmp_path, small_pieces):
    frame = pd.DataFrame(X[:300], columns=list("abcdef"), copy=True)
    frame.iloc[140] = np.nan
    options = {"row_group_size": 130} if suffix == "parquet" else {"na_rep": "NA"}
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"X.{suffix}", index=False, **options)
    with store_table(path, scheduler=address) as table:
        assert isinstance(table.numbers.parent, Cluster)
        pca = RobustPCA(2).fit(table.numbers)
    assert_same_fit(pca, RobustPCA(2).fit(frame.dropna()))
    assert table.row_numbers[np.array([139, 140])].tolist() == [140, 142]
    assert table.notes == ["Skipped row 141, where every number is missing."]


def test_an_address_without_a_scheduler_is_named(tmp_path):
    np.save(path := tmp_path / "X.npy", X)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with (
            pytest.raises(ValueError, match=f"No Dask scheduler answers at {address}"),
            store_table(path, scheduler=address),
        ):
            pass


def test_a_worker_that_dies_changes_nothing(client, tmp_path):
    def read(chunk, block_id):
        if block_id == (7, 0):
            with (tmp_path / "reads").open("a") as reads:
                reads.write("x")
            if (tmp_path / "reads").read_text() == "xxxx":  # In the pass that makes the matrix.
                os._exit(1)
        return chunk

    before = set(client.nthreads())
    pca = RobustPCA(2).fit(da.from_array(X, chunks=(100, -1)).map_blocks(read, meta=X[:0]))
    assert len(before - set(client.nthreads())) == 1
    assert_same_fit(pca, RobustPCA(2).fit(X))
