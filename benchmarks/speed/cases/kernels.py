"""The RBF kernel, against scikit-learn at the same bandwidth."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA, KernelPCA
from sklearn.kernel_approximation import Nystroem

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustKernelPCA

MEDIUM, LARGE = (10_000, 20), (1_000_000, 20)

LANDMARKS = 500
"""The default at the large size."""

LARGE_MEMORY = 2e9 / (8 * LARGE[0] * LARGE[1]) - 1
"""2 GB with the table, as a multiple of the table."""


def gaussian(stage: Stage) -> np.ndarray:
    return np.random.default_rng(0).normal(size=stage.shape(*MEDIUM))


def gamma(X: np.ndarray) -> float:
    return 1 / np.median(pdist(X[:200], "sqeuclidean"))


def ours(count: int, landmarks: int | str = "auto") -> Call:
    return Call("default", lambda X: RobustKernelPCA(count, landmarks=landmarks).fit(X))


def kernel_pca(count: int, solver: str) -> Call:
    settings = {"kernel": "rbf", "eigen_solver": solver, "random_state": 0}
    return Call(
        f"scikit-learn KernelPCA, {solver}",
        lambda X: KernelPCA(count, gamma=gamma(X), **settings).fit(X),
    )


def nystroem(X: np.ndarray) -> PCA:
    features = Nystroem(gamma=gamma(X), n_components=LANDMARKS, random_state=0)
    return PCA(10, random_state=0).fit(features.fit_transform(X))


CASES = [
    *(
        Case(
            "RBF kernel, {}, n_components={}, {:,} x {:,}".format(law, count, *MEDIUM),
            data,
            ours(count),
            [kernel_pca(count, solver) for solver in ("arpack", "randomized")],
            target=0.5,
        )
        for law, data in [("Gaussian", gaussian), ("heavy tails", heavy_tailed(*MEDIUM))]
        for count in (2, 10)
    ),
    Case(
        "RBF kernel, {:,} x {:,}".format(*LARGE),
        heavy_tailed(*LARGE),
        ours(10, LANDMARKS),
        [Call("scikit-learn Nystroem and PCA", nystroem)],
        target=1,
        memory=LARGE_MEMORY,
    ),
]
