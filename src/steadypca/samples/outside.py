"""Tell the tables that must not be loaded from those that are arrays in memory."""

from typing import Any

import numpy as np

from steadypca.samples import disk
from steadypca.samples.storage import Storage


def is_dask(X: Any) -> bool:
    """Told by its class, as xarray's arrays have Dask's methods even when they are in memory."""
    return type(X).__module__.startswith("dask")


def as_storage(X: Any) -> Storage | None:
    """The storage for a Dask collection or a large memory map, or X if it is one already."""
    if isinstance(X, Storage):
        return X
    if is_dask(X):
        from steadypca.samples.cluster import Cluster

        return Cluster.of(X)
    # A small map stays an array: joblib makes maps of ordinary arrays without being asked.
    is_large_map = isinstance(X, np.memmap) and X.nbytes > disk.LARGE_BYTES
    return disk.Mapped(X) if is_large_map and X.ndim == 2 and X.dtype.kind in "biuf" else None
