"""Threads across blocks, with BLAS held to one thread inside each.

On the tall, thin products that a fit is made of, this is about twice as fast as threaded BLAS.
The number of threads is the one BLAS was allowed, so limits set by joblib, threadpoolctl or
OMP_NUM_THREADS apply, and a fit that takes a single block starts no thread at all.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the search below finds it)
from threadpoolctl import ThreadpoolController

WORTH_THREADS = 5e8
"""Multiplications that take tens of milliseconds, which repays waking BLAS's threads."""

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class _Blas:
    """BLAS's thread count belongs to the process, so overlapping fits must share one limit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._allowed: list[int] = []

    def _set(self, counts: list[int]) -> None:
        for library, count in zip(_libraries(), counts, strict=True):
            library.set_num_threads(count)

    def _hold(self, change: int) -> None:
        with self._lock:
            was_held = self._holders > 0
            self._holders += change
            if self._holders > 0 and not was_held:
                self._allowed = [library.num_threads for library in _libraries()]
                self._set([1] * len(self._allowed))
            elif was_held and self._holders <= 0:
                self._set(self._allowed)

    @contextmanager
    def single_threaded(self) -> Iterator[int]:
        """Hold BLAS to one thread, and yield the number of threads that it had."""
        self._hold(+1)
        try:
            yield min(self._allowed, default=1)
        finally:
            self._hold(-1)

    @contextmanager
    def threaded_for(self, operations: float) -> Iterator[None]:
        """Inside `single_threaded`, give the threads back for one step, if it is large."""
        release = int(operations >= WORTH_THREADS)
        self._hold(-release)
        try:
            yield
        finally:
            self._hold(+release)


blas = _Blas()


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Work on the items in parallel. Results keep their order, so sums round the same way.

    Only a few items are drawn ahead of the results, so memory does not grow with their number.
    """
    if isinstance(items, Sized) and len(items) == 1:
        yield from map(work, items)
        return
    with blas.single_threaded() as threads, ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
