"""From a `Table` to a `Fit`, by the one path that every class takes, and from there to a cut."""

from steadypca.estimators.fitting.fit import Fit, Settings, record_rows
from steadypca.estimators.fitting.geometry import Geometry
from steadypca.estimators.fitting.path import fit_table

__all__ = ["Fit", "Geometry", "Settings", "fit_table", "record_rows"]
