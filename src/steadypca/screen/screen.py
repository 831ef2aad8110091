"""From the user's table to a sample that is safe to multiply."""

from dataclasses import dataclass, replace

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, InMemory, Sample
from steadypca.samples.sample import BLOCK_CELLS, NO_ROWS
from steadypca.samples.storage import Selection
from steadypca.screen.columns import NO_CELLS, Cells, ColumnNames, Profile, name_cell
from steadypca.screen.errors import REMOTE, SetAside, Tail
from steadypca.screen.filling import with_constants
from steadypca.screen.glimpse import Glimpse
from steadypca.screen.missing import Gaps, refuse_unlinked
from steadypca.screen.suspects import far_rows, refuse_common_sentinel, with_remote_rows

PROFILE_ROWS = 1000
"""Enough for 30 rows beyond the quantile that anchors the tail."""

SAFE_UNITS = (1e-10, 1e10)
"""Spreads outside this range are rescaled, as estimators take up to eighth powers."""

SQUARABLE = (1e-150, 1e150)
"""Spreads whose variances float64 can hold."""

LARGEST_RATIO = 1e25
"""Of a cell that is kept to the largest spread, again for the sake of eighth powers."""

SCALE_CLIP, CLIPPED_CELLS = 3.0, 2
"""A robust column scale clips at this many spreads times n^(1/4), which is Catoni's rate, but it
clips no more cells than the second number: a heavier tail is part of the variance."""


@dataclass(frozen=True)
class Screened:
    """`sample` holds (X - origin) / (scale * unit), with errors and empty rows masked.

    Attributes
    ----------
    origin : (d,)
        A rough centre, so that no later product cancels. Zero for a Gram operator.
    scale : (d,) or None
        The columns' standard deviations, if they were asked for.
    unit : float
        A power of two that keeps high powers of the data within range.
    spreads : (d,)
        How far each column typically lies from the origin. Zero only if it never does.
    gaps : Gaps or None
        Where cells were missing, if any were. `sample` holds draws in their place.
    """

    sample: Sample
    origin: Array
    scale: Array | None
    unit: float
    spreads: Array
    set_aside: SetAside
    gaps: Gaps | None = None

    @property
    def varying(self) -> Array:
        return self.spreads > 0

    @property
    def magnitudes(self) -> Array:
        """The typical size of each varying column's stored values, which sets their rounding."""
        sizes = self.varying * (np.abs(self.origin) + self.spreads)
        return sizes if self.scale is None else sizes / self.scale

    def point(self, coordinates: Array) -> Array:
        """Take a point back to the units of X."""
        return self.origin + coordinates * self.unit * (1 if self.scale is None else self.scale)


def screen(
    raw: Sample,
    *,
    centred: bool,
    scale: bool,
    clip_scale: bool,
    set_aside: bool,
    seed: int,
    names: ColumnNames = None,
) -> Screened:
    """Mask the errors if asked, fill the missing cells, and choose an origin and a scale.

    This takes one pass, and one more each for `scale` and for any rows that are set aside.
    Missing cells take two to five more.
    """
    gaps, survey = None, _survey(raw, raw.subsample(PROFILE_ROWS, seed), set_aside, seed)
    if survey is None:
        gaps = Gaps.of(raw, names)
        raw = raw.without(gaps.empty_rows)
        subsample = gaps.subsample(raw, PROFILE_ROWS, seed)
        refuse_unlinked(subsample.whole().values, names)
        survey = _survey(raw, subsample, set_aside, seed, incomplete=True)
    assert survey is not None
    profile, cells, errors = survey

    origin = profile.medians if centred else np.zeros(raw.shape[1])
    sizes = np.maximum(profile.spreads, np.abs(profile.medians - origin))
    _refuse_extremes(raw, sizes, cells, errors, scale, names)
    if len(errors):
        raw = raw.without(errors)
    if gaps is not None:
        raw = gaps.impute(raw, profile.medians, profile.spreads, seed)
    sample = raw.shifted(origin)
    report = SetAside(errors, _share(sample, errors, centred, sizes.max()) if len(errors) else 0.0)

    scales, unit = None, 1.0
    if scale:
        units = _clips(sample, sizes, cells, origin) if clip_scale else sizes
        scales = _deviations(sample, units, centred, clip_scale)
        sample = sample.scaled(scales)
    elif not SAFE_UNITS[0] < sizes.max() < SAFE_UNITS[1]:
        unit = 2.0 ** round(np.log2(sizes.max()))
        sample = sample.scaled(np.full(raw.shape[1], unit))
    return Screened(sample, origin, scales, unit, sizes, report, gaps)


