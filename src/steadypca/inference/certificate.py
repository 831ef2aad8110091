"""What a certificate states, and how it reads."""

import math
from dataclasses import dataclass
from numbers import Real

from steadypca import bounds
from steadypca.arrays import Array
from steadypca.inference.reference import LEVEL_FACTOR, RADIUS_SHARE, TRACE_SHARE, split_size

LISTED = 10
"""Variances that the summary prints."""


@dataclass(frozen=True)
class Plan:
    """The law as the rows showed it, from which the radius at other sample sizes follows.

    Attributes
    ----------
    kurtosis : float
        Of the terms of Ĝ: pairs if `paired`, and otherwise rows.
    effective_rank : float
        T / |G|.
    overhead : float
        The fit's distance from Ĝ, relative to |G|, times the root of the number of terms.
    """

    kurtosis: float
    effective_rank: float
    overhead: float
    paired: bool

    def rows(self, precision: float, delta: float) -> float:
        kurtosis, trace, norm = self.kurtosis, self.effective_rank, 1.0
        if math.inf in (kurtosis, trace):
            return math.inf
        # At a level that grows as its root, the radius falls as the root of the sample size.
        one_term = {"n": 1, "kurtosis": kurtosis, "delta": RADIUS_SHARE * delta}
        level = LEVEL_FACTOR * bounds.truncation_level(trace=trace, norm=norm, **one_term)
        fewest = -8 * kurtosis * math.log(TRACE_SHARE * delta)  # Then T is known to a factor of 2.
        for _ in range(4):  # The bounds on T and |G| depend on the size too, but only a little.
            radius = bounds.truncated_radius(trace=trace, norm=norm, level=level, **one_term)
            root = (radius + self.overhead) / precision
            if (terms := max(root * root, fewest)) == math.inf:
                return math.inf
            norm = 1 + radius / math.sqrt(terms)
            trace = bounds.trace_bound(
                self.effective_rank, n=terms, kurtosis=kurtosis, delta=TRACE_SHARE * delta
            )
        return (1 + self.paired) * (math.ceil(terms) + split_size(math.ceil(terms)))


@dataclass(frozen=True, eq=False)
class Certificate:
    """Bounds that all hold together, with probability `confidence`, under `assumptions`.

    G is the true covariance or Gram operator. E is the fitted one: the fit's own on the kept
    axes, and a truncated estimate beyond them. A bound that says nothing is infinite, or is the
    trivial bound where there is one.

    Attributes
    ----------
    radius, hs_radius : float
        Bounds on E - G, in operator and in Hilbert-Schmidt norm.
    variances : (k, 2)
        Intervals for the leading eigenvalues of G. Each holds the fitted variance too.
    projection, hs_projection : float
        Bounds on f(E) - f(G) in the two norms. Under a hard cut f projects on the top k axes,
        and `projection` is the sine of the largest angle. Under a soft cut f is the fitted ramp.
    energy : Energy
        The variance that the fitted map keeps of new rows: `fitted`, between `lower` and
        `upper`, and at most `lost` below that of the true axes at full weight.
    minsker_radius : float
        `hs_radius` by Minsker's bound alone. It is computed for "median_of_means", and wherever
        it beats Chebyshev's bound. Otherwise it is infinite.
    distance : float
        The part of the radius that is the fit's distance from the truncated estimate.
    kurtosis : float
        As given or estimated, for the rows before pairing.
    assumptions : tuple of str
    caveats : tuple of str
        Why the bounds are not proved, if they are not.
    fitted_variances : (k,)
    """

    radius: float
    hs_radius: float
    variances: Array
    projection: float
    hs_projection: float
    energy: bounds.Energy
    minsker_radius: float
    distance: float
    kurtosis: float
    confidence: float
    assumptions: tuple[str, ...]
    caveats: tuple[str, ...]
    fitted_variances: Array
    plan: Plan

    @property
    def proved(self) -> bool:
        return not self.caveats

    @property
    def relative_radius(self) -> float:
        """The radius over the largest fitted variance. From 1 on it says nothing."""
        return self.radius / float(self.fitted_variances[0])

    def rows_needed(self, precision: float) -> float:
        """About how many rows like these give a radius of `precision` times the largest variance.

        This is a forecast, not a bound. It is a whole number, or infinite.
        """
        if isinstance(precision, bool) or not (isinstance(precision, Real) and 0 < precision <= 1):
            raise ValueError(
                f"precision={precision!r} is not above 0 and at most 1. It is a share of the "
                "largest variance: 0.1 for 10%."
            )
        return self.plan.rows(float(precision), min(1 - self.confidence, 0.5))

    def __repr__(self) -> str:
        return (
            f"Certificate(radius={self.radius:.4g}, projection={self.projection:.3g}, "
            f"kurtosis={self.kurtosis:.3g}, confidence={self.confidence}, proved={self.proved})"
        )

    def __str__(self) -> str:
        status = "proved" if self.proved else "not proved"
        lines = [f"Certificate at {100 * self.confidence:.10g}% confidence: {status}."]
        lines += [f"  {label:<12}{text}" for label, text in self._findings()]
        for title, items in [("Assumptions", self.assumptions), ("Not proved", self.caveats)]:
            lines += [f"{title}:", *(f"  - {item}" for item in items)] if items else []
        return "\n".join(lines)

    def _findings(self) -> list[tuple[str, str]]:
        nothing = "says nothing"
        radius = f"{self.radius:.4g}, or {self.relative_radius:.1%} of the largest variance"
        if self.relative_radius >= 1:
            radius = f"{nothing}: it exceeds the largest variance"
        projection = (
            f"{self.projection:.3g} in operator norm, {self.hs_projection:.3g} in Hilbert-Schmidt"
        )
        findings = [
            ("Radius", radius),
            ("Projection", projection if self.projection < 1 else nothing),
            ("Energy", _between(*self.energy[:3])),
        ]
        for i, fitted in enumerate(self.fitted_variances[:LISTED]):
            findings.append((f"Variance {i + 1}", _between(fitted, *self.variances[i])))
        if (unlisted := len(self.variances) - LISTED) > 0:
            findings.append(("", f"and {unlisted} more"))
        if self.relative_radius > 0.1 and (rows := self.rows_needed(0.1)) < math.inf:
            findings.append(("Rows needed", f"about {float(f'{rows:.2g}'):,.15g} for 10%"))
        return findings


def _between(fitted: float, lower: float, upper: float) -> str:
    if upper == math.inf:
        return f"{fitted:.4g}; the bound says nothing"
    if lower <= 0:
        return f"{fitted:.4g}, at most {upper:.4g}; the lower bound says nothing"
    return f"{fitted:.4g}, between {lower:.4g} and {upper:.4g}"
