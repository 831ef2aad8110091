"""Peel foreign rows off a subsample, then judge every row in one pass.

Each round takes off the largest group that the tail of the other rows cannot explain: either all
rows beyond some distance, or all beyond some plane. Rows go only on such evidence, never to fill
a quota, so a clean sample keeps its tails and its variances need no correction. If what remains
still falls into classes, the groups that were taken off beside them are given back.
"""

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.covariance.bulk.classes import SMALLEST, class_reach, modes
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
    frame, slabs, reach = _peel(sample.subsample(SEARCH_ROWS, seed).whole(), least, seed)
    if frame is None:
        return NO_ROWS

    def distances(block: Block) -> Array:
        squares = frame.measure(block)[1]
        for slab in slabs:
            squares[slab.excludes(block, frame.centre)] = np.inf
        return np.column_stack([squares, block.squared_norms()])

    # The limit is set afresh from more rows, whose tail reaches farther than the subsample's.
    about = sample.shifted(frame.centre)
    judged = about.thinned(LIMIT_ROWS, seed)
    measured, counted = judged.map(distances), judged.counting.of(0, judged.shape[0])
    drawn = measured[choose_rows(len(measured), len(measured), seed, counted), 0]
    within = drawn[np.isfinite(drawn)]
    limit = excess(within, _spare(len(within), least * len(within))).limit

    def foreign(measured: Array, weights: Array) -> Array:
        whitened, plain = measured.T
        return (np.isinf(whitened) | (whitened > limit)) & (plain >= reach) & (weights > 0)

    if judged is about:
        return np.flatnonzero(foreign(measured, counted))
    (found,) = about.reduce(lambda block: ([block.rows[foreign(distances(block), block.weights)]],))
    return np.concatenate(found)


def _peel(rows: Block, least: float, seed: int) -> tuple[Frame | None, list[Slab], float]:
    """The frame of the bulk, at least the share `least` of `rows`, its slabs and class reach."""
    rng, count = np.random.default_rng(seed), len(rows)
    frame = fit_frame(rows, central_row(rows), rng)
    if frame is None:
        return None, [], 0.0
    slabs: list[Slab] = []
    for _ in range(ROUNDS):
        foreign, slab = _group(rows, frame, _spare(len(rows), least * count), rng)
        if slab is not None:
            slabs.append(slab)
        elif foreign.mean() < SETTLED:
            break
        rows = rows[np.flatnonzero(~foreign)]
        frame = fit_frame(rows, frame.centre, rng) or frame
    if len(rows) > (1 - SMALLEST) * count:
        return frame, slabs, 0.0
    bulk = rows.shifted(frame.centre)
    further, _ = _group(rows, frame, _spare(len(rows), 0), rng)
    return frame, slabs, class_reach(bulk, [further, *modes(frame.measure(bulk)[0])])


def _group(
    rows: Block, frame: Frame, most: float, rng: np.random.Generator
) -> tuple[Array, Slab | None]:
    """A mask of the group with the strongest evidence, and its slab unless distance decides."""
    centred = rows.shifted(frame.centre)
    scores, squares = frame.measure(centred)
    far = excess(squares, most)
    slab, evidence = best_slab(centred, frame, scores, squares, most, rng)
    if slab is not None and evidence >= far.evidence:
        return slab.excludes(centred, frame.centre), slab
    return squares > far.limit, None


def _spare(rows: int, fewest: float) -> float:
    """How many of `rows` may still go. The bulk is always a strict majority."""
    return max(min(rows - fewest, (rows - 1) // 2), 0)
