"""Where rows are kept, and passes over them. Estimators see rows only through `Sample`."""

from steadypca.samples.block import Block
from steadypca.samples.memory import ArraySample, ChunkedSample
from steadypca.samples.pairs import PairedSample
from steadypca.samples.sample import Sample

__all__ = ["ArraySample", "Block", "ChunkedSample", "PairedSample", "Sample"]
