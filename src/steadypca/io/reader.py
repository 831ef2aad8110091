"""Read the table of numbers in a file, whole or chunk by chunk.

A format only supplies cells. What they mean is settled once, in a plan, and each batch of cells
then goes through the same steps. A file that is read whole is one batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from steadypca.arrays import Array, Index
from steadypca.io.formats import open_source
from steadypca.io.plan import Plan, filled_cells, make_plan
from steadypca.io.roles import EMPTY, reason_to_ignore
from steadypca.io.source import Source, marking_last
from steadypca.io.table import ReadOptions, Table, TableError, name_rows, quote
from steadypca.io.totals import labelled_totals, settle_totals, unlabelled_totals
from steadypca.samples.threads import in_order

# Enough to tell numbers from text in a column that has turned out not to be empty.
_REJUDGED_CELLS = 30
# Below this many rows of text, handing a column to a thread costs more than converting it.
_THREADED_ROWS = 10_000


def read_table(path: Path, options: ReadOptions | None = None) -> Table:
    """Find the table of numbers in a file, or on standard input for ``-``, and read all of it.

    Raises
    ------
    TableError
        If the file is malformed or can be read in two ways. The message names the cell and the
        option that settles it.
    """
    options = options or ReadOptions()
    source = open_source(path, options)
    notes: list[str] = []
    cells = _join(list(source.batches(None, notes)))
    file = TableFile(source, make_plan(source, cells, options), options)
    table = file._without_sum(file._convert(cells, 1, notes, ends_table=True), None)
    return replace(table, notes=file.notes + table.notes)


def open_table(path: Path, options: ReadOptions | None = None) -> "TableFile":
    """Find the table from the first rows of a file that may be too large for memory."""
    options = options or ReadOptions()
    source = open_source(path, options)
    head = next(filter(len, source.batches(None, [])), None)
    return TableFile(source, make_plan(source, _join([head] if head else []), options), options)


@dataclass(frozen=True)
class TableFile:
    """A table that stays in its file, to be read in chunks as often as needed.

    It holds no open file, so threads may share it.
    """

    _source: Source
    _plan: Plan
    _options: ReadOptions

    @property
    def columns(self) -> list[str]:
        """The names of the columns to analyse."""
        return list(self._plan.units)

    @property
    def ignored(self) -> dict[str, str]:
        """Why each of the other columns is left out."""
        # A column with neither a name nor a value is a stray delimiter, not a column.
        return {
            name: reason
            for name, reason in self._plan.ignored.items()
            if reason != EMPTY or name not in self._source.unnamed
        }

    @property
    def notes(self) -> list[str]:
        """The notes on the file as a whole. Each chunk has those on its own rows."""
        return self._source.notes + self._plan.notes

    @property
    def part_rows(self) -> list[int] | None:
        """The rows stored in each part that can be read on its own; None for text."""
        return self._source.part_rows

    def chunks(self, part: int | None = None) -> Iterator[Table]:
        """Yield the rows of one part, or of the whole file, a few million cells at a time.

        Chunks are the same on every pass. Their index holds the file's row numbers, with gaps
        where rows were skipped. Only a pass over the whole file can see that its last row is the
        sum of the others.
        """
        if part is not None and self.part_rows is None:
            raise ValueError("A text file has no parts: read it from the start.")
        sizes = self.part_rows or []
        row = 1 + sum(sizes[: part or 0])
        ends_table = part in (None, len(sizes) - 1)
        notes: list[str] = []
        sums: Array | None = None
        batches = ((cells, _drain(notes)) for cells in self._source.batches(part, notes))
        for (cells, own_notes), is_last in marking_last(batches):
            self._check_still_empty(cells, row)
            chunk = self._convert(cells, row, own_notes, ends_table=ends_table and is_last)
            row += len(cells)
            if part is None and is_last:
                chunk = self._without_sum(chunk, sums)
            elif part is None:
                sums = _column_sums(chunk.numbers.to_numpy(), 0 if sums is None else sums)
            yield chunk

    def _convert(
        self, cells: pa.Table, first_row: int, notes: list[str], *, ends_table: bool
    ) -> Table:
        rows = np.arange(first_row, first_row + len(cells))
        ignored = self.ignored
        texts = {name: cells[name].cast(pa.string()).to_pandas().array for name in ignored}
        labels = pd.DataFrame(texts, index=rows)

        totals = labelled_totals(labels, ends_table=ends_table)
        skipped = settle_totals(totals, self._options, notes)
        if repeats := rows[self._repeats_header(cells)].tolist():
            notes.append(f"Skipped {name_rows(repeats)}, where the header is repeated.")
        if skipped or repeats:
            is_kept = ~np.isin(rows, skipped + repeats)
            cells, rows, labels = cells.filter(is_kept), rows[is_kept], labels[is_kept]

        X = self._numbers(cells, rows)
        table = Table(
            pd.DataFrame(X, index=rows, columns=self.columns, copy=False),
            labels.fillna(""),
            ignored,
            notes,
        )
        suspects = np.flatnonzero(np.isnan(X[:, 0]))
        if empty := rows[suspects[np.isnan(X[suspects]).all(axis=1)]].tolist():
            notes.append(f"Skipped {name_rows(empty)}, where every number is missing.")
        return _without(table, empty)

    def _numbers(self, cells: pa.Table, rows: Index) -> Array:
        X = np.empty((len(rows), len(self._plan.units)), order="F")

        def fill(job: tuple[int, tuple[str, str]]) -> None:
            j, (name, unit) = job
            X[:, j] = self._plan.notation.read(name, cells[name], unit, rows)

        is_text = pa.string() in cells.select(self.columns).schema.types
        run = in_order if is_text and len(rows) >= _THREADED_ROWS else map
        list(run(fill, list(enumerate(self._plan.units.items()))))
        return X

    def _repeats_header(self, cells: pa.Table) -> Index:
        """Return the positions of rows that hold the names again, as in files joined by cat."""
        found = np.arange(len(cells))
        for name in self._plan.units:
            if cells[name].type != pa.string() or not len(found):
                return found[:0]
            column = cells[name] if len(found) == len(cells) else cells[name].take(found)
            is_name = pc.equal(pc.utf8_trim_whitespace(column), name).fill_null(False)
            found = found[is_name.to_numpy()]
        return found

    def _without_sum(self, table: Table, earlier: Array | None) -> Table:
        found = unlabelled_totals(table.numbers, earlier)
        return _without(table, settle_totals(found, self._options, table.notes))

    def _check_still_empty(self, cells: pa.Table, first_row: int) -> None:
        for name in [name for name, reason in self._plan.ignored.items() if reason == EMPTY]:
            filled = filled_cells(cells[name], _REJUDGED_CELLS, self._options.missing)
            if reason_to_ignore(name, cells[name], filled) is None:
                raise TableError(
                    f"column {quote(name)} is empty at first but has numbers after row "
                    f"{first_row - 1}. Analyse it with --include, or leave it out with --ignore."
                )


def _join(batches: list[pa.Table]) -> pa.Table:
    if not any(batches):
        raise TableError("the table has no rows.")
    return pa.concat_tables(batches)


def _column_sums(X: Array, earlier: Array | float) -> Array:
    with np.errstate(all="ignore"):
        sums = X.sum(axis=0)
        # nansum copies its input, so it gets only the columns that need it.
        sums[np.isnan(sums)] = np.nansum(X[:, np.isnan(sums)], axis=0)
        return sums + earlier


def _without(table: Table, rows: list[int]) -> Table:
    if not rows:
        return table
    return replace(table, numbers=table.numbers.drop(rows), labels=table.labels.drop(rows))


def _drain(notes: list[str]) -> list[str]:
    taken, notes[:] = notes[:], []
    return taken
