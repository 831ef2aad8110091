"""A file read chunk by chunk is the file read whole."""

import numpy as np
import pandas as pd
import pytest

from steadypca.io import ReadOptions, TableError, open_table, read_table

X = np.random.default_rng(0).normal(size=(300, 3)).round(4)
X[[5, 200], 1] = X[250] = np.nan
FRAME = pd.DataFrame(X, columns=list("abc")).assign(note=["plain", 'two\n"lines", ;'] * 150)
WRITERS = {
    "table.csv": lambda frame, path: path.write_text(
        f"A title\n\n{frame.to_csv(index=False)}\nSource: us\n"
    ),
    "table.csv.gz": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "table.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=110),
    "table.npy": lambda frame, path: np.save(path, frame[list("abc")].to_numpy()),
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("steadypca.io.text.PIECE_CHARACTERS", 2_000)
    monkeypatch.setattr("steadypca.io.typed.BATCH_CELLS", 200)


@pytest.fixture(params=WRITERS)
def save(request, tmp_path):
    def save(frame):
        WRITERS[request.param](frame, tmp_path / request.param)
        return tmp_path / request.param

    return save


def test_chunks_join_up_to_the_table_on_every_pass(save):
    path = save(FRAME)
    whole, file = read_table(path), open_table(path)
    np.testing.assert_array_equal(whole.numbers, np.delete(X, 250, axis=0))
    assert (file.columns, file.ignored) == (list(whole.numbers), whole.ignored)
    for _ in range(2):
        chunks = list(file.chunks())
        assert len(chunks) > 3
        assert pd.concat(chunk.numbers for chunk in chunks).equals(whole.numbers)
        assert pd.concat(chunk.labels for chunk in chunks).equals(whole.labels)
        notes = file.notes + [note for chunk in chunks for note in chunk.notes]
        assert sorted(notes) == sorted(whole.notes)


@pytest.mark.parametrize("save", ["table.parquet", "table.npy"], indirect=True)
def test_each_part_is_read_on_its_own(save):
    path = save(FRAME)
    whole, file = read_table(path), open_table(path)
    edges = np.cumsum([0, *file.part_rows])
    assert len(edges) > 3
    assert edges[-1] == len(X)
    for part in reversed(range(len(file.part_rows))):
        numbers = pd.concat(chunk.numbers for chunk in file.chunks(part))
        assert numbers.equals(whole.numbers.loc[edges[part] + 1 : edges[part + 1]])


def test_a_bad_cell_is_named_by_its_row_in_the_file(save):
    frame = FRAME.copy()
    frame.loc[280, "c"] = np.inf
    with pytest.raises(TableError, match=r"row 281, column .* infinite"):
        list(open_table(save(frame)).chunks())


def test_a_last_row_that_sums_all_the_chunks_is_found(save):
    frame = FRAME.copy()
    frame.loc[300] = [*np.nansum(X, axis=0).round(4), "plain"]
    path = save(frame)
    with pytest.raises(TableError, match="row 301 looks like a row of totals"):
        list(open_table(path).chunks())
    chunks = open_table(path, ReadOptions(totals="drop")).chunks()
    assert np.concatenate([chunk.row_numbers for chunk in chunks])[-1] == 300


def test_a_column_that_fills_up_late_is_not_lost(save):
    frame = FRAME.assign(b=FRAME["b"].where(FRAME.index > 260))
    path = save(frame)
    assert read_table(path).numbers.shape[1] == 3
    with pytest.raises(TableError, match=r"empty at first.*--include"):
        list(open_table(path).chunks())
