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
    iterative : bool
        Whether to solve without forming a matrix. `linear_space` decides.
    exact : int or None
        How many of the components an iterative solver must get exactly. None asks for all.
    """

    centred: bool = True
    seed: int = 0
    components: int | None = None
    iterative: bool = False
    exact: int | None = None


@dataclass(frozen=True)
class Estimate:
    """An estimate of the operator, in the coordinates of the sample.

    Attributes
    ----------
    spectrum : Spectrum
    centre : (d,)
        The estimate of the mean. Zero for a Gram operator.
    sample, origin : Sample, (d,)
        The rows as the rules see them, and the rough centre from which they are measured.
    rule : callable
        The frozen rule that weighted the rows in the operator whose axes were taken.
    weighted, rule_centre : Spectrum, (d,)
        That operator, and its own centre. Its gaps say how steady the axes are.
    effective_rows : float
        How many Gaussian rows would leave as much noise in the axes.
    variance_rule : callable or None
        The rule under which the variances were measured, if it is another one.
    tuning : dict
        What the estimator chose from the data.
    """

    spectrum: Spectrum
    centre: Array
    sample: Sample
    origin: Array
    rule: RowRule
    weighted: Spectrum
    rule_centre: Array
    effective_rows: float
    variance_rule: RowRule | None = None
    tuning: dict[str, float] = field(default_factory=dict)

    @property
    def trust(self) -> RowRule:
        """The rule, with 0 for masked rows."""
        rule = self.rule
        return lambda block: (block.weights > 0) * rule(block)

    def row_weights(self) -> Array:
        return self.sample.map(self.trust, light=True)


Estimator: TypeAlias = Callable[[Sample, Request], Estimate]
