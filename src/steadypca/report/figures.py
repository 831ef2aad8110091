"""The plots of the page, each with a sentence on how to read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from steadypca import plots
from steadypca.arrays import Index
from steadypca.plots.loadings import LINE_COLUMNS, MOST_BARS
from steadypca.plots.models import arrows, title
from steadypca.plots.outliers import LABELLED
from steadypca.report import svg
from steadypca.report.analysis import Analysis
from steadypca.report.findings import Findings, Source

MOST_ROWS = 20_000
"""Drawn from all rows, and at most as many again of each kind of marked row."""

MOST_COMPONENTS = {"table": 4, "curves": 3, "kernel": 0}
"""Those that get plots of their own. A curve's get two each, and a kernel's have no loadings."""

_KINDS = pd.Index(["Regular", "Outliers", "Separate group"])
_BAR_HEIGHT, _BAR_FRAME = 0.19, 0.9  # inches


@dataclass(frozen=True)
class Picture:
    title: str
    reading: str
    plot: Callable[[Axes], object]
    height: float = svg.HEIGHT


def pictures(analysis: Analysis, findings: Findings, source: Source) -> dict[str, list[Picture]]:
    """By the heading that they stand under."""
    rows = _drawn_rows(analysis)
    sections = {
        "How many patterns": [_scree(analysis), _stability(analysis)],
        "The rows": [
            _scores(analysis, findings, source, rows),
            *_outlier_map(analysis, source, rows),
        ],
        "What each pattern is made of": list(_components(analysis, findings)),
    }
    return {heading: found for heading, found in sections.items() if found}


def _drawn_rows(analysis: Analysis) -> Index:
    def some(rows: Any) -> Index:
        # At random, because even steps can fall in with a period of the rows.
        size = min(len(rows), MOST_ROWS)
        return rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]

    kinds = [analysis.shown, analysis.pca.set_aside_.rows]
    kinds += [group.rows for group in analysis.groups]
    oddest = [] if analysis.outliers is None else [analysis.outliers.rows[:MOST_ROWS]]
    return np.intersect1d(np.concatenate([*map(some, kinds), *oddest]), analysis.shown)


def _sampled(rows: Index, analysis: Analysis) -> str:
    total = analysis.pca.n_samples_
    note = (
        f" {len(rows):,} of the {total:,} rows are drawn, with more than their share of odd ones."
    )
    return note * (len(rows) < total)


def _scree(analysis: Analysis) -> Picture:
    pca = analysis.pca
    reading = "Each dot is a pattern, and the higher it stands the more it explains"
    reading += "; its upright line is the 95% range" * (analysis.bars is not None)
    reading += "; those in the shaded ramp count only in part" * (pca.cut_.filter is not None)
    plot = _on_axes(plots.ScreeDisplay.from_estimator, pca, uncertainty=analysis.bars)
    return Picture("Share of each pattern", reading + ".", plot)


def _stability(analysis: Analysis) -> Picture:
    return Picture(
        "Steadiness of the result",
        "Farther right keeps more of the variation, and lower changes less with new data: "
        "under the dashed limit is steady. Numbers count the patterns kept.",
        plots.StabilityDisplay(analysis.curve).plot,
    )


def _scores(analysis: Analysis, findings: Findings, source: Source, rows: Index) -> Picture:
    pca: Any = analysis.pca
    scores = analysis.scores[analysis.shown.searchsorted(rows), :2]
    kinds = np.zeros(len(rows), dtype=int)
    if analysis.outliers is not None:
        kinds[np.isin(rows, analysis.outliers.rows)] = 1
    for group in analysis.groups:
        kinds[np.isin(rows, group.rows)] = 2
    plane = scores.shape[1] == 2
    # The few longest of hundreds of arrows would say nothing of the rest.
    biplot = plane and _has_named_bars(findings)
    display = plots.ScoresDisplay(
        scores,
        labels=pd.Categorical.from_codes(kinds, _KINDS) if kinds.any() else None,
        set_aside=np.flatnonzero(np.isin(rows, pca.set_aside_.rows)),
        loadings=arrows(pca, [0, 1]) if biplot else None,
        column_names=source.columns,
        axis_names=[title(pca, component) for component in range(scores.shape[1])],
        row_numbers=source.row_numbers[rows],
    )
    if plane:
        reading = "Each dot is a row, and rows that lie close are alike in the first two patterns"
        reading += "; an arrow points to where its column is high" * biplot
    else:
        reading = "Each dot is a row, in the file's order, and its height is its score"
    return Picture("Map of the rows", f"{reading}.{_sampled(rows, analysis)}", display.plot)


def _outlier_map(analysis: Analysis, source: Source, rows: Index) -> Iterator[Picture]:
    if (outliers := analysis.outliers) is None:
        return
    found, oddest = outliers.distances, outliers.rows[:LABELLED]
    names = source.row_numbers[rows].astype(object)
    for row, label in zip(oddest, source.label(oddest), strict=True):
        names[np.searchsorted(rows, row)] = label or source.row_numbers[row]
    places = analysis.shown.searchsorted(rows)
    display = plots.OutlierMapDisplay(
        found.score_distances[places],
        found.orthogonal_distances[places],
        found.score_limit,
        found.orthogonal_limit,
        row_names=names,
    )
    yield Picture(
        "Outlier map",
        "Rows right of the dashed limit follow the usual patterns to an extreme, and rows above "
        f"it do not follow them.{_sampled(rows, analysis)}",
        display.plot,
    )


def _components(analysis: Analysis, findings: Findings) -> Iterator[Picture]:
    pca, barred = analysis.pca, analysis.bars is not None
    shown = min(int(np.count_nonzero(pca.explained_variance_)), MOST_COMPONENTS[findings.space])
    for component in range(shown):
        name = f"PC{component + 1}"
        if findings.space == "curves":
            yield Picture(
                f"{name}: effect on a curve",
                f"A row that scores high on {name} looks like the blue curve, and one that scores "
                "low like the dashed one.",
                _on_axes(plots.ModesDisplay.from_estimator, pca, component=component),
            )
        plot = _on_axes(
            plots.LoadingsDisplay.from_estimator,
            pca,
            component=component,
            uncertainty=analysis.bars,
        )
        if _has_named_bars(findings):
            reading = "A longer bar counts for more, and opposite bars move against each other"
            reading += "; one whose thin line crosses zero may play no part" * barred
            height = _BAR_FRAME + _BAR_HEIGHT * np.clip(len(findings.columns), 6, MOST_BARS)
        else:
            reading = "The pattern is strongest where the line is far from zero"
            reading += ", and the band is its 95% range" * barred
            height = svg.HEIGHT
        yield Picture(f"{name}: loadings", reading + ".", plot, height)


def _has_named_bars(findings: Findings) -> bool:
    return findings.space == "table" and len(findings.columns) <= LINE_COLUMNS


def _on_axes(make: Callable[..., object], *args: Any, **options: Any) -> Callable[[Axes], object]:
    return lambda ax: make(*args, **options, ax=ax)
