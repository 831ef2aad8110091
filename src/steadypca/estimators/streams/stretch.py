"""One stretch of a stream, put through the ordinary screen and estimator."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.stream import Rows
from steadypca.estimators.fitting import Fit, Settings, fit_table
from steadypca.estimators.inputs.tables import Table
from steadypca.samples import InMemory
from steadypca.screen import ColumnNames
from steadypca.screen.columns import Profile
from steadypca.screen.errors import REMOTE, commonest
from steadypca.screen.suspects import FEWEST_SENTINELS


@dataclass(frozen=True)
class Stretch:
    """Rows in the units of X, with their missing cells filled.

    Attributes
    ----------
    kept : Rows
    errors : (j,) int
        The positions of the rows that were set aside.
    fit : Fit or None
        Of this stretch alone, if it has one.
    """

    kept: Rows
    errors: Index
    fit: Fit | None


def screen_stretch(
    values: Array, frequencies: Array, earlier: Array, settings: Settings, names: ColumnNames
) -> Stretch:
    """`earlier` holds typical rows from before the stretch, if there were any."""
    sentinels = np.zeros(len(values), bool)
    if settings.sets_aside and len(earlier):
        sentinels = _sentinels(values, Profile.of(earlier)) & (frequencies > 0)
    frequencies, known = frequencies * ~sentinels, np.flatnonzero(sentinels)
    frequencies[np.isnan(np.fmax.reduce(values, axis=1))] = 0  # Rows without any value.
    counted = np.flatnonzero(frequencies)
    if _all_equal(values, counted):
        rows = Rows(values[counted], frequencies[counted], np.ones(len(counted)))
        return Stretch(rows, known, None)

    # A stretch may hold less than one observation, which no estimator is asked to serve.
    worth = min(float(frequencies[counted].mean()), 1)
    try:
        fit, alone = _fit(values, frequencies / worth, settings, names), True
    except ValueError:
        if not len(earlier):
            raise
        # A sensor that is out for a whole stretch leaves a column that only earlier rows can fill.
        joint = np.append(frequencies / worth, np.ones(len(earlier)))
        fit, alone = _fit(np.vstack([values, earlier]), joint, settings, names), False

    block = fit.screened.sample.whole()
    sources = block.rows if fit.repeats is None else fit.repeats.sources
    kept = np.flatnonzero((block.weights > 0) & (sources < len(values)))
    rows = Rows(
        fit.screened.point(block.values),
        block.weights * (worth / fit.screened.sample.counting.one),
        fit.estimate.row_weights(),
    )
    errors = fit.set_aside.rows
    errors = np.union1d(known, errors[errors < len(values)])
    return Stretch(rows if len(kept) == len(rows) else rows[kept], errors, fit if alone else None)


def _all_equal(values: Array, rows: Index) -> bool:
    """Nearly always the two ends settle it."""
    return all((values[some] == values[rows[:1]]).all() for some in (rows[-1:], rows))


def _fit(values: Array, frequencies: Array, settings: Settings, names: ColumnNames) -> Fit:
    weights = None if (frequencies == 1).all() else frequencies
    return fit_table(Table(InMemory(values), names=names, frequencies=weights), settings)


def _sentinels(values: Array, earlier: Profile) -> Array:
    """Which rows repeat a value far from all earlier ones. They may fill the whole stretch."""
    found = np.zeros(len(values), bool)
    low, high = (earlier.medians + sign * REMOTE * earlier.spreads for sign in (-1, 1))
    beyond = (np.fmin.reduce(values) < low) | (np.fmax.reduce(values) > high)
    for column in np.flatnonzero(beyond & ~earlier.tied):
        cells = values[:, column]
        far = cells[(cells < low[column]) | (cells > high[column])]
        value, count = commonest(far)
        if count >= max(len(far) / 2, FEWEST_SENTINELS):
            found |= cells == value
    return found
