"""The `partial_fit` method of `RobustPCA` and `RobustCovariance`."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from steadypca.arrays import Array
from steadypca.estimators.devices import move_fit
from steadypca.estimators.fitting import Fit, Settings
from steadypca.estimators.inputs.tables import Table, check_frequencies, check_table
from steadypca.estimators.streams.stream import MOST_COLUMNS, Stream, capacity
from steadypca.samples import InMemory
from steadypca.samples.device import Device, beside
from steadypca.samples.threads import blas
from steadypca.screen.columns import name_cell
from steadypca.screen.screen import LARGEST_RATIO

COLUMNS = ("n_features_in_", "feature_names_in_")
"""The fitted attributes that the first batch fixes."""

LARGEST_STEP = LARGEST_RATIO / 1000
"""Of a cell to the usual size of cells, which may be a thousand times their spread."""


class Streaming:
    """Takes rows in batches, and works out the fitted attributes when one is first asked for."""

    _stream: Stream
    _stale: bool

    def _plan(self, shape: tuple[int, int]) -> tuple[int | None, Callable[[Fit], None]]:
        """Check the parameters. Give the components needed, and a function that stores a fit."""
        raise NotImplementedError

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch of rows, in bounded memory.

        The model is then that of `fit` on all rows so far: exactly for as long as they fit in a
        buffer, and within sampling error from there on. A batch that is refused changes nothing.

        Parameters
        ----------
        X : (n_samples, n_features)
            Any number of rows, also none.
        y : ignored
        sample_weight : (n_samples,), optional
            Frequencies.
        """
        state, settings = vars(self), _streamable(Settings.of(self))
        stream, columns = state.get("_stream"), {key: state[key] for key in COLUMNS if key in state}
        try:
            if (table := self._batch(X)) is None:
                return self
            stream = self._begin(table, settings) if stream is None else _under(stream, settings)
            _add(stream, table, sample_weight)
        except BaseException:
            for key in set(COLUMNS) - set(columns):
                state.pop(key, None)
            raise
        if not state.get("_stale"):
            self._unsettle()
        self._stream, self.n_samples_seen_ = stream, stream.rows
        self._like = beside(X, np.empty(0, np.float32))  # Unlike a namespace, it can be pickled.
        return self

    def _batch(self, X: Any) -> Table | None:
        """The checked rows, or None if there are none."""
        state = vars(self)
        plain = type(X) is np.ndarray and X.dtype.kind == "f" and "feature_names_in_" not in state
        if plain and X.shape[1:] == (state.get("n_features_in_"),) and len(X):
            # The full check costs many times what a single row does.
            return Table(InMemory(X), np.float32 if X.dtype == np.float32 else np.float64)
        if (X.shape[:1] == (0,)) if hasattr(X, "shape") else (isinstance(X, list) and not X):
            return None
        return check_table(self, X, fitting="n_features_in_" not in state, batch=True)

    def _begin(self, table: Table, settings: Settings) -> Stream:
        columns = table.storage.shape[1]
        if columns > MOST_COLUMNS:
            raise ValueError(
                f"partial_fit keeps several {columns} x {columns} matrices, of "
                f"{8e-9 * columns**2:.2g} GB each, and serves up to {MOST_COLUMNS} columns. Use "
                "fit, which also takes memory maps and sparse matrices."
            )
        self._plan((columns, columns))
        if "solver_" in vars(self):
            warnings.warn(
                "fit keeps no rows to add to, so partial_fit starts a new stream without them. "
                "Pass every batch to partial_fit, the first one too.",
                stacklevel=3,
            )
        return Stream(settings, vars(self).get("feature_names_in_"))

    def _settle(self) -> None:
        """Bring the fitted attributes up to date with the stream."""
        if not vars(self).get("_stale"):
            return
        stream, self._stale = self._stream, False
        try:
            if stream.rows < 2:
                raise ValueError("A variance needs two rows.")
            components, adopt = self._plan((stream.rows, vars(self)["n_features_in_"]))
            with blas.single_threaded():
                fit, missing = stream.fit(components)
                adopt(fit)
        except BaseException as error:
            self._unsettle()
            if not isinstance(error, ValueError):
                raise
            rows = f"{stream.rows} row{'s' * (stream.rows > 1)}"
            raise NotFittedError(f"The stream gives no fit after {rows}. {error}") from error
        del vars(self)["row_weights_"]
        self.n_missing_ = missing
        move_fit(self, Device.of(self._like))

    def _unsettle(self) -> None:
        for name in [*filter(_is_fitted_name, vars(self))]:
            delattr(self, name)
        self._stale = True

    def __sklearn_is_fitted__(self) -> bool:
        self._settle()
        return "solver_" in vars(self)

    if not TYPE_CHECKING:  # Or the checker would accept any misspelt attribute.

        def __getattr__(self, name):
            if _is_fitted_name(name) and name != "row_weights_":
                self._settle()
            return object.__getattribute__(self, name)


