"""The one place that chooses how a spectrum is solved for."""

from steadypca.samples import Sample
from steadypca.samples.room import has_room, require_room
from steadypca.spaces.gram import GramSpace
from steadypca.spaces.space import IdentitySpace, IterativeSpace, Space

ALWAYS_DIRECT = 2000
"""A matrix of this size is solved in about a second, exactly and in one pass."""

DECOMPOSITION = 6
"""Solving an m x m matrix takes as long as this many times m^3 operations of a product."""

PER_AXIS, SPARE_AXES = 160, 6
"""Iterating takes about 20 passes of 4 operations per cell and axis, at half the speed."""

MATRICES = 5
"""The matrix, a copy in each of two threads, and LAPACK's work space."""

AXES = 3
"""Copies of the components on their way to the caller."""


def linear_space(sample: Sample, components: int | None = None) -> Space:
    """The cheapest way to so many leading `components`. None asks for all.

    Only the shape is counted, so that the same table gets the same solver in any storage.
    """
    rows, columns = sample.shape
    size, wide = min(rows, columns), columns > rows
    # Inner products of the rows need them all at hand, and centred.
    numbers = MATRICES * size**2 + wide * rows * sample.storage.width
    numbers += AXES * (components or 0) * columns
    if components is not None and 2 * components < size:
        direct = size * (rows * columns + DECOMPOSITION * size**2)
        iterative = PER_AXIS * (components + SPARE_AXES) * rows * columns
        if (size > ALWAYS_DIRECT and iterative < direct) or not has_room(numbers):
            return IterativeSpace(sample)
    require_room(
        numbers,
        f"Solving for {components or size:,} components of {rows:,} rows x {columns:,} columns",
        "Ask RobustPCA for fewer, such as n_components=10, which needs no such matrix.",
    )
    return GramSpace(sample) if wide else IdentitySpace(sample)
