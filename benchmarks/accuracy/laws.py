"""Laws whose mean and covariance are known exactly, and ways to build one from another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Law:
    """`draw(rng, n)` gives n rows."""

    draw: Callable[[np.random.Generator, int], np.ndarray]
    mean: np.ndarray
    covariance: np.ndarray

    @property
    def second_moment(self) -> np.ndarray:
        return self.covariance + np.outer(self.mean, self.mean)

    def mapped(self, matrix: np.ndarray) -> "Law":
        """The law of x @ matrix."""
        covariance = matrix.T @ self.covariance @ matrix
        return Law(lambda rng, n: self.draw(rng, n) @ matrix, self.mean @ matrix, covariance)

    def __add__(self, other: "Law") -> "Law":
        """The sum of independent rows."""
        return Law(
            lambda rng, n: self.draw(rng, n) + other.draw(rng, n),
            self.mean + other.mean,
            self.covariance + other.covariance,
        )

    def __mul__(self, other: "Law") -> "Law":
        """The product of independent rows, cell by cell. A law with one column scales the row."""
        mean = self.mean * other.mean
        covariance = self.second_moment * other.second_moment - np.outer(mean, mean)
        return Law(lambda rng, n: self.draw(rng, n) * other.draw(rng, n), mean, covariance)


def independent(cell, columns: int) -> Law:
    """Independent cells from a frozen SciPy distribution, whose parameters may vary by column."""
    ones = np.ones(columns)
    return Law(
        lambda rng, n: cell.rvs((n, columns), random_state=rng).astype(float),
        cell.mean() * ones,
        np.diag(cell.var() * ones),
    )


def standard(cell, columns: int) -> Law:
    """Independent cells, moved to mean 0 and variance 1."""
    law, mean, deviation = independent(cell, columns), cell.mean(), cell.std()
    return Law(lambda rng, n: (law.draw(rng, n) - mean) / deviation, 0 * law.mean, np.eye(columns))


def point(place: np.ndarray) -> Law:
    return Law(lambda rng, n: np.tile(place, (n, 1)), place, np.zeros((len(place),) * 2))


def noise(columns: int, deviation: float = 1.0) -> Law:
    return independent(stats.norm(scale=deviation), columns)


def gaussian(root: np.ndarray) -> Law:
    """With covariance root' root."""
    return noise(len(root)).mapped(root)


def student(root: np.ndarray, degrees: float) -> Law:
    """Elliptical Student-t, with covariance root' root."""
    law = gaussian(root)

    def draw(rng, n):
        return law.draw(rng, n) * np.sqrt((degrees - 2) / rng.chisquare(degrees, (n, 1)))

    return Law(draw, law.mean, law.covariance)


def lognormal(log_covariance: np.ndarray) -> Law:
    logs = gaussian(np.linalg.cholesky(log_covariance).T)
    mean = np.exp(log_covariance.diagonal() / 2)
    covariance = np.outer(mean, mean) * np.expm1(log_covariance)
    return Law(lambda rng, n: np.exp(logs.draw(rng, n)), mean, covariance)


def dirichlet(concentrations: np.ndarray) -> Law:
    mean = concentrations / concentrations.sum()
    covariance = (np.diag(mean) - np.outer(mean, mean)) / (concentrations.sum() + 1)
    return Law(lambda rng, n: rng.dirichlet(concentrations, n), mean, covariance)


def poisson(rates: Law) -> Law:
    covariance = rates.covariance + np.diag(rates.mean)
    return Law(lambda rng, n: rng.poisson(rates.draw(rng, n)).astype(float), rates.mean, covariance)


def mixture(shares: Sequence[float], parts: Sequence[Law]) -> Law:
    mean = np.average([part.mean for part in parts], axis=0, weights=shares)
    second = np.average([part.second_moment for part in parts], axis=0, weights=shares)

    def draw(rng, n):
        counts = rng.multinomial(n, shares)
        rows = [part.draw(rng, count) for part, count in zip(parts, counts, strict=True)]
        return rng.permutation(np.vstack(rows))

    return Law(draw, mean, second - np.outer(mean, mean))


def spoiled(law: Law, errors: Law, count: Callable[[int], int]) -> Law:
    """`count(n)` rows are replaced by errors, which the true covariance leaves out."""

    def draw(rng, n):
        return np.vstack([errors.draw(rng, count(n)), law.draw(rng, n - count(n))])

    return Law(draw, law.mean, law.covariance)


def population(table: np.ndarray) -> Law:
    """Rows drawn with replacement from a table, whose varying columns are standardised."""
    table = stats.zscore(table[:, np.ptp(table, axis=0) > 0])
    return Law(lambda rng, n: rng.choice(table, n), table.mean(axis=0), np.cov(table.T, bias=True))


def rotation(columns: int, seed: int) -> np.ndarray:
    """Random orthonormal rows."""
    return stats.ortho_group.rvs(columns, random_state=seed)
