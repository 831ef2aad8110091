"""``steadypca compare``: the angles between two fits, and whether noise explains them."""

import argparse
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from steadypca import SetAsideWarning, compare
from steadypca.cli.arguments import build_parser
from steadypca.cli.inputs import column_names, naming, new_model, opened, read_options, source_name
from steadypca.cli.models import load_pca, matching_options, model_rows
from steadypca.cli.terminal import complain, show
from steadypca.estimators.saving.archive import holds_model
from steadypca.inference.uncertainty import Uncertainty
from steadypca.io import STANDARD_INPUT, StoredTable, Table, TableError
from steadypca.io.table import quote_some
from steadypca.report.analysis import analyse, some_rows
from steadypca.report.summary import format_comparison
from steadypca.report.wording import name_rows
from steadypca.samples.progress import progress

_MUST_AGREE = ("center", "scale", "kernel")
"""Fits that differ in these estimate different things, so noise is not the question."""


@dataclass(frozen=True)
class _Side:
    """A saved model has no `table` and no `rows`."""

    path: Path
    pca: Any
    bars: Uncertainty | None
    table: Table | StoredTable | None = None
    rows: Any = None


def run(arguments: argparse.Namespace) -> None:
    paths: list[Path] = [arguments.first, arguments.second]
    first, second = _sides(paths, arguments)
    rows = first.rows if second.rows is None else second.rows
    if rows is None and not any(side.pca._is_linear for side in (first, second)):
        raise ValueError("Two kernel models can only be compared on rows. Give one as its table.")
    comparison = compare(first.pca, second.pca, first.bars, second.bars, X=rows)
    for name in _MUST_AGREE:
        ours, theirs = (getattr(side.pca, name, None) for side in (first, second))
        if ours != theirs and not (name == "center" and ours and theirs):
            complain("warning", f"The models were fitted with different settings of {name}.")

    ignored = [name for side in (first, second) if side.table for name in side.table.ignored]
    ignored = list(dict.fromkeys(ignored))
    if not arguments.json:
        show(format_comparison(comparison, [source_name(path) for path in paths]))
        show([f"Columns left out: {quote_some(ignored)}"] if ignored else [])
        return
    record = {
        "angles": np.degrees(comparison.angles).tolist(),
        "counts": comparison.counts.tolist(),
        "largest_angles": np.degrees(comparison.largest_angles).tolist(),
        "limits": np.degrees(comparison.limits).tolist(),
        "judged": comparison.judged,
        "explained": comparison.explained,
        "resampled": comparison.resampled,
        "verdict": comparison.verdict(),
        "ignored_columns": ignored,
    }
    print(json.dumps(record, allow_nan=False), flush=True)


def _sides(paths: list[Path], arguments: argparse.Namespace) -> tuple[_Side, _Side]:
    if paths == [STANDARD_INPUT] * 2:
        raise ValueError("Only one of the two tables can come from standard input.")
    first, second = (_saved(path, arguments) for path in paths)
    first = first or (
        _fit_like(second, paths[0], arguments) if second else _fit(paths[0], arguments)
    )
    return first, second or _fit_like(first, paths[1], arguments)


def _saved(path: Path, arguments: argparse.Namespace) -> _Side | None:
    if path.suffix != ".npz" and not holds_model(path):
        return None
    plain = build_parser().parse_args(["compare", "A", "B"])
    if repr(new_model(arguments, ["0", "1"])) != repr(new_model(plain, [])):
        raise ValueError(
            f"{path} is fitted already, and a table beside it is fitted in the same way. "
            "Leave out -k, --scale and the other model options."
        )
    pca = load_pca(path)
    return _Side(path, pca, getattr(pca, "uncertainty_", None))


def _fit(path: Path, arguments: argparse.Namespace) -> _Side:
    with naming(path), opened(path, read_options(arguments), None) as table:
        pca = new_model(arguments, column_names(table))
        return _analysed(path, pca, table, table.numbers, arguments)


def _fit_like(other: _Side, path: Path, arguments: argparse.Namespace) -> _Side:
    """With the same columns, count of components and kernel."""
    model = other.pca
    options = (read_options if other.table else matching_options)(arguments, model)
    owner = f"the fit to {source_name(other.path)}" if other.table else "the model"
    twin = clone(model).set_params(n_components=model.n_components_, ramp="linear")
    if hasattr(model, "gamma_"):
        twin.set_params(gamma=model.gamma_)
    with naming(path, owner), opened(path, options, None) as table:
        rows = table.numbers if isinstance(table, StoredTable) else model_rows(model, table)
        if len(rows) <= model.n_components_:
            raise TableError(
                f"the fit needs {model.n_components_ + 1} rows, and it has {len(rows)}."
            )
        return _analysed(path, twin, table, rows, arguments)


def _analysed(
    path: Path, pca: Any, table: Table | StoredTable, rows: Any, arguments: argparse.Namespace
) -> _Side:
    name = source_name(path)
    try:
        with (
            progress("Fitting"),
            warnings.catch_warnings(action="ignore", category=SetAsideWarning),
        ):
            analysis = analyse(pca, rows, outliers=False, block_length=arguments.block_length)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
    for note in table.notes:
        complain("warning", f"{name}: {note}")
    if len(aside := table.row_numbers[pca.set_aside_.rows]):
        complain("warning", f"{name}: set aside {name_rows(aside.tolist())} as errors.")
    # A kernel is compared on rows, which must outlast the temporary copy of a large file.
    return _Side(path, pca, analysis.bars, table, some_rows(rows, analysis.shown))
