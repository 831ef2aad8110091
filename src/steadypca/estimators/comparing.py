"""Do two fits differ by more than sampling noise?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.estimators.devices import on_host
from steadypca.estimators.methods.turning import overlap_between
from steadypca.inference.uncertainty import LEADING_SPANS, Uncertainty
from steadypca.maths.movement import gaussian_angle

TELLING = np.radians(60)
"""A limit beyond this says too little to judge by."""

CLEARLY = 1.4
"""Fewer components overrule by passing their limit this far: 0.6% by chance, or less."""


@dataclass(frozen=True)
class Comparison:
    """Two fits to independent samples, side by side. Angles are in radians.

    Attributes
    ----------
    angles : (k,)
        The principal angles between the spans of the k components that both keep, ascending.
    counts, largest_angles, limits : (j,)
        For the spans of so many leading components: the largest angle between them, and the
        largest that sampling noise explains.
    judged : int
        The count by which `explained` is judged: the largest whose span is well determined,
        unless fewer components clearly differ.
    explained : bool
        Whether sampling noise explains the difference.
    resampled : bool
        Whether the limits come from error bars. If not, they assume independent rows.
    """

    angles: Array
    counts: Array
    largest_angles: Array
    limits: Array
    judged: int
    explained: bool
    resampled: bool

    def verdict(self) -> str:
        place = self.counts.tolist().index(self.judged)
        angle, limit = np.degrees([self.largest_angles[place], self.limits[place]])
        what = "first components" if self.judged == 1 else f"leading {self.judged} components"
        if limit > np.degrees(TELLING):
            return "The samples are too small, or their variances too close, to tell a difference."
        return (
            f"Sampling noise {'explains' if self.explained else 'does not explain'} the difference:"
            f" the {what} are {angle:.1f} degrees apart, and noise allows {limit:.1f}."
        )


def compare(
    first: Any,
    second: Any,
    first_bars: Uncertainty | None = None,
    second_bars: Uncertainty | None = None,
    *,
    X: Any = None,
) -> Comparison:
    """The angles between two fitted models, and whether sampling noise explains them.

    Parameters
    ----------
    first_bars, second_bars : Uncertainty, optional
        Each model's `uncertainty`. Without it, the noise is worked out at 95% for independent rows.
    X : (n_samples, n_features), optional
        Rows on which to compare the scores. Only kernels need them.
    """
    first, second = on_host(first), on_host(second)
    overlap = overlap_between(first, second, X)
    kept = min(*overlap.shape, *(int((m.explained_variance_ > 0).sum()) for m in (first, second)))
    sides = [_limits(first, first_bars, kept), _limits(second, second_bars, kept)]
    counts = np.array(sorted(sides[0].keys() & sides[1].keys()))

    def angles(count: int) -> Array:
        return np.arccos(np.minimum(np.linalg.svd(overlap[:count, :count], compute_uv=False), 1))

    largest = np.array([angles(count)[-1] for count in counts])
    # Independent errors add in squares.
    limits = np.minimum([np.hypot(sides[0][count], sides[1][count]) for count in counts], np.pi / 2)
    place = np.flatnonzero(limits <= TELLING).max(initial=0)
    clear = np.flatnonzero((limits <= TELLING) & (largest > CLEARLY * limits))
    if len(clear) and largest[place] <= limits[place]:
        place = clear[0]
    explained = bool(largest[place] <= limits[place])
    resampled = first_bars is not None and second_bars is not None
    return Comparison(
        angles(kept), counts, largest, limits, int(counts[place]), explained, resampled
    )


def _limits(model: Any, bars: Uncertainty | None, kept: int) -> dict[int, float]:
    """By count of leading components, how far their span may be from the true one."""
    if bars is not None:
        limits = {
            len(bars.variances): bars.subspace_angle,
            **dict(enumerate(bars.leading_angles, 1)),
        }
        return {count: limit for count, limit in limits.items() if count <= kept}
    variances, rows = model.leading_variances_, model.effective_rows_
    rest = max(model.total_variance_ - variances.sum(), 0)
    counts = {*range(1, min(kept, LEADING_SPANS + 1)), kept}
    return {count: gaussian_angle(variances, rest, rows, count) for count in counts}
