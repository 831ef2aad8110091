"""The path that every fit takes: screen, then space, then estimator."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance import ESTIMATORS, Estimate, Request
from steadypca.covariance.truncated import robust_mean
from steadypca.estimators.validation import FLAGS, check_choice, seed_from
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import PairedSample, Sample
from steadypca.screen import ColumnNames, Screened, SetAsideWarning, screen
from steadypca.spaces import GramSpace, IdentitySpace, Space


@dataclass(frozen=True)
class Settings:
    """The parameters that all the classes share, checked."""

    estimator: str
    center: bool | str
    scale: bool
    errors: str
    seed: int

    @classmethod
    def of(cls, model: Any) -> "Settings":
        scale = getattr(model, "scale", False)
        check_choice("estimator", model.estimator, ESTIMATORS)
        check_choice("center", model.center, (*FLAGS, "pairs"))
        check_choice("scale", scale, FLAGS)
        check_choice("errors", model.errors, ("set_aside", "keep"))
        return cls(
            model.estimator, model.center, scale, model.errors, seed_from(model.random_state)
        )

    @property
    def centred(self) -> bool:
        return bool(self.center)


@dataclass(frozen=True)
class Fit:
    """An estimate in the coordinates of a space, with the way back to the user's units."""

    screened: Screened
    space: Space
    estimate: Estimate
    row_weights: Array

    @property
    def mean(self) -> Array:
        return self.screened.point(self.space.lift(self.estimate.centre[None])[0])

    @property
    def variances(self) -> Array:
        return self.estimate.spectrum.variances * self.screened.unit**2

    @property
    def trace(self) -> float:
        return self.estimate.spectrum.trace * self.screened.unit**2

    def spectrum(self, count: int | None = None) -> Spectrum:
        """The leading eigenpairs, in the columns of X."""
        axes = self.space.lift(self.estimate.spectrum.axes[:count])
        return Spectrum(self.variances[:count], axes, self.trace)


def screen_rows(raw: Sample, settings: Settings, names: ColumnNames = None) -> Screened:
    screened = screen(
        raw,
        centred=settings.centred,
        scale=settings.scale,
        clip_scale=settings.estimator != "empirical",
        set_aside=settings.estimator == "adaptive" and settings.errors == "set_aside",
        seed=settings.seed,
        names=names,
    )
    if len(screened.set_aside.rows):
        warnings.warn(
            f"{screened.set_aside} `set_aside_` lists them, and errors='keep' keeps them.",
            SetAsideWarning,
            stacklevel=3,
        )
    return screened


def choose_space(sample: Sample) -> Space:
    """The one place that chooses the solver: work at the smaller of the two sizes."""
    rows, columns = sample.shape
    return GramSpace(sample) if columns > rows else IdentitySpace(sample)


def estimate(
    screened: Screened,
    space: Space,
    settings: Settings,
    components: int | None = None,
    used: Callable[[Array, float, float], int] | None = None,
) -> Fit:
    """Run the estimator. See `Request` for `components` and `used`, here in the user's units."""
    unit = screened.unit**2
    request = Request(
        settings.centred,
        settings.seed,
        components,
        used
        and (lambda spectrum, rows: used(spectrum.variances * unit, spectrum.trace * unit, rows)),
    )
    run, sample = ESTIMATORS[settings.estimator], space.coordinates
    if settings.center != "pairs":
        result = run(sample, request)
        return Fit(screened, space, result, result.row_weights(sample))

    pairs = PairedSample(sample, settings.seed)
    result = run(pairs, replace(request, centred=False))
    mean = robust_mean(sample, request, truncate=settings.estimator != "empirical")
    weights = pairs.to_rows(result.row_weights(pairs))
    return Fit(screened, space, replace(result, centre=mean), weights)


def rounding_variances(fit: Fit, axes: Array, precision: float) -> Array:
    """The variance that rounding the stored numbers could give each of the `axes`."""
    scale = fit.screened.scale
    size = np.abs(fit.screened.origin) + fit.screened.spreads
    return (
        axes**2 @ (precision * fit.screened.varying * size / (1 if scale is None else scale)) ** 2
    )
