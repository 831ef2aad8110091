"""A file that is wrong, or can be read in two ways, is refused with the place and the cure."""

import gzip

import pytest

from steadypca.io import TableError

TABLE = "name,a,b\nw,1.5,20\nx,{},31\ny,4.5,12\nz,0.5,7\nv,3.5,9\n"
CLEAN = TABLE.format(2.5)
LONG = "a,b\n" + "1.5,2\n3.5,7\n" * 4_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.format("oops"), 'row 2, column "a": "oops" is not a number.*--ignore'),
        (TABLE.format("#DIV/0!"), 'row 2, column "a": "#DIV/0!" is not a number'),
        (TABLE.format("2 kg"), 'row 2, column "a": "2 kg" is unlike the other cells'),
        (TABLE.format('"2,5"'), 'row 2, column "a": "2,5" is not a number if.*--decimal'),
        (TABLE.format("-inf"), 'row 2, column "a": the value is infinite'),
        (TABLE.format("1e999"), 'row 2, column "a": the value is infinite'),
        (TABLE.format("2,5"), "row 2 has more cells"),
        (TABLE.format("2,5,6,7"), "row 2 has more cells"),
        (LONG + "4,oops\n", 'row 8001, column "b": "oops" is not a number'),
        (LONG + '"4,5\n', "row 8001 opens a quotation mark"),
        ("a,b\n1,5,6,7\n4,2\n8,3\n9,1\n", "row 1 has more cells"),
        ("a,b\n<0.5,1\n<0.5,4\n<0.5,2\n0.7,9\n", 'row 1, column "a": "<0.5" is not a number'),
        ("a b\n1,5 2,25\n3,5 -7,5\n4,5 1,75\n", "parts of two numbers.*--delimiter"),
        ("", "the file is empty"),
        ("a,b\n", "no rows of numbers"),
        ("id,name\n5,x\n9,y\n", "no column is left to analyse.*--include"),
        (gzip.compress(LONG.encode(), mtime=0)[:-20], "cannot be read as gzip"),
        (b"PK\x03\x04 and no more", "cannot be read as an Excel"),
        (b"PAR1\x15 and no more", "cannot be read as Parquet"),
        (b"\x93NUMPY and no more", "cannot be read as an array"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        ("a b c\n1.5 2 3\n4.5  6\n7  8 9\n5 1 2\n", "row 2 has fewer cells"),
        ('a,b,c\n1,5,x\n4,2,"y\n8,3,z\n9,1,w\n7,7,v\n', "row 2 opens a quotation mark"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_bad_input_is_named(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_a_wrong_encoding_names_the_option(read):
    with pytest.raises(TableError, match="--encoding"):
        read("é,b\n1,2\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(("mark", "point", "comma"), [(",", 1234, 1.234), (".", 1.234, 1234)])
def test_an_ambiguous_number_waits_for_the_decimal_mark(read, mark, point, comma):
    content = f"a;b\n12;5\n1{mark}234;3\n7;9\n"
    with pytest.raises(TableError, match=r'row 2, column "a".*could be.*--decimal'):
        read(content)
    assert read(content, decimal=".").numbers.loc[2, "a"] == point
    assert read(content, decimal=",").numbers.loc[2, "a"] == comma


@pytest.mark.parametrize("first", ["1,2,3", "oops,2,1"])
def test_a_doubtful_first_line_waits_for_the_header_option(read, first):
    content = f"{first}\n4,1,3\n2,5,1\n5,3,4\n"
    with pytest.raises(TableError, match="--header 1 or --no-header"):
        read(content)
    assert list(read(content, header=1).numbers) == first.split(",")


def test_no_header_keeps_a_first_row_that_counts_up(read):
    assert read("1,2,3\n4,1,3\n2,5,1\n", header=0).numbers.iloc[0].tolist() == [1, 2, 3]


@pytest.mark.parametrize("last", ["Total,12.5,79", "Mean,2.5,15.8", ",12.5,79", "All,12.5,79"])
def test_a_totals_row_waits_for_the_totals_option(read, last):
    with pytest.raises(TableError, match=r"row 6 looks like a row of totals.*--totals drop"):
        read(CLEAN + last)
    dropped = read(CLEAN + last, totals="drop")
    assert dropped.numbers.equals(read(CLEAN).numbers)
    assert dropped.notes[0].startswith("Dropped row 6")
    assert len(read(CLEAN + last, totals="keep").numbers) == 6


def test_rows_keep_their_numbers_when_a_subtotal_is_dropped(read):
    table = read(CLEAN.replace("y,", "Subtotal,4,51\ny,"), totals="drop")
    assert table.row_numbers.tolist() == [1, 2, 4, 5, 6]


def test_a_category_called_average_is_not_a_total(read):
    assert len(read("grade,a,b\nAverage,1,7\nGood,4,2\nAverage,3,3\n").numbers) == 3
