"""How far the default landmarks leave a kernel fit's variances short of the exact ones."""

import numpy as np
from scipy.sparse.linalg import eigsh
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from benchmarks.speed.case import Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustKernelPCA

ROWS, COLUMNS, COMPONENTS = 10_000, 20, 30


def main() -> None:
    rng = np.random.default_rng(0)
    gaussian = rng.normal(size=(ROWS, COLUMNS))
    laws = {
        "Gaussian, isotropic": gaussian,
        "Student-t(3), isotropic": gaussian / np.sqrt(rng.chisquare(3, (ROWS, 1)) / 3),
        "Cauchy, isotropic": gaussian / np.abs(rng.normal(size=(ROWS, 1))),
        "Student-t(4), ten factors": heavy_tailed(ROWS, COLUMNS)(Stage(None, quick=False)),
    }
    print("| Rows | Components 1 to 20 | 21 to 30 | Missed |\n| --- | --- | --- | --- |")
    for name, X in laws.items():
        pca = RobustKernelPCA(COMPONENTS, estimator="empirical").fit(X)
        K = rbf_kernel(X, gamma=pca.gamma_)
        K = KernelCenterer().fit(K).transform(K, copy=False)
        short = 1 - pca.eigenvalues_ / eigsh(K, COMPONENTS, tol=1e-4)[0][::-1]
        missed = pca.missed_variance_ / pca.total_variance_
        print(f"| {name} | {short[:20].max():.1%} | {short[20:].max():.1%} | {missed:.0%} |")


if __name__ == "__main__":
    main()
