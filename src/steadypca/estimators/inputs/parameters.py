"""Checks on parameters, with errors that name the cause."""

import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

FLAGS = (True, False)


def is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def check_choice(name: str, value: Any, choices: Collection[str | bool]) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise ValueError(f"{name}={value!r} is not one of {', '.join(map(repr, choices))}.")


def check_share(name: str, value: Any, is_allowed: Callable[[Any], bool], allowed: str) -> None:
    if not isinstance(value, Real) or isinstance(value, bool) or not is_allowed(value):
        raise ValueError(f"{name}={value!r} is not a share {allowed}.")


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


def check_confidence(confidence: Any) -> None:
    check_share("confidence", confidence, lambda x: 0 < x < 1, "strictly between 0 and 1")
