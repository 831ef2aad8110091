"""Random choices that depend on the seed and the row number alone, never on the chunks."""

import numpy as np

from steadypca.arrays import Array, Index


def uniform(numbers: Index, seed: int) -> Array:
    """For each whole number, a draw from [0, 1): two rounds of a multiplicative hash."""
    mixed = numbers.astype(np.uint64)
    mixed += np.uint64((seed + 1) * 0xD1342543DE82EF95 % 2**64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    return (mixed >> np.uint64(11)) * 2.0**-53


def choose_rows(rows: int, size: int, seed: int, weights: Array | None = None) -> Index:
    """Draw about `size` ascending row numbers, one from each stretch of equal weight."""
    if weights is not None:
        cumulative = np.cumsum(weights)
        stretches = np.arange(min(size, round(cumulative[-1])))
        places = (stretches + uniform(stretches, seed)) * (cumulative[-1] / len(stretches))
        return np.searchsorted(cumulative[:-1], places, side="right")
    if size >= rows:
        return np.arange(rows)
    return row_from(np.arange(size), rows, size, seed)


def row_from(stretches: Index, rows: int, size: int, seed: int) -> Index:
    """The row that is drawn from each of these, among `size` equal stretches of `rows` rows."""
    whole, rest = divmod(rows, size)  # Keeps the products within 64 bits.
    first, last = (i * whole + i * rest // size for i in (stretches, stretches + 1))
    return first + (uniform(first, seed) * (last - first)).astype(np.intp)


def stretch_of(row: int, rows: int, size: int) -> int:
    """Which of `size` equal stretches of `rows` rows holds `row`."""
    return ((row + 1) * size - 1) // rows


def group_of(rows: Index, groups: int, seed: int) -> Index:
    """Deal rows to groups like cards, starting each round at a random group.

    Groups get equal numbers of rows, and neither a sorted nor a periodic file sets one apart.
    """
    return (rows - _turns(rows // groups, groups, seed)) % groups


def members(rows: Index, groups: int, seed: int) -> Index:
    """The inverse of `group_of` for consecutive `rows`: (groups, rounds) positions among them.

    A place that falls outside, in the first or the last round, is given as len(rows).
    """
    rounds = np.arange(rows[0] // groups, rows[-1] // groups + 1)
    seats = np.arange(groups)[:, None] + _turns(rounds, groups, seed)
    seats -= groups * (seats >= groups)
    seats += rounds * groups - rows[0]
    for end in (seats[:, 0], seats[:, -1]):
        end[(end < 0) | (end > len(rows))] = len(rows)
    return seats


def _turns(rounds: Index, groups: int, seed: int) -> Index:
    return (uniform(rounds, seed) * groups).astype(np.intp)
