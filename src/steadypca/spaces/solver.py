"""The one place that chooses how a spectrum is solved for."""

from steadypca.samples import Sample
from steadypca.spaces.gram import GramSpace
from steadypca.spaces.space import IdentitySpace, Space


def linear_space(sample: Sample) -> Space:
    """Work at the smaller of the two sizes."""
    rows, columns = sample.shape
    return GramSpace(sample) if columns > rows else IdentitySpace(sample)
