"""``steadypca fit``: read a table, fit it, and say what was found."""

import argparse
import json
import warnings
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from steadypca import SetAsideWarning
from steadypca.atomic import atomic_files
from steadypca.cli.inputs import describe, naming, new_model, opened, read_options
from steadypca.cli.terminal import show
from steadypca.estimators.methods.turning import Varimax
from steadypca.io import StoredTable, Table, check_targets, write_csv
from steadypca.report.analysis import Analysis, analyse
from steadypca.report.findings import Findings, Source, collect_findings
from steadypca.report.page import write_report
from steadypca.report.summary import format_summary
from steadypca.report.tables import loadings_table, scores_table
from steadypca.samples.progress import progress

_FILES = ("scores.csv", "loadings.csv", "model.npz", "report.html")


def run(arguments: argparse.Namespace) -> None:
    if arguments.varimax and arguments.kernel:
        raise ValueError("--varimax does not go with --kernel, whose components have no loadings.")
    targets = {}
    if arguments.out is not None:
        names = [name for name in _FILES if not (arguments.kernel and name == "loadings.csv")]
        targets = {name: arguments.out / name for name in names}
        check_targets(targets.values(), arguments.file)

    with (
        progress("Reading and fitting"),
        naming(arguments.file),
        opened(arguments.file, read_options(arguments), arguments.scheduler) as table,
        # The summary names the rows that were set aside, and by the file's numbers.
        warnings.catch_warnings(action="ignore", category=SetAsideWarning),
    ):
        source = describe(arguments.file, table)
        analysis = analyse(
            new_model(arguments, source.columns),
            table.numbers,
            bars=arguments.bars,
            outliers=arguments.outliers,
            block_length=arguments.block_length,
        )
        findings = collect_findings(analysis, source)
        varimax = analysis.pca.varimax() if arguments.varimax else None
        if targets:
            _write(targets, table, source, analysis, findings, varimax)

    if arguments.json:
        # JSON escapes all but printable ASCII itself.
        factors = varimax and {name: value.tolist() for name, value in asdict(varimax).items()}
        print(json.dumps(asdict(findings) | {"varimax": factors}, allow_nan=False), flush=True)
        return
    show(format_summary(findings, source.name, varimax))
    if targets:
        show(["", f"Wrote to {arguments.out}: {', '.join(targets)}"])


def _write(
    targets: dict[str, Path],
    table: Table | StoredTable,
    source: Source,
    analysis: Analysis,
    findings: Findings,
    varimax: Varimax | None,
) -> None:
    pca, bars = analysis.pca, analysis.bars
    # `compare` needs the bars on the subspace, and will not have the rows.
    pca.uncertainty_ = bars and replace(bars, loadings=None)
    with atomic_files(targets.values()) as drafts:
        paths = {name: drafts[path] for name, path in targets.items()}
        write_csv(paths["scores.csv"], _scores(table, analysis, varimax))
        pca.save(paths["model.npz"])
        write_report(paths["report.html"], analysis, findings, source, varimax)
        if "loadings.csv" in paths:
            write_csv(paths["loadings.csv"], loadings_table(pca, source.columns, bars, varimax))


def _scores(
    table: Table | StoredTable, analysis: Analysis, varimax: Varimax | None
) -> Iterator[pd.DataFrame]:
    pca, outliers = analysis.pca, analysis.outliers
    weights = iter(pca.row_weights_)
    for chunk in table.chunks() if isinstance(table, StoredTable) else [table]:
        more = {"row_weight": np.fromiter(weights, float, len(chunk.numbers))}
        if outliers is not None:
            found = (
                outliers.distances if chunk is table else outliers.detector.distances(chunk.numbers)
            )
            more |= {
                "score_distance": found.score_distances,
                "orthogonal_distance": found.orthogonal_distances,
                "outlier": found.flagged.astype(int),
            }
        yield scores_table(pca.transform(chunk.numbers), chunk.labels, varimax, **more)
