"""The three groups of cases: laws used in tuning, laws held out from it, and real tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import datasets

from benchmarks.accuracy.laws import (
    Law,
    dirichlet,
    gaussian,
    independent,
    lognormal,
    mixture,
    noise,
    point,
    poisson,
    population,
    rotation,
    spoiled,
    standard,
    student,
)

TUNING, HELD_OUT, REAL = "Laws used in tuning", "Held-out laws", "Real tables"

RANK = 3
OTHER_RANKS = {"one factor": 1, "ten factors": 10, "spectrum 1/sqrt(j), Student-t(5)": 5}

WIDE_TUNING = ("Gaussian", "Student-t(3)", "lognormal", "three far rows")
WIDE_HELD_OUT = ("word counts", "unequal clusters", "binary", "zero cells", "ten factors")

BUNDLED = ("breast_cancer", "diabetes", "digits", "iris", "wine")


@dataclass(frozen=True)
class Case:
    group: str
    title: str
    law: Law
    rows: int
    rank: int = RANK

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.law.mean)

    @property
    def name(self) -> str:
        return "{} {}x{}".format(self.title, *self.shape)

    def samples(self, repeats: int) -> list[np.ndarray]:
        return [self.law.draw(np.random.default_rng(seed), self.rows) for seed in range(repeats)]


def tuning_laws(d: int) -> dict[str, Law]:
    """Three clear components over a noise floor, with each kind of far row in turn."""
    deviations = np.sqrt([16, 10, 6, 2, 1.2] + [0.5] * (d - 5))[:, None]
    axes = rotation(d, 0)
    root = deviations * axes
    bulk = gaussian(root)

    rng = np.random.default_rng(0)
    factors = rng.random((3, d)) ** 3
    factors[1] *= rng.choice([-1, 1], d)
    logs = factors.T @ factors + 0.3 * np.eye(d)
    scales = 0.7 / np.sqrt(logs.diagonal())
    return {
        "Gaussian": bulk,
        "Student-t(5)": student(root, 5),
        "Student-t(3)": student(root, 3),
        "mixed t(4.2) sources": standard(stats.t(4.2), d).mapped(rotation(d, 1) @ root),
        "lognormal": lognormal(logs * np.outer(scales, scales)),
        "rare cluster": mixture([0.96, 0.04], [bulk, bulk + point(16 * axes[7])]),
        "two regimes": mixture([0.9, 0.1], [bulk, gaussian(2.5 * deviations * rotation(d, 2))]),
        "noisy rows": mixture([0.95, 0.05], [bulk, noise(d, 12)]),
        "noisy cells": bulk + independent(stats.bernoulli(0.002), d) * noise(d, 40),
        "garbage rows": spoiled(bulk, noise(d, 300), lambda n: n // 100),
        "three far rows": spoiled(bulk, bulk + point(1e4 * axes[9]), lambda n: 3),
    }


def held_out_laws(d: int) -> dict[str, Law]:
    """Written after the constants were set, but in view for those of the checks."""
    rng = np.random.default_rng(1)
    axes, order = rotation(d, 3), np.arange(1, d + 1)

    def root(variances) -> np.ndarray:
        """The given leading variances over a floor of 1."""
        return np.sqrt(np.r_[variances, np.ones(d - len(variances))])[:, None] * axes

    def clusters(shares, distances, within: Law) -> Law:
        places = np.array(distances)[:, None] * axes[: len(shares)]
        return mixture(shares, [within + point(place) for place in places])

    spikes = root([30, 15, 8])
    profiles = rng.gamma(0.5, size=(3, d)) * [[3], [2], [1.5]]
    rates = independent(stats.gamma(0.7), 3).mapped(profiles)
    topics = dirichlet(np.full(4, 0.3)).mapped(rng.dirichlet(np.full(d, 0.3), 4))
    lengths = independent(stats.lognorm(0.8, scale=5 * d), 1)
    classes = [independent(stats.bernoulli(p), d) for p in rng.beta(0.5, 1.5, (4, d))]
    bursts = independent(stats.bernoulli(0.05), 3) * noise(3, 0.05**-0.5)
    volatile = independent(stats.lognorm(0.5), d) * noise(d)
    return {
        "overdispersed counts": poisson(rates),
        "word counts": poisson(topics * lengths),
        "equal clusters": clusters([0.25] * 4, [9, 8, 7, 6], noise(d)),
        "unequal clusters": clusters([0.7, 0.2, 0.08, 0.02], [0, 9, 12, 20], student(axes, 6)),
        "uniform": standard(stats.uniform(), d).mapped(spikes),
        "binary": mixture([0.4, 0.3, 0.2, 0.1], classes),
        "proportions": dirichlet(4 / order),
        "zero cells": rates * independent(stats.bernoulli(0.3), d),
        "zero rows": poisson(rates) * independent(stats.bernoulli(0.3), 1),
        "bursts": bursts.mapped(spikes[:3]) + noise(d),
        "separate volatilities": volatile.mapped(spikes),
        "skewed factors": standard(stats.expon(), d).mapped(spikes),
        "spectrum 1/j, Laplace": standard(stats.laplace(), d).mapped(root(d / order)),
        "spectrum 1/sqrt(j), Student-t(5)": student(root(np.sqrt(d / order)), 5),
        "one factor": student(root([8]), 4.5),
        "ten factors": student(root(np.geomspace(60, 8, 10)), 4.5),
    }


def tables(folder: Path | None) -> Iterator[tuple[str, np.ndarray]]:
    for name in BUNDLED:
        yield name, getattr(datasets, f"load_{name}")().data
    for path in sorted(folder.glob("*.csv")) if folder else ():
        table = pd.read_csv(path).select_dtypes("number").dropna()
        if np.count_nonzero(table.nunique() > 1) < 2:
            raise SystemExit(f"{path} needs two numeric columns that vary in its complete rows.")
        yield path.name, table.to_numpy(float)


def cases(folder: Path | None = None) -> Iterator[Case]:
    """`folder` holds further real tables, as CSV files with a header."""
    for group, laws, tall, wide, wide_titles in [
        (TUNING, tuning_laws, [(500, 20), (3000, 40), (300, 100)], (60, 300), WIDE_TUNING),
        (HELD_OUT, held_out_laws, [(250, 15), (1500, 50)], (80, 240), WIDE_HELD_OUT),
    ]:
        for rows, columns in [*tall, wide]:
            for title, law in laws(columns).items():
                if rows > columns or title in wide_titles:
                    yield Case(group, title, law, rows, OTHER_RANKS.get(title, RANK))
    for title, table in tables(folder):
        law = population(table)
        for rows in (200, 1000):
            yield Case(REAL, title, law, rows, min(RANK, len(law.mean) // 2))
