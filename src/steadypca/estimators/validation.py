"""Checks on parameters and tables, with errors that name the cause."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from steadypca.arrays import Array
from steadypca.screen import ColumnNames
from steadypca.screen.columns import name_cell

FLAGS = (True, False)


def check_choice(name: str, value: Any, choices: Collection[str | bool]) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise ValueError(f"{name}={value!r} is not one of {', '.join(map(repr, choices))}.")


def seed_from(random_state: Any) -> int:
    """One integer from which every random choice of a fit follows."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    raise ValueError(
        f"random_state={random_state!r} is not an integer from 0 to 2**32 - 1, a NumPy random "
        "generator or None."
    )


def check_table(model: Any, X: Any, *, fitting: bool) -> Array:
    """X as a two-dimensional array of real numbers, without a copy where it is one already.

    Integers are converted block by block later, and the passes find any cell that is not finite.
    """
    if np.ma.is_masked(X):
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        table = validate_data(
            model,
            X,
            reset=fitting,
            dtype="numeric",
            ensure_all_finite=False,
            ensure_min_samples=2 if fitting else 1,
        )
        if table.dtype.kind in "mM":
            raise ValueError("X holds dates or durations. Convert them to numbers.")
        return table if table.dtype.kind in "biuf" else table.astype(float)
    except (ValueError, TypeError) as error:
        if problem := _first_non_number(X):
            raise type(error)(problem) from error
        raise


def column_names(model: Any) -> ColumnNames:
    return getattr(model, "feature_names_in_", None)


def result_type(table: Array) -> type[np.floating[Any]]:
    return np.float32 if table.dtype == np.float32 else np.float64


def _first_non_number(X: Any) -> str | None:
    """Describe the first cell that holds text or a date."""
    names = list(X.columns) if hasattr(X, "columns") else None
    if names is None and not isinstance(X, np.ndarray | list):
        return None
    cells = np.asarray(X.to_numpy() if names else X, dtype=object)
    if cells.ndim != 2:
        return None
    for column, values in enumerate(cells.T):
        try:
            values.astype(float)
        except (ValueError, TypeError):
            for row, value in enumerate(values):
                if _is_text_or_date(value):
                    return (
                        f"X holds {value!r} at {name_cell(row, column, names)}, which is not a "
                        "number. Correct it, or leave that column out."
                    )
    return None


def _is_text_or_date(value: Any) -> bool:
    if isinstance(value, str):
        try:
            float(value)
        except ValueError:
            return True
    return hasattr(value, "isoformat")
