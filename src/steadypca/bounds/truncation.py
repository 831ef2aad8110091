"""Theorems A and B: how far Ĝ = (1/n) sum min(1, tau / |x|²) x x' lies from G = E X X'.

Rows are independent and the level tau is fixed independently of them. The arguments are:

- `n`, the number of rows;
- `kurtosis`, kappa >= E <u, X>⁴ / (E <u, X>²)² in every direction u;
- `trace`, T >= Tr G, and `norm`, lam >= |G|;
- `level`, tau, where infinity means no truncation;
- `delta`, the probability that the bound fails.

Every bound grows with `trace` and `norm`, so at a fixed level these two may come from the same
rows. docs/theory.md has the proofs.
"""

import math
from collections.abc import Callable

from scipy.optimize import fminbound
from scipy.special import exprel

from steadypca.bounds import checks
from steadypca.bounds.knowledge import Envelope, over, times

BALANCE, CURVATURE = 0.535, 0.604
"""The a = theta tau at which c+(a) and c-(a) meet, and their value there, rounded up."""

SEARCH = 1e-4, 1e2
"""Where theta sqrt(n kappa T lam) is sought. Its best value is about sqrt(2 log(T / lam delta))."""

SMALLEST = 1e-100
"""Ratios below this are replaced by a valid limit, which keeps their powers within range."""

NORM_STEPS, NORM_TOLERANCE = 50, 1e-4
"""Every iterate for |G| is valid, so stopping early costs width and no confidence."""


def truncated_radius(
    *,
    n: float,
    kurtosis: float,
    trace: float,
    norm: float,
    level: float | None = None,
    delta: float = 0.05,
) -> float:
    """Theorem A: |Ĝ - G| is at most this, with probability 1 - delta.

    The default level is `truncation_level`, where the radius is at most
    1.56 sqrt(kappa T lam log(2 T / (lam delta)) / n).
    """
    n, unit, odds = _units(n, kurtosis, trace, norm, delta)
    level = None if level is None else checks.positive("level", level)
    if unit in (0, math.inf):
        return unit
    height = _best_height(odds) if level is None else level / unit / n
    return unit * max(_above(height, odds), _below(height, odds))


def truncation_level(
    *, n: float, kurtosis: float, trace: float, norm: float, delta: float = 0.05
) -> float:
    """tau0 = 0.535 sqrt(0.604 n kappa T lam / log(2 T / (lam delta))), a near-optimal level."""
    n, unit, odds = _units(n, kurtosis, trace, norm, delta)
    return math.inf if unit in (0, math.inf) else unit * (n * _best_height(odds))


def truncated_envelope(
    *, n: float, kurtosis: float, trace: float, level: float, delta: float = 0.05
) -> Envelope:
    """Theorem B: (1 - alpha) G - beta I <= Ĝ <= (1 + alpha) G + beta I, with probability 1 - delta.

    With theta = 0.535 / tau, alpha is 0.604 theta kappa T and beta is
    phi⁻¹(1.208 n theta² kappa T² / delta) / (n theta).
    """
    n, unit, odds = _units(n, kurtosis, trace, trace, delta)
    level = checks.positive("level", level)
    if unit in (0, math.inf):
        return Envelope(0.0, unit)
    alpha = CURVATURE * BALANCE * kurtosis * (trace / level)
    step = BALANCE * n * (unit / level)
    if step == 0:  # No truncation: the limit of beta, from phi(x) ~ x² / 2.
        return Envelope(alpha, unit * math.sqrt(2 * CURVATURE) * math.exp(odds / 2))
    reach = phi_inverse(odds + math.log(CURVATURE) + 2 * math.log(step))
    return Envelope(alpha, unit * (reach / step) if step < math.inf else 0.0)


def trace_bound(mean_square: float, *, n: float, kurtosis: float, delta: float = 0.05) -> float:
    """T <= mean |x|² / (1 - sqrt(2 kappa log(1 / delta) / n)), with probability 1 - delta.

    It is infinite for n <= 2 kappa log(1 / delta). The mean is over untruncated rows.
    """
    n, kurtosis = checks.at_least("n", n, 1), checks.kurtosis(kurtosis)
    shortfall = math.sqrt(-2 * kurtosis * math.log(checks.delta(delta)) / n)
    return over(checks.size("mean_square", mean_square), 1 - shortfall)


def norm_bound(
    fitted_norm: float,
    *,
    n: float,
    kurtosis: float,
    trace: float,
    level: float,
    delta: float = 0.05,
) -> float:
    """An upper bound on |G| from |Ĝ|, which holds whenever Theorem A does at the same `delta`.

    From lam = T it repeats lam <- min(T, |Ĝ| + eps(lam)). Pass the result to `truncated_radius`.
    """
    fitted_norm, norm = checks.size("fitted_norm", fitted_norm), checks.size("trace", trace)
    level = checks.positive("level", level)
    for _ in range(NORM_STEPS):
        radius = truncated_radius(
            n=n, kurtosis=kurtosis, trace=trace, norm=norm, level=level, delta=delta
        )
        previous, norm = norm, min(norm, fitted_norm + radius)
        if norm >= previous * (1 - NORM_TOLERANCE):
            break
    return norm


