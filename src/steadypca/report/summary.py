"""The findings as plain text for a terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np

from steadypca.report.findings import Findings, component_names

_WIDTH = 100
# The summary should fit a screen or two. The JSON output and the files are complete.
_MOST_NAMES = 20
_MOST_RUNS = 30
_MOST_COMPONENTS = 20
_LOADINGS_SHOWN = 3
_SMALLEST_LOADING = 0.005  # anything less prints as 0.00


def format_summary(findings: Findings, source: str) -> list[str]:
    """Return the lines of the summary. They hold the user's text as it is, unescaped."""
    sections = [
        _input(findings, source),
        _components(findings),
        _wrap(f"Cut: {findings.cut}"),
        _set_aside(findings),
        _hint(findings),
    ]
    return [line for section in map(list, sections) if section for line in ["", *section]][1:]


def _input(findings: Findings, source: str) -> Iterator[str]:
    size = f"{_count(findings.n_rows, 'row')}, {_count(len(findings.columns), 'column')} analysed"
    method = [
        f"{findings.estimator} estimator",
        *["scaled"] * findings.scaled,
        *["not centred"] * (not findings.centered),
    ]
    yield f"{source}: {size} ({', '.join(method)})"
    yield from _wrap(f"Analysed: {_first(findings.columns, _MOST_NAMES)}")
    by_reason = defaultdict(list)
    for name, reason in findings.ignored_columns.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        yield from _wrap(f"Ignored ({reason}): {_first(names, _MOST_NAMES)}")
    for note in findings.notes:
        yield from _wrap(note)


def _components(findings: Findings) -> Iterator[str]:
    shares = findings.explained_variance_ratio
    table = {
        "": component_names(findings.n_components),
        "Variance": [f"{variance:.5g}" for variance in findings.explained_variance],
        "Share": [f"{share:.1%}" for share in shares],
        "Running": [f"{share:.1%}" for share in accumulate(shares)],
    }
    if min(findings.component_weights) < 1:
        table["Weight"] = [f"{weight:.2f}" for weight in findings.component_weights]
    columns = [[title, *cells[:_MOST_COMPONENTS]] for title, cells in table.items()]
    aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    loadings = [
        _largest_loadings(component, findings.columns)
        for component in findings.components[:_MOST_COMPONENTS]
    ]
    yield from map("  ".join, zip(*aligned, ["Largest loadings", *loadings], strict=True))
    if (hidden := findings.n_components - _MOST_COMPONENTS) > 0:
        yield f"... and {hidden} more, for {sum(shares):.1%} in all. --json lists every one."


def _largest_loadings(component: list[float], columns: list[str]) -> str:
    sizes = np.abs(component)
    order = np.argsort(-sizes, kind="stable")[:_LOADINGS_SHOWN]
    shown = [j for j in order if sizes[j] >= _SMALLEST_LOADING]
    return ", ".join(f"{columns[j]} {component[j]:+.2f}" for j in shown)


def _set_aside(findings: Findings) -> list[str]:
    rows = findings.set_aside_rows
    if not rows:
        return ["No rows were set aside."]
    return _wrap(
        f"Set aside as errors: {_count(len(rows), 'row')}, with {findings.set_aside_share:.1%} of "
        f"the raw variance: {'row' if len(rows) == 1 else 'rows'} "
        f"{_first(_runs(rows), _MOST_RUNS)}. To keep every row, use --errors keep."
    )


def _hint(findings: Findings) -> list[str]:
    if findings.dominant_column is None:
        return []
    return _wrap(
        f'Hint: column "{findings.dominant_column}" alone holds most of the variance. '
        "If the columns are in different units, use --scale."
    )


def _runs(rows: list[int]) -> list[str]:
    """Write 3, 7, 8, 9 as 3 and 7-9."""
    groups = groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0])
    runs = [[row for _, row in group] for _, group in groups]
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _first(items: Sequence[str], limit: int) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
