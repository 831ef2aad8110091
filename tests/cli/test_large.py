"""A file that is streamed, or sent to a cluster, gives the results of one that is loaded."""

import json
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import pytest
from distributed import LocalCluster
from support import assert_close, planted

from steadypca.samples import disk

OPTIONS = {
    "varimax": "-k 1:3 --scale --whiten --varimax",
    "curves": "--curves --contamination 0.2",
    "kernel": "-k 2 --kernel rbf --landmarks 40",
}


@pytest.fixture(scope="module")
def address():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def fit(command, monkeypatch):
    """Fits a table with ids, a sentinel and an odd row. Returns the findings and the scores."""
    frame = pd.DataFrame(planted(600, degrees=5), columns=[*"123579"])
    frame.iloc[411, 2], frame.iloc[77, 3] = -9999, 40
    frame.insert(0, "id", [f"case {row}" for row in range(len(frame))])
    frame.to_csv("table.csv", index=False)
    frame.to_parquet("table.parquet", row_group_size=250)

    def run(words, *, large=False):
        if large:
            monkeypatch.setattr(disk, "LARGE_BYTES", 1000)
            monkeypatch.setattr(disk, "WINDOW_BYTES", 10_000)
            monkeypatch.setattr("steadypca.io.typed.BATCH_CELLS", 1200)
            monkeypatch.setattr("steadypca.io.text.PIECE_CHARACTERS", 20_000)
        folder = Path(mkdtemp(dir="."))
        status, output, errors = command(f"fit {words} --json --out {folder}")
        assert (status, errors) == (0, "")
        assert (folder / "report.html").exists()
        tables = {path.name: pd.read_csv(path) for path in folder.glob("*.csv")}
        return json.loads(output), tables

    return run


def assert_agree(result, reference):
    (findings, tables), (expected, expected_tables) = result, reference
    assert_close(findings["explained_variance"], expected["explained_variance"], 1e-6)
    assert findings["n_rows"] == expected["n_rows"] == 600
    assert tables.keys() == expected_tables.keys()
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, expected_tables[name], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("suffix", "options"), [("csv", "varimax"), ("parquet", "curves"), ("csv", "kernel")]
)
def test_a_streamed_file_and_a_cluster_agree_with_the_loaded_file(fit, suffix, options, address):
    words = f"table.{suffix} {OPTIONS[options]}"
    reference = fit(words)
    assert_agree(fit(words, large=True), reference)
    assert_agree(fit(f"{words} --scheduler {address}", large=True), reference)
