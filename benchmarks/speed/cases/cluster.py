"""A fit on a Dask cluster, against dask-ml's ordinary PCA on the same workers and partitions."""

import weakref

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustPCA

ROWS, COLUMNS, PARTITIONS = 1_000_000, 100, 16


def on_two_workers(stage: Stage):
    """A persisted array, and the stage: the cluster stops when that is dropped."""
    import dask.array as da
    from distributed import Client, wait

    X = heavy_tailed(ROWS, COLUMNS)(stage)
    client = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    size = -(-len(X) // PARTITIONS)
    parts = [X[start : start + size] for start in range(0, len(X), size)]
    blocks = [
        da.from_delayed(future, part.shape, part.dtype)
        for future, part in zip(client.scatter(parts, hash=False), parts, strict=True)
    ]
    array = da.concatenate(blocks).persist()
    wait(array)
    weakref.finalize(stage, client.close)
    return array, stage


def dask_ml(data):
    from dask_ml.decomposition import PCA

    return PCA(10, random_state=0).fit(data[0])


CASES = [
    Case(
        f"fit on Dask, {ROWS:,} x {COLUMNS}, two workers",
        on_two_workers,
        Call("fit", lambda data: RobustPCA(10).fit(data[0]), ["distributed"]),
        [Call("dask-ml's PCA", dask_ml, ["dask-ml"])],
        target=1,
    )
]
