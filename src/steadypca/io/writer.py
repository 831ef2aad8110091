"""Write files that are whole or absent, and CSV that a spreadsheet will not run."""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from steadypca.atomic import atomic_files
from steadypca.io.formats import STANDARD_INPUT
from steadypca.io.spelling import plain_pattern
from steadypca.io.table import distinct_names

Frames = pd.DataFrame | Iterable[pd.DataFrame]


def check_targets(targets: Iterable[Path], source: Path) -> None:
    """Refuse to write over the input, under any of its names, or over a folder."""
    for target in targets:
        if target.parent.exists() and not target.parent.is_dir():
            raise ValueError(f"--out: {target.parent} is a file. Name a folder.")
        if target.is_dir():
            raise ValueError(f"--out: {target} is a folder. Choose another place.")
        if target.exists() and _is_input(target, source):
            raise ValueError(f"--out: {target} is the input file. Choose another folder.")


def write_csv_files(contents: Mapping[Path, Frames]) -> None:
    """Write a CSV file to each path, all or none."""
    with atomic_files(contents) as drafts:
        for path, frames in contents.items():
            write_csv(drafts[path], frames)


def write_csv(target: Path | BinaryIO, frames: Frames) -> None:
    """Write a frame, or a stream of frames with the same columns, without the index."""
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as file:
        for position, frame in enumerate([frames] if isinstance(frames, pd.DataFrame) else frames):
            names = distinct_names(_defuse(pa.array(frame.columns)).to_pylist())
            columns = [_defuse(pa.array(column)) for _, column in frame.items()]
            options = pyarrow.csv.WriteOptions(include_header=position == 0)
            pyarrow.csv.write_csv(pa.table(columns, names), file, options)


def _is_input(target: Path, source: Path) -> bool:
    # The shell may have opened the target as standard input.
    status = os.fstat(0) if source == STANDARD_INPUT else source.stat()
    return os.path.samestat(target.stat(), status)


def _defuse(cells: pa.Array) -> pa.Array:
    """Put the apostrophe that marks text before each cell that could be a formula."""
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    is_formula = pc.and_not(
        pc.match_substring_regex(cells, "^[-=+@]"),
        pc.match_substring_regex(cells, plain_pattern(".,")),
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
