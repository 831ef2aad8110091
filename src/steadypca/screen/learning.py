"""EM for a factor model, on rows with missing cells."""

from collections import deque
from typing import NamedTuple

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample
from steadypca.screen.factors import FINE, FactorModel, split
from steadypca.screen.imputer import Imputer, Loudness, clip_lone, count_observed

MOST_FACTORS = 32
"""The time is proportional to this. What lies past it is drawn as each column's own noise."""

LEAST_OWN_SHARE = 1e-6
"""Of a column's variance, for its own noise: any less, and lengths lose their digits."""

LEAST_LEVEL = 0.01
"""The noise falls to no less than this share in one step. From 0, EM could not climb again."""

LEAST_NOISE = 1e-3
"""In spreads. A column that is constant in the subsample may yet vary in other rows."""

LONE_SPREADS = 3.0
"""A lone far cell is clipped at so many spreads times n^(1/4), as for a column's scale."""

ROWS_PER_LOUD_ROW = 5
"""A row counts less past n / (5 d) times the upper quintile of squared lengths, or their median.
Louder rows would each raise an eigenvalue above the noise; damping more would hide skew."""

QUIET_ERRORS, QUIET_SHARE = 3.0, 0.2
"""A quiet direction's eigenvalue is so many errors under the median one, where noise reaches two,
and is at most this share of it."""

SETTLED = 0.5
"""EM stops when its later steps would add up to so many standard errors of the first sample."""

STRICTER, MANY_COLUMNS = 2.5, 160
"""Means must settle this much further: they creep if other columns decide what is missing. So, by
degrees, must the correlations of many columns, of which the factors move only a small part."""

FLICKER = 4
"""Factors at the noise's edge come and go, so EM also stops if this many steps lead nowhere."""

GROWTH, WEAK = 1.04, 10.0
"""It goes on while the top eigenvalue grows by this factor, and is within so many of noise's."""

FALLING = 0.85
"""It also goes on while the noise shrinks by this factor. Near exact relations it is about 0.6."""

MOST_STEPS = 200


class _Rows(NamedTuple):
    """A block as EM needs it."""

    seen: Array
    missing: Array
    present: Array
    observed: Array
    weights: Array
    numbers: Index


class _Moments(NamedTuple):
    """What the rows are expected to show, in units of the last model's noise."""

    shift: Array
    variances: Array
    values: Array
    axes: Array
    aspect: float
    loudness: Loudness


def learn(samples: list[Sample], count: float, seed: int) -> Imputer:
    """Run EM on each sample in turn, to draw for the `count` rows that they were taken from.

    Their columns are about 0, in units of their spreads.
    """
    columns = samples[0].shape[1]
    stages = [_prepare(sample, samples[-1].count) for sample in samples]
    probes = np.random.default_rng(seed).standard_normal((min(MOST_FACTORS, columns), columns))
    imputer, top = _independent(stages[0]), 0.0
    if columns <= MOST_FACTORS:
        imputer = _with_relations(imputer.model, stages[0]) or imputer
    # Steps shrink by about the share of pairs of cells that the emptiest columns lack.
    observed = np.concatenate([rows.present for rows in stages[0]]).mean(axis=0).min()
    settled = SETTLED * observed**2 / samples[0].count ** 0.5
    for blocks in stages:
        path = deque([imputer.model], FLICKER)
        for _ in range(MOST_STEPS):
            before, moments = imputer.model, _expect(imputer, probes, blocks, seed)
            imputer = _maximise(before, moments, share=1)
            if len(probes) < columns:
                probes[: len(moments.axes)] = moments.axes
            last, top = top, moments.values.max(initial=0)
            # A weak factor barely moves the model while the probes are still turning towards it.
            emerging = GROWTH * last < top < WEAK * (1 + moments.aspect)
            # Nor do faint factors, which appear only as the noise around them falls.
            emerging |= np.median(imputer.model.noise / before.noise) < FALLING
            step = _distance(before, imputer.model)
            circling = len(path) == FLICKER and _distance(path[0], imputer.model) < 2 * step
            if not emerging and (step < settled or circling):
                break
            path.append(imputer.model)
    return _maximise(before, moments, share=min(samples[-1].count / count, 1))


