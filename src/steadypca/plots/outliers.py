"""The outlier map."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from steadypca.arrays import Array
from steadypca.estimators.outliers import PCAOutlierDetector
from steadypca.inference.outlying import OutlierMap
from steadypca.plots import look
from steadypca.plots.labels import Labels

LABELLED = 8

FARTHEST = 1e12
"""Times the limit. Rows beyond it, whose distances may have overflowed, are drawn here."""

LINEAR_UP_TO = 3.0
"""Times the limit. With rows farther out, the scale past the limit is logarithmic."""


class OutlierMapDisplay(look.Display):
    """Each row's distance within the components and from them, as multiples of their limits.

    Parameters
    ----------
    score_distances, orthogonal_distances : (n,)
    score_limit, orthogonal_limit : float
    row_names : (n,), optional
        By default the rows' positions, from 0.
    n_labels : int, default=8
        How many of the oddest flagged rows are named.
    """

    def __init__(
        self,
        score_distances: Any,
        orthogonal_distances: Any,
        score_limit: float,
        orthogonal_limit: float,
        *,
        row_names: Any = None,
        n_labels: int = LABELLED,
    ) -> None:
        self.distances = OutlierMap(
            np.asarray(score_distances, dtype=float),
            np.asarray(orthogonal_distances, dtype=float),
            score_limit,
            orthogonal_limit,
        )
        rows = len(self.distances.score_distances)
        self.row_names = range(rows) if row_names is None else list(row_names)
        if len(self.row_names) != rows:
            raise ValueError(f"There are {len(self.row_names)} names for {rows} rows.")
        self.n_labels = n_labels

    @classmethod
    def from_estimator(
        cls,
        detector: PCAOutlierDetector,
        X: Any,
        *,
        row_names: Any = None,
        n_labels: int = LABELLED,
        ax: Axes | None = None,
    ) -> Self:
        """Draw any rows against a fitted detector. A data frame's index names them by default."""
        if not isinstance(detector, PCAOutlierDetector):
            raise TypeError(
                f"The outlier map needs a PCAOutlierDetector, not a {type(detector).__name__}. "
                "Pass PCAOutlierDetector(pca=model).fit(X)."
            )
        if row_names is None and hasattr(X, "iloc"):
            row_names = X.index
        distances = vars(detector.distances(X))
        return cls(**distances, row_names=row_names, n_labels=n_labels).plot(ax)

    def _draw(self, ax: Axes) -> None:
        found = self.distances
        lengths = np.column_stack([found.score_distances, found.orthogonal_distances])
        limits = np.array([found.score_limit, found.orthogonal_limit])
        points = np.minimum(lengths, FARTHEST * limits) / limits
        flagged = found.flagged
        entries = [
            (look.dots(ax, points[rows], colour, marker, strong=strong), name)
            for name, rows, colour, marker, strong in [
                ("Regular", ~flagged, look.BLUE, "o", False),
                ("Outliers", flagged, look.RED, "D", True),
            ]
            if rows.any()
        ]
        for name, multiples in zip("xy", points.T, strict=True):
            _scale(ax, name, multiples)
        ax.axvline(1, **look.LIMIT)
        entries.append((ax.axhline(1, **look.LIMIT), "Limits"))
        ax.set(xlabel="Distance within the components", ylabel="Distance from the components")
        odd = np.argsort(-found.outlyingness, kind="stable")
        named = odd[: min(self.n_labels, int(flagged.sum()))]
        Labels(ax, points[named], [self.row_names[row] for row in named], points[odd])
        look.legend(ax, entries)


def _scale(ax: Axes, name: str, multiples: Array) -> None:
    """The rows within the limit keep about a third of the axis, however far the others lie."""
    axis, most = getattr(ax, f"{name}axis"), max(multiples.max(), 1.1)
    if most <= LINEAR_UP_TO:
        ax.set(**{f"{name}lim": (-0.03 * most, 1.1 * most)})
    else:
        decades = np.log10(most)
        getattr(ax, f"set_{name}scale")("symlog", linthresh=1, linscale=0.55 * decades)
        ax.set(**{f"{name}lim": (-0.08, most**1.15)})
        powers = 10 ** np.arange(0, 1.15 * decades, np.ceil(decades / 3))
        ticks = np.outer(powers, [1, 2, 5] if decades < 1.2 else [1, 3] if decades < 2 else [1])
        axis.set_ticks([0, *ticks[ticks < most**1.15]])
        axis.set_ticks([], minor=True)
    axis.set_major_formatter(_times)


def _times(multiple: float, _position: object) -> str:
    text = f"{multiple:g}" if multiple < 1e4 else f"1e{np.log10(multiple):.0f}"
    return text + "\N{MULTIPLICATION SIGN}" * bool(multiple)
