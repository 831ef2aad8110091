"""How far cuts move between independent samples, and how often "auto" finds a planted rank.

    python -m benchmarks.stability [--trials 40] [TABLE.csv:ROWS:R:S[:scale] ...]

A table is treated as a population, and is fitted with the soft cut (R, S) on samples of ROWS rows.
"""

import argparse
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy.laws import Law, gaussian, population, student
from steadypca import RobustPCA

GAPLESS = [  # rows, columns, power of the spectrum, degrees of freedom
    (500, 20, 1, None),
    (2000, 100, 0.5, None),
    (20_000, 30, 1, None),
    (1000, 40, 1, 4),
    (500, 60, 1.5, 4),
    (5000, 30, 0.5, 5),
    (100, 200, 1, 5),
]
PLANTED = [(500, 20, [16, 10, 6]), (1000, 30, [4, 3, 2.5, 2]), (60, 200, [100, 60, 30])]


def law(variances, degrees) -> Law:
    root = np.diag(np.sqrt(variances))
    return student(root, degrees) if degrees else gaussian(root)


def fits(source: Law, rows: int, trials: int, *cut, **options) -> list[RobustPCA]:
    samples = (source.draw(np.random.default_rng(seed), rows) for seed in range(trials))
    return [RobustPCA(*cut, **options).fit(X) for X in samples]


def maps(models: list[RobustPCA]) -> list[np.ndarray]:
    return [m.components_.T * m.component_weights_ @ m.components_ for m in models]


def movement(matrices: list[np.ndarray]) -> float:
    return np.mean([np.linalg.norm(a - b, 2) for a, b in pairwise(matrices)])


def against_hard(source: Law, rows: int, trials: int, cut: tuple[int, int]) -> str:
    """The soft cut against the fewest classical components that keep as much true variance."""

    def kept(matrices: list[np.ndarray]) -> float:
        return np.mean([np.trace(W @ source.covariance @ W) for W in matrices])

    soft = maps(fits(source, rows, trials, cut))
    axes = [m.components_ for m in fits(source, rows, trials, cut[1], estimator="empirical")]
    candidates = ([V[:k].T @ V[:k] for V in axes] for k in range(1, cut[1] + 1))
    hard = next(each for each in candidates if kept(each) >= kept(soft))
    return f"{movement(soft):.2f} | {movement(hard):.2f} | {movement(hard) / movement(soft):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--trials", type=int, default=40)
    options = parser.parse_args()
    trials = options.trials
    warnings.simplefilter("ignore", UserWarning)

    print("| Rows | Cut | Soft | Classical | Ratio | Auto | Predicted |\n" + "| --- " * 7 + "|")
    cases = [
        (
            f"{n:,} x {d}, j^-{power}, {f't({nu})' if nu else 'Gaussian'}",
            law(np.arange(1.0, d + 1) ** -power, nu),
            n,
            (3, 10),
        )
        for n, d, power, nu in GAPLESS
    ]
    for text in options.tables:
        path, rows, full, last, *scale = text.split(":")
        table = pd.read_csv(path).select_dtypes("number").dropna().to_numpy(float)
        source = population(table)
        source = source if scale else source.mapped(np.diag(table.std(axis=0)))
        cases.append(
            (f"{int(rows):,} of {Path(path).stem}", source, int(rows), (int(full), int(last)))
        )
    for name, source, rows, cut in cases:
        auto = fits(source, rows, trials)
        predicted = np.mean([model.cut_.movement for model in auto])
        soft = against_hard(source, rows, trials, cut)
        print(f"| {name} | {cut} | {soft} | {movement(maps(auto)):.2f} | {predicted:.2f} |")

    print(
        "\n| Rows | Variances over a floor of 1 | Rank found | None in noise |\n"
        + "| --- " * 4
        + "|"
    )
    for n, d, spikes in PLANTED:
        for nu in (None, 4):
            signal = fits(law(np.r_[spikes, np.ones(d - len(spikes))], nu), n, 5 * trials)
            found = np.mean([m.component_weights_.tolist() == [1] * len(spikes) for m in signal])
            noise = fits(law(np.ones(d), nu), n, 5 * trials)
            silent = np.mean(["none is real" in m.cut_.reason for m in noise])
            name = f"{n:,} x {d}, {f't({nu})' if nu else 'Gaussian'}"
            print(f"| {name} | {', '.join(map(str, spikes))} | {found:.1%} | {silent:.1%} |")


if __name__ == "__main__":
    main()
