"""The result of `uncertainty`."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array

ALIKE = "Neighbouring rows are alike."
SORTED = "The rows look sorted, or follow a trend."
OVERRIDE = "If their order is not time, block_length=1 gives the right, narrower bars."

LEADING_SPANS = 10
"""Up to so many leading components, every span is judged, and not only that of all kept ones."""


@dataclass(frozen=True)
class Uncertainty:
    """Error bars for k components. Each holds by itself with probability `confidence`.

    Attributes
    ----------
    variances, shares : (k, 2)
        Lower and upper ends for `explained_variance_` and `explained_variance_ratio_`.
    loadings : (k, n_features, 2) or None
        The same for `components_`. None for a kernel, which has no loadings.
    subspace_angle : float
        In radians, the largest principal angle between the kept components and the true ones.
    leading_angles : (j,)
        The same for the first component, the first two, and so on up to ten.
    axis_angles : (k,)
        The same for each component by itself. pi / 2 says that it is not identified.
    ties : list of tuple
        Groups of components, counted from 0, whose variances cannot be told apart. Only the span
        of such a group means anything. The number k stands for the first component that was cut.
    block_length : int
        How many consecutive rows were resampled together.
    looks_sorted : bool
        Whether the rows seem to be sorted, or to follow a trend.
    """

    variances: Array
    shares: Array
    loadings: Array | None
    subspace_angle: float
    leading_angles: Array
    axis_angles: Array
    ties: list[tuple[int, ...]]
    block_length: int
    looks_sorted: bool
    confidence: float

    def remarks(self) -> list[str]:
        """What a reader of the bars should know, with components counted from 1."""
        count, remarks = len(self.variances), []
        for group in self.ties:
            kept = [number + 1 for number in group if number < count]
            names = f"PC{kept[0]}" + f" {'and' if len(kept) == 2 else 'to'} PC{kept[-1]}" * (
                len(kept) > 1
            )
            if group[-1] == count:
                remarks.append(f"{names} cannot be told from the components that were cut.")
            else:
                remarks.append(f"{names} are tied: their span is known, but not each axis.")
        if self.block_length > 1:
            blocks = f"They were resampled in blocks of {self.block_length:,}."
            remarks.append(f"{SORTED if self.looks_sorted else ALIKE} {blocks} {OVERRIDE}")
        return remarks

    def __str__(self) -> str:
        lines = [f"{100 * self.confidence:g}% error bars"]
        for number, (variance, share) in enumerate(zip(self.variances, self.shares, strict=True)):
            lines.append(
                f"PC{number + 1}: variance {variance[0]:.4g} to {variance[1]:.4g}, share "
                f"{share[0]:.1%} to {share[1]:.1%}, axis within "
                f"{np.degrees(self.axis_angles[number]):.3g} degrees"
            )
        lines.append(f"The subspace is within {np.degrees(self.subspace_angle):.3g} degrees.")
        return "\n".join(lines + self.remarks())
