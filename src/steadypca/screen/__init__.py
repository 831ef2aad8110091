"""The only layer that sees columns: bad cells, gross errors, origin and scale."""

from steadypca.screen.columns import ColumnNames, refuse_non_finite
from steadypca.screen.errors import SetAside, SetAsideWarning
from steadypca.screen.screen import Screened, screen

__all__ = ["ColumnNames", "Screened", "SetAside", "SetAsideWarning", "refuse_non_finite", "screen"]
