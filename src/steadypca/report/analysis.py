"""Everything that is worked out about a fitted table, before any of it is worded or drawn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from steadypca.arrays import Array, Index
from steadypca.estimators.assessing import SPARE_AXES, error_bars
from steadypca.estimators.base import BasePCA
from steadypca.estimators.cutting import spectrum_with_noise
from steadypca.estimators.outliers import PCAOutlierDetector
from steadypca.inference.groups import Group, carrying_groups
from steadypca.inference.outlying import OutlierMap
from steadypca.inference.uncertainty import Uncertainty
from steadypca.maths.stability import StabilityCurve, stability_curve

CONFIDENCE = 0.95

GROUP_COMPONENTS = 10
"""Leading components in which a separate group of rows is looked for."""

OUTLIER_COMPONENTS = 10
"""The most components against which rows are judged. More would absorb the outliers."""

EXPLAINED_ROWS, ODD_COLUMNS, ODD_SHARE = 20, 3, 0.3
"""For so many outliers, up to so many columns are named, down to this share of the first."""


@dataclass(frozen=True)
class Outliers:
    """Rows that lie far from the PCA of the bulk.

    Attributes
    ----------
    distances : OutlierMap
        Of all rows, from the bulk's leading `components`.
    rows : (m,) int
        The positions of the flagged rows, the oddest first.
    columns : list of list of int
        For the first of these, the columns that make them odd. Empty for a kernel.
    """

    distances: OutlierMap
    components: int
    rows: Index
    columns: list[list[int]]


@dataclass(frozen=True)
class Analysis:
    """A model with the rows that it was fitted to. What was not asked for is None.

    Attributes
    ----------
    scores : (n, j)
        On the first `GROUP_COMPONENTS` components.
    """

    pca: BasePCA
    X: Any
    scores: Array
    bars: Uncertainty | None
    outliers: Outliers | None
    groups: list[Group]
    curve: StabilityCurve


def analyse(
    pca: BasePCA,
    X: Any,
    *,
    bars: bool = True,
    outliers: bool = True,
    block_length: int | None = None,
) -> Analysis:
    """Fit `pca` to X, and find its error bars, the outliers, and groups that carry a component."""
    fit = pca._fit(X, spare=SPARE_AXES * bars)
    uncertainty = error_bars(pca, fit, CONFIDENCE, block_length) if bars else None
    scores = pca._scores(fit.table, GROUP_COMPONENTS)
    groups = carrying_groups(scores, np.asarray(pca.row_weights_))
    noise, extent = spectrum_with_noise(fit)
    curve = stability_curve(noise, extent.trace, pca.cut_)
    found = _outliers(pca, X) if outliers else None
    return Analysis(pca, X, scores, uncertainty, found, groups, curve)


def _outliers(pca: BasePCA, X: Any) -> Outliers:
    count = int(np.clip(np.count_nonzero(pca.component_weights_ >= 0.5), 1, OUTLIER_COMPONENTS))
    template = clone(pca).set_params(ramp="linear")
    detector = PCAOutlierDetector(count, pca=template, random_state=pca.tuning_["seed"])
    distances = detector._fit(X, None)
    oddness = distances.outlyingness
    rows = np.flatnonzero(distances.flagged)
    rows = rows[np.argsort(-oddness[rows], kind="stable")]

    columns: list[list[int]] = []
    if len(rows) and hasattr(pca, "components_"):
        shown = rows[:EXPLAINED_ROWS]
        parts = detector.contributions(X.iloc[np.sort(shown)])
        for row in np.nan_to_num(parts[np.argsort(np.argsort(shown))]):
            largest = np.argsort(-row)[:ODD_COLUMNS]
            columns.append([int(j) for j in largest if row[j] >= ODD_SHARE * row.max()])
    return Outliers(distances, count, rows, columns)