def end_stream(model: Any) -> None:
    """Forget all batches, as `fit` does."""
    for key in ("_stream", "_stale", "_like", "n_samples_seen_"):
        vars(model).pop(key, None)


def _is_fitted_name(name: str) -> bool:
    """Whether an attribute is one of those that wait until they are asked for."""
    return name.endswith("_") and name[0] != "_" and name not in (*COLUMNS, "n_samples_seen_")


def _streamable(settings: Settings) -> Settings:
    if settings.center == "pairs":
        raise ValueError(
            "center='pairs' matches rows from all over the table, and partial_fit does not keep "
            "them. Use center=True."
        )
    if settings.contamination:
        raise ValueError(
            "contamination needs all rows at once to tell which are the bulk, and partial_fit "
            "does not keep them. Use fit, which also takes memory maps, or contamination=0."
        )
    return settings


def _under(stream: Stream, settings: Settings) -> Stream:
    """The stream with the model's present settings. It keeps its first seed."""
    if settings != stream.settings:
        settings = replace(settings, seed=stream.settings.seed)
    if settings == stream.settings:
        return stream
    if stream.past is not None:
        raise ValueError(
            "estimator, center, scale and errors cannot change in the middle of a stream. Set "
            "them back, or start again from sklearn.base.clone(model)."
        )
    return replace(stream, settings=settings)


def _add(stream: Stream, table: Table, sample_weight: Any) -> None:
    storage, (rows, columns), size = table.storage, table.storage.shape, stream.size
    weights = None if sample_weight is None else check_frequencies(sample_weight, rows)
    dense = storage.block.dense

    def read(start: int, stored: Any) -> tuple[int, Array]:
        return start, dense(stored)

    def pieces() -> Iterator[tuple[Array, Array]]:
        nonlocal size
        for start, values in storage.visit(read, capacity(columns) // 2):
            size = _checked_size(values, start, size, stream)
            stop = start + len(values)
            yield values, np.ones(len(values)) if weights is None else weights[start:stop].copy()

    stream.extend(pieces())
    stream.size = size
    stream.weighted |= weights is not None
    stream.single &= table.dtype is np.float32


def _checked_size(values: Array, start: int, size: float, stream: Stream) -> float:
    """Refuse now the cells that would spoil the buffer later. Returns the usual size of a row."""
    if size and np.abs(values).max() <= LARGEST_STEP * size < np.inf:
        return size
    cells = np.nan_to_num(np.abs(values), posinf=np.inf)
    largest = cells.max(axis=1)
    if not size and len(usual := np.sort(largest[(largest > 0) & (largest < np.inf)])):
        size = float(usual[(len(usual) - 1) // 2])
    bad = np.isinf(largest) if stream.settings.sets_aside else largest / LARGEST_STEP > size
    if bad.any():
        row = int(bad.argmax())
        column = int(cells[row].argmax())
        value = "infinity" if np.isinf(largest[row]) else f"{values[row, column]:g}"
        raise ValueError(
            f"X contains {value} at {name_cell(start + row, column, stream.names)}, which is too "
            "large to compute with. The batch was left out: correct it and pass it again."
        )
    return size
