"""Write CSV files that are whole or absent, and that a spreadsheet will not run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from steadypca.io.spelling import is_plain
from steadypca.io.table import distinct_names

_FORMULA_STARTS = ("=", "+", "-", "@")


def check_targets(targets: Iterable[Path], source: Path) -> None:
    """Refuse to write over the input, under any of its names, or over a folder."""
    for target in targets:
        if target.parent.exists() and not target.parent.is_dir():
            raise ValueError(f"--out: {target.parent} is a file. Name a folder.")
        if target.is_dir():
            raise ValueError(f"--out: {target} is a folder. Choose another place.")
        if target.exists() and target.samefile(source):
            raise ValueError(f"--out: {target} is the input file. Choose another folder.")


def write_csv_files(frames: Mapping[Path, pd.DataFrame]) -> None:
    """Write each frame to its path. No path changes until every frame is on disk."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in frames}
    try:
        for path, frame in frames.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _as_text(frame).to_csv(drafts[path], index=False, lineterminator="\n")
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.set_axis(distinct_names(map(_defuse, frame.columns)), axis="columns")
    for name in safe.select_dtypes(exclude="number").columns:
        safe[name] = safe[name].map(_defuse)
    return safe


def _defuse(cell: str) -> str:
    """Mark a cell as text, with the apostrophe that spreadsheets use, if it could be a formula."""
    cell = cell.strip()
    if not cell.startswith(_FORMULA_STARTS) or is_plain(cell, ".") or is_plain(cell, ","):
        return cell
    return f"'{cell}"
