"""What an estimator's caller needs from a space."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from steadypca.arrays import Array
from steadypca.samples import Sample


class Space(Protocol):
    """Coordinates that keep the inner products between the rows of a sample.

    Estimators are invariant to rotations and to added zero columns, so all spaces over the
    same rows give the same fit.
    """

    @property
    def name(self) -> str:
        """The solver, as `solver_` reports it."""

    @property
    def coordinates(self) -> Sample:
        """The rows in this space, with their numbers and their mask."""

    def lift(self, vectors: Array) -> Array:
        """Map (k, r) vectors of coordinates back to the (k, d) columns of the data."""


@dataclass(frozen=True)
class IdentitySpace:
    """The columns themselves: a fit costs n d^2."""

    name: ClassVar[str] = "covariance"
    coordinates: Sample

    def lift(self, vectors: Array) -> Array:
        return vectors


class IterativeSpace(IdentitySpace):
    """The columns, with no matrix of them: each of some tens of passes costs n d k."""

    name: ClassVar[str] = "iterative"


def is_iterative(space: Space) -> bool:
    return space.name == IterativeSpace.name
