"""From the parsed arguments to a table and a model."""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import steadypca
from steadypca.io import (
    STANDARD_INPUT,
    ReadOptions,
    StoredTable,
    Table,
    TableError,
    is_large,
    read_table,
    store_table,
)
from steadypca.io.table import require_two_rows
from steadypca.samples.progress import rows_read

_SHARED = ("estimator", "contamination", "center", "whiten", "errors")
_KERNEL = ("gamma", "degree", "coef0", "landmarks")

# The reader takes the interpreter back hundreds of times, and would wait 5 ms for it each time.
_SWITCH_SECONDS = 1e-4


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_options(arguments: argparse.Namespace, model: Any = None) -> ReadOptions:
    """With a fitted model, the options that find exactly its columns."""
    given = vars(arguments)
    options = ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions) if f.name in given})
    names = getattr(model, "feature_names_in_", None)
    return (
        options if names is None else replace(options, columns=list(names), include=(), ignore=())
    )


@contextmanager
def opened(
    path: Path,
    options: ReadOptions,
    scheduler: str | None,
    meanwhile: Callable[[], object] | None = None,
) -> Iterator[Table | StoredTable]:
    """A table to fit: loaded if it is small, and else kept on disk or on a cluster."""
    if scheduler or is_large(path):
        with store_table(path, options, scheduler=scheduler, progress=rows_read) as stored:
            yield stored
        return
    # A pipe may never end, and only the main thread can be interrupted.
    beside = meanwhile if path.is_file() else None
    table = _read_beside(path, options, beside) if beside else read_table(path, options)
    require_two_rows(len(table.numbers))
    yield table


def _read_beside(path: Path, options: ReadOptions, meanwhile: Callable[[], object]) -> Table:
    """Parsing needs little of the interpreter, so it runs beside work that needs all of it."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with ThreadPoolExecutor(1) as pool:
            table = pool.submit(read_table, path, options)
            meanwhile()
            return table.result()
    finally:
        sys.setswitchinterval(interval)


def column_names(table: Table | StoredTable) -> list[str]:
    return table.columns if isinstance(table, StoredTable) else list(table.numbers.columns)


def new_model(arguments: argparse.Namespace, columns: list[str]) -> Any:
    """An unfitted model of the class and with the parameters that the options ask for."""
    given = vars(arguments)
    shared = {name: given[name] for name in _SHARED}
    shared |= {"n_components": arguments.components, "random_state": arguments.seed}
    kernel = {name: given[name] for name in _KERNEL if given[name] is not None}
    if kernel and not arguments.kernel:
        raise ValueError(f"--{next(iter(kernel))} needs --kernel.")
    if arguments.smoothing is not None and not arguments.curves:
        raise ValueError("--smooth needs --curves.")
    if arguments.kernel:
        return steadypca.RobustKernelPCA(
            kernel=arguments.kernel, scale=arguments.scale, **kernel, **shared
        )
    if not arguments.curves:
        return steadypca.RobustPCA(scale=arguments.scale, **shared)
    if arguments.scale:
        raise ValueError("--scale does not go with --curves, whose points share one unit.")
    from steadypca.spaces.curves.grid import grid_from_headers

    grid = grid_from_headers(columns)
    return steadypca.RobustFunctionalPCA(grid=grid, smoothing=arguments.smoothing, **shared)


@contextmanager
def naming(path: Path, owner: str | None = None) -> Iterator[None]:
    """Name the file in an error, and blame the `owner` of the columns, not an option not given."""
    try:
        yield
    except TableError as error:
        problem = str(error)
        if owner is not None:
            problem = problem.replace("--columns: there is no", f"{owner} needs the missing")
        raise ValueError(f"{source_name(path)}: {problem}") from error
