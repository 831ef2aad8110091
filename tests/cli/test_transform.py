"""``steadypca transform`` from end to end."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import planted, relative_error

from steadypca import PCAOutlierDetector, RobustCovariance, RobustPCA
from steadypca.io import TableFile

FRAME = pd.DataFrame(planted(80), columns=[f"nm{400 + 10 * j}" for j in range(6)])
SCORES = ["PC1", "PC2"]


@pytest.fixture
def pca(command):
    FRAME.to_csv("new.csv", index=False)
    pca = RobustPCA(2).fit(FRAME)
    pca.save("model.npz")
    return pca


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"id": str})


def assert_close(scores, expected):
    assert relative_error(np.asarray(scores), np.asarray(expected)) < 1e-12


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("options", ["--scale --whiten", "--curves --smooth", "--kernel rbf"])
def test_the_training_rows_get_the_scores_that_fit_wrote(options, command):
    FRAME.mask(np.eye(80, 6, dtype=bool)).to_csv("old.csv", index=False)
    assert command(f"fit old.csv -k 1:2 --no-outliers --out fit {options}")[0] == 0
    status, out, err = command("transform fit/model.npz old.csv")
    assert (status, err) == (0, "")
    assert_close(table(out), pd.read_csv("fit/scores.csv")[SCORES])


def test_columns_are_found_by_name_and_the_others_carried_as_text(pca, command):
    turned = FRAME.iloc[:, ::-1].rename(columns=str.upper)
    turned.assign(id="007", price=1.5, note="=1+1", PC1="old").to_csv("new.csv", index=False)
    scores = table(command("transform model.npz new.csv")[1])
    assert list(scores) == ["id", "price", "note", "PC1 (input)", *SCORES]
    assert scores.iloc[0, :4].tolist() == ["007", 1.5, "'=1+1", "old"]
    assert_close(scores[SCORES], pca.transform(FRAME))


def test_a_single_row_with_an_empty_column_is_scored(pca, command):
    row = FRAME[:1].assign(nm420=np.nan)
    row.to_csv("new.csv", index=False)
    assert_close(table(command("transform model.npz new.csv")[1]), pca.transform(row))


def test_a_skipped_row_is_named(pca, command):
    FRAME.drop(1).reindex(range(4)).assign(id=list("abcd")).to_csv("new.csv", index=False)
    _, out, err = command("transform model.npz new.csv")
    assert table(out)["id"].tolist() == ["a", "c", "d"]
    assert "Skipped row 2" in err


def test_a_model_without_names_goes_by_position(pca, command):
    RobustPCA(2).fit(FRAME.to_numpy()).save("bare")
    FRAME.assign(price=FRAME["nm400"] ** 2).to_csv("new.csv", index=False)
    assert "6 columns without names, and the table has 7" in command("transform bare new.csv")[2]
    out = command("transform bare new.csv --ignore price")[1]
    assert_close(table(out)[SCORES], pca.transform(FRAME))


def test_a_detector_gives_the_scores_of_its_pca(pca, command):
    detector = PCAOutlierDetector(2).fit(FRAME)
    detector.save("model.npz")
    assert_close(table(command("transform model.npz new.csv")[1]), detector.pca_.transform(FRAME))


@pytest.mark.parametrize(("out", "path"), [("a/b.csv", "a/b.csv"), ("a", "a/scores.csv")])
def test_out_is_a_file_or_a_folder(out, path, pca, command):
    assert command(f"transform model.npz new.csv --out {out}")[0] == 0
    assert Path(path).read_text() == command("transform model.npz new.csv --out -")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("model.npz short.csv", 'short.csv: the model needs the missing column "nm420"'),
        ("new.csv model.npz", "new.csv is not a saved model. The model comes first"),
        ("model.npz model.npz", "model.npz: this is a saved model, not a table"),
        ("cut.npz new.csv", "cut.npz: The model is damaged: it is cut short"),
        ("absent.npz new.csv", "absent.npz: No such file"),
        ("covariance.npz new.csv", "holds a RobustCovariance"),
        ("model.npz new.csv --ignore nm400", "the model names its own columns"),
        ("model.npz new.csv --out new.csv", "is the input file"),
        ("model.npz new.csv --out link.csv", "is the input file"),
        ("model.npz new.csv --out model.npz", "Name a .csv file"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_no_file(words, message, pca, command):
    FRAME.drop(columns="nm420").to_csv("short.csv", index=False)
    Path("cut.npz").write_bytes(Path("model.npz").read_bytes()[:-40])
    Path("link.csv").hardlink_to("model.npz")
    RobustCovariance().fit(FRAME).save("covariance.npz")
    before = files()
    status, out, err = command(f"transform {words}")
    assert (status, out, files()) == (1, "", before)
    assert message in err


@pytest.mark.parametrize("options", ["", "--out scores.csv"])
def test_an_error_in_a_later_chunk_leaves_no_scores(options, pca, command, monkeypatch):
    def chunks(self, whole=TableFile.chunks):
        yield from whole(self)
        raise ValueError("a late fault")

    monkeypatch.setattr(TableFile, "chunks", chunks)
    before = files()
    status, out, err = command(f"transform model.npz new.csv {options}")
    assert (status, out, files()) == (1, "", before)
    assert "a late fault" in err


def test_rows_come_through_a_pipe_and_a_closed_one_ends_quietly(pca):
    words = [sys.executable, "-m", "steadypca", "transform", "model.npz", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, **pipes) as process:
        process.stdin.write(pd.concat([FRAME] * 100).to_csv(index=False).encode())
        process.stdin.close()
        assert process.stdout.readline() == b'"PC1","PC2"\n'
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
