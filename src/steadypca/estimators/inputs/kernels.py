"""Checks on the parameters and the matrix of a kernel fit."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import kernel_metrics
from sklearn.utils.validation import check_array

from steadypca.arrays import Array
from steadypca.estimators.inputs.parameters import check_choice, is_finite_number
from steadypca.estimators.inputs.tables import Table
from steadypca.samples import InMemory, Sample
from steadypca.screen import refuse_non_finite
from steadypca.spaces.kernels import Kernel
from steadypca.spaces.kernels.kernel import check_symmetric


def kernel_names() -> tuple[str, ...]:
    return *kernel_metrics(), "precomputed"


def check_kernel(model: Any) -> None:
    if not callable(model.kernel):
        check_choice("kernel", model.kernel, kernel_names())
    if model.gamma is not None:
        _check_number("gamma", model.gamma, positive=True)
    _check_number("degree", model.degree, positive=True)
    _check_number("coef0", model.coef0, positive=False)
    if model.kernel_params is not None and not isinstance(model.kernel_params, dict):
        raise ValueError(f"kernel_params={model.kernel_params!r} is not a dict or None.")
    if model.kernel == "precomputed" and model.scale:
        raise ValueError("scale=True needs columns, and a precomputed kernel has none.")


def _check_number(name: str, value: Any, *, positive: bool) -> None:
    if not is_finite_number(value) or (positive and value <= 0):
        raise ValueError(f"{name}={value!r} is not a finite{' positive' * positive} number.")


def check_landmarks(landmarks: Any, kernel: Kernel, columns: int) -> str | int | Array:
    """A wish for a number of landmarks, or the given ones as the kernel takes them."""
    if isinstance(landmarks, str) and landmarks in ("auto", "exact"):
        return landmarks
    if isinstance(landmarks, Integral) and not isinstance(landmarks, bool) and int(landmarks) > 0:
        return int(landmarks)
    given = np.array(landmarks)
    if kernel.precomputed:
        if given.ndim == 1 and given.dtype.kind in "iu" and np.isin(given, range(columns)).all():
            return given
    elif given.ndim == 2 and given.shape[1] == columns:
        rows = Sample(InMemory(check_array(given, input_name="landmarks")))
        return kernel.points(rows).whole().values
    expected = (
        f"row numbers from 0 to {columns - 1}"
        if kernel.precomputed
        else f"points with {columns} columns"
    )
    raise ValueError(
        f"landmarks is not 'auto', 'exact', a positive count or an array of {expected}."
    )


def check_matrix(table: Table) -> None:
    """A precomputed kernel must be finite, square and symmetric."""
    refuse_non_finite(Sample(table.storage), table.names)
    rows, columns = table.storage.shape
    if rows != columns:
        raise ValueError(
            f"A precomputed kernel must be a square matrix, but X is {rows} x {columns}."
        )
    check_symmetric(Sample(table.storage).whole().stored, "The precomputed kernel")
