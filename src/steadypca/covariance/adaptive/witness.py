"""A direction in which damping may have hidden a component.

A group of one row in a thousand can carry most of the variance, and yet be too few to move the
evidence. But rows that are drawn in proportion to the variance that damping takes from them
include such a group's, and one of these points the way.
"""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.estimate import Estimate, RowRule
from steadypca.covariance.truncated import masses
from steadypca.samples import Block
from steadypca.samples.chance import uniform

DRAWS = 64
"""Rows drawn per trace of lost variance. A group with 5% of the trace then sends three."""


def draw_witnesses(block: Block, lost: Array, total: float, seed: int) -> Block:
    """Draw rows by the mass that they have `lost`, of the `total` of all rows' masses."""
    return block[np.flatnonzero(lost * (DRAWS / total) > uniform(block.rows, seed))]


@dataclass(frozen=True)
class Witness:
    """A row's direction, and the row's own part in the variance along it, which proves nothing."""

    direction: Array
    own: float


def best_witness(drawn: Block, damped: Estimate, light: RowRule, head: int) -> Witness | None:
    """The row whose direction the other rows share most, for its damped variance."""
    if len(drawn) < 2:
        return None
    squares = drawn.squared_norms()
    shared = np.square(drawn.inner(drawn)) @ (1 / squares) - squares
    eigenvalues = damped.spectrum.variances[:head]
    scores = drawn.project(damped.spectrum.axes[:head])
    # At most the damped variance along each row, since no later eigenvalue is larger.
    expected = eigenvalues[-1] * squares + (eigenvalues - eigenvalues[-1]) @ np.square(scores)
    best = int(np.argmax(shared / expected))
    row = drawn[np.array([best])]
    return Witness(row.values[0] / np.sqrt(squares[best]), float((light(row) * masses(row))[0]))
