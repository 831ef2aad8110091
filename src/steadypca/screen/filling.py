"""Storages whose missing cells are filled as their rows go by."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample, Storage
from steadypca.samples.storage import Derived, Result, View, Work, spans
from steadypca.screen.factors import FactorModel
from steadypca.screen.imputer import Imputer

PIECE_CELLS = 100_000
"""Drawing keeps four arrays of this size in use, and they should all stay in cache."""

Rule: TypeAlias = Callable[[Array, Index, Index], Array]
"""Gets rows, their numbers and the flat positions of their NaN, and gives values for those."""


class Filled(Derived):
    """Dense rows of float64, with each NaN replaced by what a rule gives."""

    def __init__(self, parent: Storage, rule: Rule) -> None:
        super().__init__(parent, parent.shape)
        dense = parent.block.dense

        def fill(rows: Index, stored: Any) -> Array:
            values = np.ascontiguousarray(dense(stored))
            if len(cells := np.flatnonzero(np.isnan(values))):
                values.ravel()[cells] = rule(values, rows, cells)
            return values

        self._fill = fill

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        fill = self._fill
        return lambda start, stored: work(start, fill(start + np.arange(stored.shape[0]), stored))

    def take(self, rows: Index) -> Any:
        return self._fill(rows, self.parent.take(rows))


class Expected(View):
    """New rows, with each NaN replaced by its conditional mean under a model.

    Complete pieces pass through untouched. So do rows with infinity, and kinds of array other
    than NumPy's, for the caller to refuse.
    """

    def __init__(self, parent: Storage, model: FactorModel) -> None:
        super().__init__(parent, parent.shape)
        self.model = model

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        model = self.model
        return lambda start, stored: work(start, with_means(stored, model))

    def take(self, rows: Index) -> Any:
        return with_means(self.parent.take(rows), self.model)


def map_expected(sample: Sample, function: Callable[[Block], Array]) -> Array:
    """`sample.map`, for a function whose result for a row is spoilt by any NaN in that row.

    The results then show which blocks of `Expected` rows need means, and the others are not
    searched for gaps.
    """
    if not isinstance(sample.storage, Expected):
        return sample.map(function)
    model = sample.storage.model

    def mend(block: Block) -> Array:
        result = function(block)
        if not np.isnan(result.min()):
            return result
        return function(replace(block, stored=with_means(block.stored, model)))

    return sample.over(sample.storage.parent).map(mend)


def fills_gaps(storage: Storage) -> bool:
    """Whether the rows come, at any remove, from `Expected` rows that it can fill."""
    if isinstance(storage, Expected):
        return storage.block is Block
    return isinstance(storage, Derived) and fills_gaps(storage.parent)


def has_gaps(stored: Any) -> bool:
    return isinstance(stored, np.ndarray) and bool(np.isnan(stored.min()))


def with_means(stored: Any, model: FactorModel) -> Any:
    """Stored rows as `Expected` hands them on."""
    if not has_gaps(stored):
        return stored
    values = stored.astype(float)
    chosen = np.isnan(values).any(axis=1) & ~np.isinf(values).any(axis=1)
    values[chosen] = model.expected(values[chosen])
    return values


def with_constants(raw: Sample, constants: Array) -> Sample:
    """The sample with one value for all the missing cells of a column."""
    storage = Filled(raw.storage, lambda _, __, cells: constants[cells % len(constants)])
    return raw.over(storage, raw.counting)


def with_draws(
    raw: Sample, imputer: Imputer, origin: Array, units: Array, counts: Index, seed: int
) -> Sample:
    """The sample with conditional draws, given how many cells each row lacks.

    The imputer works on (X - origin) / units. A column whose unit is 0 is constant.
    """
    inverse = np.divide(1, units, out=np.zeros_like(units), where=units > 0)

    def draw(values: Array, rows: Index) -> Array:
        missing = np.isnan(values)
        chosen, drawn = np.flatnonzero(missing.any(axis=1)), [np.empty(0)]
        for span in spans(len(chosen), max(PIECE_CELLS // len(units), 64)):
            piece = chosen[slice(*span)]
            with np.errstate(over="ignore"):
                scaled = (values[piece] - origin) * inverse
            draws = imputer.draw(scaled, rows[piece], seed) * units + origin
            drawn.append(draws.take(np.flatnonzero(missing[piece])))
        return np.concatenate(drawn)

    if not raw.storage.in_memory:
        storage = Filled(raw.storage, lambda values, rows, _: draw(values, rows))
        return raw.over(storage, raw.counting)

    ends = np.cumsum(counts, dtype=np.intp)
    kept = np.empty(ends[-1])

    def keep(block: Block) -> tuple[()]:
        drawn, end = draw(block.values, block.rows), ends[block.rows[-1]]
        kept[end - len(drawn) : end] = drawn
        return ()

    def recall(_: Array, rows: Index, cells: Index) -> Array:
        lacking = counts[rows].astype(np.intp)
        return kept[np.repeat(ends[rows] - np.cumsum(lacking), lacking) + np.arange(len(cells))]

    Sample(raw.storage).reduce(keep)
    return raw.over(Filled(raw.storage, recall), raw.counting)
