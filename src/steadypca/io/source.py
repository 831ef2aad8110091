"""What every file format supplies: named columns of cells, a batch of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa

from steadypca.io.table import TableError

Item = TypeVar("Item")


class Source(ABC):
    """The cells of a file, before anything is known of what they mean.

    Attributes
    ----------
    names : list of str
        A distinct name for each column.
    unnamed : collection of str
        The names that were made up because the file gave none.
    index : collection of str
        The columns that the file marks as row names.
    notes : list of str
        What was skipped on the way to the table.
    customary_decimal : str or None
        The mark to assume in ``1.234`` if no other cell shows it.
    part_rows : list of int or None
        The rows in each part that can be read on its own. Text has no such parts.
    """

    names: list[str]
    unnamed: Collection[str] = ()
    index: Collection[str] = ()
    notes: list[str]
    customary_decimal: str | None = "."
    part_rows: list[int] | None = None

    @abstractmethod
    def batches(self, part: int | None, notes: list[str]) -> Iterator[pa.Table]:
        """Yield one part, or all, in batches of bounded size, adding to ``notes``.

        A column holds numbers or strings. Blank cells are null.
        """


def marking_last(items: Iterable[Item]) -> Iterator[tuple[Item, bool]]:
    """Yield each item with whether it is the last."""
    held: list[Item] = []
    for item in items:
        if held:
            yield held.pop(), False
        held.append(item)
    if held:
        yield held.pop(), True


@contextmanager
def reading_as(kind: str, *failures: type[Exception]) -> Iterator[None]:
    """Report a library's failure to read a file as the file's fault."""
    try:
        yield
    except TableError:
        raise
    except failures as error:
        raise TableError(f"cannot be read as {kind}: {error}") from error
