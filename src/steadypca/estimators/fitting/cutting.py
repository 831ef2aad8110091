"""From the parameters `n_components` and `ramp` to a cut."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.noise import sampling_noise
from steadypca.estimators.fitting.fit import Fit
from steadypca.estimators.inputs.parameters import is_finite_number
from steadypca.maths import cuts
from steadypca.maths.automatic import Extent, automatic, axes_read
from steadypca.maths.cuts import Cut, components
from steadypca.maths.filters import Filter, LipschitzFunction, Ramp
from steadypca.maths.movement import Noise
from steadypca.spaces import is_iterative

SHAPES = ("linear", "smooth")

FILTER_GRID = 256
"""Points at which a filter is read below the last variance that was solved for."""


@dataclass(frozen=True)
class Cutter:
    """A checked wish for a cut. At most one of `counts`, `share` and `filter` is set."""

    most: int
    smooth: bool = False
    counts: tuple[int, int] | None = None
    share: float | None = None
    filter: Filter | None = None

    @property
    def needed(self) -> int | None:
        """How many eigenvalues the cut reads, if that is known before the fit."""
        if self.counts is None:
            return None
        full, kept = self.counts
        return kept + (full < kept)

    def reach(self, fit: Fit) -> tuple[int, int]:
        """How many axes of a partial spectrum the cut reads, and how many it keeps."""
        if self.filter is not None:
            kept = len(cuts.filtered(fit.variances, self.filter, "").weights)
            # A user's function may give weight to variances that are yet to come.
            last = np.linspace(0, fit.variances[-1], FILTER_GRID)
            return (len(fit.variances) if self.filter(last).any() else kept), kept
        if self.share is not None:
            return (kept := len(self._cut(fit).weights)), kept
        noise, extent = spectrum_with_noise(fit)
        return axes_read(noise, extent), len(automatic(noise, extent, self.smooth).weights)

    def __call__(self, fit: Fit) -> Cut:
        cut, solved = self._cut(fit), len(fit.variances)
        if self.counts or not is_iterative(fit.space) or fit.estimate.weighted.is_complete:
            return cut
        if self.reach(fit)[0] < solved:
            return cut
        kept = len(cut.weights)
        reason = (
            f"The search stopped at {solved} components, before the cut that was asked for was "
            f"certain. Kept {components(kept)}, with {fit.variances[:kept].sum() / fit.trace:.0%} "
            "of the variance. Give n_components as a count for more."
        )
        if self.share is not None or self.filter is not None:
            warnings.warn(reason, stacklevel=4)
        return replace(cut, reason=reason)

    def _cut(self, fit: Fit) -> Cut:
        variances, trace = fit.variances, fit.trace
        padded = np.append(variances, np.zeros(max(self.most - len(variances), 0)))[: self.most]
        if self.counts is not None:
            full, kept = self.counts
            reason = f"Kept {'all ' * (kept == self.most > 1)}{components(kept)}, as asked"
            if full < kept:
                reason += f": {full} at full weight and the rest on a ramp"
            return cuts.soft(padded, full, kept, self.smooth, reason + ".")
        if self.share is not None:
            count = cuts.count_for_share(variances, trace, self.share)
            share = f"{100 * self.share:g}%"
            holding = f"{components(count)} that hold{'s' * (count == 1)} {share}"
            return cuts.hard(count, f"Kept the {holding} of the variance.")
        if self.filter is not None:
            return _checked(self.filter, variances)
        return automatic(*spectrum_with_noise(fit), self.smooth)


def spectrum_with_noise(fit: Fit) -> tuple[Noise, Extent]:
    """What "auto" decides by, in the user's units."""
    estimate, columns = fit.estimate, int(fit.screened.varying.sum())
    noise = sampling_noise(estimate, fit.settings.seed)
    rank = len(noise.variances)
    # With few rows, a small rank is no sign of a small dimension.
    complete = rank < estimate.sample.count // 2 - 1 and estimate.weighted.is_complete
    dimension = rank if complete else max(columns, rank)
    rows = estimate.effective_rows / estimate.sample.counting.one
    extent = Extent(
        fit.trace, estimate.weighted.trace, rows, dimension, max(columns - dimension, 0)
    )
    return replace(noise, variances=fit.variances), extent


def _checked(function: Filter, variances: Array) -> Cut:
    """Refuse a user's filter that keeps nothing, or is steeper than its constant says."""
    weights = function(variances)
    slack = 1e-9 * np.abs(weights).max()
    if not (np.abs(np.diff(weights)) <= function.lipschitz * -np.diff(variances) + slack).all():
        raise ValueError(
            f"ramp's function is not finite, or is steeper than its Lipschitz constant "
            f"{function.lipschitz:g}, on the fitted variances."
        )
    if not weights.any():
        raise ValueError(
            f"ramp gives no weight to any component: the variances run from "
            f"{variances[0]:.6g} down to {variances[-1]:.6g}."
        )
    return cuts.filtered(variances, function, "Kept the components that the ramp weights.")


def parse_cut(n_components: Any, ramp: Any, shape: tuple[int, int]) -> Cutter:
    most = min(shape)
    automatic = isinstance(n_components, str) and n_components == "auto"
    if not (isinstance(ramp, str) and ramp in SHAPES):
        function = _parse_filter(ramp)
        if not (automatic or n_components is None):
            raise ValueError(
                f"n_components={n_components!r} conflicts with ramp={ramp!r}, which decides the "
                "number of components by itself. Leave n_components at 'auto'."
            )
        return Cutter(most, filter=function)

    smooth = ramp == "smooth"
    if automatic:
        return Cutter(most, smooth)
    if is_finite_number(n_components) and 0 < n_components < 1:
        return Cutter(most, share=float(n_components))
    pair = n_components if isinstance(n_components, tuple | list) else (n_components,) * 2
    pair = (most, most) if n_components is None else pair
    if len(pair) != 2 or not all(is_finite_number(k) and isinstance(k, Integral) for k in pair):
        raise ValueError(
            f"n_components={n_components!r} is not a count, a share strictly between 0 and 1, "
            "a pair of counts (r, s), 'auto' or None."
        )
    full, kept = map(int, pair)
    if min(full, kept) < 1 or full > kept:
        problem = "must be at least 1" if min(full, kept) < 1 else "must have r <= s"
        raise ValueError(f"n_components={n_components!r} {problem}.")
    if kept > most:
        raise ValueError(
            f"n_components={n_components!r} asks for {kept} components, but {shape[0]} rows and "
            f"{shape[1]} columns give at most {most} (n_samples={shape[0]}, n_features={shape[1]})."
        )
    return Cutter(most, smooth, counts=(full, kept))


def _parse_filter(ramp: Any) -> Filter:
    match ramp:
        case (function, constant) if (
            callable(function) and is_finite_number(constant) and constant >= 0
        ):
            return LipschitzFunction(function, float(constant))
        case (top, bottom, *shape) if (
            is_finite_number(top)
            and is_finite_number(bottom)
            and shape in ([], ["linear"], ["smooth"])
        ):
            if not top > bottom >= 0:
                raise ValueError(f"ramp={ramp!r} must have levels a > b >= 0.")
            return Ramp(float(top), float(bottom), shape == ["smooth"])
    raise ValueError(
        f"ramp={ramp!r} is not 'linear', 'smooth', two eigenvalue levels (a, b) or "
        "(a, b, 'smooth'), or a function with its Lipschitz constant, (f, L)."
    )
