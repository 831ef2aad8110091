"""Do far rows say something that near rows do not?

Let S be the covariance under the pilot's weights w, and D the one under -w log w: the rate at
which S changes when the weights are tempered to w^t. If far rows are louder copies of near ones,
or add noise in all directions alike, D = a S + b I, and tempering cannot improve the axes. The
evidence is the squared size of the rest of D, as a multiple of its own sampling noise.
"""

import numpy as np

from steadypca.arrays import Array
from steadypca.covariance.adaptive.pilot import Pilot
from steadypca.samples import Block
from steadypca.samples.chance import members

GROUPS = 31
"""Independent groups of rows, whose disagreement measures the noise."""

BALANCE = 0.25
"""Scores are divided by their variance to this power, or the first axis alone would decide."""

DOUBT = 2.0
"""Standard errors taken off the evidence, so that two far rows cannot convince by coincidence."""

ONSET, RATE = -0.25, 0.85
"""The exponent is exp(-RATE (evidence - ONSET)), at most 1. Set on simulated laws and real tables
together, in the middle of a wide plateau."""

NEGLIGIBLE = 0.01
"""A smaller exponent is taken as 0."""


def group_moments(
    block: Block, scores: Array, weights: Array, log_weights: Array, seed: int
) -> Array:
    """Sums of z z' for z = (scores, 1), under both weightings and by group: (2, GROUPS, k, k)."""
    count, seats = len(scores), members(block.rows, GROUPS, seed)
    z = np.empty((count + 1, *seats.shape))
    scores.take(seats, axis=1, mode="clip", out=z[:-1])
    z[-1] = 1
    both = np.zeros((2, len(block) + 1))  # The last place is for the seats that no row takes.
    both[0, :-1] = block.weights * weights
    both[1, :-1] = both[0, :-1] * -log_weights
    both = both.take(seats, axis=1)
    # Leaving the 1 out of one side gives BLAS a size that suits it.
    weighted = (both[:, None] * z[:-1]).reshape(2 * count, *seats.shape)
    products = z.transpose(1, 0, 2) @ weighted.transpose(1, 2, 0)
    moments = np.empty((2, GROUPS, count + 1, count + 1))
    moments[..., :-1] = products.reshape(GROUPS, count + 1, 2, count).transpose(2, 0, 1, 3)
    moments[..., :-1, -1] = moments[..., -1, :-1]
    moments[..., -1, -1] = both.sum(axis=2)
    return moments


def evidence(moments: Array, pilot: Pilot, centred: bool) -> float:
    """Below 0 if the pilot's model holds; otherwise it grows in proportion to the rows."""
    size, head = len(pilot.sketch), len(pilot.metric.head)
    balance = np.ones(size)
    balance[:head] = pilot.metric.kept[:head] ** BALANCE
    # The map from (scores, 1) to balanced scores about the pilot's mean.
    totals = moments[0, :, -1].sum(axis=0)
    standardise = np.eye(size, size + 1)
    standardise[:, -1] = -(centred * totals[:-1]) / totals[-1]
    standardise *= balance[:, None]
    pilots, changes = (standardise @ moments @ standardise.T).reshape(2, GROUPS, -1)

    identity = np.diag(balance**2).ravel() / np.linalg.norm(balance**2)
    shape = _apart(pilots.sum(axis=0), identity)
    length = np.linalg.norm(shape)
    gain = changes.sum(axis=0) @ shape / length**2 if length > 0 else 0.0
    # A negative gain would reverse the order of the axes, which is evidence too.
    surplus = changes - max(gain, 0) * pilots
    residuals = _apart(surplus, identity)
    if gain > 0:
        residuals = _apart(residuals, shape / length)

    total = residuals.sum(axis=0)
    noise = GROUPS / (GROUPS - 1) * ((residuals - total / GROUPS) ** 2).sum(axis=0)
    signal = (total**2 - noise).reshape(size, size)

    # Even under the model, the weights bend the variances by about 2 / (dimension + 2), though
    # they turn no axis. That shows on the diagonal, and among the probes, which are not axes.
    bendable = np.eye(size, dtype=bool)
    bendable[head:, head:] = True
    rest = pilots.sum(axis=0).reshape(size, size)[head:, head:]
    bend = (2 / (pilot.dimension + 2)) ** 2 * (
        (surplus.sum(axis=0) @ identity) ** 2 + np.vdot(rest, rest)
    )
    excused = min(max(signal[bendable].sum(), 0), bend)
    products = residuals @ residuals.T
    np.fill_diagonal(products, 0)
    doubt = DOUBT * np.sqrt(2 * np.vdot(products, products))
    return float((signal.sum() - excused - doubt) / noise.sum()) if noise.any() else ONSET


def tempering(strength: float) -> float:
    """The exponent on the pilot's weights: 1 trusts the pilot, 0 is the plain covariance."""
    exponent = float(np.exp(-RATE * max(strength - ONSET, 0)))
    return exponent if exponent >= NEGLIGIBLE else 0.0


def _apart(vectors: Array, unit: Array) -> Array:
    """What is orthogonal to the vector `unit`."""
    return vectors - (vectors @ unit)[..., None] * unit
