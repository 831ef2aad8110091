"""A first centre, from which far rows can be told apart."""

import numpy as np
from scipy.spatial.distance import cdist

from steadypca.arrays import Array
from steadypca.covariance.estimate import Request
from steadypca.samples import Block, Sample

CANDIDATES = 11
"""Rows from which a typical one is picked. With 10% of far rows it fails once in 3,000."""

CENTRE_ROWS = 500
"""Leaves the first centre about a twentieth of a standard deviation off."""


def rough_centre(rows: Block) -> Array:
    """A robust centre that, unlike the coordinatewise median, turns with the data.

    Picks a row that is close to most others, then averages with the far rows damped. When most
    rows coincide, it is that point exactly.
    """
    few = rows[np.arange(0, len(rows), max(len(rows) // CANDIDATES, 1))[:CANDIDATES]].values
    # Sums over the nearer half: a single median would tie between the two ends of a pair.
    closeness = np.sort(cdist(few, few, "sqeuclidean"))[:, : len(few) // 2 + 2].sum(axis=1)
    start: Array = few[closeness.argmin()] if len(few) > 3 else few.mean(axis=0)
    moved = rows.shifted(start)
    squares = moved.squared_norms()
    typical = np.partition(squares, len(rows) // 2)[len(rows) // 2]
    if typical == 0:
        return start
    weights = typical / np.maximum(squares, typical)
    return start + moved.combine(weights) / weights.sum()


def first_origin(sample: Sample, request: Request) -> Array:
    """Where an estimator starts: a rough centre, or zero for a Gram operator."""
    if not request.centred:
        return np.zeros(sample.shape[1])
    return rough_centre(sample.subsample(CENTRE_ROWS, request.seed).whole())
