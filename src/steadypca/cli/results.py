"""Fit a table that has been read, write the files, and say what was found."""

import argparse
import json
import warnings
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from steadypca import SetAsideWarning
from steadypca.arrays import Index
from steadypca.atomic import atomic_files
from steadypca.cli.inputs import column_names, new_model, source_name
from steadypca.estimators.methods.turning import Varimax
from steadypca.io import StoredTable, Table, write_csv
from steadypca.report.analysis import Analysis, analyse
from steadypca.report.findings import Findings, Source, collect_findings
from steadypca.report.page import write_report
from steadypca.report.summary import format_summary
from steadypca.report.tables import loadings_table, scores_table


def fit_and_write(
    table: Table | StoredTable, arguments: argparse.Namespace, targets: dict[str, Path]
) -> list[str]:
    """Return the lines to print."""
    source = _describe(arguments.file, table)
    # The summary names the rows that were set aside, and by the file's numbers.
    with warnings.catch_warnings(action="ignore", category=SetAsideWarning):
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
        return [json.dumps(asdict(findings) | {"varimax": factors}, allow_nan=False)]
    written = ["", f"Wrote to {arguments.out}: {', '.join(targets)}"] if targets else []
    return format_summary(findings, source.name, varimax) + written


def _describe(path: Path, table: Table | StoredTable) -> Source:
    def label(rows: Index) -> list[str]:
        # Finding the ids in a large file would take another reading of it.
        if isinstance(table, StoredTable) or table.labels.shape[1] == 0:
            return [""] * len(rows)
        return table.labels.iloc[rows, 0].fillna("").astype(str).tolist()

    name = source_name(Path(path.name))
    return Source(name, column_names(table), table.row_numbers, label, table.ignored, table.notes)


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
