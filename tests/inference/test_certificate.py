"""A certificate's bounds hold against the true operator, and it says when they are not proved."""

import math
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.exceptions import NotFittedError
from support import assert_close, planted, rotation

from steadypca import RobustCovariance, RobustPCA, SetAsideWarning
from steadypca.inference.completion import FURTHER, Completion
from steadypca.inference.reference import Reference, Split
from steadypca.maths.spectrum import Spectrum, decompose
from steadypca.samples import InMemory, Sample
from steadypca.samples.memory import Chunks
from steadypca.samples.pairs import independent_pairs
from steadypca.samples.storage import Derived


def truth(columns=6):
    """The covariance of `planted`."""
    axes = rotation(columns)
    return axes.T * np.r_[64, 16, np.ones(columns - 2)] @ axes


def assert_holds(pca, certificate, G):
    values, axes = np.linalg.eigh(G)
    values, axes, count = values[::-1], axes.T[::-1], pca.n_components_
    weights = np.arange(len(G)) < count if pca.cut_.filter is None else pca.cut_.filter(values)
    fitted_map = pca.components_.T * pca.component_weights_ @ pca.components_
    error = fitted_map - axes.T * weights @ axes
    lower, upper = certificate.variances.T
    assert np.abs(pca.explained_variance_ - values[:count]).max() <= certificate.radius
    assert ((lower <= values[:count]) & (values[:count] <= upper)).all()
    assert ((lower <= pca.explained_variance_) & (pca.explained_variance_ <= upper)).all()
    assert np.linalg.norm(error, 2) <= certificate.projection + 1e-6
    assert np.linalg.norm(error) <= certificate.hs_projection + 1e-6
    kept, energy = np.trace(fitted_map @ G @ fitted_map), certificate.energy
    assert energy.lower <= kept <= energy.upper
    full = np.cumprod(pca.component_weights_ >= 1).sum()
    assert values[:full].sum() - kept <= energy.lost + 1e-6 * kept


@pytest.fixture(scope="module")
def X():
    return planted(20_000)


def test_bounds_hold_and_say_something_for_every_estimator(X, estimator, center):
    X = X + 100 * bool(center)
    pca = RobustPCA(1, estimator=estimator, center=center).fit(X)
    certificate = pca.certificate(X, kurtosis=3)
    assert_holds(pca, certificate, truth())
    assert certificate.proved
    assert certificate.relative_radius < 0.12
    assert certificate.projection < 0.2
    error = RobustCovariance(estimator=estimator, center=center).fit(X).covariance_ - truth()
    assert np.linalg.norm(error, 2) <= certificate.radius
    assert np.linalg.norm(error) <= certificate.hs_radius


@pytest.mark.parametrize(
    "cut",
    [
        {},
        {"n_components": None},
        {"n_components": 3},
        {"n_components": 0.9},
        {"n_components": (1, 2)},
        {"n_components": (1, 4), "ramp": "smooth"},
        {"ramp": (60, 2)},
        {"ramp": (lambda t: t / (t + 30), 1 / 30)},
        {"ramp": (lambda t: max(t - 20, 0) / 50, 1 / 50)},
    ],
    ids=lambda cut: "-".join(cut),
)
def test_bounds_hold_for_every_cut(X, cut):
    pca = RobustPCA(**cut).fit(X)
    assert_holds(pca, pca.certificate(X, kurtosis=3), truth())


@pytest.mark.parametrize("cut", [1, (1, 2), None])
def test_a_wrong_fit_gets_a_radius_that_covers_its_error(X, cut):
    pca = RobustPCA(cut).fit(X[:500] @ rotation(6, seed=5) / 2)
    certificate = pca.certificate(X, kurtosis=3)
    assert_holds(pca, certificate, truth())
    assert certificate.distance > 40


def test_a_filter_that_weights_what_the_fit_missed_is_covered(X):
    bump = (lambda t: max(t - 50, 0) / 100 + max(1 - abs(t - 16) / 3, 0), 1 / 3)
    pca = RobustPCA(ramp=bump).fit(X @ rotation(6).T * [1, 0.7, 1, 1, 1, 1] @ rotation(6))
    assert pca.n_components_ == 1
    assert_holds(pca, pca.certificate(X, kurtosis=3), truth())


