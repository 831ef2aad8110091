"""Every estimator gives one answer, wherever the rows are kept."""

from contextlib import ExitStack
from functools import cache

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from support import ESTIMATORS, assert_close, planted

from steadypca import RobustPCA
from steadypca.io import store_table
from steadypca.samples import Chunks

X = planted(degrees=4) + 10
X[17, 2] = -9999
FRAME = pd.DataFrame(X, columns=list("abcdef"))

pytestmark = [
    pytest.mark.filterwarnings("ignore::steadypca.SetAsideWarning"),
    pytest.mark.usefixtures("one_thread", "small_pieces"),
]


def memory_map(folder, _):
    np.save(folder / "X.npy", X)
    return np.load(folder / "X.npy", mmap_mode="r")


def csv(folder, stack):
    FRAME.to_csv(folder / "X.csv", index=False)
    return stack.enter_context(store_table(folder / "X.csv")).numbers


def parquet(folder, stack):
    FRAME.to_parquet(folder / "X.parquet", row_group_size=130)
    return stack.enter_context(store_table(folder / "X.parquet")).numbers


def of_unknown_length(*_):
    padded = da.from_array(np.insert(X, [0, 0, 150], np.inf, axis=0), chunks=((2, 99, 202), 4))
    return padded[da.isfinite(padded[:, 0])]


def frame_with_an_empty_partition(*_):
    parts = [FRAME[:100], FRAME[:0], FRAME[100:]]
    return dd.from_map(lambda i: parts[i], range(3), meta=FRAME[:0])


STORAGES = {
    "dense": lambda *_: np.asfortranarray(X),
    "Gram factor": lambda *_: np.pad(X, [(0, 0), (0, 300)]),
    "sparse": lambda *_: csr_array(X),
    "chunks": lambda *_: Chunks(np.split(X, [1, 1, 299])),
    "memory map": memory_map,
    "CSV": csv,
    "Parquet": parquet,
    "Dask array": lambda *_: da.from_array(X, chunks=((1, 0, 298, 1), 6)),
    "Dask array by column": lambda *_: da.from_array(X, chunks=(300, 1)),
    "Dask array of unknown length": of_unknown_length,
    "Dask frame": frame_with_an_empty_partition,
}


def fit(estimator, rows):
    return RobustPCA(2, estimator=estimator, random_state=7).fit(rows)


@cache
def reference(estimator):
    return fit(estimator, X)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_storage_does_not_change_the_fit(estimator, storage, tmp_path):
    expected = reference(estimator)
    with ExitStack() as stack:
        rows = STORAGES[storage](tmp_path, stack)
        pca = fit(estimator, rows)
        weights, scores = np.asarray(pca.row_weights_), np.asarray(pca.transform(rows))
    assert (pca.solver_ == "gram") == (storage == "Gram factor")
    assert_close(pca.components_[:, :6], expected.components_, 1e-6)
    assert_close(pca.explained_variance_, expected.explained_variance_, 1e-6)
    assert_close(pca.mean_[:6], expected.mean_, 1e-6)
    assert_close(weights, expected.row_weights_, 1e-6)
    assert_close(scores, expected.transform(X), 1e-6)
    assert pca.set_aside_.rows.tolist() == [17] * (estimator == "adaptive")
