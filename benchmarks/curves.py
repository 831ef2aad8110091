"""What gaps and wild readings do to functional PCA: `python -m benchmarks.curves [FILE]`.

FILE is a CSV table of curves on an even grid. Each of its readings in turn is multiplied by 30.
"""

import sys
import warnings

import numpy as np

from benchmarks.markdown import header, row
from steadypca import RobustFunctionalPCA, SetAsideWarning, principal_angles

GRID, SAMPLES = np.linspace(0, 1, 51), 20
THREE, BROWNIAN = np.array([4, 1, 0.4]), 1 / (np.pi * (np.arange(200) + 0.5)) ** 2

# The name, the variances, the curves, a curve's mean number of readings, the noise's deviation.
CASES = [
    ("three sines", THREE, 500, 10, 0.5),
    ("three sines", THREE, 500, 4, 0.5),
    ("three sines", THREE, 100, 4, 0.5),
    ("three sines", THREE, 500, 2, 0.5),
    ("Brownian motion", BROWNIAN, 200, 30, 0),
    ("Brownian motion", BROWNIAN, 500, 5, 0),
]


def curve(scores: np.ndarray, times: np.ndarray) -> np.ndarray:
    sines = 2**0.5 * np.sin(np.outer(np.arange(scores.shape[-1]) + 0.5, np.pi * times))
    return scores @ sines + 3 * np.cos(5 * times)


def turn(first: RobustFunctionalPCA, second: RobustFunctionalPCA) -> float:
    """The angle between the first eigenfunctions, in degrees."""
    return np.degrees(principal_angles(first.components_[:1].T, second.components_[:1].T)[0])


def visits(variances: np.ndarray, count: int, readings: int, noise: float, seed: int) -> list:
    """The variances over those of the whole, noiseless curves, and the turn."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(count, len(variances))) * np.sqrt(variances)
    times = map(rng.random, 1 + rng.poisson(readings - 1, count))
    X = [(t, rng.normal(curve(z, t), noise)) for z, t in zip(scores, times, strict=True)]
    whole, pca = (RobustFunctionalPCA(3, grid=GRID).fit(Y) for Y in (curve(scores, GRID), X))
    return [*pca.explained_variance_ / whole.explained_variance_, turn(pca, whole)]


def spikes(X: np.ndarray, estimator: str) -> np.ndarray:
    def fit(factors: np.ndarray | float) -> RobustFunctionalPCA:
        return RobustFunctionalPCA(estimator=estimator).fit(X * factors)

    clean, cells = fit(1), np.arange(X.size).reshape(X.shape)
    return np.array([turn(fit(np.where(cells == cell, 30, 1)), clean) for cell in cells.flat])


def main() -> None:
    warnings.simplefilter("ignore", SetAsideWarning)
    print(header("Curves", "Number", "Readings each", "Noise", "Variance 1", "2", "3", "Turn"))
    for name, *case in CASES:
        *ratios, angle = np.mean([visits(*case, seed) for seed in range(SAMPLES)], axis=0)
        print(row(name, *case[1:], *(f"{ratio:.2f}" for ratio in ratios), f"{angle:.1f}°"))
    for path in sys.argv[1:]:
        for estimator in ("adaptive", "empirical"):
            turns = spikes(np.loadtxt(path, delimiter=",", skiprows=1), estimator)
            print(
                f"{estimator}: median {np.median(turns):.2f}°, largest {turns.max():.2f}°, "
                f"{np.mean(turns > 3):.0%} of {len(turns)} over 3°"
            )


if __name__ == "__main__":
    main()
