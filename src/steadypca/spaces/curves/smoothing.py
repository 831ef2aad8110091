"""One smoothing spline for all curves of a channel."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import EPSILON, Array
from steadypca.spaces.curves.splines import STRENGTHS, Modes, Splines

CANDIDATES = np.geomspace(*STRENGTHS, 161)
"""Ten a decade: neighbours differ by 6% in degrees of freedom."""


@dataclass(frozen=True)
class Smoother:
    """A linear map of curves on a grid.

    Attributes
    ----------
    modes : (points, size)
        The values of `Modes` on the grid.
    gains : (channels, size)
    freedom : (channels,)
        The effective degrees of freedom that are left to a curve.
    """

    modes: Array
    gains: Array
    freedom: Array

    @classmethod
    def fit(cls, grid: Array, curves: Array, freedom: float | None) -> "Smoother":
        """Leave `freedom` to a curve, or choose it for each channel of (n, points, channels)."""
        splines = Splines(grid)
        design = splines.at(grid)
        modes = Modes.of(splines, (design.T @ design).toarray())
        values = design @ modes.coefficients
        if freedom is None:
            strengths = np.array([_cross_validate(part.T, values, modes) for part in curves.T])
        else:
            place = np.interp(-freedom, -modes.freedom(CANDIDATES), np.log(CANDIDATES))
            strengths = np.full(curves.shape[2], np.exp(place))
        return cls(values, modes.gains(strengths), modes.freedom(strengths))

    def __call__(self, rows: Array) -> Array:
        """Smooth (n, points * channels) rows."""
        curves = rows.reshape(len(rows), len(self.modes), -1).transpose(2, 0, 1).copy()
        levels = curves.mean(axis=2, keepdims=True)  # A large level would cost the rest its digits.
        smooth = ((curves - levels) @ self.modes * self.gains[:, None]) @ self.modes.T + levels
        return smooth.transpose(1, 2, 0).reshape(rows.shape)


def _cross_validate(curves: Array, values: Array, modes: Modes) -> float:
    """The strength with the least geometric mean of the curves' generalised cross-validation.

    Under a geometric mean each curve has one vote, however loud it is.
    """
    curves = curves - np.median(curves, axis=1, keepdims=True)
    sizes = np.abs(curves).max(axis=1)
    curves = curves[sizes > 0] / sizes[sizes > 0, None]
    spare = len(values) - modes.freedom(CANDIDATES)
    # Next to interpolation the criterion is 0 / 0.
    strengths, spare = CANDIDATES[spare > 0.5], spare[spare > 0.5]
    if not (len(curves) and len(strengths)):
        return STRENGTHS[0]
    gains, totals = modes.gains(strengths), np.vecdot(curves, curves)[:, None]
    explained = np.square(curves @ values) @ (gains * (2 - gains * modes.seen)).T
    residuals = np.maximum(totals - explained, len(values) * EPSILON * totals)
    return float(strengths[np.argmin(np.log(residuals).mean(axis=0) - 2 * np.log(spare))])
