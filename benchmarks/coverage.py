"""How often nominal 95% error bars hold the truth, and how wide they are.

    python -m benchmarks.coverage [PATTERN] [--trials 500] [--rows 1000] [--columns 20]

The width is the mean bar over the ideal one: the central 95% of the fitted variances over all
trials, or the 95% quantile of the true subspace angle. The exit status is 1 if a target is missed.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from scipy.signal import lfilter

from benchmarks.accuracy.cases import RANK, tuning_laws
from steadypca import RobustPCA, principal_angles

INDEPENDENT, DEPENDENT, WIDEST = 0.92, 0.90, 2.0
WARM_UP = 300

Draw = Callable[[np.random.Generator, int], np.ndarray]


def autoregressive(rng: np.random.Generator, rows: int, columns: int, phi: float) -> np.ndarray:
    shocks = rng.standard_normal((WARM_UP + rows, columns))
    return lfilter([(1 - phi**2) ** 0.5], [1, -phi], shocks, axis=0)[WARM_UP:]


def garch(rng: np.random.Generator, rows: int, columns: int, alpha=0.1, beta=0.85) -> np.ndarray:
    """Independent GARCH(1, 1) series of unit variance."""
    series, variance = rng.standard_normal((WARM_UP + rows, columns)), np.ones(columns)
    for row in series:
        row *= np.sqrt(variance)
        variance = 1 - alpha - beta + alpha * row**2 + beta * variance
    return series[WARM_UP:]


def laws(columns: int) -> Iterator[tuple[str, Draw, np.ndarray, float]]:
    """Each law's name, draw, covariance and target."""
    known = tuning_laws(columns)
    del known["Student-t(3)"]  # It has no fourth moment.
    for name, law in known.items():
        yield name, law.draw, law.covariance, INDEPENDENT
    covariance = known["Gaussian"].covariance
    variances, axes = np.linalg.eigh(covariance)
    root = (axes * np.sqrt(variances)).T
    series = {
        "AR(1), 0.5": lambda rng, n: autoregressive(rng, n, columns, 0.5),
        "AR(1), 0.9": lambda rng, n: autoregressive(rng, n, columns, 0.9),
        "GARCH, by factor": lambda rng, n: garch(rng, n, columns),
        "GARCH, shared": lambda rng, n: (
            np.abs(garch(rng, n, 1)) * rng.standard_normal((n, columns))
        ),
    }
    for name, white in series.items():
        yield name, lambda rng, n, white=white: white(rng, n) @ root, covariance, DEPENDENT


def trial(X: np.ndarray, variances: np.ndarray, axes: np.ndarray, estimator: str) -> dict:
    pca = RobustPCA(RANK, estimator=estimator).fit(X)
    bars = pca.uncertainty(X)
    truth = axes * np.sign(np.vecdot(axes, pca.components_))[:, None]
    angle = principal_angles(pca.components_.T, axes.T)[-1]

    def holds(ends: np.ndarray, value: np.ndarray) -> np.ndarray:
        return (ends[..., 0] <= value) & (value <= ends[..., 1])

    return {
        "variances": holds(bars.variances, variances[:RANK]),
        "shares": holds(bars.shares, variances[:RANK] / variances.sum()),
        "loadings": holds(bars.loadings, truth).mean(axis=1),
        "subspace": [angle <= bars.subspace_angle],
        "fitted": pca.explained_variance_,
        "width": np.diff(bars.variances)[:, 0],
        "angle": angle,
        "bound": bars.subspace_angle,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="")
    for name, default in {"trials": 500, "rows": 1000, "columns": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--estimator", default="adaptive")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)

    print("| Law | Variances | Shares | Loadings | Subspace | Width: variances | Width: subspace |")
    print("| --- " * 7 + "|")
    missed = False
    for name, draw, covariance, target in laws(options.columns):
        if options.pattern.lower() not in name.lower():
            continue
        variances, axes = np.linalg.eigh(covariance)
        truth = variances[::-1], axes.T[::-1][:RANK]
        samples = (draw(np.random.default_rng(s), options.rows) for s in range(options.trials))
        trials = [trial(X, *truth, options.estimator) for X in samples]
        results = {key: np.array([each[key] for each in trials]) for key in trials[0]}
        covered = [results[key].mean() for key in ("variances", "shares", "loadings", "subspace")]
        ideal = np.diff(np.quantile(results["fitted"], [0.025, 0.975], axis=0), axis=0)[0]
        widths = [
            (results["width"].mean(axis=0) / ideal).mean(),
            results["bound"].mean() / np.quantile(results["angle"], 0.95),
        ]
        missed |= min(covered) < target or max(widths) > WIDEST
        cells = [f"{share:.1%}" for share in covered] + [f"{width:.2f}" for width in widths]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
