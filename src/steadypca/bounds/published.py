"""The radii that Giulini (2017) quotes: her net estimator's and Minsker's."""

import math
from bisect import bisect_left

from steadypca.bounds import checks

MINSKER_RATE = 0.29159
"""Each group of the median of means multiplies its failure probability by exp(-0.29159)."""

MOST_ROWS = 2**62
"""The search for a sample size gives up here."""


def net_radius(
    variance: float,
    *,
    n: float,
    kurtosis: float,
    trace: float,
    delta: float = 0.025,
    net_error: float = 0.0,
    guard: bool = True,
) -> float:
    """Proposition 3.1: g_n(t), the error of the net estimator in a direction of variance t.

    It holds in all directions at once with probability 1 - 2 delta, so g_n(|G|) is a radius.
    It covers the estimator that searches a net of the sphere, and no fit of this package.

    Parameters
    ----------
    variance : float
        t, the true or the fitted variance.
    n, kurtosis, trace : float
        The number of rows, and upper bounds kappa and T.
    net_error : float
        The term epsilon |G|_HS, which a finer net makes as small as one likes.
    guard : bool
        Return infinity unless gamma_n(min(sigma_n, sqrt(kappa) T)) <= 1/8, without which
        t - g_n(t) may decrease. `False` is for comparisons only: it evaluates the printed formula
        wherever that is positive.
    """
    variance, n = checks.at_least("variance", variance, 0), checks.at_least("n", n, 1)
    kurtosis, trace = max(checks.kurtosis(kurtosis), 1.5), checks.size("trace", trace)
    net_error, budget = checks.size("net_error", net_error), 4.35 - math.log(checks.delta(delta))
    if n <= 128 * budget or trace == math.inf:
        return math.inf
    if trace == 0:
        return net_error

    def gamma(share: float) -> float:
        share = min(share, math.sqrt(kurtosis))
        first = 2.4 * (kurtosis - 1) / n * (0.73 / share + budget)
        return math.sqrt(first) + math.sqrt(99 * kurtosis / (n * share))

    sigma = 100 * kurtosis / (n / 128 - budget)  # In units of the trace, like `share`.
    share = max(variance / trace, sigma)
    if (guard and gamma(sigma) > 1 / 8) or gamma(share) >= 1 / 4:
        return math.inf
    return trace * (share * 2 * gamma(share) / (1 - 4 * gamma(share)) + sigma) + net_error


def net_rows_needed(
    radius: float, *, kurtosis: float, trace: float, norm: float, delta: float = 0.025
) -> float:
    """The fewest rows at which Proposition 3.1 gives g_n(`norm`) <= `radius`, or infinity."""
    radius, norm = checks.size("radius", radius), checks.at_least("norm", norm, 0)

    def enough(n: int) -> bool:
        return net_radius(norm, n=n, kurtosis=kurtosis, trace=trace, delta=delta) <= radius

    n = bisect_left(range(MOST_ROWS), True, lo=1, key=enough)
    return n if n < MOST_ROWS else math.inf


def minsker_groups(delta: float) -> int:
    """The number of groups with which the median of means has `minsker_radius` at `delta`."""
    return math.floor(-math.log(checks.delta(delta)) / MINSKER_RATE) + 1


def minsker_radius(
    *, n: float, kurtosis: float, trace: float, delta: float = 0.05, hs_norm: float = 0.0
) -> float:
    """|Ĝ - G|_HS <= 11 sqrt((E |X|⁴ - Tr G²) log(1.4 / delta) / n), for the median of means.

    It holds with probability 1 - delta for `minsker_groups(delta)` groups, and is infinite if they
    would have under two rows each. Only E |X|⁴ <= `kurtosis` * `trace`² is needed of the law.
    `hs_norm` is a lower bound on |G|_HS.
    """
    error = _standard_error(n, kurtosis, trace, hs_norm)
    if minsker_groups(delta) > n / 2:
        return math.inf
    return 11 * error * math.sqrt(math.log(1.4) - math.log(delta))


def chebyshev_radius(
    *, n: float, kurtosis: float, trace: float, delta: float = 0.05, hs_norm: float = 0.0
) -> float:
    """|X'X / n - G|_HS <= sqrt((E |X|⁴ - Tr G²) / (n delta)), with probability 1 - delta.

    The arguments are those of `minsker_radius`, which is smaller only for delta below 0.0012.
    """
    return _standard_error(n, kurtosis, trace, hs_norm) / math.sqrt(checks.delta(delta))


def _standard_error(n: float, kurtosis: float, trace: float, hs_norm: float) -> float:
    n, kurtosis = checks.at_least("n", n, 1), checks.kurtosis(kurtosis)
    trace, hs_norm = checks.size("trace", trace), checks.at_least("hs_norm", hs_norm, 0)
    if hs_norm > trace * (1 + checks.ROUNDING):
        raise ValueError(f"hs_norm={hs_norm!r} exceeds trace={trace!r}, as no covariance's does.")
    return trace * math.sqrt(max(kurtosis - (hs_norm / trace) ** 2, 0) / n) if trace else 0.0
