"""The rows that have left a stream's buffer, and the fit that they give."""

from dataclasses import dataclass, replace

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance import Request
from steadypca.covariance.adaptive.estimator import BUDGET as LIGHT_BUDGET
from steadypca.covariance.stream import Moments, Rows, Summary, column_scales, conclude
from steadypca.covariance.truncated import BUDGET
from steadypca.estimators.fitting import Fit, Settings
from steadypca.estimators.inputs.tables import Table
from steadypca.estimators.streams.stretch import screen_stretch
from steadypca.samples.sample import NO_ROWS
from steadypca.screen import ColumnNames, Screened, SetAside
from steadypca.screen.columns import finite_medians
from steadypca.screen.screen import PROFILE_ROWS, SCALE_CLIP
from steadypca.spaces.space import IdentitySpace

BUDGETS = {"empirical": 0, "adaptive": LIGHT_BUDGET}
"""Of the final truncation, where it is not that of the estimator "truncated"."""

FROM_MOMENTS = ("empirical", "truncated")
"""The estimators that the exact moments and the farthest rows reproduce."""

PARDON = 2.0
"""A row is no error once, in every column, rows at least 1 / PARDON as far out have been kept."""

FARTHEST = 1e100
"""Errors are clipped here, so that they can be squared for their share of the variance."""


@dataclass(frozen=True)
class Past:
    """All rows and moments are those of (X - origin) / units, which keeps their powers in range.

    Attributes
    ----------
    reach : (d,)
        The largest absolute value in each column, among rows that were never in doubt.
    doubted, doubted_at : Rows, (j,) int
        The latest errors, and their positions. The first rows of a new regime look like errors
        in their own stretch, so they wait here for the later rows to speak for them.
    errors, errors_at : Moments, (m,) int
        The earlier errors.
    """

    origin: Array
    units: Array
    summary: Summary
    reach: Array
    doubted: Rows
    doubted_at: Index
    errors: Moments
    errors_at: Index
    rows: int = 0
    missing: int = 0

    @classmethod
    def before(cls, values: Array, settings: Settings) -> "Past":
        """No rows yet, in a frame that suits these first ones."""
        few = values[:: -(-len(values) // PROFILE_ROWS)]
        origin = settings.centred * finite_medians(few)
        sizes = finite_medians(np.where(few == origin, np.nan, np.abs(few - origin)))
        sizes = sizes if settings.scale else np.full(len(sizes), sizes.max())
        units, columns = np.ldexp(1.0, np.frexp(sizes)[1]), len(sizes)
        nothing = Rows.none(columns), NO_ROWS, Moments.none(columns), NO_ROWS
        return cls(origin, units, Summary.none(columns), np.zeros(columns), *nothing)

    def add(
        self, values: Array, frequencies: Array, settings: Settings, names: ColumnNames
    ) -> "Past":
        summary, reach = self.summary, self.reach
        earlier = summary.typical(settings.seed).values if summary.rows else values[:0]
        earlier = earlier * self.units + self.origin
        stretch = screen_stretch(values, frequencies, earlier, settings, names)
        kept = replace(stretch.kept, values=self._framed(stretch.kept.values))
        found = stretch.errors

        with np.errstate(over="ignore"):
            errors = np.clip(np.nan_to_num(self._framed(values[found])), -FARTHEST, FARTHEST)
        doubted = self.doubted + Rows(errors, frequencies[found], np.zeros(len(found)))
        doubted_at = np.append(self.doubted_at, self.rows + found)
        if len(kept):
            estimate, steady = self._estimate(kept, stretch.fit)
            reach = np.maximum(reach, np.abs(kept.values).max(axis=0))
            pardoned = (np.abs(doubted.values) <= PARDON * reach).all(axis=1)
            request = Request(settings.centred, settings.seed)
            summary = summary.add(
                kept + doubted[pardoned], estimate, steady, request, settings.scale
            )
            doubted, doubted_at = doubted[~pardoned], doubted_at[~pardoned]

        final = max(len(doubted) - len(values) // 2, 0)
        return replace(
            self,
            summary=summary,
            reach=reach,
            doubted=doubted[np.arange(final, len(doubted))],
            doubted_at=doubted_at[final:],
            errors=self.errors + doubted[:final].moments() if final else self.errors,
            errors_at=np.append(self.errors_at, doubted_at[:final]) if final else self.errors_at,
            rows=self.rows + len(values),
            missing=self.missing + int(np.isnan(values).sum(where=frequencies[:, None] > 0)),
        )

    def fit(self, table: Table, settings: Settings, components: int | None) -> Fit:
        summary, centred, name = self.summary, settings.centred, settings.estimator
        clip = SCALE_CLIP * summary.rows**0.25 if settings.robust else np.inf
        spreads = column_scales(summary, centred, clip)
        if not spreads.any():
            raise ValueError("All rows of X are equal, so there is no variance to analyse.")
        scales = np.where(spreads > 0, spreads, 1 / self.units)
        scales = scales if settings.scale else np.ones(len(scales))
        estimate = conclude(
            summary,
            scales,
            Request(centred, settings.seed, components),
            budget=BUDGETS.get(name, BUDGET),
            pool=name not in FROM_MOMENTS,
        )
        scale, unit = (scales * self.units, 1.0) if settings.scale else (None, float(self.units[0]))
        sample, set_aside = estimate.sample, self._set_aside(centred)
        screened = Screened(sample, self.origin, scale, unit, spreads * self.units, set_aside)
        return Fit(table, settings, screened, IdentitySpace(sample), estimate)

    def _framed(self, values: Array) -> Array:
        framed = values - self.origin
        framed /= self.units
        return framed

    def _estimate(self, kept: Rows, fit: Fit | None) -> tuple[Moments, float]:
        """A stretch's own estimate, and for how many Gaussian observations it is good."""
        count = float(kept.frequencies.sum())
        if fit is None:
            return kept.moments(), count
        screened, spectrum, sample = fit.screened, fit.estimate.spectrum, fit.estimate.sample
        units = screened.unit * (1 if screened.scale is None else screened.scale) / self.units
        lengths = np.sqrt(
            spectrum.variances * count * sample.divisor(fit.settings.centred) / sample.count
        )
        roots = fit.space.lift(spectrum.axes) * units * lengths[:, None]
        steady = count * fit.estimate.effective_rows / sample.count
        return Moments(count, self._framed(fit.mean), roots.T @ roots), steady

    def _set_aside(self, centred: bool) -> SetAside:
        rows = np.append(self.errors_at, self.doubted_at)
        if not len(rows):
            return SetAside(rows, 0.0)
        kept = self.summary.near + self.summary.far.moments()
        raw = kept + self.errors + self.doubted.moments()
        weights = (self.units / self.units.max()) ** 2
        left, whole = (part.about(centred).diagonal() @ weights for part in (kept, raw))
        return SetAside(rows, float(1 - left / whole))
