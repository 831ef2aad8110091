"""A whole operator E from a fit's leading axes, and its distance from the reference Ĝ.

A fit keeps only its leading axes V and variances L. E is V L V' on their span. On the complement
it is the compression of Ĝ, clipped below the cut, so that V and L lead E's spectrum.
"""

import math
from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array
from steadypca.bounds import Norms
from steadypca.maths.spectrum import Spectrum

FURTHER = 5
"""Axes past the cut that E is given outright. The first shows the gap, and the rest the tail."""

NEGLIGIBLE = 1e-10
"""A variance this far below the largest has no reliable axis, and is left to the clipped rest."""


@dataclass(frozen=True)
class Completion:
    """The leading eigenpairs of E.

    Attributes
    ----------
    variances : (m,)
    axes : (m, d)
    excess : float
        The most that clipping takes from an eigenvalue of the rest.
    """

    variances: Array
    axes: Array
    excess: float

    @classmethod
    def of(cls, variances: Array, axes: Array, cap: float, reference: Spectrum) -> "Completion":
        """`reference` needs `FURTHER` + 1 more eigenpairs than the fit, or all that it has."""
        # Ĝ <= U' (Λ - floor) U + floor I, and compression keeps the order.
        known = reference.variances
        floor = float(known[-1]) if len(known) > len(variances) + FURTHER else 0.0
        root = reference.axes * np.sqrt(known - floor)[:, None]
        further, roots, _ = np.linalg.svd((root - root @ axes.T @ axes).T, full_matrices=False)
        real = np.count_nonzero(roots**2 > NEGLIGIBLE * known.max(initial=0))
        count = min(int(real), FURTHER, axes.shape[1] - len(axes))
        levels = floor + np.append(roots, 0) ** 2
        variances = np.append(variances, np.minimum(levels[:count], cap))
        axes = np.vstack([axes, further.T[:count]])
        excess = max(levels[count] - min(variances[-1], cap), 0) if len(axes) < len(axes.T) else 0
        return cls(variances, axes, float(excess))

    def rest(self, images: Array, trace: float) -> float:
        """A bound on the trace of E outside `axes`, given their images under Ĝ and its trace."""
        return max(trace - float(np.vdot(images, self.axes)), 0.0)

    def distance(self, images: Array, trace: float) -> Norms:
        """Ĝ - E in both norms.

        In blocks it is [[within, across], [across', clipped]], with 0 <= clipped <= excess. Its
        spectrum lies between those at the two ends, which have the size of `axes`.
        """
        compressed = images @ self.axes.T
        within = compressed - np.diag(self.variances)
        across = np.linalg.qr((images - compressed @ self.axes).T).R
        lowest, highest = (
            np.linalg.eigvalsh(np.block([[within, across.T], [across, end * np.eye(len(across))]]))
            for end in (0, self.excess)
        )
        squares = np.vdot(lowest, lowest) + self.excess * self.rest(images, trace)
        return Norms(float(max(-lowest[0], highest[-1])), math.sqrt(squares))
