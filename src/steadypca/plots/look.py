"""The one look of all plots. It is set on each Axes, so the user's rcParams stay as they are."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from steadypca.arrays import Array
from steadypca.text import cells, shorten

# Okabe and Ito's colours, which stay distinct under colour blindness. Shapes differ too.
BLUE, RED, GREEN, AMBER = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY = "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#22292F", "#68727C", "#E4E8EC"

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""For any text of the user's, in which $ is a dollar."""

LIMIT: dict[str, Any] = {"color": INK, "linestyle": (0, (3, 2)), "linewidth": 0.8}

NAME_WIDTH = 20
SIZE = (6.0, 4.2)

MOST_VECTOR_POINTS = 1000
"""Beyond this, a picture of the points is smaller and quicker to show than their outlines."""

_LEGEND_WIDTH, _KEY_WIDTH = 52, 4  # in letters


class Display(ABC):
    """What all displays share.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or in a new pyplot figure."""
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(figsize=SIZE, layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(color=GREY, labelcolor=INK, length=3)
        ax.set_axisbelow(True)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_color(INK)
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.ticklabel_format(scilimits=(-3, 5))
        self._draw(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


def legend(ax: Axes, entries: Sequence[tuple[Any, object]]) -> None:
    """Pairs of a handle and its name, above the plot, where they hide nothing."""
    names = [shorten(name, NAME_WIDTH) for _, name in entries]
    widths = [cells(name) + _KEY_WIDTH for name in names]
    box = ax.legend(
        [handle for handle, _ in entries],
        ["name"] * len(names),  # matplotlib would drop a name that starts with an underscore.
        loc="lower left",
        bbox_to_anchor=(0, 1.01),
        ncols=len(names) if sum(widths) <= _LEGEND_WIDTH else _LEGEND_WIDTH // max(widths),
        frameon=False,
        borderaxespad=0,
        borderpad=0.1,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1.0,
        labelspacing=0.25,
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, color=INK, **LITERAL)


def dots(
    ax: Axes, points: Array, colour: str, marker: str = "o", *, strong: bool = False
) -> Artist:
    """Draw (m, 2) points, the smaller and paler the more they are. Returns a key for the legend."""
    crowding = max(len(points) / 100, 1) ** -0.2
    ax.plot(
        *points.T,
        linestyle="",
        marker=marker,
        markersize=(5.5 if strong else 5) * crowding,
        color=colour,
        alpha=0.9 if strong else 0.7 * crowding,
        markeredgewidth=0,
        rasterized=len(points) > MOST_VECTOR_POINTS,
    )
    return key(colour, marker)


def key(colour: str, marker: str) -> Artist:
    return Line2D([], [], linestyle="", marker=marker, color=colour, markeredgewidth=0)


def percent(share: float, _position: object = None) -> str:
    return f"{100 * share:.4g}%"
