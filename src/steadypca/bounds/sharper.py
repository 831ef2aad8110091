"""Perturbation bounds that improve on the paper's, from one spectrum and a radius eps."""

import math

from numpy.typing import ArrayLike

from steadypca.bounds import checks
from steadypca.bounds.knowledge import Eigenvalues, as_eigenvalues, over
from steadypca.maths.filters import Ramp


def davis_kahan(eigenvalues: Eigenvalues | ArrayLike, radius: float, rank: int) -> float:
    """|Π_r(Ĝ) - Π_r(G)| <= sin(arcsin(2 eps / gap) / 2) if 2 eps < gap, and otherwise 1."""
    known, radius = as_eigenvalues(eigenvalues), checks.size("radius", radius)
    if known.planes(rank) == 0:
        return 0.0
    double_sine = over(2 * radius, known.gap(rank))
    return math.sin(math.asin(double_sine) / 2) if double_sine < 1 else 1.0


def leakage(eigenvalues: Eigenvalues | ArrayLike, radius: float, rank: int, kept: int) -> float:
    """The sine of the largest angle from the true top `rank` axes to the fitted top `kept`.

    |(I - Π_s(Ĝ)) Π_r(G)| <= eps / (l_r - l_{s+1} - eps), and at most 1. It needs no gap at r.
    """
    known, radius = as_eigenvalues(eigenvalues), checks.size("radius", radius)
    if checks.count("rank", rank) > checks.count("kept", kept, known.dimension):
        raise ValueError(f"rank={rank!r} must be at most kept={kept!r}.")
    if rank == 0 or kept == known.dimension:
        return 0.0
    return min(over(radius, known.gap(rank, kept) - radius), 1.0)


def variance_lost(
    eigenvalues: Eigenvalues | ArrayLike, radius: float, rank: int, hs_radius: float = math.inf
) -> float:
    """How much less of G's variance the fitted top `rank` axes keep than the true ones.

    With m = min(r, d - r), it is m eps² / gap if eps <= gap, and m (2 eps - gap) beyond.
    """
    known, radius = as_eigenvalues(eigenvalues), checks.size("radius", radius)
    hs_radius, planes = checks.size("hs_radius", hs_radius), known.planes(rank)
    if planes == 0:
        return 0.0
    # In each plane, turning by an angle of sine x loses at most 2 eps x - gap x².
    error, gap = min(radius, hs_radius / math.sqrt(2 * planes)), known.gap(rank)
    return planes * (error * (error / gap) if error < gap else 2 * error - gap)


def ramp_error(ramp: Ramp, radius: float) -> float:
    """|f(Ĝ) - f(G)| for a ramp of width w, whatever the spectrum and the dimension; at most 1.

    The smooth ramp moves by 2 eps / w. The linear one moves by
    2 eps / (pi w) * (3 + log(pi w / (8 eps))) if eps <= pi w / 8: plain eps / w is false.
    """
    checks.ramp(ramp)
    ratio = checks.size("radius", radius) / (ramp.top - ramp.bottom)
    if ramp.smooth or ratio == 0:
        return min(2 * ratio, 1.0)
    if ratio > math.pi / 8:
        return 1.0
    return 2 * ratio / math.pi * (3 - math.log(8 * ratio / math.pi))
