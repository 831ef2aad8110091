"""The path that every fit takes: screen, then space, then estimator."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from traceback import walk_stack
from typing import Any, TypeAlias

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance import ESTIMATORS, NEED_MATRIX, Estimate, Request
from steadypca.covariance.bulk import foreign_rows, tolerated
from steadypca.covariance.truncated import robust_mean
from steadypca.estimators.serving import refuse_unserved, with_subsamples
from steadypca.estimators.tables import Table
from steadypca.estimators.validation import FLAGS, check_choice, check_share, seed_from
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Sample
from steadypca.samples.frequencies import Repeats, repeat
from steadypca.samples.lazy import LazyRows
from steadypca.samples.pairs import Pairs
from steadypca.screen import Screened, SetAside, SetAsideWarning, screen
from steadypca.screen.provisional import provisional_screen
from steadypca.screen.unscreened import in_features, unscreened
from steadypca.spaces import Space, is_iterative, linear_space
from steadypca.spaces.kernels import KernelSpace

FIRST_AXES, MOST_AXES = 32, 256
"""Where the cut decides the number of components, an iterative solver doubles its axes from the
first to the second of these. The cost grows faster than their number."""

ChooseSpace: TypeAlias = Callable[[Screened, int | None], Space]


@dataclass(frozen=True)
class Settings:
    """The parameters that all the classes share, checked."""

    estimator: str
    center: bool | str
    scale: bool
    errors: str
    seed: int
    contamination: float = 0.0
    has_kernel: bool = False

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
        has_kernel = hasattr(model, "kernel")
        return cls(model.estimator, model.center, scale, model.errors, seed, share, has_kernel)

    @property
    def centred(self) -> bool:
        return bool(self.center)

    @property
    def robust(self) -> bool:
        return self.estimator != "empirical"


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


def _columns(screened: Screened, components: int | None) -> Space:
    return linear_space(screened.sample, components)


def fit_table(
    table: Table,
    settings: Settings,
    components: int | None = None,
    choose_space: ChooseSpace = _columns,
    reach: Callable[[Fit], tuple[int, int]] | None = None,
    spare: int = 0,
) -> Fit:
    """Solve for at least `components` eigenpairs; None asks for all.

    With `reach`, None asks only for as many as that says a cut reads, and of those keeps.
    `spare` more are solved for, which an iterative solver may leave loose.
    """
    refuse_unserved(table, settings.estimator, settings.center, settings.has_kernel)
    repeats = None if table.frequencies is None else repeat(table.storage, table.frequencies)
    raw = Sample(with_subsamples(table, settings.seed)) if repeats is None else repeats.sample
    raw = _bulk(raw, table, settings, choose_space) if settings.contamination else raw
    screened = _screen(raw, table, settings)

    def solve(count: int | None, exact: int | None) -> Fit:
        count = count and count + spare
        space = choose_space(screened, count)
        if is_iterative(space) and settings.estimator in NEED_MATRIX:
            NEED_MATRIX[settings.estimator](space.coordinates.shape)
            space = choose_space(screened, None)
        request = Request(settings.centred, settings.seed, components and count)
        if is_iterative(space):
            request = replace(request, components=count, iterative=True, exact=exact)
        return _estimate(table, settings, screened, space, repeats, request)

    if components is not None or reach is None:
        return solve(components, components)
    # Loose axes show where the cut falls, and only those before it are then made exact.
    count, exact = FIRST_AXES, 0
    while is_iterative((fit := solve(count, exact)).space):
        read, kept = reach(fit)
        if read >= len(fit.variances) >= count < MOST_AXES:
            count *= 2
        elif kept > exact:
            exact = kept
        else:
            break
    return fit


def _estimate(
    table: Table,
    settings: Settings,
    screened: Screened,
    space: Space,
    repeats: Repeats | None,
    request: Request,
) -> Fit:
    if isinstance(space, KernelSpace):
        screened = in_features(screened, space.coordinates, space.unit)
    run = ESTIMATORS[settings.estimator]
    if settings.center != "pairs":
        return Fit(table, settings, screened, space, run(space.coordinates, request), repeats)

    pairs = Pairs(space.coordinates, settings.seed)
    estimate = run(pairs.sample, replace(request, centred=False))
    if not len(estimate.spectrum.variances):
        raise ValueError(
            "center='pairs' happened to match only equal rows, which leaves no variance. "
            "Use center=True."
        )
    mean = robust_mean(space.coordinates, request, truncate=settings.robust)
    return Fit(table, settings, screened, space, replace(estimate, centre=mean), repeats, pairs)


def _screen(raw: Sample, table: Table, settings: Settings) -> Screened:
    if not table.has_columns:
        return unscreened(raw)
    return screen(
        raw,
        centred=settings.centred,
        scale=settings.scale,
        clip_scale=settings.robust,
        set_aside=settings.estimator == "adaptive" and settings.errors == "set_aside",
        seed=settings.seed,
        names=table.names,
    )


def _bulk(raw: Sample, table: Table, settings: Settings, choose_space: ChooseSpace) -> Sample:
    """Mask the foreign rows, so that they shape neither the scales nor the space of the fit."""
    share, seed = settings.contamination, settings.seed
    if not table.has_columns:
        space = choose_space(unscreened(raw), FIRST_AXES)
        return raw.without(foreign_rows(space.coordinates, share, seed))
    screened, wild = provisional_screen(
        raw, scale=settings.scale, most=tolerated(share), seed=seed, names=table.names
    )
    # A kernel bends the bulk, and its own edges would then look foreign.
    space = (_columns if settings.has_kernel else choose_space)(screened, FIRST_AXES)
    return raw.without(wild).without(foreign_rows(space.coordinates, share, seed))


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
