"""How far a quarter of missing cells moves the three leading variances of the default fit.

Masks come in sets of four that remove each cell once, so most of their chance cancels in the mean.
Each mask is fitted under two seeds, whose difference shows the noise that the method adds.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy.cases import held_out_laws, tuning_laws
from benchmarks.accuracy.laws import gaussian, rotation, student
from steadypca import RobustPCA, SetAsideWarning

LAW_SHAPE = 3000, 30
DECAYING_SHAPES = [(20_000, 50), (1_000, 20), (300, 1_000)]


def changes(X: np.ndarray, scale: bool, sets: int) -> np.ndarray:
    """Relative to the complete fit, by mask, seed and component."""

    def variances(table: np.ndarray, seed: int) -> np.ndarray:
        return RobustPCA(3, scale=scale, random_state=seed).fit(table).explained_variance_

    found = []
    for first in range(0, 2 * sets, 2):
        quarters = np.random.default_rng(100 + first).integers(4, size=X.shape)
        complete = {seed: variances(X, seed) for seed in (first, first + 1)}
        for quarter in range(4):
            incomplete = np.where(quarters == quarter, np.nan, X)
            found.append([variances(incomplete, seed) / v - 1 for seed, v in complete.items()])
    return np.array(found)


def simulated() -> Iterator[tuple[str, np.ndarray, bool]]:
    rows, columns = LAW_SHAPE
    for title, law in (tuning_laws(columns) | held_out_laws(columns)).items():
        yield title, law.draw(np.random.default_rng(0), rows), False
    for rows, columns in DECAYING_SHAPES:
        root = np.arange(1, columns + 1)[:, None] ** -0.5 * rotation(columns, 0)
        for title, law in [("Gaussian", gaussian(root)), ("Student-t(4)", student(root, 4))]:
            yield f"spectrum 1/j, {title}", law.draw(np.random.default_rng(0), rows), False


def real(paths: list[Path]) -> Iterator[tuple[str, np.ndarray, bool]]:
    for path in paths:
        X = pd.read_csv(path).select_dtypes("number").dropna().to_numpy(float)
        yield path.stem, X, False
        yield f"{path.stem}, scaled", X, True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="CSV files, in place of the laws")
    parser.add_argument("--sets", type=int, default=3, help="of four masks each")
    options = parser.parse_args()
    warnings.simplefilter("ignore", SetAsideWarning)
    print("| Table | Shape | Bias, % | Chance, % | Added, % | Within 5% |\n" + "| --- " * 6 + "|")
    for title, X, scale in real(options.tables) if options.tables else simulated():
        found = 100 * changes(X, scale, options.sets)
        added = found.var(axis=1, ddof=1).mean()
        chance = max(found.mean(axis=1).var(axis=0).mean() - added / 2, 0)
        bias = ", ".join(f"{each:+.1f}" for each in found.mean(axis=(0, 1)))
        within = np.mean(np.abs(found).max(axis=2) < 5)
        print(
            f"| {title} | {len(X):,} x {X.shape[1]:,} | {bias} | {chance**0.5:.1f} | "
            f"{added**0.5:.1f} | {within:.0%} |"
        )


if __name__ == "__main__":
    main()
