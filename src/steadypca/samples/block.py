"""A few consecutive rows, and the products that estimators are built from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.chance import deal


@dataclass(slots=True)
class Block:
    """Rows of a sample, already shifted and scaled.

    Attributes
    ----------
    values : (m, d) float64
        The block's own copy. Masked rows hold zeros.
    weights : (m,)
        How often each row counts. Zero masks a row.
    rows : (m,)
        The rows' numbers in the whole sample, ascending.
    notes : dict
        Storage for `recall`, which a sample in memory keeps from pass to pass.
    """

    values: Array
    weights: Array
    rows: Index
    notes: dict[Hashable, Array] = field(default_factory=dict)

    def squared_norms(self) -> Array:
        return np.einsum("ij,ij->i", self.values, self.values)

    def project(self, axes: Array) -> Array:
        """Scores (k, m) on the rows of `axes` (k, d). Long rows keep NumPy's loops fast."""
        return axes @ self.values.T

    def combine(self, coefficients: Array) -> Array:
        """Linear combinations of the rows: (k, m) coefficients give (k, d)."""
        return coefficients @ self.values

    def into_weighted(self, weights: Array) -> Array:
        """Rows times the roots of `weights`, made in place: the block is then used up."""
        if weights.min() != 1 or weights.max() != 1:
            self.values *= np.sqrt(weights)[:, None]
        return self.values

    def grouped(self, values: Array, groups: int, seed: int) -> Array:
        """Sort one (m, c) record per row into (groups, rounds, c), padded with zeros."""
        group, rounds = deal(self.rows, groups, seed)
        dealt = np.zeros((groups, rounds[-1] - rounds[0] + 1, values.shape[1]))
        dealt[group, rounds - rounds[0]] = values
        return dealt

    def recall(self, key: Hashable, compute: Callable[[], Array]) -> Array:
        """A number or two per row that an earlier pass may have computed already."""
        if key not in self.notes:
            self.notes[key] = compute()
        return self.notes[key]