def _prepare(sample: Sample, count: float) -> list[_Rows]:
    """Far cells and loud rows are curbed as for `count` rows, so all samples lead to one model."""
    limit, units = LONE_SPREADS * count**0.25, np.ones(sample.shape[1])

    def prepare(block: Block) -> tuple[list[_Rows], list[Array]]:
        seen, missing = split(np.array(block.values, order="C"))
        clip_lone(seen, units, limit)
        observed = count_observed(missing)
        sizes = np.vecdot(seen, seen) / np.maximum(observed, 1)
        return [_Rows(seen, missing, 1 - missing, observed, block.weights, block.rows)], [sizes]

    blocks, sizes = sample.reduce(prepare)
    median, upper = np.maximum(np.quantile(np.concatenate(sizes), [0.5, 0.8]), 0.1)
    level = max(upper * count / (ROWS_PER_LOUD_ROW * len(units)), median)
    return [
        rows._replace(weights=rows.weights * level / np.maximum(size, level))
        for rows, size in zip(blocks, sizes, strict=True)
    ]


def _independent(blocks: list[_Rows]) -> Imputer:
    """The start: each column's observed mean and variance."""
    counts = sum(rows.weights @ rows.present for rows in blocks) + np.finfo(float).tiny
    mean = np.sum([rows.weights @ rows.seen for rows in blocks], axis=0) / counts
    squares = sum(rows.weights @ rows.seen**2 for rows in blocks) / counts
    noise = np.sqrt(np.maximum(squares - mean**2, LEAST_NOISE**2))
    return Imputer(FactorModel(mean, noise, np.empty((0, len(mean))), np.empty(0)), Loudness())


def _with_relations(model: FactorModel, blocks: list[_Rows]) -> Imputer | None:
    """The pairwise covariance as a start, if it has a quiet direction. `model` has no factors.

    Shares and indicators add up to a constant. Only nearly complete rows show that, so EM would
    crawl towards it, and meanwhile lose variance.
    """
    seen, _, present, _, weights, _ = map(np.concatenate, zip(*blocks, strict=True))
    seen = (seen - model.mean) * present / model.noise
    seen *= np.sqrt(weights)[:, None]
    pairs = (present.T * weights) @ present + 1
    correlations, errors = seen.T @ seen / pairs, ((seen**2).T @ seen**2 + 1) / pairs**2
    np.fill_diagonal(correlations, 1)
    values, vectors = np.linalg.eigh(correlations)
    error, median = np.sqrt((errors.sum() - errors.trace()) / len(values)), np.median(values)
    if values[0] > min(median - QUIET_ERRORS * error, QUIET_SHARE * median):
        return None
    values = np.maximum(values, LEAST_LEVEL)
    noise = values[0] ** 0.5 * model.noise
    strengths, axes = values[1:] / values[0] - 1, vectors.T[1:]
    return Imputer(FactorModel(model.mean, noise, axes, strengths), Loudness())


def _expect(imputer: Imputer, probes: Array, blocks: list[_Rows], seed: int) -> _Moments:
    """The E step, and one step of subspace iteration from `probes` on its covariance."""
    model = imputer.model
    sums, squares, image = np.zeros_like(model.mean), np.zeros_like(model.mean), 0 * probes
    lengths, evenness, evidence = [], [], []
    for rows in blocks:
        seen = rows.seen - model.mean
        seen *= rows.present
        seen /= model.noise
        factors, length = model.condition(seen, rows.missing, FINE)
        louds = imputer.loudness(length, rows.observed)
        gains, odds = imputer.gains(factors, louds, rows.observed)
        evidence.append(odds)
        means = (factors * gains) @ model.loadings
        residuals = seen - means
        residuals *= residuals
        residuals *= rows.present
        whole = np.maximum(residuals.sum(axis=1), 1e-100)
        evenness.append(1 - np.vecdot(residuals, residuals) / whole**2)
        means *= rows.missing
        seen += means
        sums += rows.weights @ seen
        # Means and scatter enter apart, so that no noise comes from their products.
        scatter = model.scatter(rows.missing, rows.numbers, seed + 1, gains)
        scatter *= rows.missing
        for part, weights in [
            (seen, rows.weights),
            (scatter, rows.weights * louds),
        ]:
            image += (probes @ part.T * weights) @ part
            squares += weights @ np.square(part, out=part)
        lengths.append(length)

    weights = np.concatenate([rows.weights for rows in blocks])
    observed = np.concatenate([rows.observed for rows in blocks])
    total = weights.sum()
    shift = sums / total
    variances = np.maximum(squares / total - shift**2, 0)
    values, axes = _leading(probes, image / total - np.outer(probes @ shift, shift))

    length = np.concatenate(lengths)
    loudness = Loudness.of(
        weights * length, observed, np.concatenate(evenness), np.concatenate(evidence)
    )
    masses = weights * loudness(length, observed)
    aspect = np.count_nonzero(variances > LEAST_OWN_SHARE) * (masses @ masses) / masses.sum() ** 2
    aspect *= observed.mean() / len(shift)
    return _Moments(shift, variances, values, axes, aspect, loudness)


