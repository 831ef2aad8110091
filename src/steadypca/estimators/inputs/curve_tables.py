"""From curves in any form to whole, and perhaps smooth, rows on one grid."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.estimators.inputs.curves import Curves, count_gaps, grid_for, unpack
from steadypca.estimators.inputs.tables import Table, check_table
from steadypca.samples import InMemory, Sample
from steadypca.samples.chance import choose_rows
from steadypca.screen import Expected, FactorModel, refuse_non_finite
from steadypca.spaces.curves import check_grid
from steadypca.spaces.curves.factors import Factors
from steadypca.spaces.curves.grid import check_within
from steadypca.spaces.curves.inner import InnerProduct, map_curves
from steadypca.spaces.curves.learning import learn_factors
from steadypca.spaces.curves.readings import Readings
from steadypca.spaces.curves.smoothing import Smoother
from steadypca.spaces.curves.splines import MOST_KNOTS

MODEL_CURVES, MODEL_READINGS = (500, 5000), 100_000
"""Gaps are learned from so many readings, within these numbers of curves. The fewer readings a
curve has, the more of the model's sampling error reaches the fit, and the more curves are taken."""

WELL_READ = 10
"""With so many readings at each point, a model needs no help from the neighbouring points."""

SMOOTHER_CURVES = 500
"""The most curves that choose the strength of smoothing, a single number."""


def curve_table(model: Any, X: Any, *, fitting: bool, sample_weight: Any = None) -> Table:
    """As `check_table`. When `fitting`, record on the model what is learned of the curves' form."""
    curves = unpack(X)
    if fitting:
        model.grid_ = model.gap_model_ = model.smoother_ = None
        model.n_channels_ = curves.channels
    elif curves.channels is not None or curves.readings is not None or curves.grid is not None:
        _check_like_the_fit(model, curves)

    gram = curves.gram if model.gram is None else model.gram
    if gram is not None if fitting else model.grid_ is None:
        table = check_table(model, curves.rows, fitting=fitting, sample_weight=sample_weight)
        refuse_non_finite(Sample(table.storage), table.names)
        if fitting:
            _refuse_grid_options(model, curves)
            model.inner_product_ = InnerProduct.of_basis(gram, table.storage.shape[1])
        return table

    seed = model._seed if fitting else None
    table = _whole_curves(model, curves, seed, sample_weight)
    if seed is not None and model.smoothing is not None:
        sample = Sample(table.storage).take(_some(table, SMOOTHER_CURVES, seed)).values
        sample = sample.reshape(len(sample), len(model.grid_), -1)
        model.smoother_ = Smoother.fit(model.grid_, sample, _freedom(model))
    if (smoother := model.smoother_) is None:
        return table
    return _mapped(table, lambda block: smoother(block.values))


