"""The stability curve."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from steadypca.maths.automatic import MOST_MOVEMENT
from steadypca.maths.stability import StabilityCurve
from steadypca.plots import look, models
from steadypca.plots.labels import Labels

NUMBERED_CUTS = 6


class StabilityDisplay(look.Display):
    """How far another sample would move the fit, against the variance that a cut keeps.

    Parameters
    ----------
    curve : StabilityCurve
        A record of plain arrays, as `stability_curve` returns it.
    limit : float, default=0.3
        The movement that "auto" allows.
    """

    def __init__(self, curve: StabilityCurve, *, limit: float = MOST_MOVEMENT) -> None:
        self.curve, self.limit = curve, limit

    @classmethod
    def from_estimator(
        cls, pca: Any, X: Any, *, sample_weight: Any = None, ax: Axes | None = None
    ) -> Self:
        """Draw a fit. X holds the rows that were fitted."""
        pca = models.check_model(pca)
        return cls(pca.stability_curve(X, sample_weight=sample_weight)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        curve = self.curve
        cuts = np.column_stack([curve.hard_shares, curve.hard_movements])
        (hard,) = ax.plot(*cuts.T, "o-", color=look.GREY, markersize=3.5, linewidth=0.7)
        entries = [(hard, "Hard cuts")]
        ramps = np.column_stack([curve.soft_shares, curve.soft_movements])
        # A single kept component leaves no room for a ramp.
        if not np.allclose(curve.soft_shares, curve.soft_shares[0]):
            entries.append((ax.plot(*ramps.T, color=look.BLUE, linewidth=2)[0], "Ramps"))
        entries.append((ax.axhline(self.limit, **look.LIMIT), "Limit"))
        if np.isnan(curve.movement):
            chosen = ax.axvline(curve.share, color=look.RED)
        else:
            (chosen,) = ax.plot(
                curve.share, curve.movement, "D", color=look.RED, mec="white", ms=8, zorder=6
            )
        ax.set_ylim(-0.03, 1.08 * max(1, cuts[:, 1].max(), curve.soft_movements.max()))
        least = min(cuts[0, 0], curve.soft_shares.min(), curve.share)
        most = max(cuts[-1, 0], curve.share)
        margin = 0.06 * max(most - least, 0.01)
        ax.set_xlim(least - margin, most + margin)
        ax.set(xlabel="Variance kept", ylabel="Movement between samples")
        ax.xaxis.set_major_formatter(look.percent)
        ax.grid(axis="y", color=look.FAINT)
        marks = np.vstack([[curve.share, curve.movement], cuts, ramps])
        Labels(ax, cuts[:NUMBERED_CUTS], list(curve.hard_counts[:NUMBERED_CUTS]), marks)
        look.legend(ax, [*entries, (chosen, "This fit")])
