"""Error bars: what they promise, in a few trials. benchmarks/coverage.py measures it closely."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from support import ESTIMATORS, rotation

from steadypca import RobustFunctionalPCA, RobustKernelPCA, RobustPCA, principal_angles

VARIANCES = np.array([64.0, 16, 1, 1, 1, 1])
AXES = rotation(6)


def rows(seed, n=600, degrees=None, variances=VARIANCES, phi=0.0):
    rng = np.random.default_rng(seed)
    white = lfilter([(1 - phi**2) ** 0.5], [1, -phi], rng.standard_normal((n + 50, 6)), axis=0)[50:]
    if degrees:
        white *= np.sqrt((degrees - 2) / rng.chisquare(degrees, (n, 1)))
    return white * np.sqrt(variances) @ AXES


def holds(bars, values):
    return (bars[..., 0] <= values) & (values <= bars[..., 1])


def coverage(samples, options=None, **parameters):
    """Of the variances, the shares, the loadings and the subspace."""
    hits = []
    for X in samples:
        pca = RobustPCA(2, **parameters).fit(X)
        bars = pca.uncertainty(X, **(options or {}))
        axes = AXES[:2] * np.sign(np.vecdot(AXES[:2], pca.components_))[:, None]
        hits.append(
            [
                holds(bars.variances, VARIANCES[:2]).mean(),
                holds(bars.shares, VARIANCES[:2] / VARIANCES.sum()).mean(),
                holds(bars.loadings, axes).mean(),
                principal_angles(pca.components_.T, axes.T)[-1] <= bars.subspace_angle,
            ]
        )
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_bars_hold_the_truth_under_heavy_tails(estimator):
    assert coverage((rows(s, degrees=6) for s in range(30)), estimator=estimator).min() >= 0.85


def test_a_lower_confidence_is_really_lower():
    covered = coverage((rows(s) for s in range(50)), {"confidence": 0.5})
    assert 0.3 < covered.min() <= covered.max() < 0.8


def test_blocks_restore_the_coverage_that_serial_dependence_takes():
    samples = [rows(s, 2000, phi=0.9) for s in range(30)]
    assert coverage(samples).min() >= 0.85
    assert coverage(samples, {"block_length": 1}).max() < 0.7


def test_gaussian_bars_have_the_textbook_width():
    X = rows(0, 20_000)
    bars = RobustPCA(2).fit(X).uncertainty(X)
    assert bars.block_length == 1
    assert_allclose(np.diff(bars.variances)[:, 0], 2 * 1.96 * VARIANCES[:2] / 100, rtol=0.2)


def test_a_loud_stretch_does_not_tie_a_dominant_component_to_the_next():
    X = rows(0, 1000, variances=np.array([16.0, 4, 1, 1, 1, 1])) @ AXES.T
    X[400:450, 0] *= 6
    bars = RobustPCA(2, estimator="empirical").fit(X).uncertainty(X, block_length=100)
    assert bars.ties == []
    assert bars.axis_angles[0] < 0.1


def test_tied_components_are_named_and_only_their_span_is_bounded():
    X = rows(0, 2000, variances=np.array([64.0, 16, 16, 1, 1, 1]))
    bars = RobustPCA(3).fit(X).uncertainty(X)
    assert bars.ties == [(1, 2)]
    assert bars.axis_angles[0] < 0.1 < np.pi / 2 == bars.axis_angles[1]
    assert bars.subspace_angle < 0.05
    assert "PC2 and PC3 are tied" in str(bars)

    through = RobustPCA(2).fit(X).uncertainty(X)
    assert through.subspace_angle == np.pi / 2
    assert "PC2 cannot be told from the components that were cut" in str(through)


def test_sorted_rows_are_pointed_out_and_can_be_overridden():
    X = rows(0, 2000)
    ordered = X[np.argsort(X[:, 0])]
    pca = RobustPCA(2).fit(ordered)
    with pytest.warns(UserWarning, match="sorted"):
        assert pca.uncertainty(ordered).block_length > 1
    widths = (np.diff(pca.uncertainty(Y, block_length=1).variances) for Y in (ordered, X))
    assert_allclose(*widths, rtol=0.3)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_bars_follow_the_units_and_ignore_an_offset(unit):
    X = rows(0, degrees=5)
    plain, other = (RobustPCA(2).fit(Y).uncertainty(Y) for Y in (X, (X + 1e5) * unit))
    assert_allclose(other.variances / unit**2, plain.variances, rtol=1e-6)
    assert_allclose(other.loadings, plain.loadings, atol=1e-6)
    assert_allclose(other.subspace_angle, plain.subspace_angle, rtol=1e-6)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_space_gives_the_same_bars(estimator):
    X = rows(0, 60)
    wide = np.c_[X, np.zeros((60, 80))]
    models = [
        (RobustPCA(2, estimator=estimator), X),
        (RobustPCA(2, estimator=estimator), wide),
        (RobustKernelPCA(2, kernel="precomputed", estimator=estimator), X @ X.T),
        (RobustFunctionalPCA(2, gram=np.eye(6), estimator=estimator), X),
    ]
    first, *others = (model.fit(Y).uncertainty(Y) for model, Y in models)
    for bars in others:
        assert_allclose(bars.variances, first.variances, rtol=1e-5)
        assert_allclose(bars.subspace_angle, first.subspace_angle, rtol=1e-4)
    assert_allclose(others[0].loadings[:, :6], first.loadings, atol=1e-6)
    assert others[1].loadings is None


@pytest.mark.parametrize(
    "parameters", [{"center": "pairs"}, {"center": False}, {"scale": True}, {"random_state": None}]
)
@pytest.mark.parametrize("cut", [None, (1, 3), "auto"])
def test_bars_always_hold_the_fitted_values(parameters, cut):
    X = rows(0, 200)
    X = np.c_[X, X[:, 0] + X[:, 1]]
    pca = RobustPCA(cut, **parameters).fit(X)
    bars = pca.uncertainty(X)
    assert holds(bars.variances, pca.explained_variance_).all()
    assert holds(bars.loadings, pca.components_).all()
    assert (bars.variances >= 0).all()
    assert 0 <= bars.subspace_angle <= np.pi / 2


@pytest.mark.parametrize("shape", [(2, 6), (3, 1), (30, 60)])
def test_tiny_tables_get_finite_bars(shape):
    X = np.random.default_rng(0).standard_normal(shape)
    bars = RobustPCA(1).fit(X).uncertainty(X)
    assert np.isfinite(bars.variances).all()
    assert bars.variances[0, 0] < bars.variances[0, 1]


def test_frequencies_narrow_the_bars_as_repeated_rows_would():
    X = rows(0, 2000)
    pca = RobustPCA(2).fit(X, sample_weight=np.full(2000, 400))
    with pytest.raises(ValueError, match="sample_weight"):
        pca.uncertainty(X)
    weighted = pca.uncertainty(X, sample_weight=np.full(2000, 400))
    plain = RobustPCA(2).fit(X).uncertainty(X)
    assert_allclose(np.diff(weighted.variances), np.diff(plain.variances) / 20, rtol=0.35)


def test_bad_arguments_are_named():
    X = rows(0)
    pca = RobustPCA(2).fit(X)
    for name, value in [("confidence", 95), ("block_length", 0), ("block_length", 500)]:
        with pytest.raises(ValueError, match=name):
            pca.uncertainty(X, **{name: value})


def test_progress_is_shown_when_asked_for(capsys):
    X = rows(0)
    pca = RobustPCA(2).fit(X)
    pca.uncertainty(X)
    assert not capsys.readouterr().err
    pca.uncertainty(X, progress=True)
    assert "Error bars" in capsys.readouterr().err
