"""The rows' scores, and the biplot."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from steadypca.arrays import Array
from steadypca.plots import look, models
from steadypca.plots.labels import Labels
from steadypca.samples.device import to_host

MIDDLE, REACH = (0.1, 0.9), 2.5
"""The view reaches at most so many spans beyond these quantiles: 7.7 deviations, if Gaussian."""

ARROWS = 8
SHORTEST_ARROW = 0.1  # of the longest

_MARGIN = 0.07
_MARKS = [
    (look.BLUE, "o"),
    (look.RED, "D"),
    (look.GREEN, "s"),
    (look.AMBER, "P"),
    (look.PINK, "p"),
    (look.SKY, "*"),
    (look.GREY, "h"),
]
_SKY_IS_FREE = _MARKS.index((look.SKY, "*"))


class ScoresDisplay(look.Display):
    """The rows on two components, or on one against their order. With loadings, a biplot.

    A row so far out that it would squash the rest is drawn as a triangle at the edge.

    Parameters
    ----------
    scores : (n, 2), (n, 1) or (n,)
    labels : (n,), optional
        Rows with the same label share a colour and a shape. Past seven, the rarest are pooled.
    set_aside : (m,) int, optional
        The positions of rows to mark as errors.
    loadings : (2, n_features), optional
        Drawn as arrows, all stretched by one factor. Only the eight longest are shown.
    column_names : (n_features,), optional
    axis_names : sequence of str, default=("PC1", "PC2")
    row_numbers : (n,), optional
        What a single component is drawn against. By default 0, 1, 2 and so on.
    """

    def __init__(
        self,
        scores: Any,
        *,
        labels: Any = None,
        set_aside: Any = (),
        loadings: Any = None,
        column_names: Any = None,
        axis_names: Sequence[str] = ("PC1", "PC2"),
        row_numbers: Any = None,
    ) -> None:
        self.scores = np.asarray(scores, dtype=float).reshape(len(scores), -1)
        rows, count = self.scores.shape
        if count > 2:
            raise ValueError(f"scores has {count} columns. Choose one or two to draw.")
        if labels is not None and len(labels) != rows:
            raise ValueError(f"There are {len(labels)} labels for {rows} rows.")
        if loadings is not None and count == 1:
            raise ValueError("A biplot needs two components. LoadingsDisplay draws a single one.")
        self.labels, self.set_aside = labels, np.asarray(set_aside, dtype=int)
        self.loadings = None if loadings is None else np.asarray(loadings, dtype=float)
        self.column_names = None if column_names is None else list(column_names)
        self.axis_names = axis_names
        self.row_numbers = np.arange(rows) if row_numbers is None else np.asarray(row_numbers)

    @classmethod
    def from_estimator(
        cls,
        pca: Any,
        X: Any,
        *,
        components: Sequence[int] | None = None,
        labels: Any = None,
        biplot: bool = False,
        mark_set_aside: bool | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw the rows of X on one or two `components`, counted from 0: by default the first.

        The rows that the fit set aside are marked if X has as many rows as were fitted. For new
        rows of that very number, pass `mark_set_aside=False`.
        """
        chosen = [] if components is None else np.ravel(components).tolist()
        pca = models.check_model(pca, *chosen)
        chosen = chosen or [0, 1][: pca.n_components_]
        if biplot:
            models.check_loadings(pca)
        scores = np.asarray(to_host(pca.transform(X)))[:, chosen]
        fitted = len(scores) == pca.n_samples_
        if mark_set_aside and not fitted:
            raise ValueError(f"X has {len(scores)} rows, and not the {pca.n_samples_} fitted ones.")
        return cls(
            scores,
            labels=labels,
            set_aside=pca.set_aside_.rows if fitted and mark_set_aside is not False else (),
            loadings=models.arrows(pca, chosen) if biplot else None,
            column_names=models.column_names(pca) if biplot else None,
            axis_names=[models.title(pca, component) for component in chosen],
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        aside = np.zeros(len(self.scores), dtype=bool)
        aside[self.set_aside] = True
        points, names = self.scores, list(self.axis_names)
        views = [_view(column, self.loadings is not None) for column in points[~aside].T]
        if len(views) == 1:
            points, names = np.column_stack([self.row_numbers, points]), ["Row", names[0]]
            views.insert(0, _view(self.row_numbers, False))
        else:
            ax.axvline(0, color=look.FAINT, linewidth=1, zorder=0)
        ax.axhline(0, color=look.FAINT, linewidth=1, zorder=0)
        low, high = np.transpose(views)
        margin = _MARGIN * (high - low)
        ax.set(xlim=(low[0] - margin[0], high[0] + margin[0]))
        ax.set(ylim=(low[1] - margin[1], high[1] + margin[1]))
        ax.set_xlabel(names[0], **look.LITERAL)
        ax.set_ylabel(names[1], **look.LITERAL)

        pinned = np.clip(points, low - margin / 2, high + margin / 2)
        beyond = np.abs(points - pinned) / margin
        far = beyond.any(axis=1)
        upright = beyond[:, 1] > beyond[:, 0]
        ways = 2 * upright + np.where(upright, *(points > pinned).T[::-1])
        groups = [
            (name, rows & ~aside, *mark)
            for (name, rows), mark in zip(self._groups(), _MARKS, strict=False)
        ]
        entries = []
        for name, rows, colour, marker in [*groups, ("Set aside", aside, look.INK, "X")]:
            if not rows.any():
                continue
            if colour == look.BLUE and self.loadings is not None and len(groups) <= _SKY_IS_FREE:
                colour = look.SKY  # Arrows would be lost on a dark cloud.
            rare = rows.sum() < len(rows) / 5
            entries.append((look.dots(ax, points[rows & ~far], colour, marker, strong=rare), name))
            for way in np.unique(ways[rows & far]):
                look.dots(ax, pinned[rows & far & (ways == way)], colour, "<>v^"[way], strong=True)
        entries += [(look.key(look.GREY, ">"), "Off the plot")] * bool(far.any())
        if len(entries) > 1 or self.labels is not None:
            look.legend(ax, entries)
        if self.loadings is not None:
            self._arrows(ax, self.loadings.T, low, high)

    def _groups(self) -> list[tuple[object, Array]]:
        """In the order of the categories, or else the commonest first, beneath the others."""
        if self.labels is None:
            return [("Rows", np.ones(len(self.scores), dtype=bool))]
        labels = pd.Series(self.labels)
        ordered = isinstance(labels.dtype, pd.CategoricalDtype) and not labels.hasnans
        if ordered and len(labels.cat.categories) <= len(_MARKS):
            return [(name, (labels == name).to_numpy()) for name in labels.cat.categories]
        codes, names = pd.factorize(labels, use_na_sentinel=False)
        order = np.argsort(-np.bincount(codes), kind="stable")
        if len(order) <= len(_MARKS):
            return [(names[code], codes == code) for code in order]
        named, rest = np.split(order, [len(_MARKS) - 1])
        pooled = (f"{len(rest):,} others", np.isin(codes, rest))
        return [*((names[code], codes == code) for code in named), pooled]

    def _arrows(self, ax: Axes, loadings: Array, low: Array, high: Array) -> None:
        lengths = np.hypot(*(loadings / (high - low)).T)
        columns = np.argsort(-lengths, kind="stable")[:ARROWS]
        columns = columns[lengths[columns] >= SHORTEST_ARROW * lengths.max()]
        tips = loadings[columns]
        tips = 0.85 * tips / (tips / np.where(tips > 0, high, low)).max()
        origin = np.zeros(len(tips))
        units: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
        ax.quiver(
            origin, origin, *tips.T, color=look.INK, width=0.003, headwidth=6, zorder=3, **units
        )
        names = [f"x{j}" if self.column_names is None else self.column_names[j] for j in columns]
        shafts = np.vstack([tips * share for share in np.linspace(0.1, 0.9, 9)])
        Labels(ax, tips, names, shafts)


def _view(values: Array, around_zero: bool) -> tuple[float, float]:
    """The range of the values that are not far. Arrows need room on both sides of zero."""
    values = values[np.isfinite(values)]
    low, high = np.quantile(values, MIDDLE, method="nearest")
    if reach := REACH * (high - low):
        values = values[(low - reach <= values) & (values <= high + reach)]
    low, high = values.min(), values.max()
    if low == high:
        low, high = low - 1, high + 1
    room = (high - low) / 4
    return (min(low, -room), max(high, room)) if around_zero else (low, high)
