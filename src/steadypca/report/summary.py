"""The findings as plain text for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from steadypca.estimators.comparing import Comparison
from steadypca.estimators.methods.turning import Varimax
from steadypca.report import wording
from steadypca.report.findings import Findings, component_names

_WIDTH = 100
_MOST_COMPONENTS = 20
_MOST_OUTLIERS = 5


def format_summary(findings: Findings, source: str, varimax: Varimax | None = None) -> list[str]:
    """Return the lines of the summary. They hold the user's text as it is, unescaped."""
    sections = [
        [
            f"{source}: {wording.size_and_method(findings)}",
            *_wrap(wording.about_the_input(findings)),
        ],
        _components(findings),
        _wrap([f"Cut: {findings.cut}", *wording.about_the_bars(findings)]),
        _factors(varimax, findings.columns) if varimax else [],
        _wrap([wording.about_errors(findings), *wording.about_groups(findings)]),
        [*_wrap(wording.about_outliers(findings)), *_oddest(findings)],
        _wrap(wording.hints(findings)),
    ]
    return [line for section in map(list, sections) if section for line in ["", *section]][1:]


def format_comparison(comparison: Comparison, names: Sequence[str]) -> list[str]:
    angles = ", ".join(f"{angle:.1f}" for angle in np.degrees(comparison.angles))
    table = {
        "Leading components": list(map(str, comparison.counts)),
        "Largest angle": [f"{angle:.1f}" for angle in np.degrees(comparison.largest_angles)],
        "Noise allows": [f"{angle:.1f}" for angle in np.degrees(comparison.limits)],
    }
    caveat = "A model without error bars was taken to come from independent rows."
    return [
        f"{names[0]} against {names[1]}, in degrees",
        *_wrap([f"Principal angles between the components that both keep: {angles}"]),
        "",
        *_aligned(table),
        "",
        *_wrap([comparison.verdict(), *[caveat] * (not comparison.resampled)]),
    ]


def _components(findings: Findings) -> Iterator[str]:
    shares, bars = findings.explained_variance_ratio, findings.error_bars
    table = {
        "": component_names(findings.n_components),
        "Variance": [wording.number(variance, 5) for variance in findings.explained_variance],
    }
    if bars is not None:
        table["95% bar"] = [
            " to ".join(map(wording.number, ends)) for ends in bars.explained_variance
        ]
    table["Share"] = [f"{share:.1%}" for share in shares]
    table["Running"] = [f"{share:.1%}" for share in accumulate(shares)]
    if min(findings.component_weights) < 1:
        table["Weight"] = [f"{weight:.2f}" for weight in findings.component_weights]
    if bars is not None:
        table["Axis +-"] = [
            f"{angle:.2g} deg" if angle < 90 else "tied" for angle in bars.axis_angles
        ]
    yield from _with_loadings(table, findings.components, findings.columns)
    if (hidden := findings.n_components - _MOST_COMPONENTS) > 0:
        yield f"... and {hidden} more, for {sum(shares):.1%} in all. --json lists every one."


def _factors(varimax: Varimax, columns: list[str]) -> Iterator[str]:
    table = {
        "Varimax": component_names(len(varimax.shares), "RC"),
        "Variance": [wording.number(variance, 5) for variance in varimax.variances],
        "Share": [f"{share:.1%}" for share in varimax.shares],
    }
    return _with_loadings(table, varimax.loadings.tolist(), columns)


def _with_loadings(
    table: dict[str, list[str]], loadings: list[list[float]] | None, columns: list[str]
) -> Iterator[str]:
    lines = _aligned({title: cells[:_MOST_COMPONENTS] for title, cells in table.items()})
    if loadings is None:
        return iter(lines)
    named = (wording.largest_loadings(row, columns) for row in loadings[:_MOST_COMPONENTS])
    return map("  ".join, zip(lines, ["Largest loadings", *named], strict=True))


def _oddest(findings: Findings) -> Iterator[str]:
    for outlier in findings.oddest[:_MOST_OUTLIERS]:
        label = f" ({outlier.label})" if outlier.label else ""
        why = f", most in {', '.join(outlier.columns)}" if outlier.columns else ""
        far = "off the scale" if outlier.off_scale else f"{outlier.oddness:.3g} times the limit"
        yield f"  row {outlier.row}{label}: {far}{why}"


def _aligned(table: dict[str, list[str]]) -> list[str]:
    columns = [[title, *cells] for title, cells in table.items()]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return list(map("  ".join, zip(*padded, strict=True)))


def _wrap(sentences: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [line for sentence in sentences for line in wrapper.wrap(sentence)]
