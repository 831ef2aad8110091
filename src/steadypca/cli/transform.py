"""``steadypca transform``: score the rows of a file, chunk by chunk, with a saved model."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from steadypca import load
from steadypca.cli.inputs import read_options, source_name
from steadypca.cli.terminal import show
from steadypca.io import TableError, check_targets, open_table, write_csv, write_csv_files
from steadypca.report.tables import scores_table


def run(arguments: argparse.Namespace) -> None:
    target: Path | None = arguments.out
    if target is not None:
        target = target if target.suffix.lower() == ".csv" else target / "scores.csv"
        for source in (arguments.file, arguments.model):
            check_targets([target], source)
    frames = _scores(load(arguments.model), arguments)
    if target is None:
        write_csv(sys.stdout.buffer, frames)
        sys.stdout.flush()
    else:
        write_csv_files({target: frames})
        show([f"Wrote {target}."])


def _scores(pca: Any, arguments: argparse.Namespace) -> Iterator[pd.DataFrame]:
    if not hasattr(pca, "n_components_"):
        raise ValueError(f"{arguments.model} holds a {type(pca).__name__}, which gives no scores.")
    named = hasattr(pca, "feature_names_in_")
    try:
        for chunk in open_table(arguments.file, read_options(arguments, pca)).chunks():
            if len(chunk.numbers):
                scores = pca.transform(chunk.numbers if named else chunk.numbers.to_numpy())
                yield scores_table(scores, chunk.labels)
    except TableError as error:
        problem = str(error).replace("--columns:", "the model's columns:")
        raise ValueError(f"{source_name(arguments.file)}: {problem}") from error
