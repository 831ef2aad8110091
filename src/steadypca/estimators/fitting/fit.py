"""What a fit is asked for, and what it gives."""

import sys
import warnings
from dataclasses import dataclass, replace
from itertools import takewhile
from traceback import walk_stack
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance import ESTIMATORS, Estimate
from steadypca.estimators.inputs.parameters import FLAGS, check_choice, check_share, seed_from
from steadypca.estimators.inputs.tables import Table
from steadypca.maths.spectrum import Spectrum
from steadypca.samples.frequencies import Repeats
from steadypca.samples.lazy import LazyRows
from steadypca.samples.pairs import Pairs
from steadypca.screen import Screened, SetAside, SetAsideWarning
from steadypca.spaces import Space


@dataclass(frozen=True)
class Settings:
    """The parameters that all the classes share, checked."""

    estimator: str
    center: bool | str
    scale: bool
    errors: str
    seed: int
    contamination: float = 0.0

    @classmethod
    def of(cls, model: Any) -> "Settings":
        scale = getattr(model, "scale", False)
        check_choice("estimator", model.estimator, ESTIMATORS)
        check_choice("center", model.center, (*FLAGS, "pairs"))
        check_choice("scale", scale, FLAGS)
        check_choice("errors", model.errors, ("set_aside", "keep"))
        contamination = getattr(model, "contamination", 0.0)
        check_share("contamination", contamination, lambda s: 0 <= s < 0.5, "from 0 to under 0.5")
        seed, share = seed_from(model.random_state), float(contamination)
        return cls(model.estimator, model.center, scale, model.errors, seed, share)

    @property
    def centred(self) -> bool:
        return bool(self.center)

    @property
    def robust(self) -> bool:
        return self.estimator != "empirical"

    @property
    def sets_aside(self) -> bool:
        """Whether rows that look like errors are left out."""
        return self.estimator == "adaptive" and self.errors == "set_aside"


@dataclass(frozen=True)
class Fit:
    """An estimate in the coordinates of a space, with the way back to the user's rows and units."""

    table: Table
    settings: Settings
    screened: Screened
    space: Space
    estimate: Estimate
    repeats: Repeats | None = None
    pairs: Pairs | None = None

    @property
    def mean(self) -> Array:
        return self.screened.point(self.space.lift(self.estimate.centre[None])[0])

    @property
    def variances(self) -> Array:
        return self.estimate.spectrum.variances * self.screened.unit**2

    @property
    def trace(self) -> float:
        return self.estimate.spectrum.trace * self.screened.unit**2

    @property
    def observations(self) -> float:
        """How many observations were used, counting each row by its frequency."""
        sample = self.space.coordinates
        return sample.count / sample.counting.one

    @property
    def set_aside(self) -> SetAside:
        errors = self.screened.set_aside
        return replace(errors, rows=self.user_rows(errors.rows))

    @property
    def missing(self) -> int:
        """The number of missing cells in the user's rows, leaving out those of weight 0."""
        if self.screened.gaps is None:
            return 0
        counts = self.screened.gaps.per_row
        return round((counts if self.repeats is None else self.repeats.per_row(counts)).sum())

    def user_rows(self, rows: Index) -> Index:
        return rows if self.repeats is None else np.unique(self.repeats.sources[rows])

    def row_weights(self) -> Array | LazyRows:
        if not self.estimate.sample.storage.in_memory and self.repeats is None:
            return LazyRows(self.estimate.sample, self.estimate.trust)
        weights = self.estimate.row_weights()
        if self.pairs is not None:
            weights = self.pairs.to_rows(weights)
        return weights if self.repeats is None else self.repeats.per_row(weights)

    def spectrum(self, count: int | None = None) -> Spectrum:
        """The leading eigenpairs in the columns of X, but none that rounding X could explain."""
        limits, variances = np.finfo(self.table.dtype), self.variances[:count]
        if not limits.tiny < variances[0] < limits.max:
            raise ValueError(
                f"The largest variance of X is {variances[0]:.0e}, which {limits.dtype} cannot "
                "hold. Change the units of X, or pass it as float64."
            )
        axes = self.space.lift(self.estimate.spectrum.axes[:count])
        # What a change in each column adds to a score. Eigenfunctions have no unit Euclidean norm.
        slopes = axes / np.vecdot(axes, axes)[:, None]
        real = np.flatnonzero(variances > slopes**2 @ (limits.eps * self.screened.magnitudes) ** 2)
        rank = real.max(initial=0) + 1
        return Spectrum(variances[:rank], axes[:rank], self.trace)


def record_rows(model: Any, fit: Fit) -> None:
    """Store on the model how the rows were treated, and warn of any that were set aside."""
    model.row_weights_ = fit.row_weights()
    model.set_aside_ = fit.set_aside
    model.n_missing_ = fit.missing
    model.solver_ = fit.space.name
    model.tuning_ = {**fit.estimate.tuning, "seed": fit.settings.seed}
    if len(model.set_aside_.rows):
        warnings.warn(
            f"{model.set_aside_} `set_aside_` lists them, and errors='keep' keeps them.",
            SetAsideWarning,
            stacklevel=_outside_depth(),
        )


def _outside_depth() -> int:
    """The `stacklevel` at which a warning points to the user's own line."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe(1)))
    inside = takewhile(lambda name: name.startswith(("steadypca.", "sklearn.")), modules)
    return sum(1 for _ in inside) + 1
