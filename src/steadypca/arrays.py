"""Names for the arrays that every layer passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Floating-point numbers: float64 everywhere below the scikit-learn classes."""

Index: TypeAlias = NDArray[np.intp]
"""Row or column numbers, from 0."""

EPSILON = float(np.finfo(np.float64).eps)
