"""What one component is made of."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import maximum_filter1d

from steadypca.arrays import Array
from steadypca.inference.uncertainty import Uncertainty
from steadypca.plots import look, models
from steadypca.plots.labels import Labels
from steadypca.text import shorten

KINDS = ("auto", "bars", "line")
MOST_BARS = 20

LINE_COLUMNS = 100
"""So many columns mostly have an order, as in a spectrum, and twenty bars say little of them."""

_PEAKS, _TICKS, _TICK_WIDTH = 3, 3, 11

_PEAK_WIDTH, _LOWEST_PEAK = 1 / 12, 0.4  # of all columns, and of the largest loading

_TALLEST_BAND = 2.5
"""Of the largest loading. The band of an axis that is not identified would flatten the line."""


class LoadingsDisplay(look.Display):
    """One component's loadings with their error bars: named bars, or a line in a band.

    Parameters
    ----------
    loadings : (n_features,)
    bars : (n_features, 2), optional
        Lower and upper ends.
    column_names : (n_features,), optional
    grid : (n_features,), optional
        The points at which a curve was read.
    name : str, default="the component"
    kind : {"auto", "bars", "line"}, default="auto"
        "auto" draws a line on a grid or for over 100 columns. "bars" shows the 20 largest.
    """

    def __init__(
        self,
        loadings: Any,
        *,
        bars: Any = None,
        column_names: Any = None,
        grid: Any = None,
        name: str = "the component",
        kind: str = "auto",
    ) -> None:
        self.loadings = np.asarray(loadings, dtype=float)
        if self.loadings.ndim != 1:
            raise ValueError(f"loadings has shape {self.loadings.shape}. Pass one component.")
        if kind not in KINDS:
            raise ValueError(f"kind={kind!r} is not 'auto', 'bars' or 'line'.")
        count = len(self.loadings)
        self.column_names = list(range(count) if column_names is None else column_names)
        if len(self.column_names) != count:
            raise ValueError(f"There are {len(self.column_names)} names for {count} loadings.")
        self.bars = None if bars is None else np.asarray(bars, dtype=float)
        self.grid, self.name, self.kind = grid, name, kind

    @classmethod
    def from_estimator(
        cls,
        pca: Any,
        X: Any = None,
        *,
        component: int = 0,
        uncertainty: Uncertainty | None = None,
        kind: str = "auto",
        channel: int = 0,
        ax: Axes | None = None,
    ) -> Self:
        """Draw a `component`, counted from 0, in one `channel` if the curves have several.

        Error bars come from `uncertainty`, or else from X, the fitted rows.
        """
        pca = models.check_model(pca, component)
        models.check_loadings(pca)
        loadings = models.one_channel(pca, pca.components_[component], channel)
        bars = models.error_bars(pca, X, uncertainty)
        ends = None if bars is None else bars.loadings
        return cls(
            loadings,
            bars=None if ends is None else models.one_channel(pca, ends[component], channel),
            column_names=models.one_channel(pca, models.column_names(pca), channel),
            grid=getattr(pca, "grid_", None),
            name=models.title(pca, component),
            kind=kind,
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ordered = self.grid is not None or len(self.loadings) > LINE_COLUMNS
        if self.kind == "line" or (self.kind == "auto" and ordered):
            self._line(ax)
        else:
            self._named_bars(ax)

    def _named_bars(self, ax: Axes) -> None:
        shown = np.argsort(-np.abs(self.loadings), kind="stable")[:MOST_BARS]
        shown = shown[np.argsort(-self.loadings[shown], kind="stable")]
        places, values = np.arange(len(shown)), self.loadings[shown]
        colours = np.where(values < 0, look.AMBER, look.SKY).tolist()
        ax.barh(places, values, height=0.68, color=colours)
        if self.bars is not None:
            ax.hlines(places, *self.bars[shown].T, color=look.INK, linewidth=1)
        ax.axvline(0, color=look.GREY, linewidth=0.8)
        names = [shorten(self.column_names[j], look.NAME_WIDTH) for j in shown]
        ax.set_yticks(places, names, **look.LITERAL)
        ax.set_ylim(len(shown) - 0.3, -0.7)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        ax.grid(axis="x", color=look.FAINT)
        part = f"\nThe {len(shown)} largest of {len(self.loadings):,}"
        part *= len(shown) < len(self.loadings)
        ax.set_xlabel(f"Loading on {self.name}{part}", **look.LITERAL)

    def _line(self, ax: Axes) -> None:
        values, count = self.loadings, len(self.loadings)
        places = np.arange(count) if self.grid is None else np.asarray(self.grid)
        style: dict[str, Any] = {"color": look.BLUE, "rasterized": count > look.MOST_VECTOR_POINTS}
        ax.axhline(0, color=look.GREY, linewidth=0.8)
        if self.bars is not None:
            ax.fill_between(places, *self.bars.T, alpha=0.2, linewidth=0, **style)
        ax.plot(places, values, linewidth=1.6 if self.grid is not None else 1, **style)
        ax.margins(x=0, y=0.12)
        tallest = _TALLEST_BAND * np.abs(values).max() or 1.0
        ax.set_ylim(*np.clip(ax.get_ylim(), -tallest, tallest))
        ax.set_ylabel(f"Loading on {self.name}", **look.LITERAL)
        ax.grid(axis="y", color=look.FAINT)
        if self.grid is not None:
            ax.set_xlabel("Grid")
            return
        ticks = np.unique((np.arange(0.5, _TICKS) * count / _TICKS).astype(int))
        names = [shorten(self.column_names[j], _TICK_WIDTH) for j in ticks]
        ax.set_xticks(ticks, names, **look.LITERAL)
        ax.set_xlabel(f"The {count:,} columns, in order")
        peaks, line = _peaks(values), np.column_stack([places, values])
        look.dots(ax, line[peaks], look.BLUE, strong=True)
        Labels(ax, line[peaks], [self.column_names[j] for j in peaks], line)


def _peaks(values: Array) -> list[int]:
    """The largest loadings, leaving out those on the shoulder of a larger one."""
    sizes = np.abs(values)
    tops = sizes == maximum_filter1d(sizes, 2 * int(_PEAK_WIDTH * len(sizes)) + 1)
    order = np.argsort(-sizes, kind="stable")
    return order[(tops & (sizes >= _LOWEST_PEAK * sizes.max()))[order]][:_PEAKS].tolist()
