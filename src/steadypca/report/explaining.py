"""The findings for a reader who is no statistician. The user's text is as it is, unescaped."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.report import wording
from steadypca.report.analysis import Analysis
from steadypca.report.findings import Findings, Source

FIRM, ROUGH = 15.0, 40.0
"""Degrees within which an axis is known. It then has 93% and 59% in common with the true one."""

_ALONE = 0.85  # of a component's squared loadings, in one column
_MOSTLY, _MOST_NAMED = 0.8, 5  # Columns are named until they hold this share, up to so many.
_ONE_WAY = 0.97  # of the squared loadings, on one side of zero
_ENDS, _RUNS = 3, 8


@dataclass(frozen=True)
class Pattern:
    """`trust` is "firm", "rough" or "uncertain", or empty without error bars."""

    name: str
    share: float
    makeup: str
    trust: str


def headline(findings: Findings) -> str:
    if _is_noise(findings):
        return "No pattern stands out from the noise"
    kept, share = findings.n_components, sum(findings.explained_variance_ratio)
    amount = f"{share:.1%}" if 0.99 < share < 0.9995 or share < 0.01 else f"{share:.0%}"
    return f"{wording.count(kept, 'pattern')} explain{'s' * (kept == 1)} {amount} of the variation"


def how_many(findings: Findings) -> str:
    meaning = {
        "table": "a set of columns that move together",
        "curves": "a way in which the curves differ from their mean",
        "kernel": "a way in which the rows differ, which need not be a straight line",
    }
    opening = f"A pattern, or principal component (PC), is {meaning[findings.space]}."
    faded = sum(weight < 1 for weight in findings.component_weights)
    one = findings.n_components == 1
    if _is_noise(findings):
        verdict = "Chance alone could have made the strongest one here, so read nothing into it."
    elif (real := findings.n_above_noise) < findings.n_components:
        which = "the first is" if real == 1 else f"the first {real:,} are"
        verdict = f"Of those kept, only {which} too strong to be chance."
    else:
        verdict = f"{'This one is' if one else 'These are'} too strong to be chance."
    if faded:
        which = "it counts" if one else f"{faded:,} of them count{'s' * (faded == 1)}"
        verdict += f" To keep the result steady, {which} only in part."
    return f"{opening} {verdict}"


def patterns(analysis: Analysis, findings: Findings, source: Source, most: int) -> list[Pattern]:
    pca: Any = analysis.pca
    carried = {group.component - 1: group.size for group in findings.groups}
    found = []
    for k, share in enumerate(findings.explained_variance_ratio[:most]):
        if share == 0:
            makeup = "Nothing: the rows do not vary in this direction."
        elif findings.space == "kernel":
            makeup = _of_rows(analysis, k, source)
        elif findings.space == "curves":
            makeup = _of_curves(pca.components_[k], pca.grid_)
        else:
            makeup = of_columns(pca.components_[k], findings.columns)
        if k in carried:
            makeup += f" It mainly sets a group of {carried[k]:,} rows apart from the others."
        found.append(Pattern(f"PC{k + 1}", share, makeup, _grades(findings)[k]))
    return found


def of_columns(loadings: Array, columns: list[str]) -> str:
    parts = loadings**2 / (loadings @ loadings)
    order = np.argsort(-parts, kind="stable")
    named = order[: min(np.searchsorted(np.cumsum(parts[order]), _MOSTLY) + 1, _MOST_NAMED)]
    along = loadings * loadings[order[0]] > 0

    def names(chosen: Any) -> str:
        return _listed([columns[j] for j in chosen])

    if len(named) == 1:
        return f"{'Almost entirely' if parts.max() > _ALONE else 'Mostly'} {names(named)}."
    held, against = parts[named].sum(), named[~along[named]]
    if held >= _MOSTLY:
        if len(against):
            sides = f"{names(named[along[named]])} against {names(against)}"
            return f"Mostly {sides}: one side rises as the other falls."
        return f"Mostly {names(named)}, rising and falling together."
    if parts.max() > 0.5:
        return f"Mainly {names(order[:1])}, with a little of many other columns."
    if parts[along].sum() > _ONE_WAY:
        return f"Many columns rising and falling together, led by {names(order[:_ENDS])}."
    ours, theirs = order[along[order]][:_ENDS], order[~along[order]][:_ENDS]
    return f"Many columns: those led by {names(ours)} against those led by {names(theirs)}."


def _of_curves(values: Array, grid: Array) -> str:
    values = values * np.sign(values[np.abs(values).argmax()])
    peak, trough = (f"{grid[place]:g}" for place in (values.argmax(), values.argmin()))
    if np.sum(values[values > 0] ** 2) > _ONE_WAY * (values @ values):
        return f"The curve lies higher or lower, most of all near {peak} on the grid."
    return f"The curve rises near {peak} on the grid as it falls near {trough}, or the reverse."


def _of_rows(analysis: Analysis, component: int, source: Source) -> str:
    kept = np.flatnonzero(analysis.used)
    order = analysis.shown[kept[np.argsort(analysis.scores[kept, component])]]
    low, high = (
        wording.name_rows(np.sort(source.row_numbers[end]).tolist())
        for end in (order[:_ENDS], order[-_ENDS:])
    )
    return f"Its two extremes are {low} and {high}."


def _grades(findings: Findings) -> list[str]:
    if findings.error_bars is None:
        return [""] * findings.n_components
    angles = findings.error_bars.axis_angles
    return ["firm" if a <= FIRM else "rough" if a <= ROUGH else "uncertain" for a in angles]


def trust(findings: Findings) -> list[str]:
    if (bars := findings.error_bars) is None:
        return ["Error bars were not asked for, so this report cannot say."]
    meanings = {
        "firm": "new data of the same kind would give much the same",
        "rough": "new data would give the same outline, with other details",
        "uncertain": "new data could give something quite different",
    }
    grades, sentences = _grades(findings), []
    for grade, meaning in meanings.items():
        if numbers := [k + 1 for k, found in enumerate(grades) if found == grade]:
            verb = "is" if len(numbers) == 1 else "are"
            sentences.append(
                f"{wording.name_runs(numbers, prefix='PC')} {verb} {grade}: {meaning}."
            )
    if any(len(tie) > 1 for tie in bars.ties):
        sentences.append("Patterns of about equal strength can swap places or blend.")
    low, high = bars.explained_variance_ratio[0]
    sentences.append(f"The true share of PC1 is likely between {low:.1%} and {high:.1%}.")
    if set(grades) != {"firm"} and len(grades) > 1 and 0 < bars.subspace_angle <= FIRM:
        sentences.append("Taken together, though, the patterns are firm.")
    if bars.block_length > 1:
        sentences.append(
            "Neighbouring rows are alike, as in a time series or a sorted file. They then tell "
            "less than independent rows would, and the verdicts above are the more cautious."
        )
    return sentences


def odd_rows(findings: Findings) -> list[tuple[str, str]]:
    """What was found among the rows, each with what it means."""
    errors = "Such a row lies so far beyond all others that it shapes no pattern."
    group = "A clear gap parts these rows from the rest, so they may be of another kind."
    outliers = "An outlier is unusually far from the typical row, which does not make it wrong."
    return [
        (wording.about_errors(findings, _RUNS), errors * bool(findings.set_aside_rows)),
        *((sentence, group) for sentence in wording.about_groups(findings, _RUNS)),
        *(
            (sentence, outliers * bool(findings.outlier_rows))
            for sentence in wording.about_outliers(findings, _RUNS)
        ),
    ]


def next_steps(analysis: Analysis, findings: Findings) -> list[str]:
    real, grades, bars = not _is_noise(findings), _grades(findings), findings.error_bars
    steps = {
        "Check the rows that were set aside against their source, and correct any mistakes.": bool(
            findings.set_aside_rows
        ),
        "Find out what the separate rows have in common. If they do not belong, fit again with "
        "--contamination.": bool(findings.groups),
        "Look at the oddest rows. In scores.csv, each has a 1 in the column “outlier”.": bool(
            findings.outlier_rows
        ),
        "Fit again without -k to learn how many patterns stand out from the noise.": (
            analysis.pca.cut_.movement is None
        ),
        "If the order of the rows is not time, fit again with --block-length 1 for a fairer "
        "verdict on trust.": bars is not None and bars.block_length > 1 and set(grades) != {"firm"},
        "Put no name to an uncertain pattern. More rows may settle it.": real
        and "uncertain" in grades,
        "Use scores.csv, which places every row on every pattern, for charts and models.": real,
        "Work with the columns as they are, or collect more rows.": not real,
    }
    return wording.hints(findings) + [step for step, applies in steps.items() if applies]


def _is_noise(findings: Findings) -> bool:
    return findings.n_above_noise == 0


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
