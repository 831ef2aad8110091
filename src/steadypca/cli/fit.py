"""``steadypca fit``: read a table, fit it, and say what was found."""

import argparse
import json
import warnings
from dataclasses import asdict, replace
from pathlib import Path

from steadypca import SetAsideWarning
from steadypca.cli.inputs import describe, new_model, read_options, read_to_fit
from steadypca.cli.terminal import show
from steadypca.estimators.turning import Varimax
from steadypca.io import Table, atomic_files, check_targets, write_csv
from steadypca.report.analysis import Analysis, analyse
from steadypca.report.findings import Findings, Source, collect_findings
from steadypca.report.page import write_report
from steadypca.report.summary import format_summary
from steadypca.report.tables import loadings_table, scores_table
from steadypca.report.wording import first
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

    table = read_to_fit(arguments.file, read_options(arguments))
    source = describe(arguments.file, table)
    # The summary names the rows that were set aside, and by the file's numbers.
    with progress("Fitting"), warnings.catch_warnings(action="ignore", category=SetAsideWarning):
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
        show(["", f"Wrote to {arguments.out}: {first(list(targets), len(targets))}"])


def _write(
    targets: dict[str, Path],
    table: Table,
    source: Source,
    analysis: Analysis,
    findings: Findings,
    varimax: Varimax | None,
) -> None:
    pca, bars = analysis.pca, analysis.bars
    more = {"row_weight": pca.row_weights_}
    if analysis.outliers is not None:
        distances = analysis.outliers.distances
        more |= {
            "score_distance": distances.score_distances,
            "orthogonal_distance": distances.orthogonal_distances,
            "outlier": distances.flagged.astype(int),
        }
    # `compare` needs the bars on the subspace, and will not have the rows.
    pca.uncertainty_ = bars and replace(bars, loadings=None)
    with atomic_files(targets.values()) as drafts:
        paths = {name: drafts[path] for name, path in targets.items()}
        scores = pca.transform(table.numbers)
        write_csv(paths["scores.csv"], scores_table(scores, table.labels, varimax, **more))
        pca.save(paths["model.npz"])
        write_report(paths["report.html"], analysis, findings, source, varimax)
        if "loadings.csv" in paths:
            write_csv(paths["loadings.csv"], loadings_table(pca, source.columns, bars, varimax))
