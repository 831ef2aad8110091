"""From the parsed arguments to a table and a model."""

import argparse
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import steadypca
from steadypca.arrays import Index
from steadypca.io import ReadOptions, Table, TableError, read_table
from steadypca.report.findings import Source

_SHARED = ("estimator", "contamination", "center", "whiten", "errors")
_KERNEL = ("gamma", "degree", "coef0", "landmarks")


def source_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_options(arguments: argparse.Namespace, model: Any = None) -> ReadOptions:
    """With a fitted model, the options that find exactly its columns."""
    given = vars(arguments)
    options = ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions) if f.name in given})
    names = getattr(model, "feature_names_in_", None)
    return (
        options if names is None else replace(options, columns=list(names), include=(), ignore=())
    )


def read(path: Path, options: ReadOptions) -> Table:
    try:
        return read_table(path, options)
    except TableError as error:
        raise ValueError(f"{source_name(path)}: {error}") from error


def read_to_fit(path: Path, options: ReadOptions) -> Table:
    table = read(path, options)
    if (rows := len(table.numbers)) < 2:
        raise ValueError(
            f"{source_name(path)}: PCA needs at least 2 rows, and the table has {rows}."
        )
    return table


def describe(path: Path, table: Table) -> Source:
    def label(rows: Index) -> list[str]:
        if table.labels.shape[1] == 0:
            return [""] * len(rows)
        return table.labels.iloc[rows, 0].fillna("").astype(str).tolist()

    name, columns = source_name(Path(path.name)), list(table.numbers.columns)
    return Source(name, columns, table.row_numbers, label, table.ignored, table.notes)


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
