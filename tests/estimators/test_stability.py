"""Cuts that stay put: "auto", the stability curve, alignment, comparison and varimax."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ESTIMATORS, rotation

from steadypca import RobustFunctionalPCA, RobustKernelPCA, RobustPCA, compare, principal_angles


def rows(seed, n, variances, degrees=None):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, len(variances))) * np.sqrt(variances)
    return X / np.sqrt(rng.chisquare(degrees, (n, 1)) / degrees) if degrees else X


def soft_map(pca):
    return pca.components_.T * pca.component_weights_ @ pca.components_


def movement(fits):
    return np.mean([np.linalg.norm(a - b, 2) for a, b in pairwise(map(soft_map, fits))])


@pytest.mark.parametrize("degrees", [None, 4])
@pytest.mark.parametrize("shape", [(500, 20), (60, 200)])
def test_auto_finds_a_planted_rank_and_no_rank_in_noise(shape, degrees):
    n, d = shape
    planted = np.r_[np.array([3, 2, 1]) * (5 + 8 * d / n), np.ones(d - 3)]
    fits = [RobustPCA().fit(rows(seed, n, planted, degrees)) for seed in range(20)]
    assert sum(fit.component_weights_.tolist() == [1, 1, 1] for fit in fits) >= 19
    fits = [RobustPCA().fit(rows(seed, n, np.ones(d), degrees)) for seed in range(20)]
    assert sum(fit.n_components_ == 1 and "none is real" in fit.cut_.reason for fit in fits) >= 19


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_auto_keeps_an_exact_rank(estimator):
    X = rows(0, 200, np.ones(3)) @ rotation(10)[:3]
    assert RobustPCA(estimator=estimator).fit(X).component_weights_.tolist() == [1, 1, 1]


@pytest.mark.parametrize(("n", "power", "degrees"), [(500, 1, None), (1000, 1, 4), (3000, 0.5, 5)])
def test_without_a_gap_auto_moves_little_and_as_predicted(n, power, degrees):
    variances = np.arange(1.0, 31) ** -power
    fits = [RobustPCA().fit(rows(seed, n, variances, degrees)) for seed in range(25)]
    assert movement(fits) <= 0.3
    assert_allclose(movement(fits), np.mean([fit.cut_.movement for fit in fits]), rtol=0.2)


def test_a_soft_cut_moves_half_as_much_as_the_classical_cut_of_the_same_variance():
    variances = 1 / np.arange(1.0, 31)
    samples = [rows(seed, 800, variances, 5) for seed in range(20)]
    soft = [RobustPCA((3, 10)).fit(X) for X in samples]
    share = np.mean([fit.component_weights_**2 @ fit.explained_variance_ratio_ for fit in soft])
    hard = [RobustPCA(share, estimator="empirical").fit(X) for X in samples]
    count = round(np.median([fit.n_components_ for fit in hard]))
    hard = [RobustPCA(count, estimator="empirical").fit(X) for X in samples]
    assert movement(soft) <= movement(hard) / 2


def test_the_stability_curve_predicts_hard_and_soft_cuts():
    samples = [rows(seed, 1000, 1 / np.arange(1.0, 21)) for seed in range(25)]
    soft = [RobustPCA((3, 10)).fit(X) for X in samples]
    curve = soft[0].stability_curve(samples[0])
    assert_allclose(curve.movement, movement(soft), rtol=0.25)
    assert_allclose(
        curve.hard_movements[1], movement(RobustPCA(2).fit(X) for X in samples), rtol=0.3
    )
    assert (np.diff(curve.soft_shares) > 0).all()
    assert_allclose([curve.hard_shares[-1], curve.hard_movements[-1]], [1, 0], atol=1e-6)


def test_alignment_stops_tied_axes_and_signs_from_jumping():
    X = rows(0, 3000, [25, 9, 9, 1, 1, 1]) @ rotation(6)
    plain = [RobustPCA(3).fit(X[start : start + 500]) for start in range(0, 2600, 250)]
    aligned = [RobustPCA(3).fit(X[:500])]
    for start in range(250, 2600, 250):
        aligned.append(RobustPCA(3).fit(X[start : start + 500]).align_to(aligned[-1]))

    def steps(fits):
        return [np.vecdot(a.components_, b.components_).min() for a, b in pairwise(fits)]

    assert min(steps(plain)) < 0.5
    assert min(steps(aligned)) > 0.98
    for before, after in zip(plain, aligned, strict=True):
        assert principal_angles(before.components_.T, after.components_.T)[-1] < 1e-12
        along = np.square(after.components_ @ before.components_.T) @ before.explained_variance_
        assert_allclose(after.explained_variance_, along)
    assert np.isfinite(aligned[3].certificate(X[750:1250]).radius)


@pytest.mark.parametrize("cut", [3, (1, 3), None])
def test_alignment_follows_axes_whose_variances_have_crossed(cut):
    earlier = RobustPCA(3).fit(rows(0, 2000, [25, 9, 4, 1, 0]))
    X = rows(1, 2000, [25, 4, 9, 1, 0])
    plain, aligned = (RobustPCA(cut, whiten=True).fit(X) for _ in range(2))
    aligned.align_to(earlier)
    assert np.vecdot(aligned.components_[:3], earlier.components_).min() > 0.99
    order = [0, 2, 1, 3, 4][: plain.n_components_]
    assert_allclose(aligned.explained_variance_, plain.explained_variance_[order])
    assert_allclose(np.abs(aligned.transform(X)), np.abs(plain.transform(X))[:, order])


@pytest.mark.parametrize("kind", [RobustPCA, RobustFunctionalPCA, RobustKernelPCA])
def test_alignment_works_in_every_space(kind):
    X = rows(0, 800, [9, 9, 0.1, 0.1, 0.1]) @ rotation(5)
    options = {"kernel": "rbf", "gamma": 1e-3} if kind is RobustKernelPCA else {}
    earlier, later = kind(2, **options).fit(X[:400]), kind(2, **options).fit(X[400:])
    rows_before = later.inverse_transform(later.transform(X))
    scores = later.align_to(earlier, X).transform(X)
    assert np.diag(np.corrcoef(scores.T, earlier.transform(X).T), 2).min() > 0.95
    assert_allclose(later.inverse_transform(scores), rows_before, atol=1e-6)


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(rows(0, 300, [25, 9, 1, 1]), columns=list("abcd"))
    first, second = RobustPCA(2).fit(frame), RobustPCA(2).fit(frame[list("dcab")])
    assert compare(first, second).angles.max() < 1e-6
    with pytest.raises(ValueError, match="'d', 'e'"):
        first.align_to(RobustPCA(2).fit(frame.rename(columns={"d": "e"})))


@pytest.mark.parametrize("resampled", [True, False])
def test_compare_tells_noise_from_a_real_turn(resampled):
    variances, turn = [25, 9, 1, 1, 1], np.eye(5)
    turn[1:3, 1:3] = [[np.cos(0.15), np.sin(0.15)], [-np.sin(0.15), np.cos(0.15)]]

    def explained(*tables):
        fits = [RobustPCA(2).fit(X) for X in tables]
        bars = [fit.uncertainty(X) for fit, X in zip(fits, tables, strict=True) if resampled]
        return compare(*fits, *bars).explained

    pairs = [(rows(s, 1000, variances, 5), rows(100 + s, 1000, variances, 5)) for s in range(20)]
    assert sum(explained(A, B) for A, B in pairs) >= 18
    assert not any(explained(A, B @ turn) for A, B in pairs)


@pytest.mark.parametrize("whiten", [False, True])
def test_varimax_recovers_a_simple_structure(whiten):
    truth = np.kron(np.diag([1.2, 1.1, 1.0]), np.ones(4))
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 3)) @ truth + 0.2 * rng.standard_normal((400, 12))
    pca = RobustPCA(3, estimator="empirical", whiten=whiten).fit(X)
    turned = pca.varimax()
    assert_allclose(turned.loadings, truth, atol=0.15)
    assert_allclose(turned.variances.sum(), pca.explained_variance_.sum())
    factors = pca.transform(X) @ turned.scoring
    assert_allclose(np.cov(factors.T), np.eye(3), atol=1e-10)
    assert_allclose(np.cov(factors.T, X.T)[:3, 3:], turned.loadings, atol=1e-10)
