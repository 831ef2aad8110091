"""What is known of an estimate Ĝ, and of its distance from the truth G."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from steadypca.arrays import Array
from steadypca.bounds import checks


class Norms(NamedTuple):
    """Bounds on one difference of operators, in two norms."""

    operator: float
    hilbert_schmidt: float


class Eigenvalues:
    """The leading eigenvalues l_1 >= ... >= l_k of a non-negative operator, and their context.

    Wherever one is expected, a plain array stands for *all* the non-zero eigenvalues of an
    operator on a space of any dimension.

    Parameters
    ----------
    leading : (k,)
        Non-negative and descending.
    trace : float, optional
        The sum of all eigenvalues, or an upper bound. By default `leading` holds them all.
    dimension : int or inf
        The dimension of a space that holds both the estimate and the truth. For wide data that
        is the number of columns, not the rank of the fit.
    """

    def __init__(
        self, leading: ArrayLike, trace: float | None = None, dimension: float = math.inf
    ) -> None:
        self.leading = checks.eigenvalues(leading)
        self.dimension = math.inf if dimension == math.inf else checks.count("dimension", dimension)
        known, total = len(self.leading), float(self.leading.sum())
        if known > self.dimension:
            raise ValueError(f"{known} eigenvalues do not fit in dimension={dimension!r}.")
        trace = total if trace is None else checks.at_least("trace", trace, 0)
        if trace < total * (1 - checks.ROUNDING):
            raise ValueError(f"trace={trace!r} is below the sum of the eigenvalues, {total!r}.")
        self.rest = max(trace - total, 0.0) if known < self.dimension else 0.0
        self.trace = total + self.rest

    def __repr__(self) -> str:
        return f"Eigenvalues({self.leading!r}, trace={self.trace!r}, dimension={self.dimension!r})"

    def floor(self, i: int) -> float:
        """A lower bound on l_i, counted from 1."""
        return float(self.leading[i - 1]) if i <= len(self.leading) else 0.0

    def ceiling(self, i: int) -> float:
        """An upper bound on l_i, counted from 1."""
        beyond = i - len(self.leading)
        if beyond <= 0:
            return self.floor(i)
        return float(self.leading.min(initial=self.rest / beyond))

    def gap(self, r: int, s: int | None = None) -> float:
        """A lower bound on l_r - l_{s+1}. By default s = r."""
        return max(self.floor(r) - self.ceiling((r if s is None else s) + 1), 0.0)

    def planes(self, rank: int) -> int:
        """min(r, d - r): in how many planes two subspaces of that rank can differ."""
        rank = checks.count("rank", rank, self.dimension)
        return int(min(rank, self.dimension - rank))

    def count_above(self, level: float) -> float:
        """An upper bound on the number of eigenvalues above `level`."""
        known = len(self.leading)
        if level >= self.ceiling(known + 1):
            return int(np.count_nonzero(self.leading > level))
        unknown = self.rest // level if level > 0 else math.inf
        return min(known + unknown, self.dimension)

    def tail_norm(self, r: int) -> float:
        """An upper bound on sqrt(Tr_{r+1}(A²)), the root of the sum of l_i² over i > r."""
        beyond = r - len(self.leading)
        if beyond <= 0:
            return float(self.tail_norms()[r])
        # If l_{r+1} = x, at most rest - beyond * x is left for the tail: maximise the product.
        x = min(self.ceiling(r + 1), self.rest / (2 * beyond)) if r < self.dimension else 0.0
        return math.sqrt(x) * math.sqrt(self.rest - beyond * x)

    def tail_norms(self) -> Array:
        """`tail_norm` for r = 0, ..., k. Nothing is squared, so nothing overflows."""
        unknown = math.sqrt(self.ceiling(len(self.leading) + 1)) * math.sqrt(self.rest)
        return np.hypot.accumulate(np.append(unknown, self.leading[::-1]))[::-1]


@dataclass(frozen=True)
class Envelope:
    """(1 - alpha) G - beta I <= Ĝ <= (1 + alpha) G + beta I, in the Loewner order.

    Calling it gives alpha t + beta, the function g of Proposition 2.3 at a true variance t.
    """

    alpha: float
    beta: float

    def __post_init__(self) -> None:
        checks.size("alpha", self.alpha)
        checks.size("beta", self.beta)

    def __call__(self, variance: float) -> float:
        return times(self.alpha, variance) + self.beta

    def widened(self, distance: float) -> "Envelope":
        """The envelope of another estimate, within `distance` of Ĝ in operator norm."""
        return Envelope(self.alpha, self.beta + checks.size("distance", distance))

    def interval(self, fitted: Array) -> tuple[Array, Array]:
        """Bounds on true variances, from the fitted variances of the same directions."""
        lower = np.maximum(fitted - self.beta, 0) / (1 + self.alpha)
        if self.alpha >= 1:
            return lower, np.full_like(lower, np.inf)
        return lower, (fitted + self.beta) / (1 - self.alpha)


@dataclass(frozen=True)
class Deviation:
    """Everything that is known of Ĝ - G. The defaults say nothing.

    Wherever one is expected, a plain number stands for the radius alone. Conclusions hold when
    all the parts do, so the failure probabilities of the parts add up.

    Attributes
    ----------
    radius : float
        eps >= |Ĝ - G|, in operator norm.
    hs_radius : float
        The same in Hilbert-Schmidt norm, such as `minsker_radius`.
    envelope : Envelope
        A relative bound, such as `truncated_envelope`.
    true_trace : float
        T >= Tr G, such as `trace_bound`.
    """

    radius: float = math.inf
    hs_radius: float = math.inf
    envelope: Envelope = Envelope(0.0, math.inf)
    true_trace: float = math.inf

    def __post_init__(self) -> None:
        for name in ("radius", "hs_radius", "true_trace"):
            checks.size(name, getattr(self, name))
        if not isinstance(self.envelope, Envelope):
            raise ValueError(f"envelope={self.envelope!r} is not an Envelope(alpha, beta).")

    def interval(self, fitted: Array) -> tuple[Array, Array]:
        """Bounds on true variances, from the fitted variances of the same directions."""
        radius = min(self.radius, self.hs_radius)
        lower, upper = self.envelope.interval(fitted)
        upper = np.minimum(np.minimum(upper, fitted + radius), self.true_trace)
        return np.maximum(lower, fitted - radius), upper


def as_eigenvalues(value: Eigenvalues | ArrayLike) -> Eigenvalues:
    return value if isinstance(value, Eigenvalues) else Eigenvalues(value)


def times(a: float, b: float) -> float:
    """A product of bounds, in which zero times "not known" is zero."""
    return a * b if a and b else 0.0


def over(error: float, gap: float) -> float:
    """error / gap, which says nothing without a gap, even when the error is zero."""
    return error / gap if gap > 0 else math.inf
