"""What `partial_fit` loses against `fit`: python -m benchmarks.streams

The buffer is shrunk, so that streams of 5 and 50 times its capacity stay small.
"""

import warnings

import numpy as np

from benchmarks.markdown import header, row
from steadypca import RobustPCA, SetAsideWarning
from steadypca.estimators.streams import stream

CAPACITY, COLUMNS, RANK, SAMPLES = 2000, 20, 3, 12
VARIANCES = np.r_[16, 9, 4, np.ones(COLUMNS - RANK)]
LAST = np.eye(COLUMNS)[-1]


def gaussian(rng, rows):
    return rng.standard_normal((rows, COLUMNS)) * VARIANCES**0.5, VARIANCES


def student(rng, rows):
    return gaussian(rng, rows)[0] / rng.chisquare(3, (rows, 1)) ** 0.5, VARIANCES


def rare_cluster(rng, rows):
    members = rng.random(rows) < 0.005
    return gaussian(rng, rows)[0] + np.outer(
        members, 30 * LAST
    ), VARIANCES + 30**2 * 0.005 * 0.995 * LAST


def in_order(law):
    def draw(rng, rows):
        X, variances = law(rng, rows)
        return X[np.argsort(X[:, :RANK].sum(axis=1))], variances

    return draw


def trend(rng, rows):
    drift = np.outer(np.linspace(-6, 6, rows), LAST)
    return gaussian(rng, rows)[0] + drift, VARIANCES + 12 * LAST


def regimes(rng, rows):
    X, start = student(rng, rows)[0], rows * 2 // 3
    X[start:] = X[start:, ::-1]
    return X, (2 * VARIANCES + VARIANCES[::-1]) / 3


LAWS = {
    "Gaussian": gaussian,
    "Student-t(3)": student,
    "rare cluster": rare_cluster,
    "sorted Gaussian": in_order(gaussian),
    "sorted Student-t(3)": in_order(student),
    "drifting mean": trend,
    "change of regime, Student-t(3)": regimes,
}


def errors(pca, variances):
    """The variance that the axes miss, and the mean squared log error of their variances."""
    best = np.sort(variances)[::-1][:RANK]
    loss = 1 - (pca.components_**2 @ variances).sum() / best.sum()
    return loss, np.mean(np.log(pca.explained_variance_ / best) ** 2)


def main():
    stream.MOST_ROWS = CAPACITY
    warnings.simplefilter("ignore", SetAsideWarning)
    print(header("Stream", "Capacities", "Loss", "Classical PCA's loss", "Variance error"))
    for name, law in LAWS.items():
        for multiple in (5, 50):
            totals = np.zeros((3, 2))
            for seed in range(SAMPLES):
                X, variances = law(np.random.default_rng(seed), multiple * CAPACITY)
                classical = RobustPCA(RANK, estimator="empirical").fit(X)
                fits = RobustPCA(RANK).fit(X), RobustPCA(RANK).partial_fit(X), classical
                totals += [errors(fit, variances) for fit in fits]
            (loss, error), (classical, _) = totals[1:] / totals[0]
            print(row(name, multiple, *(f"{x:.2f}" for x in (loss, classical, error**0.5))))


if __name__ == "__main__":
    main()
