"""The price of keeping more variance: a map that moves more between samples."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.maths.cuts import Cut
from steadypca.maths.filters import Ramp, ramp
from steadypca.maths.movement import LADDER, Noise

EVERY_CUT, RAMPS = 40, 30
"""Hard cuts are all tried up to the first number, and then ever fewer."""


@dataclass(frozen=True)
class StabilityCurve:
    """Expected movement between independent samples, in operator norm, against variance kept.

    The variance that a map W keeps is trace(W G W), as a share of trace(G).

    Attributes
    ----------
    hard_counts, hard_shares, hard_movements : (h,)
        For projections on so many components.
    soft_tops, soft_shares, soft_movements : (s,)
        For ramps from ever lower levels down to the bottom of the fitted cut.
    share, movement : float
        For the fitted cut. The movement is NaN under a user's own function.
    """

    hard_counts: Index
    hard_shares: Array
    hard_movements: Array
    soft_tops: Array
    soft_shares: Array
    soft_movements: Array
    share: float
    movement: float


def stability_curve(noise: Noise, trace: float, cut: Cut) -> StabilityCurve:
    variances, rank = noise.variances, len(noise.variances)
    kept = min(len(cut.weights), rank)
    counts = np.unique(np.minimum(np.r_[1 : EVERY_CUT + 1, LADDER[1:], kept], rank))

    fitted = cut.filter if isinstance(cut.filter, Ramp) else None
    bottom = fitted.bottom if fitted else float(np.append(variances, 0)[kept])
    smooth, top = (fitted.smooth, fitted.top) if fitted else (False, variances[0])
    widest = max(max(top, variances[0]) - bottom, 1e-9 * variances[0])
    narrowest = np.clip(variances[kept - 1] - bottom, widest / 1000, widest)
    tops = bottom + np.geomspace(widest, narrowest, RAMPS)
    movements, cliff = noise.of_ramps(np.append(tops, max(top, tops[-1])), bottom, smooth, kept)
    own = cliff if cut.filter is None else movements[-1] if fitted else np.nan
    return StabilityCurve(
        counts,
        np.cumsum(variances)[counts - 1] / trace,
        np.array([noise.of_hard_cut(count) for count in counts]),
        tops,
        np.square(ramp(variances, tops[:, None], bottom, smooth)) @ variances / trace,
        movements[:-1],
        float(np.square(cut.weights[:kept]) @ variances[:kept] / trace),
        float(own if cut.movement is None else cut.movement),
    )
