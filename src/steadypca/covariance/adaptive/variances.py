"""The variances along given axes.

Damping far rows helps the axes, but the damped eigenvalues are not variances. So the variances
are measured again with nearly full weights, and the eigenvalues only serve to steady them.
"""

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from steadypca.arrays import Array
from steadypca.covariance.adaptive.measuring import BATCH, Measured
from steadypca.maths.spectrum import Spectrum

MOST_SHIFT = 1.0
"""Standard errors by which steadying may move a measured variance."""


def calibrate(damped: Spectrum, measured: Measured) -> Spectrum:
    """Give the damped spectrum's axes their variances, in descending order.

    Between two measured axes, the variance is linear in the eigenvalue.
    """
    eigenvalues = damped.variances[: measured.places[-1] + 1]
    known, steadied = eigenvalues[measured.places], np.empty(len(measured.places))
    for start in range(0, len(known), BATCH):
        batch = slice(start, min(start + BATCH, len(known)))
        steadied[batch] = _steadied(known[batch], measured.variances[batch], measured.errors[batch])
    variances = np.interp(-eigenvalues, -known, steadied)
    variances[measured.places] = steadied
    np.minimum.accumulate(variances, out=variances)

    if len(variances) > BATCH and len(variances) == len(damped.variances) and damped.is_complete:
        # With every axis at hand, the later variances must make up the trace, and stay in order.
        tail, ceiling = variances[BATCH:], variances[BATCH - 1]
        wanted = measured.trace - variances[:BATCH].sum()
        if abs(wanted - tail.sum()) > 1e-12 * measured.trace:
            gains = (wanted - ceiling * np.arange(len(tail))) / np.cumsum(tail[::-1])[::-1]
            tail[:] = np.minimum(tail * np.clip(gains.max(), 0.5, 2), ceiling)
    trace = max(measured.trace, float(variances.sum()))
    return Spectrum(variances, damped.axes[: len(variances)], trace)


def _steadied(eigenvalues: Array, variances: Array, errors: Array) -> Array:
    """Shrink towards a line in the eigenvalues as James and Stein would, keeping the sum."""
    steadied = variances
    if len(variances) > 2:
        # An axis that no far row happened to hit understates its own noise.
        typical = np.sort(errors / variances)[len(errors) // 2]
        errors = np.maximum(errors, max(typical, 1e-6) * variances)
        design = np.array([eigenvalues / eigenvalues[0], np.ones(len(errors))]).T / errors[:, None]
        design /= design.max(axis=0)
        misfit = variances / errors - design @ nnls(design, variances / errors)[0]
        freedom = len(variances) - 2
        pull = freedom / max(misfit @ misfit, freedom)
        moved = variances - errors * np.clip(pull * misfit, -MOST_SHIFT, MOST_SHIFT)
        steadied = np.maximum(moved, variances / 2)
    steadied = isotonic_regression(steadied, increasing=False).x
    return steadied * (variances.sum() / steadied.sum())
