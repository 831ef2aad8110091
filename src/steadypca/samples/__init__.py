"""Where rows are kept, and passes over them. Estimators see rows only through `Sample`."""

from steadypca.samples.block import Block
from steadypca.samples.memory import Chunks, InMemory
from steadypca.samples.sample import Sample
from steadypca.samples.storage import Storage

__all__ = ["Block", "Chunks", "InMemory", "Sample", "Storage"]
