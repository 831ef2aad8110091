"""The facts of a fit in plain Python values. Every kind of report is drawn from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from steadypca import RobustPCA

# A column dominates if it holds most of the variance and ten times the average of the others.
# The second test keeps the hint away from tables of two or three columns in like units.
_DOMINANT_SHARE = 0.5
_DOMINANT_RATIO = 10.0


@dataclass(frozen=True)
class Findings:
    """The result of ``steadypca fit``. The fields are the keys of its JSON output."""

    n_rows: int
    columns: list[str]
    ignored_columns: dict[str, str]
    notes: list[str]
    estimator: str
    centered: bool
    scaled: bool
    solver: str
    n_components: int
    cut: str
    explained_variance: list[float]
    explained_variance_ratio: list[float]
    component_weights: list[float]
    components: list[list[float]]
    set_aside_rows: list[int]
    set_aside_share: float
    dominant_column: str | None


def collect_findings(
    pca: "RobustPCA",
    columns: Sequence[str],
    row_numbers: NDArray[np.int64],
    ignored_columns: dict[str, str],
    notes: list[str],
) -> Findings:
    """Describe a fitted model in the terms of the file it was fitted to."""
    return Findings(
        n_rows=len(row_numbers),
        columns=list(columns),
        ignored_columns=ignored_columns,
        notes=notes,
        estimator=pca.estimator,
        centered=bool(pca.center),
        scaled=pca.scale_ is not None,
        solver=pca.solver_,
        n_components=int(pca.n_components_),
        cut=pca.cut_.reason,
        explained_variance=pca.explained_variance_.tolist(),
        explained_variance_ratio=pca.explained_variance_ratio_.tolist(),
        component_weights=pca.component_weights_.tolist(),
        components=pca.components_.tolist(),
        set_aside_rows=row_numbers[pca.set_aside_.rows].tolist(),
        set_aside_share=float(pca.set_aside_.share),
        dominant_column=_dominant_column(pca, columns),
    )


def component_names(n_components: int) -> list[str]:
    """Return PC1, PC2 and so on."""
    return [f"PC{k}" for k in range(1, n_components + 1)]


def _dominant_column(pca: "RobustPCA", columns: Sequence[str]) -> str | None:
    if pca.scale_ is not None or len(columns) < 2:
        return None
    # Shares come from the fit, not from the raw columns, where one bad cell could decide them.
    shares = pca.explained_variance_ratio_ @ pca.components_**2
    largest = shares.max()
    average_other = (1 - largest) / (len(columns) - 1)
    if largest > max(_DOMINANT_SHARE, _DOMINANT_RATIO * average_other):
        return columns[shares.argmax()]
    return None
