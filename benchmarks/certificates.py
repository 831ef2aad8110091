"""How often a certificate misses the truth, and how large its radius is. Prints Markdown."""

import argparse
import sys
import warnings

import numpy as np

from benchmarks.markdown import header, row, versions
from steadypca import RobustCovariance, RobustPCA, SetAsideWarning
from steadypca.covariance import ESTIMATORS

CONFIDENCE, RADIUS_TARGET = 0.95, 0.1

VARIANCES = 0.5 ** np.arange(6)

RARE = 0.02

LAWS = {
    "Gaussian": (3, lambda rng, n, d: rng.standard_normal((n, d))),
    "Student-t, 5 degrees": (
        9,
        lambda rng, n, d: rng.standard_normal((n, d)) * np.sqrt(3 / rng.chisquare(5, (n, 1))),
    ),
    # Independent columns: the largest kurtosis is a column's, or 3 - 2 / d along the diagonal.
    "two-point, even": (3 - 2 / len(VARIANCES), lambda rng, n, d: rng.choice([-1.0, 1], (n, d))),
    "two-point, 2% rare": (
        1 / (RARE * (1 - RARE)) - 3,
        lambda rng, n, d: ((rng.random((n, d)) < RARE) - RARE) / np.sqrt(RARE * (1 - RARE)),
    ),
}
"""Each law's largest kurtosis, and rows with identity covariance."""

SPECTRA = {
    "5 equal": np.ones(5),
    "5 equal, in 100 columns": np.r_[np.full(5, 1.0), np.full(95, 1e-6)],
    "0.8^i, 50 columns": 0.8 ** np.arange(50),
    "1/i, 83 columns": 1 / np.arange(1, 84),
    "1 and 99 of 0.04": np.r_[1, np.full(99, 4 / 99)],
}
"""All have a norm of 1 and a trace of 5."""


def trial(law: str, rows: int, seed: int) -> tuple[bool, bool, float, float]:
    """Whether any bound missed, whether it was called proved, the radius, and the true error."""
    kurtosis, draw = LAWS[law]
    X = 10 + draw(np.random.default_rng(seed), rows, len(VARIANCES)) * np.sqrt(VARIANCES)
    estimator = list(ESTIMATORS)[seed % len(ESTIMATORS)]
    pca = RobustPCA((1, 3) if seed % 2 else 1, estimator=estimator).fit(X)
    certificate, G = pca.certificate(X, kurtosis, CONFIDENCE), np.diag(VARIANCES)

    count, ramp = pca.n_components_, pca.cut_.filter
    fitted_map = pca.components_.T * pca.component_weights_ @ pca.components_
    moved = fitted_map - np.diag(np.arange(len(G)) < count if ramp is None else ramp(VARIANCES))
    error = RobustCovariance(estimator=estimator).fit(X).covariance_ - G
    (lower, upper), energy = certificate.variances.T, certificate.energy
    held = (
        np.linalg.norm(error, 2) <= certificate.radius
        and np.linalg.norm(error) <= certificate.hs_radius
        and np.all((lower <= VARIANCES[:count]) & (VARIANCES[:count] <= upper))
        and np.linalg.norm(moved, 2) <= certificate.projection + 1e-12
        and np.linalg.norm(moved) <= certificate.hs_projection + 1e-12
        and energy.lower <= np.trace(fitted_map @ G @ fitted_map) <= energy.upper
    )
    return not held, certificate.proved, certificate.radius, np.linalg.norm(error, 2)


def miss_rates(trials: int) -> bool:
    print(
        header("Law", "Kurtosis", "Rows", "Missed", "Called proved", "Median radius", "95% error")
    )
    met = True
    for law, (kurtosis, _) in LAWS.items():
        for rows in (1000, 10_000):
            missed, proved, radii, errors = np.array([trial(law, rows, s) for s in range(trials)]).T
            met &= missed.mean() <= 1 - CONFIDENCE
            sizes = f"{np.median(radii):.2f}", f"{np.quantile(errors, CONFIDENCE):.3f}"
            counts = f"{missed.sum():.0f} of {trials}", f"{proved.mean():.1%}"
            print(row(law, f"{kurtosis:.3g}", f"{rows:,}", *counts, *sizes), flush=True)
    return met


def radii(repeats: int = 3) -> bool:
    print(header("Variances", "Radius", "Of which the fit's distance", "With kurtosis=None"))
    met = True
    for name, variances in SPECTRA.items():
        found = []
        for rng in map(np.random.default_rng, range(repeats)):
            X = 10 + rng.standard_normal((100_000, len(variances))) * np.sqrt(variances)
            pca = RobustPCA().fit(X)
            given = pca.certificate(X, kurtosis=3)
            found.append((given.radius, given.distance, pca.certificate(X).radius))
        met &= max(found)[0] <= RADIUS_TARGET
        print(row(name, *(f"{value:.3f}" for value in max(found))), flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.certificates", description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="samples for each law and size")
    trials = parser.parse_args().trials
    warnings.simplefilter("ignore", SetAsideWarning)
    print(f"{versions([])}\n\nGiven the true kurtosis, with the estimators in rotation:\n")
    covered = miss_rates(trials)
    print("\nThe default at 100,000 Gaussian rows, the largest of three samples:\n")
    return int(not (radii() and covered))


if __name__ == "__main__":
    sys.exit(main())
