"""A saved model, and the tables that must have its columns."""

import argparse
from pathlib import Path
from typing import Any

from steadypca import load
from steadypca.cli.inputs import read_options, source_name
from steadypca.estimators.base import BasePCA
from steadypca.estimators.saving.archive import holds_model
from steadypca.estimators.saving.kinds import unwrapped
from steadypca.io import STANDARD_INPUT, ReadOptions, Table, TableError


def load_pca(path: Path) -> Any:
    """The PCA in a file, which may be that of an outlier detector."""
    if path.suffix != ".npz" and (
        path == STANDARD_INPUT or (path.exists() and not holds_model(path))
    ):
        raise ValueError(
            f"{source_name(path)} is not a saved model. The model comes first: "
            "steadypca transform DIR/model.npz FILE, after steadypca fit FILE --out DIR."
        )
    model = load(path)
    pca = unwrapped(model)
    if not isinstance(pca, BasePCA):
        raise ValueError(f"{path} holds a {type(model).__name__}, which has no components.")
    return pca


def matching_options(arguments: argparse.Namespace, pca: Any) -> ReadOptions:
    """The options that find the columns of a saved model."""
    chosen = [name for name in ("columns", "include", "ignore") if getattr(arguments, name)]
    if chosen and hasattr(pca, "feature_names_in_"):
        raise ValueError(f"--{chosen[0]} does not apply: the model names its own columns.")
    return read_options(arguments, pca)


def model_rows(pca: Any, table: Table) -> Any:
    """The numbers as `pca` takes them: by name or, if it was fitted to an array, by position."""
    if hasattr(pca, "feature_names_in_"):
        # The reader forgives case and spaces in a name, and scikit-learn does not.
        return table.numbers.set_axis(pca.feature_names_in_, axis="columns")
    if (count := table.numbers.shape[1]) != pca.n_features_in_:
        raise TableError(
            f"the model has {pca.n_features_in_} columns without names, and the table has {count} "
            "of numbers. Say which they are with --columns, --include or --ignore."
        )
    return table.numbers.to_numpy()
