"""Workbooks, Parquet and .npy give the same table as CSV."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from steadypca.io import ReadOptions, TableError, read_table

X = np.random.default_rng(0).normal(scale=900, size=(12, 4)).round(3)
X[2, 1] = np.nan
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(
    count=np.arange(12) ** 2,
    id=np.arange(12) * 7,
    agent=[f"{i * 9:03d}" for i in range(12)],
    site=pd.Categorical(["Zürich", "NA"] * 6),
    when=pd.date_range("2024-01-30", periods=12).date,
)
WRITERS = {
    "table.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=3, startcol=2),
    "table.parquet": lambda path: FRAME.to_parquet(path, row_group_size=5),
    "table.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t", index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table_under_any_name(read, tmp_path, name):
    WRITERS[name](tmp_path / name)
    table, clean = read((tmp_path / name).read_bytes()), read(FRAME.to_csv(index=False))
    assert list(clean.numbers) == [*"abcd", "count"]
    pd.testing.assert_frame_equal(table.numbers, clean.numbers, check_exact=True)
    assert table.labels.to_dict("list") == clean.labels.to_dict("list")
    assert (table.ignored, table.notes) == (clean.ignored, [])


def test_a_stored_index_and_lists_are_carried(read):
    frame = FRAME[["a", "c"]].set_index(FRAME["d"]).assign(tags=[[1, 2]] * 12)
    assert read(frame.to_parquet()).ignored == {"tags": "text", "d": "row names"}


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1.5, 2], [4, 0.5]]:
        book.active.append(row)
    sheet = book.create_sheet("Data")
    sheet.append(["Survey of 2024"])
    sheet.append([])
    sheet.append(["Site", "Height", None, "Weight"])
    sheet.append([None, "min", "max", "min", "max"])
    for cells in ("A1:E1", "A3:A4", "B3:C3", "D3:E3"):
        sheet.merge_cells(cells)
    for row in X:
        sheet.append(["Bern", *(None if np.isnan(value) else value for value in row)])
    sheet.append(["Source: our own"])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_title_and_a_merged_header(workbook):
    table = read_table(workbook)
    assert list(table.numbers) == ["Height min", "Height max", "Weight min", "Weight max"]
    assert_array_equal(table.numbers, X)
    assert table.ignored == {"Site": "text"}
    assert table.notes[0].startswith('Read sheet "Data"')


def test_a_sheet_is_chosen_by_name_or_position(workbook):
    for sheet in ("sheet", "1"):
        assert list(read_table(workbook, ReadOptions(sheet=sheet)).numbers) == ["x", "y"]
    with pytest.raises(TableError, match=r'no sheet "3".*"Sheet", "Data"'):
        read_table(workbook, ReadOptions(sheet="3"))


@pytest.mark.parametrize(
    "array",
    [X, np.asfortranarray(X), X.astype(">f8"), np.rec.fromarrays(X.T)],
    ids=["by row", "by column", "big-endian", "records"],
)
def test_an_array_is_read_however_it_is_stored(tmp_path, array):
    np.save(tmp_path / "X.npy", array)
    assert_array_equal(read_table(tmp_path / "X.npy").numbers, X)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (X.astype(object), "Python objects"),
        (X + 1j, "complex128, not real numbers"),
        (X.reshape(2, 6, 4), r"shape \(2, 6, 4\)"),
        (X[:0], "no rows"),
        (X[:, :0], "no rows"),
        (np.where(np.isnan(X), np.inf, X), 'row 3, column "column 2": the value is infinite'),
    ],
)
def test_an_array_that_is_no_table_is_refused(tmp_path, array, message):
    np.save(tmp_path / "X.npy", array)
    with pytest.raises(TableError, match=message):
        read_table(tmp_path / "X.npy")
