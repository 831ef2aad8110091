"""A progress bar over the passes of a long run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

QUIET_SECONDS = 2.0
"""Runs that end sooner show nothing."""

_bar: ContextVar[Any] = ContextVar("progress bar", default=None)


@contextmanager
def progress(title: str, show: bool | None = None) -> Iterator[None]:
    """Count the rows of all passes made inside. By default only a terminal or notebook shows it."""
    if show is False or _bar.get() is not None:
        yield
        return
    from tqdm.auto import tqdm

    layout = "{desc}: {n_fmt} of {total_fmt} rows{postfix} [{elapsed}]"
    with tqdm(
        desc=title,
        total=1,
        unit_scale=True,
        bar_format=layout,
        leave=False,
        delay=0 if show else QUIET_SECONDS,
        disable=None if show is None else False,
    ) as bar:
        token = _bar.set(None if bar.disable else _Passes(bar))
        try:
            yield
        finally:
            _bar.reset(token)


class _Passes:
    def __init__(self, bar: Any) -> None:
        self._bar, self._count, self._lock = bar, 0, threading.Lock()

    def begin(self, rows: int) -> None:
        self._count += 1
        self._bar.total, self._bar.n, self._bar.last_print_n = rows, 0, 0
        self._bar.set_postfix_str(f"pass {self._count}", refresh=False)

    def reading(self, rows: int, total: int | None) -> None:
        self._bar.total = total
        self._bar.update(rows - self._bar.n)

    def advance(self, rows: int) -> None:
        with self._lock:
            self._bar.update(rows)


def rows_read(rows: int, total: int | None) -> None:
    """Tell of a file's first reading, which is no pass of a sample."""
    if (passes := _bar.get()) is not None:
        passes.reading(rows, total)


def begin_pass(rows: int) -> Callable[[int], None] | None:
    """What to tell of each block's rows, if a bar is showing."""
    if (passes := _bar.get()) is None:
        return None
    passes.begin(rows)
    return passes.advance
