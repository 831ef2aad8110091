"""Error bars from the groups' influence. See docs/error-bars.md for how they are calibrated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from steadypca.arrays import Array
from steadypca.covariance import Estimate
from steadypca.inference.influence import Influence

DRAWS = 400
DRAW_CELLS = 4_000_000
"""Draws are made in batches of so many numbers."""

SKEW_ROOM = 2.25
"""Standard errors added above a variance for each unit of skewness in its estimate. Edgeworth's
expansion asks for 1.45, but a sample that lacks the far rows also understates their skewness."""

LEAST_GAP = 0.2
"""The share of a gap that a draw must leave. Gaps that may close altogether are ties."""

HIDDEN_BIAS = 0.6
"""A bias of the axes may hide in the noise. Loadings allow for up to this multiple of their bar."""


@dataclass(frozen=True)
class Resampler:
    """Bars for the k leading components, in the coordinates and units of the estimate."""

    estimate: Estimate
    influence: Influence
    confidence: float
    seed: int

    @property
    def _count(self) -> int:
        return self.influence.products.shape[1]

    @cached_property
    def _quantile(self) -> float:
        """Student's, as the noise is itself estimated from the groups."""
        freedom = max(len(self.influence.raw) - 1, 1)
        return float(special.stdtrit(freedom, (1 + self.confidence) / 2))

    @cached_property
    def _widening(self) -> float:
        """What Gaussian draws under frozen weights leave out."""
        tuning = self.estimate.tuning
        # The weights follow the axes, which feeds part of an error back into the estimate.
        feedback = tuning.get("tempering", 0) * 2 / (tuning.get("dimension", 0) + 2)
        return (1 + feedback) * self._quantile / float(special.ndtri((1 + self.confidence) / 2))

    @cached_property
    def _entries(self) -> tuple[Array, Array]:
        """Each group's (g, k, j) entries in the eigenbasis, and the (g, k, d) part outside it."""
        axes, products = self.estimate.spectrum.axes, self.influence.products
        entries = products @ axes.T
        if self.estimate.weighted.is_complete and len(axes) == len(self.estimate.weighted.axes):
            return entries, products[..., :0]
        return entries, products - entries @ axes

    @cached_property
    def _gaps(self) -> tuple[Array, Array]:
        """The (k, j) gaps between eigenvalues, and the (k, j) standard errors of the entries."""
        eigenvalues = self.estimate.weighted.variances[: len(self.estimate.spectrum.axes)]
        errors = np.linalg.norm(self._entries[0], axis=0) * self._widening
        return eigenvalues[: self._count, None] - eigenvalues, errors

    @cached_property
    def clusters(self) -> Array:
        """For the k components and the next, a label that neighbours share if they are tied.

        The observed gap between two equal eigenvalues is twice the length of two Gaussian entries.
        """
        gaps, errors = (np.diagonal(x, 1) for x in self._gaps)
        # Judged by their ratio: a loud stretch that swells a far larger one cannot close the gap.
        shakes, sizes = self.influence.eigenvalues, self.estimate.weighted.variances
        upper, lower = sizes[: len(gaps)], sizes[1 : len(gaps) + 1]
        relative = (shakes[:, :-1] * lower - shakes[:, 1:] * upper) * 2 / (upper + lower)
        spread = np.linalg.norm(relative, axis=0) * self._widening
        # Along the diagonal only a closing gap matters, which is a one-sided question.
        both, along = -2 * np.log1p(-self.confidence), max(special.ndtri(self.confidence), 0) ** 2
        limit = np.sqrt(along * spread**2 + (both - along) * 4 * errors**2)
        apart = np.append(gaps > limit, True)[: self._count]
        return np.append(0, np.cumsum(apart))

    def ties(self) -> list[tuple[int, ...]]:
        """The `clusters` of more than one component."""
        groups = (np.flatnonzero(self.clusters == label) for label in np.unique(self.clusters))
        return [tuple(group.tolist()) for group in groups if len(group) > 1]

    @property
    def _labels(self) -> Array:
        """`clusters` for all axes. A tie across the cut may reach any of the later ones."""
        return self.clusters[np.minimum(np.arange(len(self.estimate.spectrum.axes)), self._count)]

    def variances(self) -> Array:
        fitted = self.estimate.spectrum.variances[: self.influence.raw.shape[1] - 1]
        raw = self.influence.raw_variances[:-1]
        return self._bars(fitted, raw, self.influence.light[:, :-1], self.influence.raw[:, :-1])

    def shares(self) -> Array:
        spectrum, influence = self.estimate.spectrum, self.influence
        fitted = spectrum.variances[: influence.raw.shape[1] - 1] / spectrum.trace
        raw = influence.raw_variances[:-1] / influence.raw_variances[-1]
        light = (influence.light[:, :-1] - fitted * influence.light[:, -1:]) / spectrum.trace
        plain = (influence.raw[:, :-1] - raw * influence.raw[:, -1:]) / influence.raw_variances[-1]
        return np.minimum(self._bars(fitted, raw, light, plain), 1)

    def _bars(self, fitted: Array, raw: Array, light: Array, plain: Array) -> Array:
        """(k, 2) bars that span both measurements, with more room on the side of the skew."""
        errors, raw_errors = np.linalg.norm(light, axis=0), np.linalg.norm(plain, axis=0)
        skews = ((plain / np.where(raw_errors > 0, raw_errors, 1)) ** 3).sum(axis=0)
        down, up = (self._quantile + SKEW_ROOM * np.maximum(sign * skews, 0) for sign in (-1, 1))
        lower = np.minimum(fitted, raw) * np.exp(-down * errors / fitted)
        upper = np.maximum(fitted, raw) * np.exp(np.minimum(up * errors / fitted, 2))
        upper = np.maximum(upper, raw + self._quantile * raw_errors)

        # Eigenvalues repel each other: to second order, by each entry's variance over its gap.
        gaps, entries = self._gaps
        pushes = entries**2 * gaps / (gaps**2 + entries**2 + np.finfo(float).tiny)
        # Among tied ones, the observed gaps are themselves that push, which halves this sum.
        labels = self._labels
        pushes = (pushes * (1 + (labels[: self._count, None] == labels))).sum(axis=1)
        pushes += np.square(self._entries[1]).sum(axis=(0, 2)) / self._outer_gaps
        pushes /= self.estimate.weighted.variances[: self._count]
        lower, upper = lower[: self._count], upper[: self._count]
        return np.column_stack(
            [lower * np.clip(1 - pushes, 0, 1), upper * np.maximum(1 - pushes, 1)]
        )

    @cached_property
    def _outer_gaps(self) -> Array:
        """From each component to the eigenvalues that were not solved for, at the least."""
        gaps, errors = self._gaps
        return np.maximum(gaps[:, -1], errors[:, -1] + np.finfo(float).tiny)

    def subspace_angle(self, count: int) -> float:
        """The largest principal angle between the `count` leading axes and the true ones."""
        entries, outside = (x[:, :count] for x in self._entries)
        if self.clusters[count - 1] == self.clusters[count]:
            return np.pi / 2
        gaps, shakes = self._gaps[0][:count, count:], self.influence.eigenvalues
        parts = np.concatenate([entries[..., count:], outside / self._outer_gaps[:count, None]], -1)
        if not parts.size:
            return 0.0
        tangents = []
        for draws in np.array_split(self._draws, 1 + DRAWS * parts[0].size // DRAW_CELLS):
            turns, moved = np.tensordot(draws, parts, 1), draws @ shakes
            if gaps.size:  # The gaps are uncertain too.
                closing = (moved[:, :count] - moved[:, count, None])[..., None]
                turns[..., : gaps.shape[1]] /= np.maximum(gaps - closing, gaps * LEAST_GAP)
            products = turns @ turns.mT if count <= turns.shape[2] else turns.mT @ turns
            tangents.append(np.linalg.eigvalsh(products)[:, -1] ** 0.5)
        return float(np.arctan(np.quantile(np.concatenate(tangents), self.confidence)))

    @cached_property
    def _draws(self) -> Array:
        shape = DRAWS, len(self.influence.raw)
        return self._widening * np.random.default_rng(self.seed).standard_normal(shape)

    def axis(self, number: int, lift: Callable[[Array], Array]) -> tuple[float, Array]:
        """A bound on one axis's angle to the true one, and (d, 2) bars on its lifted entries."""
        axes, (entries, outside) = self.estimate.spectrum.axes, self._entries
        tied = np.flatnonzero(self._labels == self.clusters[number])
        gaps, errors = (x[number] for x in self._gaps)
        rates = np.sign(gaps) / np.maximum(np.abs(gaps), errors + np.finfo(float).tiny)
        rates[tied] = 0
        turns = (entries[:, number] * rates) @ axes
        if outside.size:
            turns += outside[:, number] / self._outer_gaps[number]
        squares = np.vecdot(np.linalg.multi_dot([self._draws, turns, turns.T]), self._draws)
        angle = float(np.arctan(np.quantile(squares, self.confidence) ** 0.5))

        slant = self.influence.slant[number]
        bias = (axes @ slant * rates) @ axes
        bias += (slant - axes @ slant @ axes) / self._outer_gaps[number] if outside.size else 0
        trust = self.influence.slant_trust[number]
        angle = min(angle + float(trust * np.linalg.norm(bias)), np.pi / 2)

        lifted = lift(axes[tied])
        room = np.linalg.norm(lift(turns), axis=0) * self._widening
        room *= special.ndtri((1 + self.confidence) / 2)
        if len(tied) > 1:  # Any direction among the tied axes may be the true one.
            reach = np.linalg.norm(lifted, axis=0) + room
            return np.pi / 2, np.column_stack([-reach, reach])
        # The true axis is this one times the cosine of their angle, plus a turn.
        ends = np.sort(np.column_stack([lifted[0], lifted[0] * np.cos(angle)]))
        bias = lift(bias[None])[0]
        allowed = np.maximum(trust * np.abs(bias), HIDDEN_BIAS * room)
        ends += np.sort(np.clip(bias, -allowed, allowed)[:, None] * [0, 1])
        return angle, ends + room[:, None] * [-1, 1]
