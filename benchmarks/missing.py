"""How far a quarter of missing cells moves the three leading variances of the default fit."""

import numpy as np

from steadypca import RobustPCA

SHAPES = [(20_000, 50), (1_000, 20), (300, 1_000)]
SPECTRA = {
    "5 factors over noise": lambda d: np.r_[d / 2.0 ** np.arange(5), np.zeros(d - 5)] + 1,
    "variances 1/j": lambda d: 1 / np.arange(1, d + 1),
    "variances 1/sqrt(j)": lambda d: np.arange(1, d + 1) ** -0.5,
}
REPEATS = 8


def changes(rows: int, variances: np.ndarray, heavy: bool, seed: int) -> np.ndarray:
    rng, columns = np.random.default_rng(seed), len(variances)
    axes = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    X = rng.normal(size=(rows, columns)) * np.sqrt(variances) @ axes
    if heavy:
        X /= np.sqrt(rng.chisquare(4, (rows, 1)))
    incomplete = np.where(rng.random(X.shape) < 0.25, np.nan, X)
    before, after = (RobustPCA(3).fit(table).explained_variance_ for table in (X, incomplete))
    return after / before - 1


def main() -> None:
    print("| Table | Spectrum | Gaussian | Student-t(4) |\n| --- | --- | --- | --- |")
    for rows, columns in SHAPES:
        for name, spectrum in SPECTRA.items():
            cells = [f"{rows:,} x {columns:,}", name]
            for heavy in (False, True):
                found = [changes(rows, spectrum(columns), heavy, seed) for seed in range(REPEATS)]
                cells.append(f"{np.mean(found):+.1%}, worst {np.abs(found).max():.1%}")
            print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
