"""Plots of a fit, in the style of scikit-learn's displays.

Each class is made by `from_estimator`, which also draws it, or from plain arrays and then `plot`.
"""

from steadypca.plots.loadings import LoadingsDisplay
from steadypca.plots.modes import ModesDisplay
from steadypca.plots.outliers import OutlierMapDisplay
from steadypca.plots.scores import ScoresDisplay
from steadypca.plots.scree import ScreeDisplay
from steadypca.plots.stability import StabilityDisplay

__all__ = [
    "LoadingsDisplay",
    "ModesDisplay",
    "OutlierMapDisplay",
    "ScoresDisplay",
    "ScreeDisplay",
    "StabilityDisplay",
]
