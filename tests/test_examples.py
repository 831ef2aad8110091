"""Each example runs, draws its picture, and finds what docs/examples.md says that it finds."""

import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example as a script in an empty folder, and gives its variables."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        with threadpool_limits(1):  # Threads only slow k-means down on tables so small.
            variables = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        assert plt.imread(f"{name}.png").std() > 0.05
        return variables

    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield run
    plt.close("all")


def test_stock_factors_keep_their_signs_and_the_market_stands_apart(run):
    pytest.importorskip("skfolio")
    found = run("stock_factors")
    classical, plain, aligned = (np.vecdot(v[1:], v[:-1]) for v in found["loadings"].values())
    assert classical.min() < 0 < aligned.min()
    assert np.arccos(aligned).mean() < np.arccos(np.abs(plain)).mean()
    for pca, bars in zip(found["fits"], found["bars"], strict=True):
        assert pca.components_[0].min() > 0
        assert not any(0 in tie for tie in bars.ties)


def test_the_start_of_the_run_and_the_blank_spectra_are_flagged(run):
    pytest.importorskip("chemotools")
    found = run("spectra_outliers")
    blank = np.ptp(found["spectra"].to_numpy(), axis=1) < 0.01
    assert np.flatnonzero(blank).tolist() == [1626, 1627, 1628]
    assert found["flagged"][blank].all()
    assert found["flagged"][:20].all()
    assert found["flagged"][50:-3].mean() < 0.01


def test_three_modes_describe_the_shapes_of_meat_spectra(run):
    pca = run("curve_modes")["pca"]
    assert pca.explained_variance_ratio_.sum() > 0.98
    assert pca.grid_[pca.components_[1].argmax()] == pytest.approx(930, abs=5)


def test_kmeans_finds_the_classes_of_the_shipped_tables(run):
    pytest.importorskip("skfolio")
    results = run("kmeans", "--trials", "2")["results"]
    assert len(results) == 5 * 2 * 11
    assert results["agreement"].between(-0.5, 1).all()
    truth = results["truth"].dropna().groupby("table").mean()
    assert list(truth.index) == ["breast cancer", "digits", "wine"]
    assert truth.min() > 0.4


def test_kmeans_takes_a_narrow_table_of_ones_own(run, tmp_path):
    pytest.importorskip("skfolio")
    X, classes = make_blobs(150, 4, cluster_std=0.1, random_state=0)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.array(list("xyz"))[classes])
    frame.to_csv(tmp_path / "blobs.csv", index=False)
    results = run("kmeans", "blobs.csv", "--trials", "2")["results"]
    assert list(results.index.unique("cut")) == ["2", "90%"]
    assert (results[["agreement", "truth"]] == 1).all(axis=None)
