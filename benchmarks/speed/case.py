"""What a module in `cases/` declares."""

import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

QUICK_CELLS, QUICK_SIDE = 50_000, 20
"""A quick run shrinks a table to about this many cells, but no side below this length."""


@dataclass(frozen=True)
class Stage:
    """What a case may use to make its data. `folder` is empty, and is removed after the case."""

    folder: Path
    quick: bool

    def shape(self, rows: int, columns: int) -> tuple[int, int]:
        """The shape asked for, or in a quick run a small one of the same proportions."""
        factor = min(QUICK_CELLS / (rows * columns), 1) ** 0.5 if self.quick else 1
        return tuple(max(round(factor * size), min(size, QUICK_SIDE)) for size in (rows, columns))


@dataclass(frozen=True)
class Call:
    """One side of a comparison.

    Attributes
    ----------
    run : data -> anything
        What is timed.
    needs : names of packages
        The call is skipped where one of them is not installed.
    times_itself : bool
        Whether `run` returns its own seconds, as a peer in another process should.
    """

    name: str
    run: Callable[[Any], Any]
    needs: Sequence[str] = ()
    times_itself: bool = False


@dataclass(frozen=True)
class Case:
    """Our call and its peers, on the same data.

    Attributes
    ----------
    data : Stage -> anything
        Made once, outside the timing.
    target : float, optional
        The most that our time may be, as a multiple of each peer's.
    memory : float, optional
        The most that our call may allocate in this process, as a multiple of `data.nbytes`.
    """

    name: str
    data: Callable[[Stage], Any]
    ours: Call
    peers: Sequence[Call]
    target: float | None = None
    memory: float | None = None


def command(name: str, *words: str | Path, needs: Sequence[str] = ()) -> Call:
    """A program, timed from start to exit. The data are a list of further arguments."""

    def run(arguments: Sequence[str | Path]) -> None:
        subprocess.run([*words, *arguments], check=True, stdout=subprocess.DEVNULL)

    return Call(name, run, needs)