def _whole_curves(model: Any, curves: Curves, seed: int | None, sample_weight: Any) -> Table:
    """`seed` is None unless the model is being fitted."""
    fitting, rows, readings = seed is not None, curves.rows, curves.readings
    if fitting:
        model.grid_ = _given_grid(model, curves)
    elif curves.grid is not None and not np.array_equal(curves.grid, model.grid_):
        readings = Readings.on_grid(check_grid(curves.grid), np.asarray(rows, dtype=float))
    if readings is not None:
        check_within(readings.times, model.grid_, "X")
        rows = readings.as_rows(model.grid_)

    if readings is not None and rows is None:
        # Only the shape is known yet, which is all that `check_table` reads of a storage.
        shape = (readings.count, len(model.grid_) * readings.values.shape[1])
        blank = InMemory(np.broadcast_to(0.0, shape))
        table = check_table(model, blank, fitting=fitting, sample_weight=sample_weight)
        if seed is not None:
            chosen = _teachers(table, readings.values.size, seed)
            model.gap_model_ = learn_factors(model.grid_, readings.take(chosen))
        drawn = _gap_model(model).predict(readings, np.arange(readings.count), seed, noisy=False)
        return replace(table, storage=InMemory(drawn), imputed=True)

    table = check_table(model, rows, fitting=fitting, sample_weight=sample_weight)
    if fitting:
        model.grid_ = _matching_grid(model.grid_, table.storage.shape[1] // (curves.channels or 1))
    gaps = count_gaps(table.storage, table.names)
    return _filled(model, table, gaps, seed) if gaps else table


def _filled(model: Any, table: Table, gaps: int, seed: int | None) -> Table:
    # Splines would blur narrow peaks on a finer grid. The model for tables keeps every point.
    fine = len(model.grid_) > MOST_KNOTS and model.smoothing is None
    if seed is not None:
        chosen = _teachers(table, math.prod(table.storage.shape) - gaps, seed)
        rows = Sample(table.storage).take(chosen).values
        if fine and np.count_nonzero(~np.isnan(rows), axis=0).min() >= WELL_READ:
            return table  # The screen fills it.
        model.gap_model_ = learn_factors(model.grid_, Readings.on_grid(model.grid_, rows))
    elif fine and model.gap_model_ is None:
        return replace(table, storage=Expected(table.storage, _table_model(model)), imputed=True)
    factors = _gap_model(model)
    filled = _mapped(table, lambda block: factors.fill(block.values, block.rows, seed))
    return replace(filled, imputed=True)


def _gap_model(model: Any) -> Factors:
    """A fit to whole curves has learned none, and its own spectrum serves."""
    return model.gap_model_ or Factors.of_spectrum(model.grid_, model.mean_, model.spectrum_)


def _table_model(model: Any) -> FactorModel:
    spectrum, root = model.spectrum_, model.inner_product_.root
    variances, mean = spectrum.variances, model.mean_.astype(float)
    noise = max(spectrum.trace - variances.sum(), 0) / (len(root) - len(variances))
    return FactorModel.of_components(mean, spectrum.axes * root, variances, noise, 1 / root)


def _teachers(table: Table, readings: int, seed: int) -> Index:
    """The curves from which to learn, given the number of readings in all of them."""
    size = np.clip(MODEL_READINGS * table.storage.shape[0] // readings, *MODEL_CURVES)
    return _some(table, int(size), seed)


def _mapped(table: Table, function: Any) -> Table:
    storage = map_curves(Sample(table.storage), function, table.storage.shape[1])
    return replace(table, storage=storage)


def _some(table: Table, size: int, seed: int) -> Index:
    """About `size` of the rows, drawn by their frequencies."""
    rows, weights = table.storage.shape[0], table.frequencies
    if weights is not None:  # Frequencies under 1 must not thin out a table that is small anyway.
        weights = weights * max(np.count_nonzero(weights) / weights.sum(), 1)
    return choose_rows(rows, size, seed, weights)


def _given_grid(model: Any, curves: Curves) -> Array | None:
    if curves.grid is not None:
        grid = check_grid(curves.grid, "The grid of X")
        if model.grid is not None and not np.array_equal(check_grid(model.grid), grid):
            raise ValueError("X brings a grid of its own that differs from `grid`. Use grid=None.")
        return grid
    if model.grid is not None:
        return check_grid(model.grid)
    return None if curves.readings is None else check_grid(grid_for(curves.readings))


def _matching_grid(grid: Array | None, points: int) -> Array:
    if grid is None:
        return np.linspace(0, 1, points)
    if len(grid) != points:
        raise ValueError(f"grid has {len(grid)} points, but each curve in X has {points}.")
    return grid


def _freedom(model: Any) -> float | None:
    smoothing, points = model.smoothing, len(model.grid_)
    if isinstance(smoothing, str) and smoothing == "auto":
        return None
    if not (isinstance(smoothing, Real) and 2 <= float(smoothing) <= points):
        raise ValueError(
            f"smoothing={smoothing!r} is not None, 'auto' or a number of degrees of freedom from "
            f"2, a straight line, to {points}, the points of the grid."
        )
    return float(smoothing)


def _check_like_the_fit(model: Any, curves: Curves) -> None:
    if model.grid_ is None:
        raise ValueError("The fit was to basis coefficients, so X must be coefficients too.")
    channels, fitted = curves.channels or 1, model.n_channels_ or 1
    if channels != fitted:
        raise ValueError(f"X has {channels} channels, but the fit had {fitted}.")


def _refuse_grid_options(model: Any, curves: Curves) -> None:
    for name in ("grid", "smoothing", "channel_weights"):
        if getattr(model, name) is not None:
            raise ValueError(f"{name} applies to curves on a grid, and X holds basis coefficients.")
    if curves.readings is not None or curves.grid is not None or curves.channels is not None:
        raise ValueError(
            "With gram, X must be a table of basis coefficients, a row for each curve."
        )
