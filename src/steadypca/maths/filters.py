"""Functions f of the eigenvalues, which turn a covariance G into a soft projection f(G)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from steadypca.arrays import Array


class Filter(Protocol):
    """A function of eigenvalues, with its Lipschitz constant."""

    @property
    def lipschitz(self) -> float: ...

    def __call__(self, variances: Array) -> Array: ...


@dataclass(frozen=True)
class Ramp:
    """1 from the level `top` up, 0 from `bottom` down: f_{a,b} in Giulini (2017), section 3.

    The smooth ramp joins the two levels by two parabolas in place of a line.
    """

    top: float
    bottom: float
    smooth: bool = False

    @property
    def lipschitz(self) -> float:
        return (2 if self.smooth else 1) / (self.top - self.bottom)

    def __call__(self, variances: Array) -> Array:
        return ramp(variances, self.top, self.bottom, self.smooth)


def ramp(variances: Array, top: Array | float, bottom: float, smooth: bool) -> Array:
    """`Ramp`, for many tops at once."""
    x = np.minimum(np.maximum((variances - bottom) / (top - bottom), 0), 1)
    return np.where(x <= 0.5, 2 * x**2, 1 - 2 * (1 - x) ** 2) if smooth else x


@dataclass(frozen=True)
class LipschitzFunction:
    """A user's function of one eigenvalue, with the constant that the user vouches for."""

    function: Callable[[float], float]
    lipschitz: float

    def __call__(self, variances: Array) -> Array:
        return np.array([float(self.function(variance)) for variance in variances])
