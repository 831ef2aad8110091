"""Which far rows are errors, and not the tail of the law.

A row's distance is its largest deviation from a column's median, in units of that column's
spread. The rules are meant to stay silent on any law with a variance.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array, Index

MARGIN = 6.0
"""How far beyond the plausible an error must lie. Student's t with 3 degrees of freedom
overshoots its expected maximum by this much in one sample of 6^3."""

ANCHORS = (0.15, 0.03)
"""Shares of rows beyond the two quantiles from which the tail is extrapolated."""

TAIL_POWERS = (1 / 3, 1.0)
"""The extrapolation grows like n^power: at least as for Student-t(3), at most as for Cauchy."""

PLAINLY, PARTED = 3.0, 2.0
"""Errors lie the first factor beyond the plausible, or the second beyond the next row."""

REMOTE = 50.0
"""A detached group is remote at this multiple of the farthest other row. It is half of the
promised 100, as distances are measured from the medians, which the group has moved."""

STRAGGLERS = 0.08
"""The share of a group that may lie in its gap: a wrong unit leaves values near 0 near 0."""

TAIL_SHARE, REMOTE_SHARE, SENTINEL_SHARE = 0.02, 0.15, 1 / 3
"""The most rows that each rule may take: what is promised, and room for chance."""


class SetAsideWarning(UserWarning):
    """Some rows were taken for errors and left out of the fit."""


@dataclass(frozen=True)
class SetAside:
    """The rows that a fit left out as errors.

    Attributes
    ----------
    rows : (m,) int
        Their positions in X, from 0, ascending.
    share : float
        Their share of the raw variance: how much of the plain sum of squares goes with them.
    """

    rows: Index
    share: float

    def __str__(self) -> str:
        count = len(self.rows)
        shown = ", ".join(map(str, self.rows[:10])) + (", ..." if count > 10 else "")
        noun = "row" if count == 1 else "rows"
        return (
            f"Set aside {count} {noun} that no plausible tail explains ({noun} {shown}, counting "
            f"from 0), with {self.share:.1%} of the raw variance."
        )


@dataclass(frozen=True)
class Tail:
    """The heaviest tail that the distances in a subsample make plausible."""

    anchor: float
    power: float
    farthest: float
    """The largest distance in the subsample that is under no suspicion."""

    @classmethod
    def of(cls, distances: Array, values: Array) -> "Tail":
        """`values` are those of the cells at which the rows have these `distances`."""
        order = np.argsort(distances)[::-1]
        ordered = np.maximum(distances[order], 1)
        detached = _detached(ordered, values[order], len(ordered))
        ordered = ordered[detached:]
        inner, anchor = (float(ordered[int(share * len(ordered))]) for share in ANCHORS)
        power = np.log(anchor / inner) / np.log(ANCHORS[0] / ANCHORS[1])
        farthest = ordered[
            max(int(np.argmax(ordered <= MARGIN * anchor)), int(STRAGGLERS * detached))
        ]
        return cls(anchor, min(max(power, TAIL_POWERS[0]), TAIL_POWERS[1]), float(farthest))

    @property
    def suspicious(self) -> float:
        """No row within this distance is an error."""
        return MARGIN * self.anchor

    def errors(self, suspects: Array, values: Array, rows: int) -> Index:
        """Positions of the errors among `suspects`, all the suspicious distances of `rows` rows."""
        order = np.argsort(-suspects)
        ordered = np.append(suspects[order], self.farthest)
        ranks = np.arange(1, len(suspects) + 1)
        detached = _detached(ordered, values[order], rows)
        # The j-th farthest row of a plausible tail lies near its quantile j / rows.
        reach = (
            self.suspicious
            * np.maximum(ANCHORS[1] * rows / np.maximum(ranks - detached, 1), 1) ** self.power
        )
        beyond, allowed = ordered[:-1] > reach, ranks <= detached + max(TAIL_SHARE * rows, 1)
        if (beyond & ~allowed).any():  # Too many to be errors: never take half of a group.
            beyond &= ordered[:-1] / MARGIN > ordered[1:]
        count = ranks.max(where=beyond & allowed, initial=0)
        # Rows that are only just beyond, and shade into the others, are the tail after all.
        if count and ordered[count // 2] < PLAINLY * reach[count // 2]:
            count = ranks.max(
                where=beyond & allowed & (ordered[:-1] / PARTED > ordered[1:]), initial=0
            )
        return order[: max(detached, count)]


def remote_limit(norms: Array, rows: int) -> float:
    """The least Euclidean distance of a remote group among the largest `norms`, or infinity."""
    ordered = np.sort(norms)[::-1][: int(REMOTE_SHARE * rows) + 1]
    for size, others in _gaps(ordered):
        if ordered[size // 2] / REMOTE > others > 0:
            return float(ordered[size - 1])
    return np.inf


def commonest(values: Array) -> tuple[float, int]:
    """The most frequent value, and its count."""
    kinds, counts = np.unique(values, return_counts=True)
    return float(kinds[counts.argmax()]), int(counts.max())


def _gaps(ordered: Array) -> Iterator[tuple[int, float]]:
    """Each group that a wide gap parts from the descending distances, the largest first.

    Yields its size, and the distance at which the others begin.
    """
    sizes = np.arange(1, len(ordered))
    slack = (STRAGGLERS * sizes).astype(np.intp)
    others = ordered[np.minimum(sizes + slack, len(ordered) - 1)]
    places = np.flatnonzero(ordered[:-1] / MARGIN > others)
    # Just after a clean gap come the others' own farthest rows, and no stragglers.
    clean = places[ordered[places] / MARGIN > ordered[places + 1]]
    for place in places[::-1]:
        if place in clean or not np.any((place - slack[place] <= clean) & (clean < place)):
            yield int(sizes[place]), float(others[place])


def _detached(ordered: Array, values: Array, rows: int) -> int:
    """The size of the largest group of errors that a gap parts from the descending distances."""
    for size, others in _gaps(ordered[: int(SENTINEL_SHARE * rows) + 1]):
        remote = size <= max(REMOTE_SHARE * rows, 1) and ordered[size // 2] / REMOTE > others
        sentinel = commonest(values[:size])[1] >= max(size / 2, 3)
        if remote or sentinel:
            return size
    return 0
