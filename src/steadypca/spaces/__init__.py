"""Maps from observations to Euclidean coordinates and back."""

from steadypca.spaces.gram import GramSpace
from steadypca.spaces.space import IdentitySpace, Space

__all__ = ["GramSpace", "IdentitySpace", "Space"]
