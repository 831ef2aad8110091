"""The findings as one web page that needs nothing beside it."""

import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import steadypca
from steadypca.estimators.turning import Varimax
from steadypca.report import explaining, wording
from steadypca.report.analysis import Analysis
from steadypca.report.findings import Findings, Source
from steadypca.text import JOINERS, inert, shorten

_PATTERNS, _ODDEST_FIRST, _TABLE_ROWS = 6, 3, 30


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
        "short": lambda name: shorten(name, explaining.NAME_WIDTH),
        "around_options": re.compile(r"((?<!\S)(?:--[a-z][a-z-]+|-k)\b)").split,
    }
    page = environment.get_template("report.html").render(
        name=source.name,
        version=steadypca.__version__,
        findings=findings,
        varimax=varimax,
        wording=wording,
        headline=explaining.headline(findings),
        how_many=explaining.how_many(analysis, findings),
        patterns=explaining.patterns(analysis, findings, source, _PATTERNS),
        trust=explaining.trust(findings),
        odd_rows=explaining.odd_rows(findings),
        next_steps=explaining.next_steps(analysis, findings),
        pictures=figures.pictures(analysis, findings, source),
        draw=svg.draw,
        running=list(accumulate(findings.explained_variance_ratio)),
        judged_by=analysis.outliers and analysis.outliers.components,
        oddest_first=_ODDEST_FIRST,
        table_rows=_TABLE_ROWS,
        firm=explaining.FIRM,
        rough=explaining.ROUGH,
    )
    path.write_text(page, encoding="utf-8")


def _shown(value: Any) -> Any:
    """Escaping stops markup, but not the characters that reverse or hide text."""
    return inert(value, JOINERS) if type(value) is str else value