def _survey(
    raw: Sample, subsample: Sample, set_aside: bool, seed: int, incomplete: bool = False
) -> tuple[Profile, Cells, Index] | None:
    """The columns, their far cells and the errors. None at an unforeseen NaN or infinity."""
    rows = Glimpse.of(subsample.whole())
    if not (incomplete or np.isfinite(rows.dense).all()):
        return None
    profile = rows.profile()
    if incomplete:  # At its column's median, a missing cell is never far.
        rows = replace(rows, dense=np.where(np.isnan(rows.dense), profile.medians, rows.dense))
        raw = with_constants(raw, profile.medians)
    distances, values = rows.farthest(profile)
    tail = Tail.of(distances, values)
    seen_all = len(distances) == raw.shape[0] and subsample.storage is raw.storage
    if (
        seen_all
        and distances.max() <= min(tail.suspicious, REMOTE / 2)
        and profile.spreads.max() < np.inf
    ):
        return profile, NO_CELLS, NO_ROWS
    profile = profile.refined(raw, PROFILE_ROWS, seed)
    cells = profile.cells_beyond(raw, tail.suspicious)
    if not np.isfinite(cells.values).all():
        return None
    profile = profile.completed(cells)
    if not set_aside:
        return profile, cells, NO_ROWS
    refuse_common_sentinel(distances, values)
    errors = far_rows(cells, profile, tail, raw.shape[0] - len(raw.counting.masked))
    return profile, cells, with_remote_rows(errors, raw, rows, profile)


def _refuse_extremes(
    raw: Sample, sizes: Array, cells: Cells, errors: Index, scale: bool, names: ColumnNames
) -> None:
    largest = sizes.max()
    if largest == 0:
        raise ValueError("All rows of X are equal, so there is no variance to analyse.")
    if not scale and not SQUARABLE[0] < largest < SQUARABLE[1]:
        raise ValueError(
            f"The values of X spread over about {largest:.0e}, and float64 cannot hold the "
            "square of that. Change their units, or use scale=True."
        )
    huge = cells.deviations / LARGEST_RATIO > (sizes[cells.columns] if scale else largest)
    if huge.any() and len(kept := np.flatnonzero(huge & ~np.isin(cells.rows, errors))):
        cell = name_cell(raw.storage.sources(cells.rows[kept])[0], cells.columns[kept[0]], names)
        raise ValueError(
            f"The value at {cell} is over {LARGEST_RATIO:.0e} times the spread of the others, too "
            "large to compute with. Correct it, or let the default estimator set its row aside."
        )


def _sums(sample: Sample, limit: float = np.inf) -> tuple[Array, Array]:
    """Each column's sum and sum of squares, with the values clipped at `limit`."""
    return sample.reduce(lambda block: block.column_moments(limit))


def _clips(sample: Sample, sizes: Array, cells: Cells, origin: Array) -> Array:
    """Where a robust scale clips each column: as lightly as the estimators clip rows."""
    clips = SCALE_CLIP * sample.count**0.25 * sizes
    kept = ~np.isin(cells.rows, sample.counting.masked)
    columns = cells.columns[kept]
    distances = np.abs(cells.values[kept] - origin[columns])
    far = np.flatnonzero(distances > clips[columns])
    far = far[np.lexsort((-distances[far], columns[far]))]
    ranks = np.arange(len(far)) - np.searchsorted(columns[far], columns[far])
    chosen = far[ranks == CLIPPED_CELLS]
    clips[columns[chosen]] = distances[chosen]
    return clips


def _deviations(sample: Sample, sizes: Array, centred: bool, clip: bool) -> Array:
    """Standard deviations, or root mean squares, with cells clipped at `sizes` if asked.

    A constant column keeps the scale 1.
    """
    units, count = np.where(sizes > 0, sizes, 1), sample.count
    sums, squares = _sums(sample.scaled(units), 1 if clip else np.inf)
    variances = (squares - centred * sums**2 / count) / sample.divisor(centred)
    return np.where(variances > 0, units * np.sqrt(np.maximum(variances, 0)), 1)


def _share(sample: Sample, rows: Index, centred: bool, size: float) -> float:
    """The share of the plain sum of squares that goes away with these masked `rows`."""
    errors = sample.over(Selection(sample.storage, rows))
    if len(rows) * sample.storage.width <= BLOCK_CELLS:  # One pass then does for two.
        errors = sample.over(InMemory(sample.storage.take(rows), sample.storage.block))
    limits = np.full(sample.shape[1], size)

    def farthest(block: Block) -> tuple[list[float]]:
        _, columns, values = block.cells_beyond(limits)
        return ([np.abs(values - block.offset[columns]).max(initial=size)],)

    largest = max(errors.reduce(farthest)[0])
    sums, squares = _sums(sample.scaled(np.full(sample.shape[1], size)))
    sums, squares = sums * (size / largest), squares.sum() * (size / largest) ** 2
    kept = squares - centred * (sums @ sums) / sample.count
    more, more_squares = _sums(errors.scaled(np.full(sample.shape[1], largest)))
    sums += more
    raw = squares + more_squares.sum() - centred * (sums @ sums) / (sample.count + len(rows))
    return float(1 - kept / raw)
