"""Scores and loadings, laid out for files."""

from typing import TYPE_CHECKING

import pandas as pd

from steadypca.report.findings import component_names

if TYPE_CHECKING:
    from steadypca import RobustPCA


def scores_table(pca: "RobustPCA", numbers: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each row fitted: its labels, its scores and how far it was trusted."""
    scores = pd.DataFrame(
        pca.transform(numbers), index=numbers.index, columns=component_names(pca.n_components_)
    ).assign(row_weight=pca.row_weights_)
    # Programs look for the scores by name, so a label that clashes is the one to give way.
    labels = labels.rename(columns={name: f"{name} (input)" for name in scores.columns})
    return pd.concat([labels, scores], axis="columns")


def loadings_table(pca: "RobustPCA", columns: list[str]) -> pd.DataFrame:
    """Return one row for each column analysed, with its entry in each unit-length component."""
    loadings = pd.DataFrame(pca.components_.T, columns=component_names(pca.n_components_))
    loadings.insert(0, "column", columns)
    return loadings
