"""The points at which curves are known."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline

from steadypca.arrays import Array

SAFE_SPANS = (1e-30, 1e30)
"""The grid's length scales every variance, of which estimators take fourth powers."""

OVERHANG = 0.1
"""The share of its length by which a time may lie outside the grid. A grid that was chosen from
some curves seldom covers the next ones exactly."""

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?)")
_CLOCK = re.compile(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def as_times(times: Any, name: str) -> Array:
    """Finite numbers. Dates become days since 1970, and durations days."""
    array = np.asarray(times)
    if array.dtype.kind in "mM":
        origin = np.datetime64(0, "D") if array.dtype.kind == "M" else np.timedelta64(0, "D")
        array = (array - origin) / np.timedelta64(1, "D")
    if array.dtype.kind not in "iuf" or array.ndim > 1:
        raise ValueError(
            f"{name} must be a one-dimensional array of numbers or of NumPy dates, but has shape "
            f"{array.shape} and type {array.dtype}."
        )
    array = np.array(array, dtype=float, ndmin=1)
    if len(bad := np.flatnonzero(~np.isfinite(array))):
        raise ValueError(f"{name} holds {array[bad[0]]} at position {bad[0]}.")
    return array


def check_grid(points: Any, name: str = "grid") -> Array:
    """A copy of the points as numbers, which must rise strictly."""
    grid = as_times(points, name)
    if len(bad := np.flatnonzero(np.diff(grid) <= 0)):
        place, (first, second) = bad[0], grid[bad[0] :][:2]
        if first == second:
            raise ValueError(
                f"{name} repeats the point {first:g}, at positions {place} and {place + 1}. "
                "Average or drop the repeated readings."
            )
        raise ValueError(
            f"{name} is not sorted: {first:g} at position {place} is followed by {second:g}. "
            "Sort it upwards, and the readings with it."
        )
    if len(grid) > 1 and not SAFE_SPANS[0] < np.ptp(grid) < SAFE_SPANS[1]:
        raise ValueError(f"{name} has the length {np.ptp(grid):.0e}. Change its units.")
    return grid


def check_within(times: Array, grid: Array, name: str) -> None:
    """Refuse times that the grid says nothing about."""
    slack = OVERHANG * np.ptp(grid)
    if len(far := times[(times < grid[0] - slack) | (times > grid[-1] + slack)]):
        raise ValueError(
            f"{name} holds the time {far[0]:g}, far outside the grid, which runs from "
            f"{grid[0]:g} to {grid[-1]:g}."
        )


def trapezoid_weights(grid: Array) -> Array:
    """Quadrature weights, positive on any grid, unlike Simpson's. A lone point has weight 1."""
    return np.convolve(np.diff(grid), [0.5, 0.5]) if len(grid) > 1 else np.ones(1)


def interpolate(grid: Array, curves: Array, times: Any) -> Array:
    """The cubic splines through (k, points, ...) values, held constant beyond the grid's ends."""
    times = as_times(times, "times")
    check_within(times, grid, "times")
    if len(grid) == 1:
        return curves[:, [0] * len(times)]
    spline = make_interp_spline(grid, curves, k=min(3, len(grid) - 1), axis=1)
    return spline(np.clip(times, grid[0], grid[-1]))


def grid_from_headers(headers: Sequence[Any]) -> Array:
    """Read a grid from column names.

    They may be numbers within a common text ("850", "X850", "850.5nm", "h01"), times of day
    ("00:30"), which give hours, or ISO dates and times, which give days since 1970.
    """
    names = [str(header).strip() for header in headers]
    if len(names) < 2:
        raise ValueError(f"A grid needs at least two columns, but there are {len(names)}.")
    failures = []
    for read in (_hours, _days, _numbers):
        points = read(names)
        if None not in points:
            return check_grid(points, "The grid in the header")
        failures.append((points.count(None), names[points.index(None)]))
    raise ValueError(
        f"The column {min(failures)[1]!r} names no point of a grid. Columns must be named alike, "
        "by numbers (850, X850, 850.5nm), times of day (00:30) or ISO dates (2024-01-31). "
        "Rename that column or leave it out."
    )


def _hours(names: list[str]) -> list[float | None]:
    clocks = map(_CLOCK.fullmatch, names)
    return [
        sum(float(part or 0) / 60**i for i, part in enumerate(clock.groups())) if clock else None
        for clock in clocks
    ]


def _days(names: list[str]) -> list[float | None]:
    def days(name: str) -> float | None:
        try:
            moment = datetime.fromisoformat(name + "-01" * (len(name) == len("2024-01")))
        except ValueError:
            return None
        since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
        return since / timedelta(days=1)

    return [days(name) for name in names]


def _numbers(names: list[str]) -> list[float | None]:
    """The one number that varies among names that are otherwise the same."""
    # After a letter, a hyphen or a full stop only separates: "t-1", "t-2" and "X.1", "X.2".
    parts = [_NUMBER.split(re.sub(r"(?<=[^\W\d_])\.(?=\d)", "_", name)) for name in names]
    texts = [tuple(part[::2]) for part in parts]
    usual = max(dict.fromkeys(texts), key=texts.count)
    alike = [part[1::2] for part, text in zip(parts, texts, strict=True) if text == usual]
    varying = [i for i, numbers in enumerate(zip(*alike, strict=True)) if len(set(numbers)) > 1]
    if len(usual) < 2 or len(varying) > 1:
        return [None] * len(names)
    place = varying[0] if varying else 0
    points = [
        float(part[2 * place + 1].replace(",", ".")) if text == usual else None
        for part, text in zip(parts, texts, strict=True)
    ]
    hyphens = usual[place][-1:].isalpha() and all(row[place][0] == "-" for row in alike)
    falling = float(alike[0][place].replace(",", ".")) > float(alike[-1][place].replace(",", "."))
    return [-point if point and hyphens and falling else point for point in points]
