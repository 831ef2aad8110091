"""One picture of all results: a panel for each group, a line for each method, a dot a case."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.accuracy.scores import OURS, Result
from benchmarks.accuracy.tables import METHODS

BLUE, GREY, INK = "#0b62c4", "#7d8590", "#1f2328"

LIMITS = (0.45, 200)
"""Losses beyond these are drawn at the edge. The column of worst cases gives the true figure."""

TICKS = {1: "1", 3: "3", 10: "10", 30: "30", LIMITS[1]: f"{LIMITS[1]}+"}


def draw(groups: dict[str, list[Result]], path: Path) -> None:
    figure = Figure(figsize=(12, 4.9), dpi=140, layout="constrained")
    figure.get_layout_engine().set(wspace=0.05, h_pad=0.1, w_pad=0.1)
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    for panel, (group, results) in zip(panels, groups.items(), strict=True):
        _panel(panel, results)
        panel.set_title(f"{group} ({len(results)} cases)", loc="left", fontsize=11.5, color=INK)
    panels[0].set_yticks(range(len(METHODS)), METHODS, fontsize=11.5)
    panels[0].get_yticklabels()[0].set(color=BLUE, fontweight="bold")
    figure.suptitle(
        "Variance missed by the fitted components, as a multiple of the best peer's on each case",
        fontsize=14,
        fontweight="bold",
        color=INK,
    )
    figure.supxlabel(
        "Lower is better. A dot is a case, and a bar is the geometric mean.",
        fontsize=10.5,
        color=INK,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def _panel(panel: Axes, results: list[Result]) -> None:
    beside = {"transform": panel.get_yaxis_transform(), "ha": "right", "va": "center"}
    cases = [result.relative_losses for result in results]
    jitter = np.random.default_rng(0).uniform(-0.24, 0.24, len(cases))
    for line, name in enumerate(METHODS):
        if not (losses := [case[name] for case in cases if name in case]):
            continue
        colour, ink, weight = (BLUE, BLUE, "bold") if name == OURS else (GREY, INK, "normal")
        places = np.clip(losses, *LIMITS), line + jitter[: len(losses)]
        panel.scatter(*places, s=24, color=colour, alpha=0.6, linewidths=0, clip_on=False, zorder=3)
        panel.vlines(geometric_mean(losses), line - 0.36, line + 0.36, INK, linewidth=2, zorder=4)
        worst = f"{max(losses):.1f}" if max(losses) < 10 else f"{max(losses):,.0f}"
        panel.text(1.2, line, worst, color=ink, fontweight=weight, fontsize=11, **beside)
    panel.text(1.2, -0.75, "worst", color=GREY, fontsize=10, **beside)
    panel.axhspan(-0.5, 0.5, xmax=1.22, color=BLUE, alpha=0.07, linewidth=0, clip_on=False)
    weakest = max(results, key=lambda result: result.relative_losses[OURS]).case.name
    panel.set_xlabel(f"steadypca's worst: {weakest}", color=BLUE, fontsize=10, loc="left")
    panel.axvline(1, color=GREY, linewidth=0.8)
    panel.set(xscale="log", xlim=LIMITS, ylim=(len(METHODS) - 0.5, -0.55))
    panel.set_xticks(list(TICKS), TICKS.values())
    panel.xaxis.set_minor_locator(NullLocator())
    panel.grid(axis="x", color="#e8eaed", linewidth=0.8)
    panel.set_axisbelow(True)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
