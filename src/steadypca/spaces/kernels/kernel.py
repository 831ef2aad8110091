"""Kernel functions, and their bandwidths."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import additive_chi2_kernel, pairwise_kernels

from steadypca.arrays import Array
from steadypca.samples import Sample
from steadypca.samples.storage import spans

BANDWIDTH_ROWS = 1000
"""Their half a million distances give the median to a few percent."""

CANCELLING = 1e3
"""Past this gamma |x|^2, expanding |x - y|^2 would leave the kernel under 13 digits."""

STRIPE = 256
"""Rows of a square matrix that are handled at once, so that no second one is made."""

FADING = ("rbf", "laplacian")
"""Kernels of differences, which fall from 1 to 0 with distance."""

SIZES: dict[str, Callable[[Array], Array]] = {
    "rbf": lambda points: pdist(points, "sqeuclidean"),
    "laplacian": lambda points: pdist(points, "cityblock"),
    "chi2": lambda points: -additive_chi2_kernel(points),
    **dict.fromkeys(("poly", "polynomial", "sigmoid"), lambda points: np.vecdot(points, points)),
}
"""For each kernel that has a gamma, the sizes that it multiplies."""


@dataclass(frozen=True)
class Kernel:
    """A kernel of the *points* (x - origin) / scale.

    Attributes
    ----------
    function : str or callable
        As scikit-learn's `kernel`. Under "precomputed", a point is a row of kernel values and a
        landmark is the number of a column.
    params : dict
        Keywords for a callable.
    origin : (d,) or None
        Only a kernel of differences has one, which keeps its distances from cancelling.
    height : float or None
        k(x, x), if it is known to be the same for all x.
    """

    function: str | Callable[..., float]
    gamma: float | None = None
    degree: float = 3
    coef0: float = 1
    params: dict[str, Any] = field(default_factory=dict)
    origin: Array | None = None
    scale: Array | None = None
    height: float | None = None

    @property
    def precomputed(self) -> bool:
        return self.function == "precomputed"

    @property
    def has_gamma(self) -> bool:
        return isinstance(self.function, str) and self.function in SIZES

    def fitted(self, rows: Sample, seed: int) -> "Kernel":
        """With an origin, and unless it was given, gamma = 1 / (the median of its sizes)."""
        if not self.has_gamma:
            return replace(self, gamma=None)
        kernel, few = self, rows.subsample(BANDWIDTH_ROWS, seed)
        if self.function in FADING:
            middle = np.median(self.points(few).whole().values, axis=0)
            kernel = replace(self, origin=self.rows(middle), height=1.0)
        if self.gamma is not None:
            return replace(kernel, gamma=float(self.gamma))
        sizes = SIZES[str(self.function)](kernel.points(few).whole().values)
        if not sizes.any():
            raise ValueError(
                "Nearly all rows of X are equal, so they set no bandwidth. Pass gamma."
            )
        # Without the ties, so that rows which mostly coincide still have a bandwidth.
        return replace(kernel, gamma=float(1 / np.median(sizes[sizes > 0])))

    def points(self, rows: Sample) -> Sample:
        """The stored rows as the kernel takes them, however `rows` shifts and scales them."""
        factor = None if self.scale is None else 1 / self.scale
        return Sample(rows.storage, rows.counting, self.origin, factor)

    def rows(self, points: Any) -> Array:
        """Take points back to the units of X."""
        rows = points if self.scale is None else points * self.scale
        return rows if self.origin is None else rows + self.origin

    def __call__(self, points: Array, landmarks: Array) -> Array:
        """The (n, m) kernel values."""
        if self.precomputed:
            return points[:, landmarks]
        with np.errstate(over="ignore", invalid="ignore"):
            if self.function == "rbf" and self.gamma is not None:
                return _gaussian(points * self.gamma**0.5, landmarks * self.gamma**0.5)
            if self.function == "cosine":  # scikit-learn's takes a norm under 1e-15 for 1.
                return _directions(points) @ _directions(landmarks).T
            named = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
            params = self.params if callable(self.function) else named
            values = pairwise_kernels(
                points, landmarks, metric=self.function, filter_params=True, **params
            )
        if not np.isfinite(values).all():
            raise ValueError(
                f"kernel={self.function!r} is not finite on some rows of X. Check it, or if it "
                "overflows, lower gamma or change the units of X."
            )
        return values

    def diagonal(self, points: Array) -> Array:
        """k(x, x) for each point, or minus infinity if a precomputed kernel does not tell it."""
        if self.height is not None or self.precomputed:
            return np.full(len(points), -np.inf if self.height is None else self.height)
        size = 1 if callable(self.function) else STRIPE
        stripes = (points[start:stop] for start, stop in spans(len(points), size))
        return np.concatenate([self(stripe, stripe).diagonal() for stripe in stripes])


def _gaussian(points: Array, landmarks: Array) -> Array:
    """exp(-|x - y|^2), with the whole exponent from one matrix product."""
    squares, others = np.vecdot(points, points), np.vecdot(landmarks, landmarks)
    left = np.column_stack([points, squares, np.ones(len(points))])
    right = np.column_stack([2 * landmarks, np.full(len(landmarks), -1.0), -others])
    exponents = left @ right.T
    far = np.flatnonzero(squares > CANCELLING)
    exponents[far] = -cdist(points[far], landmarks, "sqeuclidean")
    return np.exp(exponents, out=exponents)


def _directions(points: Array) -> Array:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


def check_symmetric(matrix: Array, what: str) -> None:
    """Refuse a square matrix that differs from its transpose by more than rounding."""
    precision = np.finfo(np.float32 if matrix.dtype == np.float32 else np.float64).eps
    tolerance = precision**0.5 * max(float(matrix.max()), -float(matrix.min()))
    for start, stop in spans(len(matrix), STRIPE):
        gaps = np.abs(
            np.subtract(matrix[start:stop, :stop], matrix[:stop, start:stop].T, dtype=float)
        )
        if gaps.max() > tolerance:
            row, column = np.add(np.unravel_index(gaps.argmax(), gaps.shape), (start, 0))
            raise ValueError(
                f"{what} is not symmetric: entry ({row}, {column}) is {matrix[row, column]:.6g}, "
                f"but entry ({column}, {row}) is {matrix[column, row]:.6g}."
            )
