"""Rows with frequencies, and their moments, which merge without loss."""

from dataclasses import dataclass

import numpy as np

from steadypca.arrays import Array


@dataclass(frozen=True)
class Moments:
    """The number of observations, their mean, and the sum of (x - mean) (x - mean)'."""

    count: float
    mean: Array
    squares: Array

    @classmethod
    def none(cls, columns: int) -> "Moments":
        return cls(0.0, np.zeros(columns), np.zeros((columns, columns)))

    def __add__(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        count, step = self.count + other.count, other.mean - self.mean
        squares = np.outer(step, step * (self.count / count * other.count))
        squares += self.squares
        squares += other.squares
        return Moments(count, self.mean + step * (other.count / count), squares)

    def about(self, centred: bool) -> Array:
        """The sum of squares about the mean, or about zero."""
        if centred:
            return self.squares
        return self.squares + self.count * np.outer(self.mean, self.mean)


@dataclass(frozen=True)
class Rows:
    """Dense rows, how many observations each is, and its weight in its stretch's own estimate."""

    values: Array
    frequencies: Array
    trust: Array

    @classmethod
    def none(cls, columns: int) -> "Rows":
        return cls(np.empty((0, columns)), np.empty(0), np.empty(0))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, chosen: Array | slice) -> "Rows":
        return Rows(self.values[chosen], self.frequencies[chosen], self.trust[chosen])

    def __add__(self, other: "Rows") -> "Rows":
        if not len(other):
            return self
        return Rows(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.frequencies, other.frequencies]),
            np.concatenate([self.trust, other.trust]),
        )

    def moments(self, weights: Array | float = 1.0) -> Moments:
        frequencies = self.frequencies * weights
        if not (count := float(frequencies.sum())):
            return Moments.none(self.values.shape[1])
        mean = frequencies @ self.values / count
        roots = self.values - mean
        roots *= np.sqrt(frequencies)[:, None]
        return Moments(count, mean, roots.T @ roots)