@pytest.mark.parametrize("seed", range(20))
def test_the_distance_bounds_that_of_the_completed_operator(seed):
    rng = np.random.default_rng(seed)
    size, count = rng.integers(5, 30), rng.integers(1, 5)
    root = rng.standard_normal((rng.integers(2, 40), size)) * rng.uniform(0.2, 2, size)
    G = root.T @ root
    fit = decompose(G + np.cov(rng.standard_normal((size, 5))) * 10 ** rng.uniform(-2, 1))
    variances, cap = fit.variances[:count], fit.variances[count - 1] * rng.uniform(0.2, 1)
    whole, known = decompose(G), slice(count + FURTHER + 1)
    leading = Spectrum(whole.variances[known], whole.axes[known], whole.trace)
    completion = Completion.of(variances, fit.axes[:count], cap, leading)

    axes = completion.axes
    outside = np.eye(size) - axes.T @ axes
    values, vectors = np.linalg.eigh(outside @ G @ outside)
    rest = vectors * np.minimum(values, min(cap, completion.variances[-1])) @ vectors.T
    E = axes.T * completion.variances @ axes + rest
    distance = completion.distance(axes @ G, whole.trace)
    assert_close(np.linalg.eigvalsh(E)[::-1][: len(axes)], completion.variances)
    assert np.linalg.norm(E - G, 2) <= distance.operator * (1 + 1e-9)
    assert np.linalg.norm(E - G) <= distance.hilbert_schmidt * (1 + 1e-9)


@pytest.mark.parametrize("shape", [(400, 6), (40, 60)])
def test_the_reference_is_the_truncated_mean_of_the_rows_outside_the_split(shape):
    X = planted(*shape)
    X[::7] *= 30
    terms = Sample(InMemory(X))
    split = Split.of(terms, 1, seed=0)
    reference = Reference(terms, replace(split, spectrum=decompose(truth(shape[1]))), 3, 0.05, 3)
    rows = np.delete(X, split.rows, axis=0)
    weights = np.minimum(1, reference.rule.level / np.square(rows).sum(axis=1))
    expected = rows.T * weights @ rows / len(rows)
    measured = reference.measure(np.eye(shape[1]))
    assert weights.min() < 0.5
    assert_close(reference.spectrum.variances, np.linalg.eigvalsh(expected)[::-1][:3])
    assert_close(measured.images, expected)
    assert_close(measured.trimmed, np.square(rows).sum() / len(rows) - np.trace(expected))
    assert_close(measured.mean_square, np.square(X).sum() / len(X))


@pytest.mark.parametrize(
    ("draw", "kurtosis"),
    [
        (lambda rng, shape: rng.standard_normal(shape), 3),
        (lambda rng, shape: rng.standard_t(5, shape) * 0.6**0.5, 9),
        (lambda rng, shape: ((rng.random(shape) < 0.05) - 0.05) / 0.0475**0.5, 1 / 0.0475 - 3),
    ],
    ids=["gaussian", "student", "two-point"],
)
def test_the_true_kurtosis_is_neither_missed_nor_refuted(draw, kurtosis):
    for seed in range(15):
        X = draw(np.random.default_rng(seed), (3000, 3)) * [3, 2, 1]
        pca = RobustPCA(1, errors="keep").fit(X)
        certificate = pca.certificate(X, kurtosis)
        assert_holds(pca, certificate, np.diag([9.0, 4, 1]))
        assert "refute" not in str(certificate)


@pytest.mark.parametrize(
    "variances", [np.ones(5), 0.8 ** np.arange(30), np.r_[1, np.full(40, 0.1)]], ids=len
)
def test_the_radius_is_a_tenth_at_100_000_rows(variances):
    X = np.random.default_rng(0).standard_normal((100_000, len(variances))) * variances**0.5
    assert RobustPCA().fit(X + 7).certificate(X + 7, kurtosis=3).radius <= 0.1


def test_the_rows_needed_give_that_precision(X):
    rows = RobustPCA(2).fit(X[:2000]).certificate(X[:2000], 3).rows_needed(0.1)
    certificate = RobustPCA(2).fit(X[:rows]).certificate(X[:rows], 3)
    assert certificate.relative_radius == pytest.approx(0.1, rel=0.15)


def test_minskers_radius_is_there_for_the_median_of_means_and_at_high_confidence(X):
    median = RobustPCA(2, estimator="median_of_means").fit(X).certificate(X, 3)
    assert median.hs_radius <= median.minsker_radius < 64
    pca = RobustPCA(2).fit(X)
    assert pca.certificate(X, 3).minsker_radius == math.inf
    assert pca.certificate(X, 3, confidence=0.9999).minsker_radius < math.inf


def test_bounds_widen_with_kurtosis_and_confidence(X):
    pca = RobustPCA(2).fit(X)
    radii = [
        pca.certificate(X, *law).radius for law in [(3, 0.3), (3, 0.95), (3, 0.999), (9, 0.999)]
    ]
    assert (np.diff(radii) > 0).all()


@pytest.mark.parametrize("unit", [1e-140, 1e-8, 1e12, 1e130])
def test_bounds_follow_the_units(unit):
    X = planted(5000)
    plain, scaled = (RobustPCA((1, 2)).fit(X * u).certificate(X * u) for u in (1, unit))
    assert_close(scaled.variances / unit**2, plain.variances, 1e-6)
    assert_close(np.array(scaled.energy) / unit**2, plain.energy, 1e-6)
    assert_close(scaled.hs_radius / unit**2, plain.hs_radius, 1e-6)
    assert_close(scaled.projection, plain.projection, 1e-6)


