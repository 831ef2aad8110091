"""Random pairs of non-negative operators, with ties, zero gaps and null directions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from steadypca import bounds

SLACK = 1e-9
"""Rounding in `eigh`, for operators of size about 1 whose gaps are 0 or above 1e-5."""


@dataclass
class Operator:
    values: np.ndarray
    axes: np.ndarray

    @classmethod
    def positive_part(cls, matrix):
        values, axes = np.linalg.eigh(matrix)
        return cls(np.maximum(values[::-1], 0), axes[:, ::-1])

    @cached_property
    def matrix(self):
        return self.weighted(self.values)

    @property
    def spectrum(self):
        return bounds.Eigenvalues(self.values, dimension=len(self.values))

    def weighted(self, weights):
        return self.axes * weights @ self.axes.T

    def cut(self, cut):
        """The projection on the top `cut` axes, or the function `cut` of the operator."""
        ranks = np.arange(len(self.values))
        return self.weighted(cut(self.values) if callable(cut) else ranks < cut)


@dataclass
class Case:
    fit: Operator
    truth: Operator
    rank: int
    rng: np.random.Generator

    @cached_property
    def error(self):
        return norms(self.fit.matrix - self.truth.matrix)

    def movement(self, cut):
        return norms(self.fit.cut(cut) - self.truth.cut(cut))

    def energy(self, cut):
        """E |f(Ĝ) X|² for a new row X."""
        return np.trace(self.fit.cut(cut) @ self.truth.matrix @ self.fit.cut(cut))

    def loss(self, cut):
        return self.truth.values[: self.rank].sum() - self.energy(cut)

    def ramp(self, smooth=False):
        """A ramp whose ends are often eigenvalues."""
        bottom = self.rng.choice([0, *self.fit.values, self.rng.uniform(0, 2)])
        tops = self.fit.values[self.fit.values > bottom + 1e-3]
        top = self.rng.choice([*tops, bottom + self.rng.uniform(0.01, 2)])
        return bounds.Ramp(float(top), float(bottom), smooth)

    def wave(self):
        """A Lipschitz function that is neither monotone nor zero at zero."""
        frequency, phase = self.rng.uniform(0.1, 8, 2)
        return bounds.LipschitzFunction(lambda t: abs(np.sin(frequency * t + phase)), frequency)

    def envelope(self):
        """A random alpha, and the least beta that goes with it."""
        alpha = self.rng.choice([0, 0.02, 0.3, 0.9])
        difference = self.fit.matrix - self.truth.matrix
        excess = [np.linalg.eigvalsh(s * difference - alpha * self.truth.matrix) for s in (1, -1)]
        return bounds.Envelope(float(alpha), float(np.max(excess, initial=0)) + 1e-14)


def norms(matrix):
    """Both norms, rounded up so that they are true bounds despite rounding."""
    return bounds.Norms(np.linalg.norm(matrix, 2) + 1e-14, np.linalg.norm(matrix) + 1e-14)


def holds(smaller, larger):
    return bool(np.all(np.asarray(smaller) <= np.asarray(larger) + SLACK))


def make_case(seed, size, shape, kind, strength):
    rng = np.random.default_rng(seed)
    values = {
        "tied": rng.integers(0, 4, size) / 1.0,
        "spread": rng.uniform(0, 3, size),
        "decaying": 3 * 0.3 ** np.arange(size),
    }[shape]
    first = Operator(np.sort(values)[::-1], np.linalg.qr(rng.standard_normal((size, size)))[0])
    rank = int(rng.integers(0, size + 1))
    noise = rng.standard_normal((size, size))
    if kind == "dense":
        change = noise + noise.T
    elif kind == "reflection":  # As large as its norm allows, in every direction.
        change = Operator(rng.choice([-1.0, 1.0], size), np.linalg.qr(noise)[0]).matrix
    elif kind == "relative":
        change = first.weighted(first.values**0.5) @ (noise + noise.T)
        change = change @ first.weighted(first.values**0.5)
    else:  # Across the cut, where it turns the projection most.
        x, y, angle = first.axes[:, rank - 1], first.axes[:, rank % size], rng.uniform(0, np.pi)
        change = np.sin(angle) * (np.outer(x, y) + np.outer(y, x))
        change += np.cos(angle) * (np.outer(y, y) - np.outer(x, x))
    change *= strength / max(np.linalg.norm(change, 2), 1e-3)
    second = Operator.positive_part(first.matrix + change)
    return Case(*((first, second) if rng.integers(2) else (second, first)), rank, rng)


def for_random_operators(test):
    cases = st.builds(
        make_case,
        st.integers(0, 2**32),
        st.integers(1, 7),
        st.sampled_from(["tied", "spread", "decaying"]),
        st.sampled_from(["across", "dense", "reflection", "relative"]),
        st.sampled_from([0.1, 0.0, 1e-3, 0.02, 0.3, 0.5, 1.0, 4.0]),
    )
    quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)
    return quick(given(case=cases)(test))
