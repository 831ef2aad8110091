"""Scores and loadings, laid out for files."""

from typing import Any

import pandas as pd

from steadypca.arrays import Array
from steadypca.estimators.methods.turning import Varimax
from steadypca.inference.uncertainty import Uncertainty
from steadypca.report.findings import component_names


def scores_table(
    scores: Array, labels: pd.DataFrame, varimax: Varimax | None = None, **more: Array
) -> pd.DataFrame:
    """One line for each row: its labels, its scores, any rotated scores, and `more` columns."""
    columns = _named(scores.T) | (
        {} if varimax is None else _named(varimax.scoring.T @ scores.T, "RC")
    )
    table = pd.DataFrame(columns | more, index=labels.index, copy=False)
    # Programs look for the scores by name, so a label that clashes is the one to give way.
    labels = labels.rename(columns={name: f"{name} (input)" for name in table.columns})
    return pd.concat([labels, table], axis="columns")


def loadings_table(
    pca: Any, columns: list[str], bars: Uncertainty | None, varimax: Varimax | None
) -> pd.DataFrame:
    """One line for each column: its entry in each component, then any factors and error bars."""
    table: dict[str, Any] = {"column": columns, **_named(pca.components_)}
    if varimax is not None:
        table |= _named(varimax.loadings, "RC")
    if bars is not None and bars.loadings is not None:
        for name, ends in _named(bars.loadings).items():
            table |= {f"{name} low": ends[:, 0], f"{name} high": ends[:, 1]}
    return pd.DataFrame(table)


def _named(rows: Array, prefix: str = "PC") -> dict[str, Array]:
    return dict(zip(component_names(len(rows), prefix), rows, strict=True))
