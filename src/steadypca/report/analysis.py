"""Everything that is worked out about a fitted table, before any of it is worded or drawn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from steadypca.arrays import Array, Index
from steadypca.estimators.base import BasePCA
from steadypca.estimators.fitting.cutting import spectrum_with_noise
from steadypca.estimators.methods.assessing import SPARE_AXES
from steadypca.estimators.methods.error_bars import error_bars
from steadypca.estimators.outliers import PCAOutlierDetector
from steadypca.inference.groups import Group, carrying_groups
from steadypca.inference.outlying import OutlierMap
from steadypca.inference.uncertainty import Uncertainty
from steadypca.maths.automatic import above_noise
from steadypca.maths.stability import StabilityCurve, stability_curve
from steadypca.samples import Storage
from steadypca.samples.chance import choose_rows
from steadypca.samples.threads import blas

CONFIDENCE = 0.95

GROUP_COMPONENTS = 10
"""Leading components in which a separate group of rows is looked for."""

OUTLIER_COMPONENTS = 10
"""The most components against which rows are judged. More would absorb the outliers."""

EXPLAINED_ROWS, ODD_COLUMNS, ODD_SHARE = 20, 3, 0.3
"""For so many outliers, up to so many columns are named, down to this share of the first."""

SHOWN_ROWS, SHOWN_CELLS, FEWEST_SHOWN = 40_000, 4_000_000, 2000
"""The subsample that sets the outliers' limits, and stands for a table that is not in memory."""


@dataclass(frozen=True)
class Outliers:
    """Rows that lie far from the PCA of the bulk.

    Attributes
    ----------
    rows, oddness : (m,)
        The positions of all flagged rows, the oddest first, and their distances over the limits.
    columns : list of list of int
        For the first of these, the columns that make them odd. Empty for a kernel.
    distances : OutlierMap
        Of the rows that the analysis shows.
    """

    detector: PCAOutlierDetector
    rows: Index
    oddness: Array
    columns: list[list[int]]
    distances: OutlierMap


@dataclass(frozen=True)
class Analysis:
    """A model, and what its rows say about it. What was not asked for is None.

    Attributes
    ----------
    shown : (m,) int
        Positions of rows, ascending: all of a table in memory, else a subsample and the oddest.
    scores : (m, j)
        Of those rows, on the first `GROUP_COMPONENTS` components.
    used : (m,) bool
        Whether each had a part in the fit.
    groups : list of Group
        Found among a share `sampled` of the rows, and given by their positions in the table.
    real : int
        How many components stand above the noise, among those that were solved for.
    """

    pca: BasePCA
    shown: Index
    scores: Array
    used: Array
    bars: Uncertainty | None
    outliers: Outliers | None
    groups: list[Group]
    sampled: float
    curve: StabilityCurve
    real: int


def analyse(
    pca: BasePCA,
    X: pd.DataFrame | Array | Storage,
    *,
    bars: bool = True,
    outliers: bool = True,
    block_length: int | None = None,
) -> Analysis:
    """Fit `pca` to X, and find its error bars, the outliers, and groups that carry a component."""
    fit = pca._fit(X, spare=SPARE_AXES * bars)
    rows, columns = X.shape
    with blas.single_threaded():
        uncertainty = error_bars(pca, fit, CONFIDENCE, block_length) if bars else None
        noise, extent = spectrum_with_noise(fit)
    curve = stability_curve(noise, extent.trace, pca.cut_)

    few = choose_rows(
        rows, min(SHOWN_ROWS, max(SHOWN_CELLS // columns, FEWEST_SHOWN)), fit.settings.seed
    )
    shown = drawn = few if isinstance(X, Storage) else np.arange(rows)
    found = None
    if outliers:
        found, shown = _outliers(pca, X, few)
    table = fit.table if len(shown) == rows else pca._table(some_rows(X, shown), fitting=False)
    scores = np.asarray(pca._scores(table, GROUP_COMPONENTS))  # On a cluster they are lazy.
    used = ~np.isin(shown, fit.user_rows(fit.screened.sample.counting.masked))
    fair = used & np.isin(shown, drawn) if len(drawn) < rows else used
    groups = [replace(group, rows=shown[group.rows]) for group in carrying_groups(scores, fair)]
    return Analysis(
        pca,
        shown,
        scores,
        used,
        uncertainty,
        found,
        groups,
        len(drawn) / rows,
        curve,
        above_noise(noise, extent),
    )


def _outliers(pca: BasePCA, X: Any, drawn: Index) -> tuple[Outliers, Index]:
    """The bulk and the limits come from the `drawn` rows. The oddest are shown beside those."""
    count = int(np.clip(np.count_nonzero(pca.component_weights_ >= 0.5), 1, OUTLIER_COMPONENTS))
    template = clone(pca).set_params(ramp="linear")
    detector = PCAOutlierDetector(count, pca=template, random_state=pca.tuning_["seed"])
    whole, streamed = len(drawn) == X.shape[0], isinstance(X, Storage)
    distances = detector._fit(X if whole else some_rows(X, drawn), None)
    if streamed and not whole:
        rows, oddness = detector._flagged(X)
    else:
        distances = distances if whole else detector.distances(X)
        rows = np.flatnonzero(distances.flagged)
        oddness = distances.outlyingness[rows]
    order = np.argsort(-oddness, kind="stable")
    rows, oddness = rows[order], oddness[order]
    oddest = rows[:EXPLAINED_ROWS]
    shown = np.union1d(drawn, oddest) if streamed else np.arange(X.shape[0])
    if len(shown) != len(distances.flagged):
        distances = detector.distances(some_rows(X, shown))

    columns: list[list[int]] = []
    if len(rows) and pca._is_linear:
        parts = detector.contributions(some_rows(X, np.sort(oddest)))
        for row in np.nan_to_num(parts[np.argsort(np.argsort(oddest))]):
            largest = np.argsort(-row)[:ODD_COLUMNS]
            columns.append([int(j) for j in largest if row[j] >= ODD_SHARE * row.max()])
    return Outliers(detector, rows, oddness, columns, distances), shown


def some_rows(X: Any, rows: Index) -> Any:
    taken = X.take(rows) if isinstance(X, Storage) else np.asarray(X)[rows]
    names = X.columns if isinstance(X, pd.DataFrame) else getattr(X, "names", None)
    return taken if names is None else pd.DataFrame(taken, columns=names, copy=False)
