"""Random choices that depend on the seed and the row number alone, never on the chunks."""

import numpy as np

from steadypca.arrays import Index


def choose_rows(rows: int, size: int, seed: int) -> Index:
    """Draw `size` of `rows` row numbers without replacement, in ascending order."""
    if size >= rows:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, size, replace=False, shuffle=False))


def deal(rows: Index, groups: int, seed: int) -> tuple[Index, Index]:
    """Deal rows to groups like cards, starting each round at a random group.

    Groups get equal numbers of rows, and neither a sorted nor a periodic file sets one apart.
    Returns the group and the round of each row.
    """
    rounds = rows // groups
    first = rounds[0]
    # A multiplicative hash: odd multipliers, with the high bits folded down between them.
    mixed = (np.arange(first, rounds[-1] + 1, dtype=np.uint64) + np.uint64(seed)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    starts = (mixed >> np.uint64(33)).astype(np.intp)
    return (rows + starts[rounds - first]) % groups, rounds
