"""``steadypca fit``: read a table, fit it, and say what was found."""

import argparse
import json
import re
import warnings
from dataclasses import asdict, fields

from steadypca import RobustPCA, SetAsideWarning
from steadypca.cli.terminal import show
from steadypca.io import ReadOptions, Table, TableError, check_targets, read_table, write_csv_files
from steadypca.report import collect_findings, format_summary, loadings_table, scores_table

# The estimator's messages name its parameters; these are the options that set them.
_OPTIONS = {
    r"n_components=\((\d+), (\d+)\)": r"-k \1:\2",
    r"n_components=": "-k ",
    r"n_components": "-k",
    r"random_state=?": "--seed ",
    r"(scale|whiten)=True": r"--\1",
    r"center=False": "--no-center",
    r"(errors|estimator)=['\"](\w+)['\"]": r"--\1 \2",
}


def run_fit(arguments: argparse.Namespace) -> None:
    """Do what the parsed arguments ask."""
    targets = []
    if arguments.out is not None:
        targets = [arguments.out / "scores.csv", arguments.out / "loadings.csv"]
        check_targets(targets, arguments.file)

    table = _read(arguments)
    pca = _fit(table, arguments)
    columns = list(table.numbers.columns)
    findings = collect_findings(pca, columns, table.row_numbers, table.ignored, table.notes)
    if targets:
        frames = scores_table(pca, table.numbers, table.labels), loadings_table(pca, columns)
        write_csv_files(dict(zip(targets, frames, strict=True)))

    if arguments.json:
        # JSON escapes all but printable ASCII itself.
        print(json.dumps(asdict(findings), allow_nan=False), flush=True)
        return
    show(format_summary(findings, _source_name(arguments.file.name)))
    if targets:
        show(["", f"Wrote {' and '.join(map(str, targets))}."])


def _source_name(name: str) -> str:
    return "standard input" if name == "-" else name


def _read(arguments: argparse.Namespace) -> Table:
    options = ReadOptions(**{f.name: getattr(arguments, f.name) for f in fields(ReadOptions)})
    source = _source_name(str(arguments.file))
    try:
        table = read_table(arguments.file, options)
    except TableError as error:
        raise ValueError(f"{source}: {error}") from error
    if len(table.numbers) < 2:
        raise ValueError(
            f"{source}: PCA needs at least 2 rows, and the table has {len(table.numbers)}."
        )
    return table


def _fit(table: Table, arguments: argparse.Namespace) -> RobustPCA:
    pca = RobustPCA(
        n_components=arguments.components,
        estimator=arguments.estimator,
        center=arguments.center,
        scale=arguments.scale,
        whiten=arguments.whiten,
        errors=arguments.errors,
        random_state=arguments.seed,
    )
    try:
        with warnings.catch_warnings():
            # The summary names those rows, and by the file's numbers.
            warnings.simplefilter("ignore", SetAsideWarning)
            return pca.fit(table.numbers)
    except ValueError as error:
        message = str(error)
        for parameter, option in _OPTIONS.items():
            message = re.sub(parameter, option, message)
        raise ValueError(message) from error
