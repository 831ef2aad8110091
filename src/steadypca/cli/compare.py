"""``steadypca compare``: the angles between two fits, and whether noise explains them."""

import argparse
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from steadypca import SetAsideWarning, compare, load
from steadypca.cli.inputs import new_model, read_options, read_to_fit, source_name
from steadypca.cli.terminal import complain, show
from steadypca.report.analysis import analyse
from steadypca.report.summary import format_comparison
from steadypca.report.wording import name_rows
from steadypca.samples.progress import progress


def run(arguments: argparse.Namespace) -> None:
    paths: list[Path] = [arguments.first, arguments.second]
    models = {side: load(path) for side, path in enumerate(paths) if path.suffix == ".npz"}
    bars = {side: getattr(model, "uncertainty_", None) for side, model in models.items()}
    rows = None
    for side, path in enumerate(paths):
        if side in models:
            continue
        other = models.get(1 - side)
        table = read_to_fit(path, read_options(arguments, other))
        rows = table.numbers
        models[side] = _like(other) if other else new_model(arguments, list(rows.columns))
        with (
            progress("Fitting"),
            warnings.catch_warnings(action="ignore", category=SetAsideWarning),
        ):
            analysis = analyse(
                models[side], rows, outliers=False, block_length=arguments.block_length
            )
        bars[side] = analysis.bars
        if len(aside := table.row_numbers[models[side].set_aside_.rows]):
            complain(
                "warning", f"{source_name(path)}: set aside {name_rows(aside.tolist())} as errors."
            )

    if rows is None and not hasattr(models[0], "components_"):
        raise ValueError("Two kernel models can only be compared on rows. Give one as its table.")
    comparison = compare(models[0], models[1], bars[0], bars[1], X=rows)
    if not arguments.json:
        show(format_comparison(comparison, [source_name(path) for path in paths]))
        return
    record = {
        "angles": np.degrees(comparison.angles).tolist(),
        "counts": comparison.counts.tolist(),
        "largest_angles": np.degrees(comparison.largest_angles).tolist(),
        "limits": np.degrees(comparison.limits).tolist(),
        "explained": comparison.explained,
        "verdict": comparison.verdict(),
    }
    print(json.dumps(record, allow_nan=False), flush=True)


def _like(model: Any) -> Any:
    """An unfitted model with the same count of components, and the same kernel."""
    twin = clone(model).set_params(n_components=model.n_components_, ramp="linear")
    return twin.set_params(gamma=model.gamma_) if hasattr(model, "gamma_") else twin
