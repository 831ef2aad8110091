"""All that differs between the PCA classes. The shared methods are written against this."""

from abc import ABC, abstractmethod
from typing import Any

from sklearn.base import BaseEstimator

from steadypca.arrays import Array
from steadypca.estimators.fitting import Fit, Geometry
from steadypca.estimators.inputs.tables import Table, check_table
from steadypca.maths.cuts import Cut
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Sample

SCALED = "The columns' scales were fitted to the data."


class Hooks(Geometry, BaseEstimator, ABC):
    """The ways into and out of a space. The defaults suit a class that has `components_`."""

    components_: Array
    component_weights_: Array
    cut_: Cut

    @abstractmethod
    def _keep_axes(self, fit: Fit, spectrum: Spectrum, count: int) -> None:
        """Store what `_embed` needs. `spectrum` lacks those of the `count` axes that are null."""

    @abstractmethod
    def _embed(self, table: Table) -> tuple[Sample, Array]:
        """The rows about the fitted centre and the fitted axes, in the same orthonormal basis."""

    def _table(self, X: Any, *, fitting: bool, sample_weight: Any = None) -> Table:
        """X as checked rows. When `fitting`, record the form that later rows must have."""
        return check_table(self, X, fitting=fitting, sample_weight=sample_weight)

    def _most_components(self, table: Table) -> tuple[int, int]:
        """The rows and the dimensions, which limit the number of components."""
        return table.storage.shape

    def _caveats(self) -> dict[str, bool]:
        """What a certificate's proof does not cover, and whether the fit did it."""
        return {
            "The rows were weighted.": self.weighted_,
            "Missing cells were imputed.": self.n_missing_ > 0,
        }

    def _axes(self) -> Array | None:
        """The axes in an orthonormal basis that all fits to the same columns share, if any."""
        return self.components_.astype(float)

    def _turn(self, rotation: Array) -> None:
        """Replace the axes by `rotation` times them."""
        self.components_ = (rotation @ self.components_).astype(self.components_.dtype)