def rows_needed(
    radius: float,
    *,
    kurtosis: float,
    trace: float,
    norm: float,
    delta: float = 0.05,
    level_factor: float = 1.0,
) -> float:
    """The fewest rows at which Theorem A gives `radius`, or infinity.

    The level is taken to be `level_factor` times `truncation_level` at that number of rows.
    Centring by pairs takes twice as many rows, at `paired_kurtosis`.
    """
    radius, factor = checks.size("radius", radius), checks.positive("level_factor", level_factor)
    _, unit, odds = _units(1, kurtosis, trace, norm, delta)
    if unit == 0 or radius == math.inf:
        return 1
    if unit == math.inf:
        return math.inf
    # At such a level the radius falls exactly as 1 / sqrt(n).
    height = factor * _best_height(odds)
    root = over(unit, radius) * max(_above(height, odds), _below(height, odds))
    return max(math.ceil(root * root), 1) if root * root < math.inf else math.inf


def paired_kurtosis(kurtosis: float) -> float:
    """The kurtosis of (X - X') / sqrt 2, for independent copies of a centred X: (kappa + 3) / 2."""
    return (checks.kurtosis(kurtosis) + 3) / 2


def phi_inverse(log_y: float) -> float:
    """The x >= 0 at which phi(x) = e^x - 1 - x equals y. It takes log y, since y can overflow."""
    if log_y > 40:  # 1 + x is lost beside y.
        return log_y
    x = math.sqrt(2) * math.exp(log_y / 2)
    if log_y < -30:  # phi(x) is x² / 2 to seven digits, and the steps below would cancel.
        return x
    y = math.exp(log_y)
    x = math.log1p(y + x)
    for _ in range(3):  # Newton on the convex x - log(1 + y + x): every step stays above the root.
        x -= (x - math.log1p(y + x)) * (1 + y + x) / (y + x)
    return x


def _units(
    n: float, kurtosis: float, trace: float, norm: float, delta: float
) -> tuple[float, float, float]:
    """n, the unit of error sqrt(kappa T lam / n), and the log odds log(2 T / (lam delta)).

    In these terms Theorem A depends on one more number, the height tau / (n unit), and the
    scale of the data drops out.
    """
    n, kurtosis, delta = checks.at_least("n", n, 1), checks.kurtosis(kurtosis), checks.delta(delta)
    trace = checks.size("trace", trace)
    if norm := checks.size("norm", norm):
        norm = min(max(norm, SMALLEST * trace), trace)
    unit = times(math.sqrt(trace), math.sqrt(norm)) * math.sqrt(kurtosis / n)
    spread = math.log(trace) - math.log(norm) if 0 < norm < trace else 0.0
    return n, unit, spread + math.log(2) - math.log(delta)


def _best_height(odds: float) -> float:
    return BALANCE * math.sqrt(CURVATURE / odds)


def _above(height: float, odds: float) -> float:
    """How far Ĝ can exceed G, in units."""
    if height > 0 and 2 * math.log(height) >= odds:
        return math.exp(odds / 2)  # The infimum is at theta = 0: Chebyshev's inequality.
    # The series of c+ avoids the cancellation in phi(a), and a/5 for a/6 keeps it above.
    return _minimum(
        lambda a: (math.expm1(a) - a) / (a * a) if a > 1e-6 else 0.5 + a / 5,
        height,
        odds,
        shrink=max(height, 1),
    )


def _below(height: float, odds: float) -> float:
    """How far Ĝ can fall short of G, in units. This side pays for the bias of truncation."""
    if height < SMALLEST:  # The bias alone, kappa T lam / (4 tau).
        return over(1, 4 * height)
    return _minimum(lambda a: max(-0.25 / math.expm1(-a), 0.5), height, odds)


def _minimum(
    curvature: Callable[[float], float], height: float, odds: float, shrink: float = 1
) -> float:
    """Theorem A for one side. Any theta gives a valid bound, so the search need not be exact."""

    def log_radius(log_step: float) -> float:
        step = math.exp(log_step)  # theta sqrt(n kappa T lam)
        c = curvature(step * height)
        exponent = c * step * step
        log_expm1 = exponent + math.log(c * exprel(-exponent)) + 2 * log_step
        return math.log(phi_inverse(odds + log_expm1)) - log_step

    low, high = (math.log(end / shrink) for end in SEARCH)
    return math.exp(fminbound(log_radius, low, high, xtol=1e-3, full_output=True)[1])
