"""Functional PCA of curves that are noisy, have gaps, or were read at their own times."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import brentq
from support import assert_close, assert_same_fit, largest_angle, shared_table

from steadypca import RobustFunctionalPCA, SetAsideWarning
from steadypca.samples import Chunks

GRID = np.linspace(0, 1, 33)
SCORES = np.random.default_rng(0).normal(size=(1000, 2)) * [2, 1]


def curves(scores, times=GRID):
    return scores @ (2**0.5 * np.sin(np.outer([1, 2], np.pi * times))) + 3 * np.cos(5 * times)


def noisy(X, deviation):
    return X + deviation * np.random.default_rng(1).normal(size=X.shape)


def keep(X, readings):
    """NaN in all but so many random cells of each curve."""
    return np.where(np.random.default_rng(2).random(X.shape).argsort(axis=1) < readings, X, np.nan)


def visits(scores, most, deviation):
    rng = np.random.default_rng(3)
    times = [rng.random(rng.integers(1, most + 1)) for _ in scores]
    return [
        (t, curves(z, t) + deviation * rng.normal(size=len(t)))
        for t, z in zip(times, scores, strict=True)
    ]


def assert_like(pca, whole, tolerance=0.1):
    np.testing.assert_allclose(pca.explained_variance_, whole.explained_variance_, rtol=tolerance)
    assert largest_angle(pca.components_, whole.components_) < 5


def test_gaps_do_not_shrink_the_variances(estimator):
    X = noisy(curves(SCORES), 1)
    pca, whole = (RobustFunctionalPCA(2, estimator=estimator).fit(Y) for Y in (keep(X, 4), X))
    assert_like(pca, whole)
    assert pca.total_variance_ == pytest.approx(whole.total_variance_, rel=0.05)
    # The scores are expectations, and a fit to those would have been this far out.
    assert pca.transform(keep(X, 4))[:, 1].var() < 0.85 * whole.explained_variance_[1]


def test_a_few_noisy_visits_a_subject_give_the_spectrum_of_the_true_curves():
    X = visits(SCORES, 6, 0.7)
    pca = RobustFunctionalPCA(2, grid=GRID).fit(X)
    assert_like(pca, RobustFunctionalPCA(2).fit(curves(SCORES)))
    assert_close(pca.mean_, curves(SCORES).mean(axis=0), 0.07)
    assert np.corrcoef(pca.transform(X)[:, 0], SCORES[:, 0])[0, 1] > 0.9
    assert_close(pca.transform(X[5:6]), pca.transform(X)[5:6])


def test_a_channel_that_was_not_read_is_told_by_the_other():
    X = np.stack([noisy(curves(SCORES[:200]), 0.1), 1e3 * curves(-SCORES[:200])], axis=2)
    Y = X.copy()
    Y[::2, :, 1] = np.nan
    assert_like(RobustFunctionalPCA(2).fit(Y), RobustFunctionalPCA(2).fit(X), 0.02)


def test_times_on_a_shared_grid_are_a_table_with_gaps():
    X = keep(noisy(curves(SCORES[:100]), 0.3), 8)
    series = [pd.Series(row, GRID).dropna()[::-1] for row in X]
    irregular = SimpleNamespace(
        points=np.concatenate([s.index for s in series])[:, None],
        values=np.concatenate(series)[:, None],
        start_indices=8 * np.arange(100),
    )
    reference = RobustFunctionalPCA(2).fit(X)
    for form in (series, irregular, Chunks([X[:1], X[1:70], X[70:]])):
        assert_same_fit(RobustFunctionalPCA(2).fit(form), reference, 1e-6)


@pytest.mark.parametrize(("unit", "level"), [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_filling_and_smoothing_do_not_depend_on_units_or_level(unit, level):
    X = keep(noisy(curves(SCORES[:100]), 0.3), 8)
    pca, reference = (
        RobustFunctionalPCA(2, smoothing="auto").fit(Y) for Y in (X * unit + level, X)
    )
    assert_same_fit(pca, reference, 1e-5, factor=unit)


@pytest.mark.parametrize("wild", [-9999, 1e300])
def test_wild_readings_do_not_reach_the_gaps_of_other_curves(wild):
    X = keep(noisy(curves(SCORES[:300]), 0.3), 10)
    clean = RobustFunctionalPCA(2).fit(X)
    for row in X[:10]:
        row[np.nanargmax(row)] = wild
    with pytest.warns(SetAsideWarning):
        pca = RobustFunctionalPCA(2).fit(X)
    assert pca.set_aside_.rows.tolist() == list(range(10))
    assert_like(pca, clean)


def test_a_fit_to_whole_curves_scores_curves_with_gaps_or_their_own_times():
    X = curves(SCORES[:100])
    pca, times = RobustFunctionalPCA(1).fit(X), np.array([0.11, 0.37, 0.62])
    assert_close(pca.transform(keep(X, 5)), pca.transform(X), 1e-3)
    assert_close(pca.transform([(times, curves(SCORES[0], times))]), pca.transform(X[:1]), 1e-3)


def test_smoothing_is_by_the_smoothing_spline_with_so_many_degrees_of_freedom():
    def smoother(log_penalty):
        splines = (make_smoothing_spline(GRID, y, lam=np.exp(log_penalty)) for y in np.eye(33))
        return np.column_stack([spline(GRID) for spline in splines])

    X = noisy(curves(SCORES[:50]), 1)
    smooth = X @ smoother(brentq(lambda x: np.trace(smoother(x)) - 7, -12, 0, xtol=1e-5)).T
    assert_same_fit(
        RobustFunctionalPCA(2, smoothing=7).fit(X), RobustFunctionalPCA(2).fit(smooth), 1e-3
    )


def test_automatic_smoothing_follows_the_noise_and_recovers_the_eigenfunctions():
    fine = np.linspace(0, 1, 300)
    X = curves(SCORES[:40], fine)
    truth, raw = (RobustFunctionalPCA(2).fit(Y).components_ for Y in (X, noisy(X, 2)))
    quiet, loud = (RobustFunctionalPCA(2, smoothing="auto").fit(noisy(X, s)) for s in (0.02, 2))
    assert quiet.smoothing_ > 2 * loud.smoothing_
    assert largest_angle(loud.components_, truth) < largest_angle(raw, truth) / 3


def test_a_certificate_says_what_was_taken_from_the_curves():
    X = noisy(curves(SCORES), 0.3)

    def says(Y, **parameters):
        return RobustFunctionalPCA(2, **parameters).fit(Y).certificate(Y, kurtosis=3)

    assert says(X, smoothing=7).proved
    assert "smoothing was fitted" in str(says(X, smoothing="auto"))
    assert not says(keep(X, 20)).proved
    assert not RobustFunctionalPCA(2).fit(X).certificate(keep(X, 20), kurtosis=3).proved


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [np.nan, np.nan], [3, 1]], "Curve 1 of X has no readings"),
        ([[1, np.nan], [2, np.inf], [3, 1]], "infinity at row 1, column 1"),
        ([([0, 1], [1, 2]), ([], [])], "Curve 1 of X has no readings"),
        ([([0, 1], [1, 2]), ([0, 1], [1])], "Curve 1 of X has 2 times"),
        ([([0, 1], [1, 2]), ([0, np.nan], [1, 2])], "times of curve 1 holds nan"),
        ([([0, 1], [1, 2]), ([0, 1], ["a", "b"])], "not real numbers"),
        ([([0, 1], [1, 2]), ([0, 1], np.eye(2))], "different numbers of channels"),
        ([([0], [1]), ([1], [2]), ([2], [0])], "No curve has two readings"),
        ([[1, 2, 3], [1, 2]], "different lengths"),
        ([[1, 2, np.nan], [3, 1, np.nan]], "near one end of the grid"),
        ([[1, 2, np.nan], [1, 2, 3], [1, np.nan, 3]], "agree wherever they were read"),
    ],
)
def test_a_bad_curve_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        RobustFunctionalPCA().fit(X)


def test_a_silent_majority_does_not_shrink_the_other_curves():
    X = np.vstack([curves(SCORES[:30]), np.zeros((270, 33))])
    pca, whole = (RobustFunctionalPCA(2, estimator="empirical").fit(Y) for Y in (keep(X, 16), X))
    assert_like(pca, whole, 0.02)


def test_gaps_do_not_turn_a_narrow_peak_on_a_fine_grid_into_variance():
    times = np.linspace(0, 1, 600)
    X = noisy(curves(SCORES[:200], times) + 1000 * np.exp(-((400 * (times - 0.5)) ** 2)), 0.1)
    pca, whole = (RobustFunctionalPCA(2).fit(Y) for Y in (keep(X, 500), X))
    assert_like(pca, whole, 0.02)
    assert_close(whole.transform(keep(X, 500)), whole.transform(X), 0.01)


def test_long_gaps_in_a_few_nearly_noiseless_spectra_do_not_inflate_the_variances():
    X = shared_table("octane")
    starts = np.random.default_rng(0).integers(-28, 226, (39, 1))
    Y = np.where((np.arange(226) >= starts) & (np.arange(226) < starts + 56), np.nan, X)
    pca, whole = (RobustFunctionalPCA(3).fit(Z) for Z in (Y, X))
    np.testing.assert_allclose(pca.explained_variance_, whole.explained_variance_, rtol=0.1)


@pytest.mark.parametrize(("degrees", "least", "most"), [(5, 4, 6), (1e6, 20, 1000)])
def test_the_gap_model_finds_the_tail_of_densely_read_curves(degrees, least, most):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 80)).cumsum(axis=1) / np.sqrt(rng.chisquare(degrees, (600, 1)))
    X[rng.random(X.shape) < 0.2] = np.nan
    assert least <= RobustFunctionalPCA(3).fit(X).gap_model_.degrees <= most
