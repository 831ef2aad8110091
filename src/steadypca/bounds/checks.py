"""Checks on the arguments of a bound, with errors that name the cause."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from steadypca.arrays import Array
from steadypca.maths.filters import Ramp

ROUNDING = 1e-6
"""The relative slack between numbers that should agree: enough for a sum of float32 values."""


def size(name: str, value: Any) -> float:
    """A number from 0 to infinity, which stands for "not known"."""
    if not (_is_number(value) and value >= 0):
        raise ValueError(f"{name}={value!r} is not a non-negative number.")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not (_is_number(value) and value > 0):
        raise ValueError(f"{name}={value!r} is not a positive number.")
    return float(value)


def at_least(name: str, value: Any, least: float) -> float:
    if not (_is_number(value) and least <= value < math.inf):
        raise ValueError(f"{name}={value!r} is not a finite number of at least {least:g}.")
    return float(value)


def kurtosis(value: Any) -> float:
    if not (_is_number(value) and 1 <= value < math.inf):
        raise ValueError(
            f"kurtosis={value!r} is not a finite number of at least 1. It is E x^4 / (E x^2)^2, "
            "which is 3 for a Gaussian, and not the excess over 3."
        )
    return float(value)


def delta(value: Any) -> float:
    if not (_is_number(value) and 0 < value <= 0.5):
        raise ValueError(
            f"delta={value!r} is not above 0 and at most 0.5. It is the probability that the "
            "bound fails: 0.05 for a confidence of 95%."
        )
    return float(value)


def count(name: str, value: Any, most: float = math.inf) -> int:
    if not (_is_number(value) and isinstance(value, Integral) and int(value) >= 0):
        raise ValueError(f"{name}={value!r} is not a non-negative integer.")
    if int(value) > most:
        raise ValueError(f"{name}={value!r} exceeds the dimension, {most:g}.")
    return int(value)


def ramp(ramp: Any) -> None:
    if not (isinstance(ramp, Ramp) and math.inf > ramp.top > ramp.bottom >= 0):
        raise ValueError(f"{ramp!r} is not a Ramp with finite levels top > bottom >= 0.")


def vector(name: str, values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} must be a one-dimensional array of finite real numbers.")
    return array.astype(float)


def eigenvalues(values: ArrayLike) -> Array:
    array = vector("The eigenvalues", values)
    if (array < 0).any():
        raise ValueError(
            f"The eigenvalues must be non-negative, but one is {array.min():g}. "
            "If that is rounding error, clip them at 0."
        )
    if (np.diff(array) > 0).any():
        raise ValueError("The eigenvalues must be in descending order.")
    return array


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