def _maximise(model: FactorModel, moments: _Moments, share: float) -> Imputer:
    """The M step, for rows of which this `share` went into the `moments`.

    With g columns per row, a factor of strength s shows as the eigenvalue (1 + s)(1 + g / s),
    and a new row has the variance (s^2 - g) / (s + g) along its axis. A row that helped to shape
    the axis finds its own noise there too, and must trust it less. Without these corrections,
    the noise of the observed cells is copied into the missing ones and inflates the variances.
    """
    level, variances = _noise_level(model, moments), moments.variances
    aspect = moments.aspect * level
    half = (moments.values / level - 1 - aspect) / 2
    real = half > aspect**0.5
    axes, true = moments.axes[real], half[real] + np.sqrt(np.maximum(half[real] ** 2 - aspect, 0))
    excess = level * np.maximum(true**2 - aspect, 0)
    own = np.maximum(variances - excess / (true + aspect) @ axes**2, LEAST_OWN_SHARE * variances)
    own = np.sqrt(np.maximum(own, (LEAST_NOISE / model.noise) ** 2))
    trusted = excess / (true + aspect + share * aspect * (true + 1))
    strengths, axes = _principal(axes * np.sqrt(trusted)[:, None] / own)
    mean = model.mean + moments.shift * model.noise
    return Imputer(FactorModel(mean, model.noise * own, axes, strengths), moments.loudness)


def _noise_level(model: FactorModel, moments: _Moments) -> float:
    """The mean variance of the directions that have no factor, in units of the model's noise.

    Were that level held at the last model's 1, weak factors would take many steps to clear it.
    """
    varying, aspect = model.noise > 2 * LEAST_NOISE, moments.aspect
    factors = moments.values[moments.values > (1 + aspect**0.5) ** 2]
    if (white := np.count_nonzero(varying) - len(factors)) <= 0:
        return 1
    # Each factor's eigenvalue has taken `aspect` from the other directions.
    rest = moments.variances[varying].sum() - np.sum(factors - aspect)
    return float(np.clip(rest / white, LEAST_LEVEL, 1))


def _leading(probes: Array, image: Array) -> tuple[Array, Array]:
    """Nystrom's eigenpairs of the matrix C, from image = probes @ C."""
    values, vectors = _eigenpairs(probes @ image.T)
    return _principal((vectors / np.sqrt(values)[:, None]) @ image)


def _principal(root: Array) -> tuple[Array, Array]:
    """The eigenpairs of root' root."""
    values, vectors = _eigenpairs(root @ root.T)
    return values, (vectors / np.sqrt(values)[:, None]) @ root


def _eigenpairs(matrix: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    real = np.flatnonzero(values > 1e-12 * values.max(initial=0))[::-1]
    return values[real], vectors.T[real]


def _distance(old: FactorModel, new: FactorModel) -> float:
    """The larger of the correlations' typical move and the standardised means' largest."""
    units = new.deviations
    first, second = (
        model.axes * np.sqrt(model.strengths)[:, None] * (model.noise / units)
        for model in (old, new)
    )
    stacked = np.vstack([first, second])
    products, count = (stacked @ stacked.T) ** 2, len(first)
    moved = products.sum() - 4 * products[:count, count:].sum()
    # Variance that only passes between the factors and a column's own noise moves nothing.
    moved -= np.sum((np.square(first).sum(axis=0) - np.square(second).sum(axis=0)) ** 2)
    # The largest of d standard errors grows like this.
    shift = np.abs((old.mean - new.mean) / units).max() / np.sqrt(1 + 2 * np.log(len(units)))
    width = np.clip(np.sqrt(len(units) / MANY_COLUMNS), 1, STRICTER)
    return float(max(width * np.sqrt(max(moved, 0)) / len(units), STRICTER * shift))
