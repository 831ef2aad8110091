import dask
import pytest

from steadypca.samples import disk
from steadypca.samples.cluster import Cluster


@pytest.fixture(autouse=True)
def _work_leaves_the_rows_behind(monkeypatch):
    """Work that refers to its storage would send the whole table along with every task."""

    def refuse(_):
        raise AssertionError("A storage was pickled.")

    monkeypatch.setattr(Cluster, "__getstate__", refuse, raising=False)


@pytest.fixture
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def small_pieces(monkeypatch):
    """Small files count as large, and are read and visited in many pieces."""
    monkeypatch.setattr(disk, "LARGE_BYTES", 1000)
    monkeypatch.setattr(disk, "WINDOW_BYTES", 4000)
    monkeypatch.setattr("steadypca.io.typed.BATCH_CELLS", 600)
    monkeypatch.setattr("steadypca.io.text.PIECE_CHARACTERS", 8000)
    monkeypatch.setattr("steadypca.samples.sample.BLOCK_CELLS", 700)
