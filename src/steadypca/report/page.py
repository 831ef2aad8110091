"""The findings as one web page that needs nothing beside it."""

import re
import unicodedata
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import steadypca
from steadypca.estimators.methods.turning import Varimax
from steadypca.report import explaining, wording
from steadypca.report.analysis import Analysis
from steadypca.report.findings import Findings, Source
from steadypca.text import JOINERS, inert, shorten

_PATTERNS, _ODDEST_FIRST, _TABLE_ROWS = 6, 3, 20
_NAME_WIDTH = 40
_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
_OPTION = re.compile(r"((?<!\S)(?:--[a-z][a-z-]+|-k)\b(?: (?:keep|\d+(?:\.\d+)?)\b)?)")


def write_report(
    path: Path,
    analysis: Analysis,
    findings: Findings,
    source: Source,
    varimax: Varimax | None = None,
) -> None:
    """Write the page: the findings in plain words, then the plots, the tables and the method."""
    # These take half a second to import, which a fit without --out should not pay.
    import jinja2

    from steadypca.report import figures, svg

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("steadypca.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": "{:.1%}".format,
        "number": wording.number,
        "around_options": _OPTION.split,
    }
    findings = _with_short_names(findings)
    page = environment.get_template("report.html").render(
        name=source.name,
        version=steadypca.__version__,
        findings=findings,
        varimax=varimax,
        wording=wording,
        headline=explaining.headline(findings),
        how_many=explaining.how_many(findings),
        patterns=explaining.patterns(analysis, findings, source, _PATTERNS),
        trust=explaining.trust(findings),
        odd_rows=explaining.odd_rows(findings),
        next_steps=explaining.next_steps(analysis, findings),
        pictures=figures.pictures(analysis, findings, source),
        draw=svg.draw,
        running=list(accumulate(findings.explained_variance_ratio)),
        judged_by=analysis.outliers and analysis.outliers.detector.pca_.n_components_,
        oddest_first=_ODDEST_FIRST,
        table_rows=_TABLE_ROWS,
        firm=explaining.FIRM,
        rough=explaining.ROUGH,
    )
    path.write_text(page, encoding="utf-8")


def _with_short_names(findings: Findings) -> Findings:
    def short(name: str) -> str:
        text = shorten(name, _NAME_WIDTH)
        # A name in Hebrew or Arabic would pull the number after it to its other side.
        leftwards = not {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, text))
        return text + _LEFT_TO_RIGHT * leftwards

    return replace(
        findings,
        columns=list(map(short, findings.columns)),
        dominant_column=findings.dominant_column and short(findings.dominant_column),
        oddest=[
            replace(row, label=short(row.label), columns=list(map(short, row.columns)))
            for row in findings.oddest
        ],
    )


def _shown(value: Any) -> Any:
    """Escaping stops markup, but not the characters that reverse or hide text."""
    return inert(value, JOINERS + _LEFT_TO_RIGHT) if type(value) is str else value
