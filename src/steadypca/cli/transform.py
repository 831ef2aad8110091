"""``steadypca transform``: score the rows of a file, chunk by chunk, with a saved model."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pandas as pd

from steadypca.cli.inputs import naming, source_name
from steadypca.cli.models import load_pca, matching_options, model_rows
from steadypca.cli.terminal import complain, show
from steadypca.io import TableError, check_targets, open_table, write_csv, write_csv_files
from steadypca.report.tables import scores_table
from steadypca.samples.progress import progress

_OTHER_FORMATS = {
    ".tsv",
    ".txt",
    ".gz",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".npy",
    ".npz",
    ".json",
}


def run(arguments: argparse.Namespace) -> None:
    pca, target = load_pca(arguments.model), _target(arguments)
    frames = _scores(pca, arguments)
    if target is not None:
        with progress("Scoring"):
            write_csv_files({target: frames})
        show([f"Wrote {target}."])
        return
    # A bad cell in the last row must not leave the earlier scores in a pipe.
    with TemporaryFile() as spool:
        with progress("Scoring"):
            write_csv(spool, frames)
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
    sys.stdout.flush()


def _target(arguments: argparse.Namespace) -> Path | None:
    target: Path | None = arguments.out
    if target is None or target == Path("-"):
        return None
    if target.suffix.lower() in _OTHER_FORMATS and not target.is_dir():
        raise ValueError(f"--out: scores are written as CSV. Name a .csv file, not {target}.")
    target = target if target.suffix.lower() == ".csv" else target / "scores.csv"
    for source in (arguments.file, arguments.model):
        check_targets([target], source)
    return target


def _scores(pca: Any, arguments: argparse.Namespace) -> Iterator[pd.DataFrame]:
    options, count = matching_options(arguments, pca), 0
    with naming(arguments.file, "the model"):
        table = open_table(arguments.file, options)
        for chunk in table.chunks():
            for note in chunk.notes:  # A skipped row would shift all scores below it unseen.
                complain("warning", f"{source_name(arguments.file)}: {note}")
            if len(chunk.numbers):
                count += len(chunk.numbers)
                yield scores_table(pca.transform(model_rows(pca, chunk)), chunk.labels)
        if not count:
            raise TableError("no row has a number in any of the model's columns.")
