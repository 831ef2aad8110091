"""Bad input gets an error that names the row, the column or the parameter."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import planted

from steadypca import RobustCovariance, RobustPCA

NAMES = list("abcdef")


@pytest.fixture(params=[RobustPCA, RobustCovariance])
def model(request):
    return request.param


@pytest.mark.parametrize("shape", [(300, 6), (30, 60), (20_000, 6)], ids=str)
def test_infinity_is_located(model, estimator, shape):
    X = planted(*shape)
    X[-2, 4] = -np.inf
    with pytest.raises(ValueError, match=f"infinity at row {len(X) - 2}, column 4"):
        model(estimator=estimator).fit(X)


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
@pytest.mark.parametrize(("value", "word"), [(np.inf, "infinity"), ("lost", "'lost'")])
def test_a_bad_cell_of_a_frame_is_named_by_its_column(B, library, value, word):
    columns = dict(zip(NAMES, B.T.tolist(), strict=True))
    pca = RobustPCA(2).fit(library.DataFrame(columns))
    columns["e"][17] = value
    columns["e"] = list(map(type(value), columns["e"]))
    for use in (pca.transform, RobustPCA().fit, RobustCovariance().fit):
        with pytest.raises(ValueError, match=f"{word} at row 17, column 'e'"):
            use(library.DataFrame(columns))


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_a_column_of_dates_is_named(model, B, library):
    days = np.datetime64("2020-01-01", "ms") + np.arange(len(B)) * np.timedelta64(1, "D")
    with pytest.raises((TypeError, ValueError), match="column 'day'"):
        model().fit(library.DataFrame({"a": B[:, 0], "day": days, "b": B[:, 1]}))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.full((50, 3), 0.1), "rows of X are equal"),
        (np.zeros((3, 50)), "rows of X are equal"),
        (np.ones((1, 3)), "1 sample"),
        (np.ones((0, 3)), "0 sample"),
        (np.ones((3, 0)), "0 feature"),
        (np.arange(5.0), "1D array"),
        (np.eye(3) * 1j, "Complex"),
        ([[1, 2], [3, "x"], [5, 7]], "row 1, column 1"),
        (planted() * 1e200, "units"),
        (planted() * 1e-200, "units"),
    ],
    ids=[
        "equal",
        "zeros",
        "one-row",
        "no-rows",
        "no-columns",
        "vector",
        "complex",
        "text",
        "huge",
        "tiny",
    ],
)
def test_tables_without_an_answer_are_refused(model, estimator, X, message):
    with pytest.raises(ValueError, match=message):
        model(estimator=estimator).fit(X)


def test_a_kept_cell_too_large_to_square_is_located(table, estimator):
    table[17, 3] = 1e300
    with pytest.raises(ValueError, match="row 17, column 3"):
        RobustPCA(estimator=estimator, errors="keep").fit(table)


@pytest.mark.parametrize("factor", [1e25, 1e-25])
def test_variances_that_float32_cannot_hold_are_refused(model, B, factor):
    with pytest.raises(ValueError, match="float32"):
        model().fit((B * factor).astype(np.float32))


@pytest.mark.parametrize(
    "value", [0, -1, 7, 1.0, 2.5, np.nan, True, "mle", (3, 2), (0, 2), (2, 7), (1, 2, 3), (1.5, 3)]
)
def test_an_impossible_cut_is_named(B, value):
    with pytest.raises(ValueError, match="n_components="):
        RobustPCA(value).fit(B)


@pytest.mark.parametrize(
    "value",
    [
        *["cubic", None, (1, 2), (2, 2), (2, -1), (np.inf, 0), (2, 1, "cubic"), (1e9, 1e8)],
        *[np.sqrt, (np.sqrt, -1), (np.square, 1), (lambda t: np.nan, 1), (lambda t: 0, 1)],
    ],
)
def test_an_impossible_ramp_is_named(B, value):
    with pytest.raises(ValueError, match="ramp"):
        RobustPCA(ramp=value).fit(B)


def test_a_count_conflicts_with_a_ramp_by_levels(B):
    with pytest.raises(ValueError, match=r"n_components=2.*ramp="):
        RobustPCA(2, ramp=(9, 4)).fit(B)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("estimator", "mcd"),
        ("estimator", None),
        ("center", "median"),
        ("errors", "drop"),
        ("random_state", -1),
        ("random_state", "0"),
    ],
)
def test_a_bad_option_is_named(model, B, name, value):
    with pytest.raises(ValueError, match=f"{name}={value!r}"):
        model(**{name: value}).fit(B)


@pytest.mark.parametrize("name", ["scale", "whiten"])
def test_a_flag_must_be_true_or_false(B, name):
    with pytest.raises(ValueError, match=f"{name}='no'"):
        RobustPCA(**{name: "no"}).fit(B)


def test_the_wrong_number_of_columns_is_refused(B):
    pca = RobustPCA(2).fit(B)
    with pytest.raises(ValueError, match=r"5 features.*6 features"):
        pca.transform(B[:, :5])
    with pytest.raises(ValueError, match=r"6 columns.*2 components"):
        pca.inverse_transform(B)
