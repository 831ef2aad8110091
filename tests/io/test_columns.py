"""Which columns are analysed, and which are carried."""

import pytest
from numpy.testing import assert_array_equal

from steadypca.io import TableError

MEASURED = [3.5, 1.25, 9.0, 4.5, 2.75, 8.0]


def with_column(name, cells):
    rows = [f"{cell},{x},{x * x}" for cell, x in zip(cells.split(), MEASURED, strict=True)]
    return "\n".join([f"{name},a,b", *rows])


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("country", "NA DE FR US UK IT", "text"),
        ("passed", "TRUE FALSE TRUE TRUE FALSE TRUE", "text"),
        ("seat", "12A 12B 7C 3A 9F 1B", "text"),
        ("day", "2024-01-01 2024-01-02 2024-01-05 2024-01-06 2024-01-07 2024-01-09", "text"),
        ("day", "01.02.2024 02.02.2024 05.02.2024 06.02.2024 07.02.2024 09.02.2024", "text"),
        ("Trade date", "45292 45293 45296 45297 45298 45300", "a date, by its name"),
        ("patientID", "512 88 1043 7 19 260", "an id, by its name"),
        ("class", "0 1 1 0 2 1", "a label, by its name"),
        ("agent", "007 120 031 455 900 002", "codes with leading zeros"),
        ("when", "20240105 20231230 20240301 20240106 20240229 20240107", "dates"),
        ("time", "0 0.5 1 1.5 2 2.5", "a time, by its name and order"),
        ("No", "3 8 1 12 40 7", "an id, by its name"),
        ("n", "1 2 3 4 5 6", "row numbers"),
    ],
)
def test_labels_are_carried_as_written(read, name, cells, reason):
    table = read(with_column(name, cells))
    assert table.ignored == {name: reason}
    assert table.labels[name].tolist() == cells.split()
    assert table.numbers["a"].tolist() == MEASURED


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("acid", "512 88 1043 7 19 260"),
        ("index", "1.5 2.25 0.5 7 3 1.75"),
        ("smoker", "0 1 1 0 0 1"),
        ("age", "20 21 22 23 24 30"),
        ("NO", "27 40 27 25 61 40"),
        ("id_count", "5 0 12 3 7 1"),
        ("sales to date", "30000 45000 21000 52000 38000 41000"),
        ("year", "3 1 4 1 2 2"),
        ("time", "1.5 0.25 3 2 1.75 4"),
        ("constant", "4 4 4 4 4 4"),
    ],
)
def test_measurements_are_not_taken_for_labels(read, name, cells):
    assert read(with_column(name, cells)).numbers[name].tolist() == list(map(float, cells.split()))


def test_a_count_that_breaks_far_down_is_a_measurement(read):
    table = read("n,a\n" + "".join(f"{i},0.5\n" for i in [*range(6_000), 17]))
    assert table.numbers["n"].iloc[-2:].tolist() == [5_999, 17]


def test_options_overrule_the_guesses(read):
    content = with_column("class", "0 1 1 0 2 1")
    assert list(read(content, include=["Class"]).numbers) == ["class", "a", "b"]
    assert read(content, columns=["b,class"]).ignored == {"a": "not in --columns"}
    assert read(content, ignore=["a"]).labels["a"].tolist() == list(map(str, MEASURED))


def test_a_models_columns_are_read_by_name_and_in_its_order(read):
    names = ["7", "id", "x, y", "2"]
    table = read('2,7,"x, y",id,extra\n1.5,2.5,,4,5\n', columns=names)
    assert list(table.numbers) == names
    assert_array_equal(table.numbers, [[2.5, 4, float("nan"), 1.5]])


def test_true_and_false_count_as_one_and_zero_when_included(read):
    table = read(with_column("passed", "TRUE false True TRUE FALSE TRUE"), include=["passed"])
    assert table.numbers["passed"].tolist() == [1, 0, 1, 1, 0, 1]


def test_an_unknown_name_is_refused_with_the_known_ones(read):
    with pytest.raises(TableError, match=r'--ignore: there is no column "c".* "a", "b"'):
        read("a,b\n1,5\n4,2\n", ignore=["c"])


def test_repeated_and_empty_columns_are_accounted_for(read):
    table = read("a,a,notes,\n1,5,,3\n4,2,,8\n")
    assert table.numbers.to_dict("list") == {"a": [1, 4], "a (2)": [5, 2], "column 4": [3, 8]}
    assert table.ignored == {"notes": "empty"}
