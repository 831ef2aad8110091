"""Where to cut a spectrum, and how softly."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.maths.filters import Filter, Ramp


@dataclass(frozen=True)
class Cut:
    """The components that are kept, and why.

    Attributes
    ----------
    weights : (k,)
        The weight of each kept component. All are 1 under a hard cut.
    reason : str
        One sentence for the user.
    filter : Filter or None
        The function of the eigenvalues that gave the weights. None for a hard cut.
    movement : float or None
        For "auto": how far the map is expected to move between independent samples.
    """

    weights: Array
    reason: str
    filter: Filter | None = None
    movement: float | None = None


def hard(count: int, reason: str) -> Cut:
    return Cut(np.ones(count), reason)


def count_for_share(variances: Array, trace: float, share: float) -> int:
    """The fewest components that hold more than `share` of the variance."""
    count = np.searchsorted(np.cumsum(variances), share * trace, side="right") + 1
    return int(min(count, np.count_nonzero(variances)))


def ramp_between(variances: Array, full: int, kept: int, smooth: bool) -> Ramp | None:
    """The ramp from eigenvalue `full` down to eigenvalue `kept` + 1, or None for a hard cut.

    The paper ends its ramp at eigenvalue `kept`, which leaves that component with weight 0.
    """
    top = float(variances[full - 1])
    bottom = float(variances[kept]) if kept < len(variances) else 0.0
    return Ramp(top, bottom, smooth) if full < kept and top > bottom else None


def soft(variances: Array, full: int, kept: int, smooth: bool, reason: str) -> Cut:
    ramp = ramp_between(variances, full, kept, smooth)
    return hard(kept, reason) if ramp is None else Cut(ramp(variances[:kept]), reason, ramp)


def filtered(variances: Array, function: Filter, reason: str) -> Cut:
    """Keep components up to the last one to which `function` gives any weight."""
    weights = function(variances)
    return Cut(weights[: np.flatnonzero(weights).max(initial=-1) + 1], reason, function)


def components(count: int) -> str:
    return f"{count} component{'' if count == 1 else 's'}"
