"""What every estimator is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from steadypca.arrays import Array
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Block, Sample

RowRule: TypeAlias = Callable[[Block], Array]
"""Gives each row of a block its weight, from 0 to 1."""


@dataclass(frozen=True)
class Request:
    """The caller's needs. They change the cost of an estimate, never its leading components.

    Attributes
    ----------
    centred : bool
        The covariance if true, else the Gram operator.
    components : int or None
        How many leading components to solve for. None asks for all.
    used : callable, optional
        Reads from a provisional estimate how many of those components will be used.
    """

    centred: bool = True
    seed: int = 0
    components: int | None = None
    used: Callable[[Spectrum, float], int] | None = None


@dataclass(frozen=True)
class Estimate:
    """An estimate of the operator, in the coordinates of the sample.

    Attributes
    ----------
    spectrum : Spectrum
    centre : (d,)
        The estimate of the mean. Zero for a Gram operator.
    effective_rows : float
        How many Gaussian rows would leave as much noise in the axes.
    origin : (d,)
        The point from which `rule` measures rows.
    rule : callable
        The frozen rule by which rows were weighted.
    tuning : dict
        What the estimator chose from the data.
    """

    spectrum: Spectrum
    centre: Array
    effective_rows: float
    origin: Array
    rule: RowRule
    tuning: dict[str, float] = field(default_factory=dict)

    def row_weights(self, sample: Sample) -> Array:
        return sample.shifted(self.origin).map(lambda block: block.weights * self.rule(block))


Estimator: TypeAlias = Callable[[Sample, Request], Estimate]
