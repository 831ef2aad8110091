"""The best available bounds, from the estimate's leading eigenvalues and what is known of Ĝ - G.

Each is the smallest of the paper's bound, the sharper ones and the trivial one.
"""

import math
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from steadypca.arrays import Array
from steadypca.bounds import checks
from steadypca.bounds.knowledge import (
    Deviation,
    Eigenvalues,
    Norms,
    as_eigenvalues,
    over,
    times,
)
from steadypca.bounds.paper import lipschitz_error
from steadypca.bounds.sharper import davis_kahan, ramp_error, variance_lost
from steadypca.maths.filters import Filter, Ramp


class Energy(NamedTuple):
    """The energy E |f(Ĝ) X|² that a fitted map keeps of new rows.

    Attributes
    ----------
    fitted : float
        Its estimate, the sum of l_i f(l_i)² over the leading eigenvalues.
    lower, upper : float
        Bounds on it.
    lost : float
        A bound on its shortfall from the energy of the true top r axes, where r counts the
        leading components at full weight.
    """

    fitted: float
    lower: float
    upper: float
    lost: float


def operator_bounds(eigenvalues: Eigenvalues | ArrayLike, deviation: Deviation | float) -> Norms:
    """Ĝ - G in both norms, from all that `deviation` implies."""
    known, deviation = _read(eigenvalues, deviation)
    largest = known.ceiling(1)
    lower, upper = deviation.interval(np.append(largest, known.leading))
    top = float(upper[0])
    radius = min(deviation.radius, deviation.hs_radius, deviation.envelope(top), max(largest, top))
    if radius == 0:
        return Norms(0.0, 0.0)
    # |Δ|_HS² is at most d |Δ|², and at most |Δ| times the trace norm of Δ.
    hs_radius = min(
        deviation.hs_radius,
        times(math.sqrt(known.dimension), radius),
        math.sqrt(radius) * math.sqrt(known.trace + deviation.true_trace),
    )
    if deviation.true_trace < math.inf:
        # Proposition 2.2, with Tr_{r+1}(G²) <= lambda_{r+1} (T - lambda_1 - ... - lambda_r).
        count = len(known.leading)
        following = deviation.interval(np.append(known.leading, known.ceiling(count + 1)))[1]
        left = np.maximum(deviation.true_trace - np.append(0, np.cumsum(lower[1:])), 0)
        tails = np.hypot(known.tail_norms(), np.sqrt(np.minimum(following, left)) * np.sqrt(left))
        heads = np.sqrt(2 * np.arange(count + 1)) * radius
        hs_radius = min(hs_radius, float(np.hypot(heads, tails).min()))
    return Norms(min(radius, hs_radius), hs_radius)


def variance_bounds(eigenvalues: Eigenvalues | ArrayLike, deviation: Deviation | float) -> Array:
    """Intervals for the leading eigenvalues of G, of shape (k, 2): Proposition 2.3.

    An envelope makes the intervals of small eigenvalues narrower than the radius.
    """
    known, deviation = _read(eigenvalues, deviation)
    lower, upper = deviation.interval(known.leading)
    shares = deviation.true_trace / np.arange(1, len(upper) + 1)
    return np.column_stack([lower, np.minimum(upper, shares)])


def projection_bounds(
    eigenvalues: Eigenvalues | ArrayLike, deviation: Deviation | float, cut: int | Filter
) -> Norms:
    """Π_r(Ĝ) - Π_r(G) if `cut` is a rank r, or f(Ĝ) - f(G) if it is a filter f, in both norms.

    The cut may depend on the data. A hard cut needs r + 1 eigenvalues to see its whole gap.
    """
    known, deviation = _read(eigenvalues, deviation)
    error = operator_bounds(known, deviation)
    cut = _checked(cut, known)
    if isinstance(cut, int):
        return _hard(known, error, cut)
    operator = lipschitz_error(known, error.operator, cut.lipschitz)
    hilbert_schmidt = times(cut.lipschitz, error.hilbert_schmidt)
    if isinstance(cut, Ramp):
        operator = min(operator, ramp_error(cut, error.operator))
        # Only the axes above the ramp's foot count, and each adds at most (L eps)², or 1.
        true_axes = min(
            known.count_above(cut.bottom - error.operator), over(deviation.true_trace, cut.bottom)
        )
        axes = min(known.count_above(cut.bottom) + true_axes, known.dimension)
        each = min(cut.lipschitz * error.operator, 1.0)
        hilbert_schmidt = min(hilbert_schmidt, times(math.sqrt(axes), each))
    return Norms(min(operator, hilbert_schmidt), hilbert_schmidt)


