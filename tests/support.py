"""Tables and measures that the tests share."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from scipy.stats import ortho_group

ESTIMATORS = ("adaptive", "catoni", "median_of_means", "truncated", "empirical")
CENTERS = (True, False, "pairs")
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

examples = partial(settings, derandomize=True, deadline=None, database=None)


def shared_path(name):
    """The path of a real table that may not be shipped. Skips the test where it is absent."""
    path = SHARED_DATA / f"{name}.csv"
    if not path.exists():
        pytest.skip(f"{path.name} may not be shipped, and ../shared/data does not have it")
    return path


def shared_table(name):
    return np.loadtxt(shared_path(name), delimiter=",", skiprows=1)


def rotation(size, seed=0):
    return ortho_group.rvs(size, random_state=seed)


def planted(rows=300, columns=6, *, degrees=None, seed=0):
    """Rows with axis deviations (8, 4, 1, 1, ...) along the rows of `rotation(columns)`.

    They are Gaussian, or Student-t with so many `degrees` of freedom. The defaults give table B.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns)) * np.r_[8, 4, np.ones(columns - 2)]
    if degrees is not None:
        X *= np.sqrt((degrees - 2) / rng.chisquare(degrees, (rows, 1)))
    return X @ rotation(columns)


def largest_angle(A, B):
    """The largest principal angle between the spans of the rows, in degrees, from its sine."""
    A, B = (np.linalg.qr(np.atleast_2d(rows).astype(float).T)[0] for rows in (A, B))
    return np.degrees(np.arcsin(min(np.linalg.norm(A - B @ (B.T @ A), 2), 1)))


def relative_error(actual, expected):
    """The largest difference over the largest expected value, which is free of units."""
    assert np.shape(actual) == np.shape(expected)
    return np.abs(np.subtract(actual, expected, dtype=float)).max() / np.abs(expected).max()


def assert_close(actual, expected, tolerance=1e-9):
    error = relative_error(actual, expected)
    assert error <= tolerance, f"The relative error is {error:.3g}."


def assert_same_fit(pca, reference, tolerance=1e-9, *, factor=1.0):
    """The same axes with the same signs, and the variances of data `factor` times as large."""
    assert_close(pca.components_, reference.components_, tolerance)
    assert_close(pca.explained_variance_, reference.explained_variance_ * factor**2, tolerance)
    assert_close(pca.explained_variance_ratio_, reference.explained_variance_ratio_, tolerance)
