"""The path that every fit takes: screen, then space, then estimator."""

from collections.abc import Callable
from dataclasses import replace

from steadypca.covariance import ESTIMATORS, NEED_MATRIX, Request
from steadypca.covariance.bulk import foreign_rows, tolerated
from steadypca.covariance.truncated import robust_mean
from steadypca.estimators.fitting.fit import Fit, Settings
from steadypca.estimators.fitting.geometry import COLUMNS, Geometry
from steadypca.estimators.fitting.serving import refuse_unserved, with_subsamples
from steadypca.estimators.inputs.tables import Table
from steadypca.samples import Sample
from steadypca.samples.frequencies import Repeats, repeat
from steadypca.samples.pairs import Pairs
from steadypca.screen import Screened, screen
from steadypca.screen.provisional import provisional_screen
from steadypca.screen.unscreened import unscreened
from steadypca.spaces import Space, is_iterative

FIRST_AXES, MOST_AXES = 32, 256
"""Where the cut decides the number of components, an iterative solver doubles its axes from the
first to the second of these. The cost grows faster than their number."""


def fit_table(
    table: Table,
    settings: Settings,
    components: int | None = None,
    geometry: Geometry = COLUMNS,
    reach: Callable[[Fit], tuple[int, int]] | None = None,
    spare: int = 0,
) -> Fit:
    """Solve for at least `components` eigenpairs; None asks for all.

    With `reach`, None asks only for as many as that says a cut reads, and of those keeps.
    `spare` more are solved for, which an iterative solver may leave loose.
    """
    refuse_unserved(table, settings, geometry)
    repeats = None if table.frequencies is None else repeat(table.storage, table.frequencies)
    raw = Sample(with_subsamples(table, settings.seed)) if repeats is None else repeats.sample
    raw = _bulk(raw, table, settings, geometry) if settings.contamination else raw
    screened = _screen(raw, table, settings)

    def solve(count: int | None, exact: int | None) -> Fit:
        count = count and count + spare
        space = geometry._space(screened, count)
        if is_iterative(space) and settings.estimator in NEED_MATRIX:
            NEED_MATRIX[settings.estimator](space.coordinates.shape)
            space = geometry._space(screened, None)
        request = Request(settings.centred, settings.seed, components and count)
        if is_iterative(space):
            request = replace(request, components=count, iterative=True, exact=exact)
        return _estimate(
            table, settings, geometry._lifted(screened, space), space, repeats, request
        )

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
        set_aside=settings.sets_aside,
        seed=settings.seed,
        names=table.names,
    )


def _bulk(raw: Sample, table: Table, settings: Settings, geometry: Geometry) -> Sample:
    """Mask the foreign rows, so that they shape neither the scales nor the space of the fit."""
    share, seed = settings.contamination, settings.seed
    if not table.has_columns:
        space = geometry._space(unscreened(raw), FIRST_AXES)
        return raw.without(foreign_rows(space.coordinates, share, seed))
    screened, wild = provisional_screen(
        raw, scale=settings.scale, most=tolerated(share), seed=seed, names=table.names
    )
    # A kernel bends the bulk, and its own edges would then look foreign.
    space = (geometry if geometry._is_linear else COLUMNS)._space(screened, FIRST_AXES)
    return raw.without(wild).without(foreign_rows(space.coordinates, share, seed))
