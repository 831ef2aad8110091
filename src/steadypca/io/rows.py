"""Split the rows into cells with pandas."""

import io
import re
import warnings

import numpy as np
import pandas as pd

from steadypca.io.layout import Layout
from steadypca.io.table import TableError
from steadypca.io.text import Text

# One column more than the table has. It catches overlong rows, which pandas would sometimes cut
# short without a word. No real column has this name, since blank names are replaced.
_OVERFLOW = ""


def parse_rows(
    text: Text, layout: Layout, decimal: str | None, plain: list[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the ``plain`` columns that are numbers throughout, and all the others as text.

    Without a ``decimal`` mark only whole numbers count.
    Blank cells are NaN. Rows are numbered from 1, and blank rows are left out.
    """
    frame = _read_csv(text, layout, decimal, plain)
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    clean = [name for name in plain if kinds[name] in ("iuf" if decimal else "iu")]
    if clean != plain:
        # Text turned up further down. Only a second reading has those cells as they were written.
        frame = _read_csv(text, layout, decimal, clean)
    X, texts = frame[clean].to_numpy(dtype=np.float64), frame.drop(columns=clean)

    is_blank = np.isnan(X).all(axis=1)
    is_blank[is_blank] = texts[is_blank].isna().all(axis="columns")
    if n_blank := int(is_blank.sum()):
        X, texts = X[~is_blank], texts[~is_blank]
        notes.append(f"Skipped {n_blank} {'row' if n_blank == 1 else 'rows'} of empty cells.")

    texts.index = pd.RangeIndex(1, len(texts) + 1)
    if (row := texts.pop(_OVERFLOW).first_valid_index()) is not None:
        raise _too_many_cells(row, layout)
    return pd.DataFrame(X, index=texts.index, columns=clean, copy=False), texts


def _read_csv(text: Text, layout: Layout, decimal: str | None, plain: list[str]) -> pd.DataFrame:
    # Recent pandas reads a path with several threads, and a buffer with one.
    is_tidy = layout.first_line <= 2 and layout.stop == len(text.content)
    path = text.path if is_tidy else None
    skipped = layout.first_line - 1 if path else 0
    try:
        with warnings.catch_warnings():
            # Mixed types and overlong rows are both found by the caller, who names the cell.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("ignore", pd.errors.ParserWarning)
            return pd.read_csv(
                path or io.BytesIO(text.content[layout.start : layout.stop]),
                skiprows=skipped,
                compression=None,
                sep=text.delimiter,
                decimal=decimal or ".",
                header=None,
                names=[*layout.names, _OVERFLOW],
                index_col=False,
                dtype=dict.fromkeys(set(layout.names) - set(plain), object),
                skipinitialspace=True,
                keep_default_na=False,  # "NA" may be Namibia
                na_values=[""],
            )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(line[1]) - skipped, layout) from error
        if line := re.search(r"inside string starting at row (\d+)", str(error)):
            row = int(line[1]) + 1 - skipped
            raise TableError(f"row {row} opens a quotation mark that is never closed.") from error
        raise TableError(f"cannot split the rows into cells: {error}") from error


def _too_many_cells(row: object, layout: Layout) -> TableError:
    return TableError(
        f"row {row} has more cells than the table has columns ({len(layout.names)}). Put quotation "
        "marks around cells that hold the delimiter, or name the right one with --delimiter."
    )