@pytest.mark.parametrize("shape", [(2, 6), (3, 6), (5, 6), (30, 60), (150, 200)])
def test_few_rows_give_valid_bounds_that_admit_to_saying_nothing(shape, center):
    X = planted(*shape).astype(np.float32)
    for cut in (1, None):
        pca = RobustPCA(cut, center=center, errors="keep").fit(X)
        certificate = pca.certificate(X, kurtosis=3)
        assert_holds(pca, certificate, truth(shape[1]))
        assert "says nothing" in str(certificate)
        assert len(X) < certificate.rows_needed(0.1) < math.inf


@pytest.mark.parametrize("value", [1e12, 1e100, 1e300])
@pytest.mark.parametrize("shape", [(1000, 6), (100, 120)])
@pytest.mark.parametrize("kurtosis", [None, 3])
def test_a_row_that_was_set_aside_still_counts(value, shape, kurtosis):
    X = planted(*shape)
    X[17, 2] = value
    with pytest.warns(SetAsideWarning):
        pca = RobustPCA((1, 2)).fit(X)
    with warnings.catch_warnings(action="error"):
        certificate = pca.certificate(X, kurtosis)
    assert_holds(pca, certificate, truth(shape[1]))
    assert not certificate.proved
    assert certificate.relative_radius > 1
    assert "nan" not in str(certificate)


def test_equal_rows_show_that_there_is_no_variance(table):
    pca = RobustPCA(1).fit(table)
    certificate = pca.certificate(np.ones_like(table), kurtosis=3)
    assert certificate.radius >= pca.explained_variance_[0] * (1 - 1e-9)


def test_the_estimated_kurtosis_finds_a_heavy_direction_between_the_axes():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((10_000, 8))
    gaussian = RobustPCA(1).fit(X).certificate(X)
    X[:, 0] = rng.laplace(size=len(X)) * 0.5**0.5
    X = X @ rotation(8)
    assert 3 <= gaussian.kurtosis < 3.5
    assert RobustPCA(1).fit(X).certificate(X).kurtosis == pytest.approx(6, rel=0.2)


def test_each_broken_assumption_is_named(X):
    def caveat(X, kurtosis=3, sample_weight=None, **parameters):
        pca = RobustPCA(2, errors="keep", **parameters).fit(X, sample_weight=sample_weight)
        certificate = pca.certificate(X, kurtosis)
        assert not certificate.proved
        (only,) = certificate.caveats
        assert only in str(certificate)
        return only

    assert "estimated" in caveat(X, None)
    assert "scales" in caveat(X, scale=True)
    assert "weighted" in caveat(X, sample_weight=np.full(len(X), 2))
    assert "sorted" in caveat(X[np.argsort(X @ rotation(6)[0])], 9)
    assert "dependent" in caveat(lfilter([1], [1, -0.5], X, axis=0))
    assert "refute" in caveat(planted(20_000, degrees=5))


def test_missing_cells_in_new_rows_leave_it_unproved(B):
    pca = RobustPCA(2).fit(B)
    B[4, 1] = np.nan
    assert pca.certificate(B, kurtosis=3).caveats == ("Missing cells of X were imputed.",)


def test_rows_in_chunks_are_paired_once_each_and_alike_on_every_pass():
    chunks = Chunks(np.split(np.eye(40), [1, 8, 9, 30]))
    pairs = independent_pairs(Sample(chunks), seed=0)
    values = pairs.whole().values
    assert_close(values @ values.T, np.eye(18))
    assert_close(pairs.take(np.array([2, 17])).values, values[[2, 17]])


def test_rows_made_from_other_rows_are_paired_once_each():
    class Same(Derived):
        def _through(self, work):
            return work

    plain = InMemory(planted(500))
    samples = Sample(Same(plain, plain.shape)), Sample(plain)
    assert_close(*(independent_pairs(sample, seed=0).whole().values for sample in samples))


def test_rows_in_chunks_get_about_the_same_certificate(X):
    pca = RobustPCA(2).fit(X)
    certificate = pca.certificate(Chunks(np.array_split(X, 7)), kurtosis=3)
    assert_holds(pca, certificate, truth())
    assert certificate.radius == pytest.approx(pca.certificate(X, 3).radius, rel=0.2)


def test_bad_input_is_named(B):
    with pytest.raises(NotFittedError):
        RobustPCA().certificate(B)
    pca = RobustPCA(2).fit(B)
    with pytest.raises(ValueError, match="not the excess"):
        pca.certificate(B, kurtosis=0)
    with pytest.raises(ValueError, match="confidence=95"):
        pca.certificate(B, confidence=95)
    with pytest.raises(ValueError, match="precision=10"):
        pca.certificate(B).rows_needed(10)
    with pytest.raises(ValueError, match="5 features"):
        pca.certificate(B[:, :5])
    B[4, 1] = np.inf
    with pytest.raises(ValueError, match="infinity at row 4"):
        pca.certificate(B)
