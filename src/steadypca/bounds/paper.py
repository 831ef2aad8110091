"""The perturbation inequalities of Giulini (2017), as the paper states them.

A and B are non-negative operators. `radius` bounds |A - B| in operator norm and `hs_radius` in
Hilbert-Schmidt norm. A function `g` bounds |<(A - B) u, u>| by g(<A u, u>) for unit vectors u;
both g(t) and t - g(t) must be non-decreasing. A number stands for a constant g.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from steadypca.arrays import Array
from steadypca.bounds import checks
from steadypca.bounds.knowledge import Eigenvalues, Norms, as_eigenvalues, over, times

Modulus: TypeAlias = Callable[[float], float] | float


def spectral_gaps(
    a: Eigenvalues | ArrayLike, b: Eigenvalues | ArrayLike, rank: int
) -> tuple[float, float]:
    """The gaps of Proposition 2.1: the larger and smaller of a_r - b_{r+1} and b_r - a_{r+1}.

    Neither is below 0.
    """
    a, b = as_eigenvalues(a), as_eigenvalues(b)
    if checks.count("rank", rank, min(a.dimension, b.dimension)) == 0:
        return math.inf, math.inf
    gaps = a.floor(rank) - b.ceiling(rank + 1), b.floor(rank) - a.ceiling(rank + 1)
    return max(*gaps, 0.0), max(min(gaps), 0.0)


def projector_perturbation(
    a: Eigenvalues | ArrayLike,
    b: Eigenvalues | ArrayLike,
    rank: int,
    radius: float = math.inf,
    hs_radius: float = math.inf,
) -> Norms:
    """Proposition 2.1: the distance between the projections on the top `rank` axes of A and B.

    The result never exceeds the trivial bounds, 1 and sqrt(2 min(r, d - r)), which are all that
    holds at a zero gap.
    """
    a, b = as_eigenvalues(a), as_eigenvalues(b)
    radius, hs_radius = _radii(radius, hs_radius)
    planes = min(a.planes(rank), b.planes(rank))
    if planes == 0:
        return Norms(0.0, 0.0)
    larger, smaller = spectral_gaps(a, b, rank)
    sines = over(min(math.sqrt(rank) * radius, hs_radius), larger)
    return Norms(
        min(over(math.sqrt(rank) * radius, larger), 1.0),
        min(math.sqrt(2) * min(sines, math.sqrt(planes)), over(hs_radius, smaller)),
    )


def lipschitz_perturbation(
    a: Eigenvalues | ArrayLike,
    b: Eigenvalues | ArrayLike,
    lipschitz: float,
    radius: float = math.inf,
    hs_radius: float = math.inf,
) -> Norms:
    """Proposition 2.2: f(A) - f(B), for any f with that Lipschitz constant, whatever the gaps.

    The infimum over r includes r = 0, and Tr_{r+1} sums from i = r + 1. The operator bound is the
    better of the two that exchanging A and B gives.
    """
    a, b = as_eigenvalues(a), as_eigenvalues(b)
    radius, hs_radius = _radii(radius, hs_radius)
    operator = min(lipschitz_error(a, radius, lipschitz), lipschitz_error(b, radius, lipschitz))
    return Norms(operator, times(lipschitz, min(hs_radius, split_norm(a, b, radius))))


def lipschitz_perturbation_from_traces(
    trace_a: float, trace_b: float, lipschitz: float, radius: float
) -> Norms:
    """The closed forms of Proposition 2.2, which need the traces but no eigenvalue."""
    trace_a, trace_b = checks.size("trace_a", trace_a), checks.size("trace_b", trace_b)
    lipschitz, root = checks.size("lipschitz", lipschitz), math.sqrt(checks.size("radius", radius))
    operator = radius + math.sqrt(8) * times(root, math.sqrt(trace_a))
    hilbert_schmidt = 2**0.75 * times(root, math.sqrt(math.hypot(trace_a, trace_b)))
    return Norms(times(lipschitz, operator), times(lipschitz, hilbert_schmidt))


def eigenvalue_intervals(a: ArrayLike, g: Modulus) -> Array:
    """Proposition 2.3: the i-th eigenvalue of B is within g(a_i) of a_i. Shape (k, 2)."""
    a = checks.eigenvalues(a)
    widths = _evaluate(g, a)
    return np.column_stack([np.maximum(a - widths, 0), a + widths])


def projector_error(eigenvalues: Eigenvalues | ArrayLike, g: Modulus, rank: int) -> float:
    """Corollary 3.1: |Π_r(Ĝ) - Π_r(G)| <= 2 sqrt(r) g(l_1) / (l_r - l_{r+1}), and at most 1.

    The eigenvalues are those of G for the theoretical bound, or of Ĝ for the empirical one.
    """
    known = as_eigenvalues(eigenvalues)
    radius = _radius(g, known)
    if known.planes(rank) == 0:
        return 0.0
    return min(over(2 * math.sqrt(rank) * radius, known.gap(rank)), 1.0)


def lipschitz_error(eigenvalues: Eigenvalues | ArrayLike, g: Modulus, lipschitz: float) -> float:
    """Corollary 3.1: |f(Ĝ) - f(G)| <= L (eps + inf_r sqrt(8 r eps² + 2 Tr_{r+1})), eps = g(l_1).

    The eigenvalues are those of G for the theoretical bound, or of Ĝ for the empirical one.
    """
    known = as_eigenvalues(eigenvalues)
    radius = _radius(g, known)
    return times(checks.size("lipschitz", lipschitz), radius + split_norm(known, known, 2 * radius))


def energy_loss(eigenvalues: ArrayLike, g: Modulus, rank: int) -> float:
    """Proposition 3.2, (3.2) and (3.5): twice the sum of g(l_i) over i <= r.

    The fitted top r axes, and any ramp that gives them full weight, keep at most this much less
    energy than the true top r. The eigenvalues are those of G or of Ĝ, at least r of them.
    """
    values = checks.eigenvalues(eigenvalues)
    return 2 * energy_error(values, g, np.ones(checks.count("rank", rank)))


def energy_error(eigenvalues: ArrayLike, g: Modulus, weights: ArrayLike) -> float:
    """Proposition 3.2, (3.3) and (3.4): the sum of g(l_i) w_i².

    The energy that the fitted axes keep under `weights` is within this of the sum of l_i w_i².
    The eigenvalues are those of Ĝ, and axes beyond the last weight are dropped.
    """
    values, weights = checks.eigenvalues(eigenvalues), checks.vector("weights", weights)
    if len(weights) > len(values):
        raise ValueError(f"{len(weights)} components need as many eigenvalues, not {len(values)}.")
    kept = np.flatnonzero(weights)
    return float((_evaluate(g, values[kept]) * np.abs(weights[kept])) @ np.abs(weights[kept]))


def split_norm(a: Eigenvalues, b: Eigenvalues, radius: float) -> float:
    """inf_r sqrt(2 r eps² + Tr_{r+1}(A²) + Tr_{r+1}(B²)), which bounds |A - B|_HS."""
    if radius == 0:
        return 0.0
    dimension = min(a.dimension, b.dimension)
    known = max(len(a.leading), len(b.leading))
    tails = np.hypot(_tail_norms(a, known), _tail_norms(b, known))
    heads = np.append(0, np.sqrt(2 * np.arange(1, known + 1)) * radius)
    # Further on, the squared tails fall as rest² / (4 (r - known)): balance them with the head.
    balance = math.hypot(a.rest, b.rest) / (math.sqrt(8) * radius)
    r = known + math.ceil(min(balance, 2.0**53))
    far = math.hypot(times(math.sqrt(2 * r), radius), a.tail_norm(r), b.tail_norm(r))
    return min(float(np.hypot(heads, tails).min()), far, times(math.sqrt(2 * dimension), radius))


def _tail_norms(known: Eigenvalues, last: int) -> Array:
    further = [known.tail_norm(r) for r in range(len(known.leading) + 1, last + 1)]
    return np.append(known.tail_norms(), further)


def _radii(radius: float, hs_radius: float) -> tuple[float, float]:
    hs_radius = checks.size("hs_radius", hs_radius)
    return min(checks.size("radius", radius), hs_radius), hs_radius


def _radius(g: Modulus, known: Eigenvalues) -> float:
    return float(_evaluate(g, np.array([known.ceiling(1)]))[0])


def _evaluate(g: Modulus, variances: Array) -> Array:
    if callable(g):
        return np.array([checks.size(f"g({t:g})", g(t)) for t in variances.tolist()])
    return np.full(len(variances), checks.size("g", g))
