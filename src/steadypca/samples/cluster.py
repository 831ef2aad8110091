"""Rows on Dask. Work goes to the partitions, and only what it returns comes back.

This module imports Dask, so it is itself imported only when a Dask collection is met.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import Any, Self
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, Task, TaskRef

from steadypca.arrays import Array
from steadypca.samples.storage import Result, Storage, Work, add_up, spans
from steadypca.samples.threads import blas

FAN_IN = 8
"""How many partial sums one task adds up. Dask's own reductions take 4 to 16."""

LONGER = 8
"""Pieces are this many times as long as in memory. Dask's workers hand freed memory straight back
to the system, so every temporary array is paged in anew, and only large ones get huge pages."""

PARTITIONS_AHEAD = 64
"""The client fetches results for each row from this many partitions at a time."""


class Cluster(Storage):
    """The rows of some partitions, on whatever scheduler Dask is set to use.

    Parameters
    ----------
    graph : HighLevelGraph
    keys : sequence
        For each partition, the key of an array of rows or of an iterable of such arrays.
    lengths : sequence of int
        The rows in each.
    """

    local = False

    def __init__(
        self, graph: HighLevelGraph, keys: Sequence[Any], lengths: Sequence[int], columns: int
    ) -> None:
        starts = accumulate(lengths, initial=0)
        self._graph, self.shape = graph, (sum(lengths), columns)
        self._parts = [part for part in zip(keys, starts, lengths, strict=False) if part[2]]

    @classmethod
    def of(cls, X: Any) -> Self:
        """Of a Dask array or frame. Where its length is unknown, a pass finds it."""
        if X.ndim != 2:
            raise ValueError(f"X has {X.ndim} dimensions, but a table has rows and columns.")
        is_frame = hasattr(X, "columns")
        array = _frame_values(X) if is_frame else _array_values(X)
        if array.numblocks[1] > 1:
            array = array.rechunk({0: "auto", 1: -1})
        (array,) = dask.optimize(array)
        keys = [row[0] for row in array.__dask_keys__()]
        graph = HighLevelGraph.from_collections(array.name, dict(array.__dask_graph__()))
        cluster = cls(graph, keys, list(map(int, array.chunks[0])), int(array.shape[1]))
        cluster.names = list(X.columns) if is_frame else None
        cluster.dtype = np.float32 if array.dtype == np.float32 else np.float64
        return cluster

    @classmethod
    def of_parts(cls, parts: Sequence[Any], lengths: Sequence[int], columns: int) -> Self:
        """Of futures of arrays, or of objects that yield arrays where they are iterated over."""
        name = _name("part")
        layer = {(name, i): part for i, part in enumerate(parts)}
        return cls(HighLevelGraph.from_collections(name, layer), list(layer), lengths, columns)

    def visit(self, work: Work[Result], size: int) -> Iterator[Result]:
        name, layer = self._tasks(list, work, size)
        graph = self._with(name, layer)
        for span in spans(len(self._parts), PARTITIONS_AHEAD):
            wanted = [Delayed((name, i, 0), graph, layer=name) for i in range(*span)]
            for results in dask.compute(*wanted):
                yield from results

    def reduce(self, work: Work[Any], size: int) -> Any:
        name, layer = self._tasks(add_up, work, size)
        level: list[Any] = [(name, i, 0) for i in range(len(self._parts))]
        while len(level) > 1:
            sums = [
                Task((f"add-{name}", len(level), first), _add, *map(TaskRef, level[first:last]))
                for first, last in spans(len(level), FAN_IN)
            ]
            level = [task.key for task in sums]
            layer.update(zip(level, sums, strict=True))
        return Delayed(level[0], self._with(name, layer), layer=name).compute()

    def defer(self, work: Work[Any], size: int, like: Any) -> Any:
        name, layer = self._tasks(_stack, work, size)
        chunks = tuple(length for *_, length in self._parts), like.shape[1:]
        return da.Array(self._with(name, layer), name, chunks, meta=np.empty((0, 0), like.dtype))

    def _tasks(
        self, gather: Callable[[Any], Any], work: Work[Any], size: int
    ) -> tuple[str, dict[Any, Any]]:
        """A task for each partition. The work has a key of its own, so a worker gets it once."""
        name = _name("pass")
        job = DataNode(f"work-{name}", partial(_work_on, gather, work, LONGER * size))
        tasks = [
            Task((name, i, 0), operator.call, job.ref(), TaskRef(key), start, length)
            for i, (key, start, length) in enumerate(self._parts)
        ]
        return name, {task.key: task for task in [job, *tasks]}

    def _with(self, name: str, layer: dict[Any, Any]) -> HighLevelGraph:
        layers, needs = self._graph.layers, self._graph.dependencies
        return HighLevelGraph({**layers, name: layer}, {**needs, name: set(layers)})


def map_table(X: Any, function: Callable[[Array], Array], columns: int) -> Any:
    """A lazy Dask array of `function` of the rows of X, which gives so many `columns`."""
    cluster = Cluster.of(X)
    like = np.broadcast_to(np.zeros((), cluster.dtype), (len(cluster), columns))
    return cluster.defer(lambda _, rows: function(rows), len(cluster), like)


def _name(kind: str) -> str:
    return f"steadypca-{kind}-{uuid4().hex}"


def _work_on(
    gather: Callable[[Any], Any], work: Work[Any], size: int, part: Any, start: int, length: int
) -> Any:
    def results() -> Iterator[Any]:
        seen = 0
        for chunk in [part] if isinstance(part, np.ndarray) else part:
            if (seen := seen + len(chunk)) > length:
                break
            for first, last in spans(len(chunk), size):
                yield work(start + seen - len(chunk) + first, chunk[first:last])
        if seen != length:
            raise ValueError(
                f"The partition of X from row {start} no longer has {length} rows. X must be the "
                "same each time it is computed: persist it, or write it to Parquet first."
            )

    with blas.single_threaded():
        return gather(results())


def _add(*parts: tuple[Any, ...] | None) -> Any:
    """As `add_up`, but not in place: a task may run again on the same inputs."""
    present = [part for part in parts if part is not None]
    return reduce(lambda a, b: tuple(map(operator.add, a, b)), present) if present else None


def _stack(parts: Iterable[Array]) -> Array:
    return np.concatenate(list(parts))


def _frame_values(frame: Any) -> Any:
    for name, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            raise ValueError(
                f"Column {name!r} of X holds {kind}, not numbers. Convert it, or leave it out."
            )
    single = all(kind == np.float32 for kind in frame.dtypes)
    return frame.astype(np.float32 if single else np.float64).to_dask_array(lengths=True)


def _array_values(array: Any) -> Any:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"X holds {array.dtype}, not real numbers.")
    chunk = da.utils.meta_from_array(array)
    if isinstance(chunk, np.ma.MaskedArray):
        array = da.ma.filled(array.astype(float), np.nan)
    elif not isinstance(chunk, np.ndarray):
        raise ValueError(
            f"The chunks of X are of type {type(chunk).__name__}, and on Dask only NumPy arrays "
            "are served. Convert them with map_blocks, or pass X.compute()."
        )
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array
