"""Maps from observations to Euclidean coordinates and back."""

from steadypca.spaces.solver import linear_space
from steadypca.spaces.space import Space

__all__ = ["Space", "linear_space"]
