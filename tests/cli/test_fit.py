"""``steadypca fit`` from end to end."""

import gzip
import io
import json
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from steadypca import RobustPCA
from steadypca.cli import main

RETURNS = Path(__file__).parents[3] / "shared" / "data" / "sp500_20_returns.csv"
COLUMNS = ["a", "b", "c", "d"]


@pytest.fixture
def frame():
    X = np.random.default_rng(0).standard_normal((200, 4)) * [5, 4, 1, 1] + 10
    return pd.DataFrame(X, columns=COLUMNS)


@pytest.fixture
def fit(tmp_path, capsys):
    """Run the command on a frame, and return its exit status, its output and its errors."""

    def fit(frame, *options):
        path = tmp_path / "table.csv"
        frame.to_csv(path, index=False)
        try:
            status = main(["fit", str(path), *map(str, options)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return fit


def test_json_is_one_object_with_the_classical_variances(fit, frame):
    status, out, err = fit(
        frame.assign(site="x"), "--json", "--estimator", "empirical", "-k", "all"
    )
    result = json.loads(out)
    assert (status, err) == (0, "")
    assert (result["n_rows"], result["columns"]) == (200, COLUMNS)
    assert result["ignored_columns"] == {"site": "text"}
    assert_allclose(result["explained_variance"], np.linalg.eigvalsh(frame.cov())[::-1])


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("-k 1:3", {"n_components": (1, 3)}),
        ("-k 0.9 --scale", {"n_components": 0.9, "scale": True}),
        ("-k 2 --whiten --no-center", {"n_components": 2, "whiten": True, "center": False}),
        (
            "-k 2 --estimator median-of-means --seed 7",
            {"n_components": 2, "estimator": "median_of_means", "random_state": 7},
        ),
    ],
)
def test_files_hold_the_librarys_result(fit, frame, tmp_path, options, parameters):
    ids = [f"{7 * i:03d}" for i in range(len(frame))]
    assert fit(frame.assign(id=ids), "--out", tmp_path / "out", *options.split())[0] == 0
    scores = pd.read_csv(tmp_path / "out" / "scores.csv", dtype={"id": str})
    loadings = pd.read_csv(tmp_path / "out" / "loadings.csv", index_col="column")

    pca = RobustPCA(**parameters).fit(frame)
    assert scores.pop("id").tolist() == ids
    assert_allclose(scores.pop("row_weight"), pca.row_weights_, atol=1e-9)
    assert_allclose(scores.filter(regex="^PC"), pca.transform(frame), atol=1e-9)
    assert_allclose(loadings.loc[COLUMNS].filter(regex=r"^PC\d+$").T, pca.components_, atol=1e-9)


def test_the_summary_gives_variances_loadings_and_what_was_ignored(fit):
    frame = pd.DataFrame({"site": list("wxyz"), "a": [3, -3, 0, 0], "b": [0, 0, 1.5, -1.5]})
    _, out, _ = fit(frame, "--estimator", "empirical", "-k", "2", "--no-bars")
    assert out.splitlines()[:7] == [
        "table.csv: 4 rows, 2 columns analysed (empirical estimator)",
        "Analysed: a, b",
        "Ignored (text): site",
        "",
        "     Variance  Share  Running  Largest loadings",
        "PC1         6  80.0%    80.0%  a +1.00",
        "PC2       1.5  20.0%   100.0%  b +1.00",
    ]


def test_only_a_soft_cut_shows_weights(fit, frame):
    assert "Weight" in fit(frame, "-k", "1:3")[1]
    assert "Weight" not in fit(frame, "-k", "3")[1]


def test_rows_set_aside_are_named_from_one(fit, frame):
    frame.loc[[4, 5, 99], "c"] = -99_999
    _, out, err = fit(frame)
    assert "3 rows, with 100.0% of the raw variance: rows 5-6, 100." in out
    assert err == ""
    result = json.loads(fit(frame, "--json")[1])
    assert (result["n_rows"], result["set_aside_rows"]) == (200, [5, 6, 100])
    assert "No rows were set aside." in fit(frame, "--errors", "keep")[1]


def test_a_column_in_large_units_prompts_scaling(fit, frame):
    assert "--scale" not in fit(frame)[1]
    frame["c"] *= 1_000
    assert 'Hint: column "c" alone holds most of the variance.' in fit(frame)[1]
    assert "Hint" not in fit(frame, "--scale")[1]


def test_text_from_the_file_cannot_act_on_the_terminal(fit, frame):
    frame = frame.rename(columns={"a": "\x1b[31m[bold]a"})
    out = fit(frame)[1]
    frame.iloc[0, 0] = np.inf
    for text in (out, fit(frame)[2]):
        assert r"\x1b[31m[bold]a" in text
        assert "\x1b" not in text


@pytest.mark.parametrize("cut", ["0", "9", "3:2", "2:9", "1.5", "many"])
def test_an_impossible_cut_names_the_option(fit, frame, cut):
    status, out, err = fit(frame, "-k", cut)
    assert status != 0
    assert out == ""
    assert "-k" in err.splitlines()[-1]
    assert cut in err.splitlines()[-1]


def test_one_row_is_too_few(fit, frame):
    status, _, err = fit(frame[:1])
    assert status == 1
    assert "at least 2 rows" in err


def test_a_missing_file_is_named(tmp_path, capsys):
    assert main(["fit", str(tmp_path / "absent.csv")]) == 1
    assert "absent.csv: No such file" in capsys.readouterr().err


def test_the_input_is_never_overwritten(frame, tmp_path, capsys):
    path = tmp_path / "scores.csv"
    frame.to_csv(path, index=False)
    before = path.read_bytes()
    assert main(["fit", str(path), "--out", str(tmp_path)]) == 1
    assert "is the input file" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_standard_input_gives_the_files_result(fit, frame, monkeypatch, capsys):
    expected = fit(frame, "--json")[1]
    piped = io.BytesIO(gzip.compress(frame.to_csv(index=False).encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert main(["fit", "-", "--json"]) == 0
    assert capsys.readouterr().out == expected


def test_a_run_that_is_killed_leaves_no_files(fit, frame, tmp_path, monkeypatch):
    monkeypatch.setattr("pyarrow.csv.write_csv", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert fit(frame, "--out", tmp_path / "out")[0] == 143
    assert not (tmp_path / "out").exists()


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"steadypca {version('steadypca')}\n"


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "steadypca", "fit", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--scale" in result.stdout
    assert "numpy" not in result.stderr


@pytest.mark.skipif(not RETURNS.exists(), reason="the returns table cannot be shipped")
def test_daily_returns_match_r(capsys):
    assert main(["fit", str(RETURNS), "--estimator", "empirical", "-k", "4", "--json"]) == 0
    deviations = np.sqrt(json.loads(capsys.readouterr().out)["explained_variance"])
    # prcomp(X)$sdev in R 4.2.2
    assert_allclose(deviations, [5.659974235, 3.744744226, 3.352534319, 2.887644141], rtol=1e-8)
