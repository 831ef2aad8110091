"""The only layer that sees columns: missing cells, gross errors, origin and scale."""

from steadypca.screen.columns import ColumnNames, refuse_non_finite
from steadypca.screen.errors import SetAside, SetAsideWarning
from steadypca.screen.factors import FactorModel
from steadypca.screen.filling import Expected
from steadypca.screen.screen import Screened, screen

__all__ = [
    "ColumnNames",
    "Expected",
    "FactorModel",
    "Screened",
    "SetAside",
    "SetAsideWarning",
    "refuse_non_finite",
    "screen",
]
