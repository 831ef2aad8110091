"""The facts of a fit in plain Python values. Every kind of report is drawn from these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.inference.uncertainty import Uncertainty
from steadypca.report.analysis import EXPLAINED_ROWS, Analysis

# A column dominates if it holds most of the variance and ten times the average of the others.
# The second test keeps the hint away from tables of two or three columns in like units.
_DOMINANT_SHARE = 0.5
_DOMINANT_RATIO = 10.0

_SPACES = {"RobustFunctionalPCA": "curves", "RobustKernelPCA": "kernel"}


@dataclass(frozen=True)
class Source:
    """How the user knows a table's rows and columns.

    Attributes
    ----------
    row_numbers : sequence of int
        Indexed by an array of positions.
    label : callable
        Gives the ids of the rows at some positions, or empty strings if the table has none.
    """

    name: str
    columns: list[str]
    row_numbers: Any
    label: Callable[[Index], list[str]] = lambda rows: [""] * len(rows)
    ignored_columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bars:
    """95% error bars. Angles are in degrees, and components count from 1."""

    explained_variance: list[list[float]]
    explained_variance_ratio: list[list[float]]
    axis_angles: list[float]
    subspace_angle: float
    ties: list[list[int]]
    block_length: int
    remarks: list[str]


@dataclass(frozen=True)
class Outlier:
    """`oddness` is the row's distance as a multiple of the limit."""

    row: int
    label: str
    oddness: float
    columns: list[str]

    @property
    def off_scale(self) -> bool:
        """Beyond a kernel's reach, or a float's. The largest float stands for infinity in JSON."""
        return self.oddness == float(np.finfo(float).max)


@dataclass(frozen=True)
class CarryingGroup:
    """Of a file that was streamed, `rows` are those in a subsample, and `size` is an estimate."""

    component: int
    size: int
    rows: list[int]
    share: float


@dataclass(frozen=True)
class Findings:
    """The result of ``steadypca fit``. The fields are the keys of its JSON output."""

    n_rows: int
    columns: list[str]
    ignored_columns: dict[str, str]
    n_missing: int
    notes: list[str]
    space: str
    estimator: str
    contamination: float
    centered: bool
    scaled: bool
    solver: str
    n_components: int
    n_above_noise: int
    cut: str
    explained_variance: list[float]
    explained_variance_ratio: list[float]
    component_weights: list[float]
    components: list[list[float]] | None
    error_bars: Bars | None
    set_aside_rows: list[int]
    set_aside_share: float
    outlier_rows: list[int] | None
    oddest: list[Outlier]
    groups: list[CarryingGroup]
    dominant_column: str | None


def collect_findings(analysis: Analysis, source: Source) -> Findings:
    """Describe a fitted model in the terms of the file that it was fitted to."""
    pca: Any = analysis.pca
    numbers, outliers = source.row_numbers, analysis.outliers
    space = _SPACES.get(type(pca).__name__, "table")
    return Findings(
        n_rows=len(numbers),
        columns=source.columns,
        ignored_columns=source.ignored_columns,
        n_missing=int(pca.n_missing_),
        notes=source.notes + _space_notes(pca, space),
        space=space,
        estimator=pca.estimator,
        contamination=pca.contamination,
        centered=bool(pca.center),
        scaled=getattr(pca, "scale", False),
        solver=pca.solver_,
        n_components=int(pca.n_components_),
        n_above_noise=analysis.real,
        cut=pca.cut_.reason,
        explained_variance=pca.explained_variance_.tolist(),
        explained_variance_ratio=pca.explained_variance_ratio_.tolist(),
        component_weights=pca.component_weights_.tolist(),
        components=None if space == "kernel" else pca.components_.tolist(),
        error_bars=None if analysis.bars is None else _bars(analysis.bars),
        set_aside_rows=numbers[pca.set_aside_.rows].tolist(),
        set_aside_share=float(pca.set_aside_.share),
        outlier_rows=None if outliers is None else numbers[np.sort(outliers.rows)].tolist(),
        oddest=_oddest(analysis, source),
        groups=[
            CarryingGroup(
                group.component + 1,
                round(len(group.rows) / analysis.sampled),
                numbers[group.rows].tolist(),
                group.share,
            )
            for group in analysis.groups
        ],
        dominant_column=_dominant_column(pca, source.columns) if space == "table" else None,
    )


def component_names(n_components: int, prefix: str = "PC") -> list[str]:
    """Return PC1, PC2 and so on."""
    return [f"{prefix}{k}" for k in range(1, n_components + 1)]


def _bars(bars: Uncertainty) -> Bars:
    return Bars(
        bars.variances.tolist(),
        bars.shares.tolist(),
        np.degrees(bars.axis_angles).tolist(),
        float(np.degrees(bars.subspace_angle)),
        [[number + 1 for number in group] for group in bars.ties],
        bars.block_length,
        [remark.replace("block_length=", "--block-length ") for remark in bars.remarks()],
    )


def _oddest(analysis: Analysis, source: Source) -> list[Outlier]:
    if analysis.outliers is None:
        return []
    rows = analysis.outliers.rows[:EXPLAINED_ROWS]
    oddness: Array = np.nan_to_num(analysis.outliers.oddness[:EXPLAINED_ROWS])
    columns = analysis.outliers.columns or [[]] * len(rows)
    return [
        Outlier(int(source.row_numbers[row]), label, float(odd), [source.columns[j] for j in why])
        for row, label, odd, why in zip(rows, source.label(rows), oddness, columns, strict=True)
    ]


def _space_notes(pca: Any, space: str) -> list[str]:
    if space == "curves":
        smoothed = (
            ""
            if pca.smoothing_ is None
            else f", smoothed to {pca.smoothing_[0]:.3g} degrees of freedom"
        )
        return [
            f"Each row is a curve on a grid from {pca.grid_[0]:g} to {pca.grid_[-1]:g}{smoothed}."
        ]
    if space == "table":
        return []
    note = f"The {pca.kernel} kernel" + (f" with gamma {pca.gamma_:.4g}" if pca.gamma_ else "")
    if pca.solver_ == "exact":
        note += " was solved exactly."
    else:
        missed = pca.missed_variance_ / pca.total_variance_
        note += f" was solved on {pca.n_landmarks_:,} landmarks, "
        note += f"which miss {missed:.1%} of the variance."
    dropped = (
        f"The kernel is indefinite: its negative mass, {pca.negative_mass_:.3g}, was left out."
    )
    return [note, *[dropped] * (pca.negative_mass_ > 0)]


def _dominant_column(pca: Any, columns: Sequence[str]) -> str | None:
    if pca.scale_ is not None or len(columns) < 2:
        return None
    # Shares come from the fit, not from the raw columns, where one bad cell could decide them.
    shares = pca.explained_variance_ratio_ @ pca.components_**2
    largest = shares.max()
    average_other = (1 - largest) / (len(columns) - 1)
    if largest > max(_DOMINANT_SHARE, _DOMINANT_RATIO * average_other):
        return columns[shares.argmax()]
    return None
