"""From whatever the user passes as X to a storage, with errors that name the cell."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from steadypca.arrays import Array
from steadypca.samples import InMemory, Sample, Storage
from steadypca.samples.device import Device, on_device, to_host
from steadypca.samples.outside import as_storage
from steadypca.samples.sparse import SparseBlock, SparseRows
from steadypca.screen import ColumnNames, refuse_non_finite
from steadypca.screen.columns import name_cell


@dataclass(frozen=True)
class Table:
    """The user's rows, checked.

    Attributes
    ----------
    dtype : type
        Of the results, and the precision to which the rows were stored.
    frequencies : (n,) or None
    has_columns : bool
        False for a precomputed kernel, in which the screen has nothing to judge.
    imputed : bool
        Whether the storage holds filled-in values where the user's rows had none.
    """

    storage: Storage
    dtype: type[np.floating[Any]] = np.float64
    names: ColumnNames = None
    frequencies: Array | None = None
    has_columns: bool = True
    imputed: bool = False


def check_table(
    model: Any, X: Any, *, fitting: bool, sample_weight: Any = None, batch: bool = False
) -> Table:
    """Record or check the columns of X on the model, and copy nothing that is an array already.

    Integers are converted block by block later, and the passes find any cell that is not finite.
    A `batch` of a stream may be a single row.
    """
    storage, fewest = as_storage(X), 2 if fitting and not batch else 1
    if Device.of(X):
        storage = on_device(X, stay=get_tags(model).array_api_support)
    if storage is not None:
        validate_data(model, _heading(storage, fewest), reset=fitting, skip_check_array=True)
        dtype = np.dtype(storage.dtype)
    elif sparse.issparse(X):
        storage, dtype = _sparse(model, X, fitting, fewest)
    else:
        array = _dense(model, X, fitting, fewest)
        storage, dtype = InMemory(array), array.dtype
    return Table(
        storage,
        np.float32 if dtype == np.float32 else np.float64,
        getattr(model, "feature_names_in_", None),
        None if sample_weight is None else _frequencies(sample_weight, storage.shape[0]),
    )


def _heading(storage: Storage, fewest: int) -> Any:
    """No rows, under the storage's columns: scikit-learn would load the storage itself."""
    if len(storage) < fewest or not storage.shape[1]:
        raise ValueError(
            f"X has shape {storage.shape}, but {'two rows' if fewest > 1 else 'one row'} and one "
            "column are the least."
        )
    empty = np.empty((0, storage.shape[1]))
    if storage.names is None:
        return empty
    import pandas as pd  # A tenth of a second, which a fit to an array need not pay.

    return pd.DataFrame(empty, columns=list(storage.names))


def _sparse(model: Any, X: Any, fitting: bool, fewest: int) -> tuple[Storage, np.dtype[Any]]:
    if not get_tags(model).input_tags.sparse:
        raise TypeError(
            f"{type(model).__name__} needs dense rows here, and X is sparse. Pass X.toarray(), or "
            "use RobustPCA, which takes sparse input as it is."
        )
    matrix = validate_data(
        model,
        X,
        reset=fitting,
        accept_sparse=["csr", "csc", "coo"],
        ensure_all_finite=False,
        ensure_min_samples=fewest,
    )
    rows = SparseRows.of(matrix)
    storage = InMemory(rows, SparseBlock)
    # Filling in missing cells would make the rows dense.
    if not (np.isfinite(rows.rest.data).all() and np.isfinite(rows.full).all()):
        refuse_non_finite(Sample(storage), getattr(model, "feature_names_in_", None))
    return storage, matrix.dtype


def _dense(model: Any, X: Any, fitting: bool, fewest: int) -> Array:
    plain = type(X) is np.ndarray and X.dtype.kind in "biuf" and X.ndim == 2
    if fitting and plain and len(X) >= fewest and X.size:
        # scikit-learn's checks would add nothing but a twentieth to the time of a small fit.
        model.n_features_in_ = X.shape[1]
        model.__dict__.pop("feature_names_in_", None)
        return X
    if np.ma.is_masked(X):
        X = np.ma.filled(X.astype(float), np.nan)
    if hasattr(X, "fillna") and any(kind == np.dtype(object) for kind in np.ravel(X.dtypes)):
        X = X.where(X.notna(), np.nan)  # Among objects, pandas.NA does not convert to float.
    try:
        # polars would hand its dates over as milliseconds.
        if hasattr(X, "schema") and any(kind.is_temporal() for kind in getattr(X, "dtypes", ())):
            raise ValueError("X holds dates or durations. Convert them to numbers.")
        array = validate_data(
            model,
            X,
            reset=fitting,
            dtype="numeric",
            ensure_all_finite=False,
            ensure_min_samples=fewest,
        )
        if array.dtype.kind in "mM":
            raise ValueError("X holds dates or durations. Convert them to numbers.")
        return array if array.dtype.kind in "biuf" else array.astype(float)
    except (ValueError, TypeError) as error:
        if problem := _first_non_number(X):
            raise type(error)(problem) from error
        raise


def _frequencies(sample_weight: Any, rows: int) -> Array:
    weights = check_frequencies(sample_weight, rows)
    check_total(float(weights.sum()))
    return weights


def check_frequencies(sample_weight: Any, rows: int) -> Array:
    weights = np.asarray(to_host(sample_weight), dtype=float)
    if weights.shape not in {(), (rows,)}:
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {rows} rows.")
    weights = np.broadcast_to(weights, rows)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise ValueError(
            f"sample_weight is {weights[bad[0]]} at row {bad[0]}, which is not a frequency."
        )
    if weights.max() > np.finfo(float).max / rows:
        raise ValueError("sample_weight adds up to more than float64 can hold. Scale it down.")
    return weights


def check_total(total: float) -> None:
    if not total:
        raise ValueError("All of sample_weight is zero, so no row is left.")
    if total <= 1 + 1e-9:
        raise ValueError(
            f"sample_weight adds up to {total:.6g}. Weights are frequencies, and a "
            "variance needs more than one observation. Scale them to add up to the number of rows."
        )


def _first_non_number(X: Any) -> str | None:
    """Describe the first cell that holds text or a date."""
    names = list(X.columns) if hasattr(X, "columns") else None
    if names is None and not isinstance(X, np.ndarray | list):
        return None
    cells = np.asarray(X.rows() if hasattr(X, "rows") and callable(X.rows) else X, dtype=object)
    if cells.ndim != 2:
        return None
    for column, values in enumerate(cells.T):
        try:
            values.astype(float)
        except (ValueError, TypeError):
            for row, value in enumerate(values):
                if _is_text_or_date(value):
                    return (
                        f"X holds {value!r} at {name_cell(row, column, names)}, which is not a "
                        "number. Correct it, or leave that column out."
                    )
    return None


def _is_text_or_date(value: Any) -> bool:
    if isinstance(value, str):
        try:
            float(value)
        except ValueError:
            return True
    return hasattr(value, "isoformat")
