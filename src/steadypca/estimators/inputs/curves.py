"""From the forms in which curves come to rows or readings. scikit-fda's are known by shape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.samples import Block, Sample, Storage
from steadypca.screen.columns import ColumnNames, name_cell
from steadypca.spaces.curves.grid import as_times
from steadypca.spaces.curves.readings import Readings

DEFAULT_POINTS = 101
"""Of the even grid for curves at their own times: one per cent of the range apart."""


@dataclass(frozen=True)
class Curves:
    """What X holds: `rows` of a table or `readings`, with whatever else it says of them.

    Attributes
    ----------
    channels : int or None
        None if X has no axis for channels.
    """

    rows: Any = None
    readings: Readings | None = None
    channels: int | None = None
    grid: Any = None
    gram: Any = None


def unpack(X: Any) -> Curves:
    if hasattr(X, "data_matrix") and hasattr(X, "grid_points"):
        _refuse_surfaces(len(X.grid_points))
        values = np.asarray(X.data_matrix)
        channels = values.shape[2] if values.shape[2] > 1 else None
        return Curves(values.reshape(len(values), -1), channels=channels, grid=X.grid_points[0])
    if hasattr(X, "coefficients") and hasattr(X, "basis"):
        return Curves(X.coefficients, gram=X.basis.gram_matrix())
    if hasattr(X, "start_indices") and hasattr(X, "points"):
        _refuse_surfaces(X.points.shape[1])
        values = X.values if X.values.shape[1] > 1 else X.values[:, 0]
        parts = (np.split(part, X.start_indices[1:]) for part in (X.points[:, 0], values))
        return _own_times(list(zip(*parts, strict=True)))
    if isinstance(X, list | tuple) and len(X):
        if _is_timed(X[0]):
            return _own_times(X)
        if len({np.shape(curve) for curve in X}) > 1:
            raise ValueError(
                "The curves in X have different lengths. Pass each as a tuple (times, values)."
            )
        if np.ndim(X[0]) == 2:
            X = np.asarray(X)
    if getattr(X, "ndim", None) == 3:
        return Curves(X.reshape(len(X), X.shape[1] * X.shape[2]), channels=X.shape[2])
    return Curves(X)


def grid_for(readings: Readings) -> Array:
    """The times themselves if the curves share them, and otherwise an even grid over them."""
    times = np.unique(readings.times)
    if len(times) <= max(DEFAULT_POINTS, 2 * len(readings.times) / readings.count):
        return times
    return np.linspace(times[0], times[-1], DEFAULT_POINTS)


def count_gaps(storage: Storage, names: ColumnNames) -> int:
    """One pass, which also refuses infinity and curves that are nothing but a gap."""
    columns = storage.shape[1]

    def count(block: Block) -> tuple[int]:
        with np.errstate(over="ignore", invalid="ignore"):
            if np.isfinite(block.project(np.ones((1, columns)))).all():
                return (0,)
        rows, places, values = block.cells_beyond(np.full(columns, np.inf))
        if len(bad := np.flatnonzero(np.isinf(values))):
            cell = name_cell(block.rows[rows[bad[0]]], places[bad[0]], names)
            raise ValueError(f"X contains infinity at {cell}. Correct it, or make it a gap (NaN).")
        if len(empty := np.flatnonzero(np.bincount(rows) == columns)):
            raise ValueError(f"Curve {block.rows[empty[0]]} of X has no readings. Leave it out.")
        return (len(rows),)

    return Sample(storage).reduce(count)[0]


def _is_timed(curve: Any) -> bool:
    """A pandas Series or DataFrame over time, or a pair. A list of two lists is two points."""
    if hasattr(curve, "iloc"):
        return True
    if not (isinstance(curve, list | tuple) and len(curve) == 2):
        return False
    return np.ndim(curve[0]) == 1 and not (isinstance(curve, list) and isinstance(curve[0], list))


def _own_times(X: Any) -> Curves:
    times, values = zip(*(_checked(curve, i) for i, curve in enumerate(X)), strict=True)
    shapes = [part.shape[1:] for part in values]
    if odd := [i for i, shape in enumerate(shapes) if shape != shapes[0]]:
        raise ValueError(f"Curves 0 and {odd[0]} of X have different numbers of channels.")
    curves = np.repeat(np.arange(len(times)), [len(part) for part in times])
    stacked = np.concatenate(values).reshape(len(curves), -1)
    readings = Readings(len(times), curves, np.concatenate(times), stacked)
    return Curves(readings=readings, channels=shapes[0][0] if shapes[0] else None)


def _checked(curve: Any, number: int) -> tuple[Array, Array]:
    name = f"Curve {number} of X"
    if not _is_timed(curve):
        raise ValueError(f"{name} is not a pair (times, values) or a pandas Series, as curve 0 is.")
    times, values = (curve.index, curve) if hasattr(curve, "iloc") else curve
    times, values = as_times(times, f"The times of curve {number}"), np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds values of type {values.dtype}, not real numbers.")
    if values.ndim not in {1, 2} or len(values) != len(times):
        raise ValueError(f"{name} has {len(times)} times, but values of shape {values.shape}.")
    if np.isinf(values).any():
        raise ValueError(f"{name} contains infinity. Correct it, or leave that reading out.")
    if np.isnan(values).all():
        raise ValueError(f"{name} has no readings. Leave it out.")
    return times, values.astype(float)


def _refuse_surfaces(dimensions: int) -> None:
    if dimensions != 1:
        raise ValueError(f"X holds functions of {dimensions} variables, and curves have one.")
