"""Peel foreign rows off a subsample, then judge every row in one pass.

Each round takes off the largest group that the tail of the other rows cannot explain: either all
rows beyond some distance, or all beyond some plane. Rows go only on such evidence, never to fill
a quota, so a clean sample keeps its tails and its variances need no correction.
"""

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.bulk.frame import Frame, central_row, fit_frame
from steadypca.covariance.bulk.slabs import Slab, best_slab
from steadypca.maths.tails import excess
from steadypca.samples import Block, Sample
from steadypca.samples.chance import choose_rows
from steadypca.samples.sample import NO_ROWS

SEARCH_ROWS = 2000
"""Leaves the share of foreign rows in the subsample about 0.01 off."""

LIMIT_ROWS = 500_000
"""From twice this many rows, so many set the limit, and no distance is kept for the others."""

FEWEST_ROWS = 6
"""Fewer rows have no tail to speak of."""

ROUNDS = 16

LEEWAY = 0.05
"""A group may exceed the stated share by this much: the subsample's share varies, and some of
the bulk's own tail lies among the group."""

SETTLED = 0.005
"""Taking off less than this share of rows changes the frame too little for another round."""


def tolerated(contamination: float) -> float:
    """The largest share of rows that may be taken for foreign."""
    return min(contamination + LEEWAY, 0.5)


def foreign_rows(sample: Sample, contamination: float, seed: int) -> Index:
    """The rows that do not belong with the bulk. Those masked already count towards the share."""
    weights = sample.counting.weights
    total = sample.shape[0] if weights is None else weights.sum()
    least = (1 - tolerated(contamination)) * total / sample.count
    if sample.count < FEWEST_ROWS or least >= 1:
        return NO_ROWS
    frame, slabs = _peel(sample.subsample(SEARCH_ROWS, seed).whole(), least, seed)
    if frame is None:
        return NO_ROWS

    def distances(block: Block) -> Array:
        squares = frame.measure(block)[1]
        for slab in slabs:
            squares[slab.excludes(block, frame.centre)] = np.inf
        return squares

    # The limit is set afresh from more rows, whose tail reaches farther than the subsample's.
    about = sample.shifted(frame.centre)
    judged = about.thinned(LIMIT_ROWS, seed)
    squares, counted = judged.map(distances), judged.counting.of(0, judged.shape[0])
    drawn = squares[choose_rows(len(squares), len(squares), seed, counted)]
    within = drawn[np.isfinite(drawn)]
    limit = excess(within, _spare(len(within), least * len(within))).limit

    def foreign(squares: Array, weights: Array) -> Array:
        return (np.isinf(squares) | (squares > limit)) & (weights > 0)

    if judged is about:
        return np.flatnonzero(foreign(squares, counted))
    (found,) = about.reduce(lambda block: ([block.rows[foreign(distances(block), block.weights)]],))
    return np.concatenate(found)


def _peel(rows: Block, least: float, seed: int) -> tuple[Frame | None, list[Slab]]:
    """The frame of the bulk, which is at least the share `least` of `rows`, and its slabs."""
    rng, fewest = np.random.default_rng(seed), least * len(rows)
    frame = fit_frame(rows, central_row(rows), rng)
    slabs: list[Slab] = []
    for _ in range(ROUNDS):
        if frame is None:
            break
        centred, most = rows.shifted(frame.centre), _spare(len(rows), fewest)
        scores, squares = frame.measure(centred)
        far = excess(squares, most)
        slab, evidence = best_slab(frame, scores, squares, most, rng)
        if slab is not None and evidence >= far.evidence:
            foreign = slab.excludes(centred, frame.centre)
            slabs.append(slab)
        else:
            foreign = squares > far.limit
            if foreign.mean() < SETTLED:
                break
        rows = rows[np.flatnonzero(~foreign)]
        frame = fit_frame(rows, frame.centre, rng) or frame
    return frame, slabs


def _spare(rows: int, fewest: float) -> float:
    """How many of `rows` may still go. The bulk is always a strict majority."""
    return max(min(rows - fewest, (rows - 1) // 2), 0)
