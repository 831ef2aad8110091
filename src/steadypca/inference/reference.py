"""The truncated estimate Ĝ that the theorems cover, and what they say of Ĝ - G."""

import math
from dataclasses import dataclass, replace

import numpy as np

from steadypca import bounds
from steadypca.arrays import Array, Index
from steadypca.covariance import Estimate, Estimator, Request
from steadypca.covariance.median_of_means import median_of_means
from steadypca.covariance.scatter import scatter
from steadypca.covariance.truncated import Truncation, truncated
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.chance import choose_rows
from steadypca.spaces import is_iterative, linear_space

SPLIT_SHARE, SPLIT_ROWS = 0.05, 2500
"""The rows that choose the level. A level that is twice too high costs 8%, so few will do."""

LEVEL_FACTOR = 1.5
"""Times the ideal level, since half of that costs 26%."""

RADIUS_SHARE, ENVELOPE_SHARE, HS_SHARE, TRACE_SHARE = 0.6, 0.15, 0.2, 0.05
"""Of the failure probability. Only Chebyshev's bound pays more than a logarithm for its share."""

WILD = 1e50
"""A mean square, in units of the fitted trace, beyond which eighth powers may overflow."""


@dataclass(frozen=True)
class Split:
    """Rows that choose the level, and are therefore left out of Ĝ."""

    rows: Index
    spectrum: Spectrum

    @classmethod
    def of(cls, terms: Sample, components: int, seed: int) -> "Split":
        rows = choose_rows(terms.shape[0], split_size(terms.shape[0]), seed)
        sample = terms.over(InMemory(terms.storage.take(rows), terms.storage.block))
        with np.errstate(over="ignore", invalid="ignore"):
            usable = 0 < sample.whole().squared_norms().mean() < WILD
        if not usable:
            return cls(rows, _nothing(terms))
        return cls(rows, _Solver(sample, components).leading(truncated, seed))

    def level(self, n: int, kurtosis: float, delta: float) -> float:
        norm, trace = self.spectrum.variances.max(initial=0), self.spectrum.trace
        return LEVEL_FACTOR * bounds.truncation_level(
            n=n, kurtosis=kurtosis, trace=trace, norm=norm, delta=RADIUS_SHARE * delta
        )


def split_size(rows: int) -> int:
    return min(math.ceil(SPLIT_SHARE * rows), SPLIT_ROWS)


@dataclass(frozen=True)
class Measurement:
    """Ĝ applied to some axes, and the rows' squared lengths.

    Attributes
    ----------
    images : (m, d)
    mean_square : float
        Of all rows, untruncated.
    trimmed : float
        The trace that truncation took from Ĝ, which bounds its distance from the plain mean.
    """

    images: Array
    mean_square: float
    trimmed: float


class Reference:
    """Ĝ = (1/n) sum min(1, tau / |x|²) x x', over the `terms` outside the split.

    The terms have mean zero or need none, and `kurtosis` is theirs. `spectrum` holds the leading
    `components` eigenpairs of Ĝ, or fewer if it has no more.
    """

    def __init__(
        self, terms: Sample, split: Split, kurtosis: float, delta: float, components: int
    ) -> None:
        self.terms, self.split, self.kurtosis, self.delta = terms, split, kurtosis, delta
        self.n = terms.shape[0] - len(split.rows)
        self.rule = Truncation(split.level(self.n, kurtosis, delta))
        self._solver = _Solver(terms, components)
        self.spectrum = self._solver.leading(self._estimate)

    def measure(self, axes: Array) -> Measurement:
        """One pass."""
        rule, split = self.rule, self.split.rows

        def sums(block: Block) -> tuple[Array, float, float]:
            squares, ruled = block.squared_norms(), rule(block)
            certified = ~np.isin(block.rows, split, kind="table")
            images = block.combine(block.project(axes) * (certified * ruled))
            return images, squares.sum(), certified * squares @ (1 - ruled)

        images, squares, trimmed = self.terms.reduce(sums)
        return Measurement(images / self.n, squares / self.terms.count, trimmed / self.n)

    def deviation(
        self, measured: Measurement, minsker: bool, seed: int
    ) -> tuple[bounds.Deviation, float]:
        """All that is proved of Ĝ - G, and the Hilbert-Schmidt radius by Minsker's bound alone.

        That takes more work, so it is infinite unless it is asked for or beats Chebyshev's.
        """
        n, kurtosis, delta, level = self.n, self.kurtosis, self.delta, self.rule.level
        trace = bounds.trace_bound(
            measured.mean_square, n=self.terms.count, kurtosis=kurtosis, delta=TRACE_SHARE * delta
        )
        trace = max(trace, self.spectrum.trace)
        law = {"n": n, "kurtosis": kurtosis, "trace": trace}
        theorem_a = {**law, "level": level, "delta": RADIUS_SHARE * delta}
        norm = bounds.norm_bound(self.spectrum.variances.max(initial=0), **theorem_a)
        radius = bounds.truncated_radius(norm=norm, **theorem_a)
        envelope = bounds.truncated_envelope(**law, level=level, delta=ENVELOPE_SHARE * delta)

        # The choice must not depend on the rows, and this one does not: both are multiples of T.
        unit = {"n": n, "kurtosis": kurtosis, "trace": 1, "delta": HS_SHARE * delta}
        minsker = minsker or bounds.minsker_radius(**unit) < bounds.chebyshev_radius(**unit)
        share = HS_SHARE * delta / (1 + minsker)
        by_median = self._minsker_radius(trace, share, seed) if minsker else math.inf
        by_mean = bounds.chebyshev_radius(**law, delta=share) + measured.trimmed
        return bounds.Deviation(radius, min(by_mean, by_median), envelope, trace), by_median

    def _estimate(self, coordinates: Sample, request: Request) -> Estimate:
        origin = np.zeros(coordinates.shape[1])
        return scatter(coordinates.without(self.split.rows), origin, self.rule, request)

    def _minsker_radius(self, trace: float, delta: float, seed: int) -> float:
        """That of the median of means with the right number of groups, plus its distance to Ĝ."""
        radius = bounds.minsker_radius(
            n=self.terms.count, kurtosis=self.kurtosis, trace=trace, delta=delta
        )
        if radius in (0, math.inf):
            return radius
        if is_iterative(self._solver.space):  # The median needs the matrices themselves.
            return math.inf
        coordinates, request = self._solver.space.coordinates, Request(False, seed)
        median = median_of_means(coordinates, request, bounds.minsker_groups(delta)).spectrum
        ours = self._estimate(coordinates, request).spectrum
        return radius + float(np.linalg.norm(median.matrix() - ours.matrix()))


class _Solver:
    """Runs estimators in the space that suits a sample's shape."""

    def __init__(self, sample: Sample, components: int) -> None:
        self._sample, self.space = sample, linear_space(sample, components)
        self._request = Request(False, components=components, iterative=is_iterative(self.space))

    def leading(self, estimator: Estimator, seed: int = 0) -> Spectrum:
        request = replace(self._request, seed=seed)
        if self.space.coordinates.shape[1] == 0:
            return _nothing(self._sample)
        whole, kept = estimator(self.space.coordinates, request).spectrum, slice(request.components)
        return Spectrum(whole.variances[kept], self.space.lift(whole.axes[kept]), whole.trace)


def _nothing(sample: Sample) -> Spectrum:
    return Spectrum(np.empty(0), np.empty((0, sample.shape[1])), 0.0)
