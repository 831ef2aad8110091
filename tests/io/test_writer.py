"""Output files are whole, safe to open, and never the input."""

import pandas as pd
import pytest

from steadypca.io import check_targets, read_table, write_csv_files


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": ["=1+1", " @sum", "007", "-5", "-x"], "score": -0.1})
    write_csv_files({tmp_path / "out.csv": frame})
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        '"\'=name","score"',
        '"\'=1+1",-0.1',
        '"\'@sum",-0.1',
        '"007",-0.1',
        '"-5",-0.1',
        '"\'-x",-0.1',
    ]


def test_a_failed_write_changes_nothing(tmp_path):
    first, blocker = tmp_path / "first.csv", tmp_path / "blocker"
    first.write_text("old")
    blocker.touch()
    frame = pd.DataFrame({"a": [1]})
    with pytest.raises(FileExistsError):
        write_csv_files({first: frame, blocker / "second.csv": frame})
    assert first.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [blocker, first]


def test_a_stream_of_frames_is_one_file(tmp_path):
    frame = pd.DataFrame({"site": list("wxyz"), "score": [0.1, 1 / 3, -2e-300, 5.0]})
    write_csv_files({tmp_path / "out.csv": (frame[i : i + 3] for i in (0, 3, 6))})
    table = read_table(tmp_path / "out.csv")
    assert pd.concat([table.labels, table.numbers], axis=1).to_dict("list") == frame.to_dict("list")


def test_an_interrupted_stream_leaves_nothing(tmp_path):
    def frames():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_csv_files({tmp_path / "out.csv": frames()})
    assert list(tmp_path.iterdir()) == []


def test_the_input_is_recognised_under_another_name(tmp_path):
    source, alias = tmp_path / "table.csv", tmp_path / "scores.csv"
    source.touch()
    alias.hardlink_to(source)
    with pytest.raises(ValueError, match="is the input file"):
        check_targets([alias], source)


def test_an_interrupted_write_leaves_no_new_folder(tmp_path):
    def frames():
        yield pd.DataFrame({"score": [1.0]})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_csv_files({tmp_path / "new" / "nested" / "out.csv": frames()})
    assert list(tmp_path.iterdir()) == []
