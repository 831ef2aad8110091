"""However a table is saved, it reads as the same table."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

CLEAN = """\
site,Größe,change,count
Zürich,1412.5,0.25,4201
Bern,2162.75,-2.5,17
Genève,1007.25,-0.125,3520
Basel,614.5,2.75,1944
Chur,98.5,1.5,12
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
VALUES = [[float(cell) for cell in row.split(",")[1:]] for row in ROWS]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

FORMS = {
    "clean": CLEAN,
    "utf-8 with a BOM": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "stray spaces": CLEAN.replace(",", " , "),
    "quoted cells": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1412", "1.412").replace("4201", "4.201"),
    "thousands spaces": EUROPEAN.replace("1412", "1\N{NO-BREAK SPACE}412"),
    "thousands commas": CLEAN.replace("1412.5", '"1,412.5"').replace("4201", '"4,201"'),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "accountant's minus": CLEAN.replace("-2.5", "(2.5)").replace("-0.125", "0.125-"),
    "exponents": CLEAN.replace("1412.5", "1.4125E+03"),
    "a title": "Survey of 2024, second wave\n\n" + CLEAN,
    "a padded title": "Survey,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,5\n" + CLEAN,
    "excel's sep line": "sep=;\n" + EUROPEAN,
    "group names": "Place,Values,,\n" + CLEAN,
    "a row of units": HEADER + ",m,%,-\n" + BODY,
    "blank rows": HEADER + "\n" + ROWS[0] + "  \n,,,\n" + "".join(ROWS[1:]) + ",,,\n\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters in rows only": HEADER + BODY.replace("\n", ",\n"),
    "an empty first column": "".join(f",{line}" for line in [HEADER, *ROWS]),
    "a footnote": CLEAN + "\nSource: our own survey\n",
    "a footnote with commas": CLEAN + "Source: World Bank, 2024\n",
    "a comment among the rows": CLEAN.replace("Basel", "# restarted\nBasel"),
    "numbers kept as text": CLEAN.replace("0.25", '"=""0.25"""').replace("17", "'17"),
    "fortran's exponents": CLEAN.replace("1412.5", "1.4125D+03"),
    "exponents with decimal commas": EUROPEAN.replace("1412,5", "1,4125E+03"),
    "gzip": gzip.compress(EUROPEAN.encode("utf-16"), mtime=0),
    "padding with NUL": CLEAN.replace("Bern", "Bern\0"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_table(read, content):
    table = read(content)
    assert list(table.numbers.columns) == ["Größe", "change", "count"]
    assert_array_equal(table.numbers, VALUES)
    assert table.row_numbers.tolist() == [1, 2, 3, 4, 5]
    assert table.ignored == {"site": "text"}
    assert table.labels["site"].str.strip().tolist() == [row.split(",")[0] for row in ROWS]


def test_whatever_is_skipped_is_reported(read):
    assert read(CLEAN).notes == []
    assert read("Survey\n" + HEADER + ROWS[0] + "East,,,\n" + BODY + "Source: us\n").notes == [
        'Skipped above the rows: "Survey".',
        'Skipped below the rows: "Source: us".',
        "Skipped row 2, where every number is missing.",
    ]


def test_an_accent_late_in_the_file_is_read(read):
    content = "site,a,b\n" + "Bern,1.5,2.5\n" * 20_000 + "Zürich,1,2\n"
    for encoding in ("utf-8", "cp1252"):
        assert read(content.encode(encoding)).labels["site"].iloc[-1] == "Zürich"


def test_other_code_pages_are_read_when_named(read):
    table = read("рост,вес\n1.5,2\n2.5,7\n".encode("cp1251"), encoding="cp1251")
    assert list(table.numbers.columns) == ["рост", "вес"]


def test_a_table_without_a_header_keeps_its_first_row(read):
    table = read(BODY)
    assert_array_equal(table.numbers, VALUES)
    assert list(table.numbers.columns) == ["column 2", "column 3", "column 4"]


@pytest.mark.parametrize(
    "header", ["site,2019,2020,2021", ",0,1,2", "site,850,852,854", "site,6M,1Y,10Y"]
)
def test_a_header_of_numbers_is_a_header(read, header):
    table = read(f"Readings\n{header}\n{BODY}")
    assert list(table.numbers.columns) == header.split(",")[1:]
    assert_array_equal(table.numbers, VALUES)


@pytest.mark.parametrize(
    "content",
    [
        '"a" "b"\n"x" 1.5 2\n"y" 3.5 7\n',  # R's write.table
        "# a b\n1.5e+00 2.0e+00\n3.5e+00 7.0e+00\n",  # numpy.savetxt
        "# a,b\n1.5,2\n3.5,7\n# 2 rows\n",  # the same, with commas and a footer
        '"a";"b"\n"31";1,5;2\n"4";3,5;7\n',  # R's write.table of some rows
        '"";"a";"b"\n"1";1,5;2\n"2";3,5;7\n',  # R's write.csv2
        ",,a,b\n0,0,1.5,2\n0,1,3.5,7\n",  # pandas, with an index of two levels
        "a,b\n1.5,2\na,b\n3.5,7\n",  # cat of two files
        ",a,b\n4,1.5,2\n9,3.5,7\n",  # pandas' to_csv
        'name,a,b\n"two\nlines",1.5,2\n"and, ""more""\nhere",3.5,7\n',
    ],
)
def test_what_other_programs_write(read, content):
    assert read(content).numbers.to_dict("list") == {"a": [1.5, 3.5], "b": [2, 7]}


@pytest.mark.parametrize("above", ["Results\n", "Instrument,X200\nRuns,12\n\nx,y\n"])
def test_lines_above_two_columns_are_neither_names_nor_rows(read, above):
    table = read(above + "1.5,2\n3.5,7\n0.5,4\n")
    assert table.numbers.to_numpy().tolist() == [[1.5, 2], [3.5, 7], [0.5, 4]]


def test_rows_longer_than_the_text_shown_to_the_sniffer(read):
    X = np.random.default_rng(0).normal(size=(4, 1_200)).round(12)
    lines = [(f"g{j}" for j in range(X.shape[1])), *(map(str, row) for row in X)]
    assert_array_equal(read("\n".join(map(";".join, lines)).replace(".", ",")).numbers, X)


def test_a_single_column(read):
    assert read("body mass\n1.5\n2.5\n7\n").numbers.to_dict("list") == {"body mass": [1.5, 2.5, 7]}


def test_a_shared_unit_is_removed_and_reported(read):
    table = read("price,mass\n$1.50,12 kg\n-$2.25,7 kg\n")
    assert table.numbers.to_dict("list") == {"price": [1.5, -2.25], "mass": [12, 7]}
    assert table.notes[1] == 'Column "mass" is read without its unit, "kg".'


@pytest.mark.parametrize(
    "content",
    [
        'a,b\n"$1,200.50",12%\n$ (2.25),-7.5%\n $ - ,0\n',
        "a;b\n1.200,50 €;12 %\n-2,25 €;-7,5 %\n0,00 €;0 %\n",
    ],
)
def test_money_and_percentages(read, content):
    assert read(content).numbers.to_dict("list") == {"a": [1200.5, -2.25, 0], "b": [12, -7.5, 0]}


@pytest.mark.parametrize(
    "word", ["", " ", "NA", "n/a", "NaN", "NULL", "#N/A", "-", ".", "?", r"\N"]
)
@pytest.mark.parametrize("clean", [CLEAN, EUROPEAN], ids=["points", "commas"])
def test_a_missing_cell_is_nan(read, clean, word):
    expected = np.array(VALUES)
    expected[[0, 3], 2] = np.nan
    assert_array_equal(read(clean.replace("4201", word).replace("1944", word)).numbers, expected)


def test_the_user_may_name_more_missing_values(read):
    table = read("a,b\n1.5,-9999.0\nn.m.,4\n2,7\n", missing=["-9999", "n.m."])
    assert_array_equal(table.numbers, [[1.5, np.nan], [np.nan, 4], [2, 7]])


def test_a_short_row_is_reported(read):
    table = read("a,b\n1.5,2\n4\n2,7\n3,1\n")
    assert_array_equal(table.numbers.loc[2], [4, np.nan])
    assert table.notes == ["Took the absent cells at the end of row 2 as missing."]


@pytest.mark.parametrize("header", ["2019,2020,2021,2022", "400,410,450,700", "0,1,2,3"])
def test_an_axis_is_a_header_even_over_rows_that_grow(read, header):
    X = np.random.default_rng(0).uniform(0, 1_500, (8, 4)).cumsum(axis=1).round(2)
    table = read("\n".join([header, *(",".join(map(str, row)) for row in X)]))
    assert list(table.numbers) == header.split(",")
    assert_array_equal(table.numbers, X)


def test_spellings_that_first_appear_far_down(read):
    table = read("a;b\n" + "1;2\n3;5\n" * 4_000 + "1,5;1.234\n")
    assert table.numbers.iloc[-2:].to_numpy().tolist() == [[3, 5], [1.5, 1234]]


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    seed=st.integers(0, 1_000),
    shape=st.tuples(st.integers(6, 40), st.integers(2, 6)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", ",,"]),
    label=st.sampled_from([None, "north", "south bank", "Smith, J.", "O'Neil"]),
    title=st.sampled_from(["", "Results\n", "Results of the trial, May 2024\n\n"]),
    has_header=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_forms_combine(read, seed, shape, marks, label, title, has_header, encoding):
    delimiter, decimal = marks
    X = np.random.default_rng(seed).normal(scale=30, size=shape).round(2)
    labels = [label] if label else []
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter)
    if has_header:
        writer.writerow(["name"] * len(labels) + [f"höhe {j}, mm" for j in range(shape[1])])
    writer.writerows(labels + [str(x).replace(".", decimal) for x in row] for row in X)
    assert_allclose(read((title + stream.getvalue()).encode(encoding)).numbers, X, rtol=1e-15)
