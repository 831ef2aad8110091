"""Names beside points, placed so that they do not overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform

from steadypca.arrays import Array
from steadypca.plots.look import GREY, INK, LITERAL
from steadypca.text import cells, shorten

_WIDTH = 14
_GAPS = np.array([5.0, 13, 22, 34, 48, 64])  # from a point to its name, in printer's points
_TURNS = np.radians([0, 180, 90, 270, 30, 150, 330, 210, 60, 120, 300, 240])
_COVER_COST = 20  # Hiding a point is as bad as standing so much farther off.
_LETTER = 0.55  # of the font's size: the width that is assumed where the font lacks a letter
_MOST_OBSTACLES = 1000


class Labels(Artist):
    """Places names whenever the Axes is drawn, as only then is its size known.

    Earlier names have the first choice. One for which there is no room is left out.
    """

    def __init__(
        self, ax: Axes, anchors: Array, names: Sequence[object], avoid: Array | None = None
    ) -> None:
        super().__init__()
        self._ax, self._anchors = ax, anchors
        self._avoid = anchors if avoid is None else np.vstack([anchors, avoid[:_MOST_OBSTACLES]])
        pixels: dict[str, Any] = {"transform": IdentityTransform(), "in_layout": False}
        paper = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
        style: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "color": INK,
            "bbox": paper,
            "zorder": 5,
        }
        style |= pixels | LITERAL
        self._texts = [ax.text(0, 0, shorten(name, _WIDTH), **style) for name in names]
        self._leaders = Line2D([], [], color=GREY, linewidth=0.6, zorder=4, **pixels)
        ax.add_artist(self._leaders)
        self.set_in_layout(False)
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        point, frame = renderer.points_to_pixels(1.0), self._ax.bbox
        anchors, avoid = map(self._ax.transData.transform, (self._anchors, self._avoid))
        ways = np.tile(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]), (len(_GAPS), 1))
        gaps = np.repeat(_GAPS, len(_TURNS))
        taken: list[tuple[Array, Array]] = []
        leaders: list[Array] = [np.empty((0, 2))]
        for text, anchor in zip(self._texts, anchors, strict=True):
            text.set_visible(True)
            size = float(text.get_fontsize()) * point
            width = max(
                text.get_window_extent(renderer).width, _LETTER * size * cells(text.get_text())
            )
            half = np.array([width / 2 + 1.5 * point, 0.62 * size])
            ends = anchor + ways * gaps[:, None] * point
            centres = ends + half * np.clip(2 * ways, -1, 1)
            free = ((centres - half >= frame.min) & (centres + half <= frame.max)).all(axis=1)
            for centre, other in taken:
                free &= (np.abs(centres - centre) >= half + other).any(axis=1)
            if not (free.any() and frame.contains(*anchor)):
                text.set_visible(False)
                continue
            covered = (np.abs(centres[:, None] - avoid) < half + 2 * point).all(axis=2).sum(axis=1)
            best = np.argmin(np.where(free, gaps + _COVER_COST * np.log2(1 + covered), np.inf))
            text.set_position(tuple(centres[best]))
            taken.append((centres[best], half))
            if gaps[best] > _GAPS[0]:
                leaders.append(np.array([anchor, ends[best], [np.nan, np.nan]]))
        self._leaders.set_data(*np.vstack(leaders).T)
