"""Time and memory."""

import tracemalloc
from collections.abc import Sequence
from time import perf_counter, sleep
from typing import Any

import numpy as np

from benchmarks.speed.case import Call

PAUSE = 0.3
"""Seconds before each turn. OpenBLAS threads spin for 2^28 cycles, about 0.1 s, after a call, and
would take cores from the next side."""

TURN = 0.1
"""Seconds that a turn lasts at least. A shorter call is repeated, since the first call after a
pause finds the caches cold and the processor slowed."""

ROUNDS, FEWEST_ROUNDS, PATIENCE = 9, 3, 10
"""Rounds stop early, after the fewest, once a case has taken this many seconds."""


def median_seconds(calls: Sequence[Call], data: Any, quick: bool) -> list[float]:
    """The calls take turns, so that a change in the machine's load reaches all of them."""
    for call in calls:
        call.run(data)  # Imports, thread pools and the file cache are paid for here.
    if quick:
        return [_seconds(call, data) for call in calls]
    rounds, start = [], perf_counter()
    while len(rounds) < (ROUNDS if perf_counter() - start < PATIENCE else FEWEST_ROUNDS):
        rounds.append([_turn(call, data) for call in calls])
    return np.median(rounds, axis=0).tolist()


def peak_bytes(call: Call, data: Any) -> int:
    """The most that Python and NumPy hold at once during the call, beyond what they held before."""
    tracemalloc.start()
    try:
        call.run(data)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _turn(call: Call, data: Any) -> float:
    sleep(PAUSE)
    times = []
    while sum(times) < TURN:
        times.append(_seconds(call, data))
    return float(np.median(times))


def _seconds(call: Call, data: Any) -> float:
    start = perf_counter()
    result = call.run(data)
    return result if call.times_itself else perf_counter() - start