def energy_bounds(
    eigenvalues: Eigenvalues | ArrayLike, deviation: Deviation | float, cut: int | Filter
) -> Energy:
    """The energy that a hard cut at a rank, or a filter, keeps of new rows: Proposition 3.2."""
    known, deviation = _read(eigenvalues, deviation)
    error = operator_bounds(known, deviation)
    weights, further, further_weight = _weights(known, _checked(cut, known))
    squares = weights**2
    fitted = float(squares @ known.leading)
    lows, highs = deviation.interval(known.leading)
    spread = times(error.hilbert_schmidt, math.hypot(*squares))
    lower = max(float(squares @ lows), fitted - spread)
    upper = min(float(squares[squares > 0] @ highs[squares > 0]), fitted + spread)

    unseen = min(known.rest + times(further, error.operator), deviation.true_trace - lows.sum())
    upper += times(further_weight**2, max(float(unseen), 0.0))
    heaviest = float(squares.max(initial=further_weight**2))
    upper = min(upper, times(heaviest, deviation.true_trace))

    full = int(cut) if isinstance(cut, Integral) else int(np.cumprod(squares >= 1).sum())
    lost = min(
        variance_lost(known, error.operator, full, error.hilbert_schmidt),
        max(deviation.true_trace - lower, 0.0),
    )
    if full <= len(highs):
        lost = min(lost, max(float(highs[:full].sum()) - lower, 0.0))
    return Energy(fitted, lower, upper, lost)


def _read(
    eigenvalues: Eigenvalues | ArrayLike, deviation: Deviation | float
) -> tuple[Eigenvalues, Deviation]:
    known = as_eigenvalues(eigenvalues)
    deviation = deviation if isinstance(deviation, Deviation) else Deviation(deviation)
    least = float(deviation.interval(known.leading)[0].sum())
    if deviation.true_trace < least * (1 - checks.ROUNDING):
        raise ValueError(
            f"true_trace={deviation.true_trace!r} contradicts the eigenvalues and the radius, "
            f"by which the true trace is at least {least!r}."
        )
    return known, deviation


def _hard(known: Eigenvalues, error: Norms, rank: int) -> Norms:
    planes = known.planes(rank)
    if planes == 0:
        return Norms(0.0, 0.0)
    sine, gap = davis_kahan(known, error.operator, rank), known.gap(rank)
    # Proposition 2.1, whose two gaps are at least gap / 2 and gap - eps.
    hilbert_schmidt = min(
        math.sqrt(2 * planes) * sine,
        over(math.sqrt(8) * error.hilbert_schmidt, gap),
        over(error.hilbert_schmidt, gap - error.operator),
    )
    # Each plane counts twice in the Hilbert-Schmidt norm.
    return Norms(min(sine, hilbert_schmidt / math.sqrt(2)), hilbert_schmidt)


def _weights(known: Eigenvalues, cut: int | Filter) -> tuple[Array, float, float]:
    """The weights of the leading axes; how many more axes may have one; and a bound on theirs."""
    count = len(known.leading)
    if isinstance(cut, int):
        return (np.arange(count) < cut).astype(float), max(cut - count, 0), float(cut > count)
    following = known.ceiling(count + 1)
    values = checks.vector("The filter's values", cut(np.append(known.leading, [following, 0])))
    if isinstance(cut, Ramp):
        further_weight = values[-2]
    else:
        further_weight = (np.abs(values[-2:]).sum() + times(cut.lipschitz, following)) / 2
    return values[:-2], known.dimension - count, float(further_weight) * (count < known.dimension)


def _checked(cut: int | Filter, known: Eigenvalues) -> int | Filter:
    if isinstance(cut, Integral):
        return checks.count("cut", cut, known.dimension)
    if isinstance(cut, Ramp):
        checks.ramp(cut)
    elif callable(cut) and hasattr(cut, "lipschitz"):
        checks.at_least("lipschitz", cut.lipschitz, 0)
    else:
        raise ValueError(f"cut={cut!r} is not a rank, a Ramp or a LipschitzFunction.")
    return cut
