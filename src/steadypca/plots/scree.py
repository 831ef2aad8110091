"""The scree plot."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from steadypca.inference.uncertainty import Uncertainty
from steadypca.maths.filters import Ramp
from steadypca.plots import look, models

PAST_THE_CUT = 8

LOG_RATIO = 100
"""A kept variance so many times below the first would lie on the axis of a linear plot."""


class ScreeDisplay(look.Display):
    """Each component's share of the variance, with its error bar, and where the fit cuts.

    Parameters
    ----------
    shares : (m,)
        Of the kept components, and then of any that were cut.
    weights : (k,), optional
        Of the kept components. By default all are kept in full.
    bars : (k, 2), optional
        The lower and upper ends for the kept shares.
    ramp : (top, bottom), optional
        The shares between which the weights fall from 1 to 0.
    log : bool, optional
        By default the scale is logarithmic if the kept shares span a factor over 100.
    """

    def __init__(
        self,
        shares: Any,
        *,
        weights: Any = None,
        bars: Any = None,
        ramp: tuple[float, float] | None = None,
        log: bool | None = None,
    ) -> None:
        self.shares = np.asarray(shares, dtype=float)
        self.weights = np.ones(len(self.shares)) if weights is None else np.asarray(weights)
        self.bars = None if bars is None else np.asarray(bars, dtype=float)
        self.ramp, self.log = ramp, log

    @classmethod
    def from_estimator(
        cls,
        pca: Any,
        X: Any = None,
        *,
        uncertainty: Uncertainty | None = None,
        log: bool | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw a fit. Error bars come from `uncertainty`, or else from X, the fitted rows."""
        pca = models.check_model(pca)
        bars, total = models.error_bars(pca, X, uncertainty), pca.total_variance_
        cut = pca.leading_variances_[pca.n_components_ :][:PAST_THE_CUT] / total
        ramp = pca.cut_.filter
        return cls(
            np.concatenate([pca.explained_variance_ratio_, cut]),
            weights=pca.component_weights_,
            bars=bars and bars.shares,
            ramp=(ramp.top / total, ramp.bottom / total) if isinstance(ramp, Ramp) else None,
            log=log,
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        shares, kept = self.shares, len(self.weights)
        numbers = np.arange(1, len(shares) + 1)
        weights = np.pad(self.weights, (0, len(shares) - kept))
        size = float(np.clip(200 / len(shares), 2.5, 6))
        ax.plot(numbers, shares, color=look.GREY, linewidth=0.8)
        if self.bars is not None:
            ax.vlines(numbers[:kept], *self.bars.T, color=look.BLUE, linewidth=size / 4)
        entries: list[tuple[Any, object]] = []
        for name, chosen, face, edge in [
            ("Kept", weights >= 1, look.BLUE, look.BLUE),
            ("Kept in part", (weights < 1) & (numbers <= kept), "white", look.BLUE),
            ("Cut", numbers > kept, look.GREY, "white"),
        ]:
            if chosen.any():
                (line,) = ax.plot(numbers[chosen], shares[chosen], "o", ms=size, mfc=face, mec=edge)
                entries.append((line, name))

        positive = shares[:kept][shares[:kept] > 0]
        if positive.max() > LOG_RATIO * positive.min() if self.log is None else self.log:
            ax.set_yscale("log", nonpositive="clip")
            ax.yaxis.set_major_locator(LogLocator(numticks=6))
            ax.yaxis.set_minor_locator(NullLocator())
            ax.set_ylim(shares[shares > 0].min() / 2, 2 * shares.max())
        else:
            highest = max(shares.max(), 0 if self.bars is None else self.bars.max())
            ax.set_ylim(-0.03 * highest, 1.06 * highest)
        if self.ramp is not None:
            band = ax.axhspan(*self.ramp, color=look.SKY, alpha=0.2, linewidth=0, zorder=0)
            entries.append((band, "Ramp"))
        ax.set(xlim=(0.4, len(shares) + 0.6), xlabel="Component", ylabel="Share of the variance")
        ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5], min_n_ticks=1))
        ax.yaxis.set_major_formatter(look.percent)
        ax.grid(axis="y", color=look.FAINT)
        look.legend(ax, entries)
