"""Sentences that the summary and the page share. They hold the user's text as it is, unescaped."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from steadypca.report.findings import Findings

# Reports should fit a screen or two. The JSON output and the files are complete.
_MOST_NAMES = 20
_MOST_RUNS = 30
_LOADINGS_SHOWN = 3
_SMALLEST_LOADING = 0.005  # anything less prints as 0.00


def size_and_method(findings: Findings) -> str:
    size = f"{count(findings.n_rows, 'row')}, {count(len(findings.columns), 'column')} analysed"
    method = [
        f"{findings.estimator} estimator",
        *["scaled"] * findings.scaled,
        *["not centred"] * (not findings.centered),
        *[f"the bulk, against {findings.contamination:.0%} of outliers"]
        * (findings.contamination > 0),
    ]
    return f"{size} ({', '.join(method)})"


def about_the_input(findings: Findings) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in findings.ignored_columns.items():
        by_reason[reason].append(name)
    share = findings.n_missing / (findings.n_rows * len(findings.columns))
    missing = (
        f"Missing: {count(findings.n_missing, 'cell')} ({share:.2%}), filled in from the others."
    )
    return [
        f"Analysed: {first(findings.columns, _MOST_NAMES)}",
        *(
            f"Ignored ({reason}): {first(names, _MOST_NAMES)}"
            for reason, names in by_reason.items()
        ),
        *[missing] * (findings.n_missing > 0),
        *findings.notes,
    ]


def largest_loadings(component: list[float], columns: list[str]) -> str:
    sizes = np.abs(component)
    order = np.argsort(-sizes, kind="stable")[:_LOADINGS_SHOWN]
    shown = [j for j in order if sizes[j] >= _SMALLEST_LOADING * sizes.max()]
    digits = "+.2f" if 0.1 <= sizes.max() < 100 else "+.2g"
    return ", ".join(f"{columns[j]} {component[j]:{digits}}" for j in shown)


def about_the_bars(findings: Findings) -> list[str]:
    if (bars := findings.error_bars) is None:
        return []
    known = (
        f"The span of the components is within {bars.subspace_angle:.2g} degrees of the true one."
    )
    return [*[known] * (0 < bars.subspace_angle < 90), *bars.remarks]


def about_errors(findings: Findings, runs: int = _MOST_RUNS) -> str:
    rows = findings.set_aside_rows
    if not rows:
        return "No rows were set aside."
    return (
        f"Set aside as errors: {count(len(rows), 'row')}, with {findings.set_aside_share:.1%} of "
        f"the raw variance: {name_rows(rows, runs)}. To keep every row, use --errors keep."
    )


def about_groups(findings: Findings, runs: int = _MOST_RUNS) -> list[str]:
    sentences = []
    for group in findings.groups:
        rows = "among them " * (len(group.rows) < group.size) + name_rows(group.rows, runs)
        share = min(np.ceil(20 * group.size / findings.n_rows + 0.5) / 20, 0.49)
        sentences.append(
            f"A separate group of {count(group.size, 'row')} carries {group.share:.0%} of "
            f"PC{group.component}: {rows}. For the PCA of the other rows, "
            f"use --contamination {share:g}."
        )
    return sentences


def about_outliers(findings: Findings, runs: int = _MOST_RUNS) -> list[str]:
    if (rows := findings.outlier_rows) is None:
        return []
    if not rows:
        return ["No row is an outlier."]
    share = len(rows) / findings.n_rows
    return [
        f"Outliers from the bulk: {count(len(rows), 'row')} ({share:.1%}; up to 1% may be chance): "
        f"{name_rows(rows, runs)}."
    ]


def hints(findings: Findings) -> list[str]:
    if findings.dominant_column is None:
        return []
    return [
        f'Hint: column "{findings.dominant_column}" alone holds most of the variance. '
        "If the columns are in different units, use --scale."
    ]


def name_rows(rows: list[int], runs: int = _MOST_RUNS) -> str:
    """Write 3, 7, 8, 9 as "rows 3, 7-9"."""
    return f"{'row' if len(rows) == 1 else 'rows'} {name_runs(rows, runs)}"


def name_runs(numbers: list[int], most: int = _MOST_RUNS, prefix: str = "") -> str:
    groups = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    runs = [[f"{prefix}{n}" for _, n in group] for _, group in groups]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in runs[:most]]
    more = sum(map(len, runs[most:]))
    return ", ".join(names) + f" and {more:,} more" * (more > 0)


def first(items: Sequence[str], limit: int) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, and with an exponent only where zeros would crowd."""
    text = f"{value:.{digits}g}"
    return f"{float(text):.0f}" if 10**digits - 1 < value < 1e9 else text


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
