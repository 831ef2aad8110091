"""Maps from observations to Euclidean coordinates and back."""

from steadypca.spaces.solver import linear_space
from steadypca.spaces.space import Space, is_iterative

__all__ = ["Space", "is_iterative", "linear_space"]
