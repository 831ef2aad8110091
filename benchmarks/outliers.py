"""What the outlier detector flags in clean tables, and what it finds of planted groups."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy.cases import held_out_laws, tables, tuning_laws
from benchmarks.markdown import header, row
from benchmarks.speed.case import Stage
from benchmarks.speed.cases.large import topics
from steadypca import PCAOutlierDetector, RobustPCA

ROWS, COLUMNS, COMPONENTS, SEEDS = 1000, 20, (2, 5), 3

BULKS = ("Gaussian", "Student-t(3)", "lognormal", "overdispersed counts", "equal clusters")


def unplanted(laws: dict, folder: Path | None) -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    for title, law in laws.items():
        yield title, law.draw(rng, ROWS)
    levels = [np.eye(k)[rng.choice(k, ROWS, p=rng.dirichlet(np.ones(k)))] for k in (3, 5, 8, 12)]
    yield "one-hot columns", np.hstack(levels)
    yield "sparse topics", topics(Stage(None, quick=True))
    yield from tables(folder)


def shares(X: np.ndarray, pca: RobustPCA) -> str:
    """The largest shares masked and flagged, over the numbers of components."""
    found = []
    for count in COMPONENTS:
        detector = PCAOutlierDetector(min(count, X.shape[1] - 1), pca=pca)
        flagged = detector.fit_predict(X) == -1
        found.append([np.mean(detector.pca_.row_weights_ == 0), flagged.mean()])
    return "{:.1%} / {:.1%}".format(*np.max(found, axis=0))


def power(law, share: float, *, tight: bool) -> str:
    """Of the planted rows, the shares masked and flagged; of the others, the share flagged."""
    count, found = int(share * ROWS), []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        X = law.draw(rng, ROWS).astype(float)
        radius = np.sqrt(X.var(axis=0).sum())
        noise = rng.normal(size=(count + 1, COLUMNS)) * radius / np.sqrt(COLUMNS)
        X[:count] = X.mean(axis=0) + (5 * noise[0] + 0.1 * noise[1:] if tight else 10 * noise[1:])
        detector = PCAOutlierDetector(2)
        flagged, masked = detector.fit_predict(X) == -1, detector.pca_.row_weights_ == 0
        found.append([masked[:count].mean(), flagged[:count].mean(), flagged[count:].mean()])
    return "{:.0%} / {:.0%} / {:.1%}".format(*np.mean(found, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="a folder of further CSV files")
    laws = tuning_laws(COLUMNS) | held_out_laws(COLUMNS)

    print(header("Masked / flagged", "Raw", "Scaled"))
    for title, X in unplanted(laws, parser.parse_args().tables):
        print(row(title, *(shares(X, RobustPCA(scale=scale)) for scale in (False, True))))

    plants = [(share, tight) for tight in (True, False) for share in (0.05, 0.35)]
    titles = [f"{share:.0%} {'tight' if tight else 'diffuse'}" for share, tight in plants]
    print("\n" + header("Masked / found / false", *titles))
    for title in BULKS:
        print(row(title, *(power(laws[title], share, tight=tight) for share, tight in plants)))


if __name__ == "__main__":
    main()
