"""Modes of variation."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from steadypca.plots import look, models

DEVIATIONS = 2.0


class ModesDisplay(look.Display):
    """The mean curve, and where a high and a low score on one component take it.

    Parameters
    ----------
    grid, mean : (points,)
    mode : (points,)
        An eigenfunction times its standard deviation.
    deviations : float, default=2.0
        How many times `mode` is added and taken away.
    name : str, default="the component"
    """

    def __init__(
        self,
        grid: Any,
        mean: Any,
        mode: Any,
        *,
        deviations: float = DEVIATIONS,
        name: str = "the component",
    ) -> None:
        self.grid, self.mean, self.mode = map(np.asarray, (grid, mean, mode))
        self.deviations, self.name = deviations, name

    @classmethod
    def from_estimator(
        cls,
        pca: Any,
        *,
        component: int = 0,
        channel: int = 0,
        deviations: float = DEVIATIONS,
        ax: Axes | None = None,
    ) -> Self:
        """Draw a `component`, counted from 0, in one `channel` if the curves have several."""
        pca = models.check_model(pca, component)
        if getattr(pca, "grid_", None) is None:
            raise ValueError(
                "Modes of variation need curves on a grid: a RobustFunctionalPCA that was fitted "
                f"to readings, not to coefficients. This {type(pca).__name__} has no grid."
            )
        mode = pca.components_[component] * np.sqrt(pca.explained_variance_[component])
        return cls(
            pca.grid_,
            models.one_channel(pca, pca.mean_, channel),
            models.one_channel(pca, mode, channel),
            deviations=deviations,
            name=models.title(pca, component),
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        step = self.deviations * self.mode
        up, down = self.mean + step, self.mean - step
        dense = len(self.grid) > look.MOST_VECTOR_POINTS
        ax.fill_between(self.grid, down, up, color=look.FAINT, alpha=0.6, lw=0, rasterized=dense)
        entries = [
            (ax.plot(self.grid, curve, color=colour, ls=dashes, lw=1.6, rasterized=dense)[0], name)
            for name, curve, colour, dashes in [
                ("Mean", self.mean, look.INK, "-"),
                (f"+{self.deviations:g} deviations", up, look.BLUE, "-"),
                (f"\N{MINUS SIGN}{self.deviations:g} deviations", down, look.RED, (0, (3, 1.5))),
            ]
        ]
        ax.margins(x=0)
        ax.set_xlabel("Grid")
        ax.set_ylabel(f"Curves along {self.name}", **look.LITERAL)
        look.legend(ax, entries)
