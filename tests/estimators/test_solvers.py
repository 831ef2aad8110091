"""The choice of solver changes the cost of a fit, and what cannot fit is refused."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from support import assert_close, assert_same_fit, largest_angle, planted

from steadypca import RobustCovariance, RobustPCA
from steadypca.estimators.fitting import path
from steadypca.samples import Chunks, InMemory, Sample, room
from steadypca.spaces import linear_space, solver

X = planted(900, 300, degrees=5)
SLOPE = np.random.default_rng(0).standard_t(6, (900, 300)) / np.arange(1, 301) ** 0.5


@pytest.fixture
def iterating(monkeypatch):
    """Call it, and from then on small tables are solved as large ones are."""

    def start():
        monkeypatch.setattr(solver, "ALWAYS_DIRECT", 0)
        monkeypatch.setattr(solver, "PER_AXIS", 0)

    return start


def both(iterating, rows, *args, **options):
    direct = RobustPCA(*args, **options).fit(rows)
    iterating()
    iterated = RobustPCA(*args, **options).fit(rows)
    assert direct.solver_ != iterated.solver_ == "iterative"
    return iterated, direct


@pytest.mark.parametrize(
    ("shape", "components", "name"),
    [
        ((10_000, 1_000), 10, "covariance"),
        ((100, 20_000), 10, "gram"),
        ((20_000, 10_000), 10, "iterative"),
        ((5_000, 2_500), 500, "covariance"),
    ],
)
def test_the_cheapest_solver_is_chosen(shape, components, name):
    sample = Sample(InMemory(np.broadcast_to(np.arange(shape[1], dtype=float), shape)))
    assert linear_space(sample, components).name == name


@pytest.mark.parametrize("rows", [X, X[:150] + 1e6], ids=["tall", "wide and offset"])
@pytest.mark.parametrize("center", [True, False, "pairs"])
@pytest.mark.parametrize("estimator", ["truncated", "empirical"])
def test_iterating_gives_the_direct_fit(iterating, estimator, center, rows):
    rows = rows if center else rows - rows.mean()
    assert_same_fit(*both(iterating, rows, (3, 5), estimator=estimator, center=center), 1e-6)


def test_the_default_has_the_same_axes_and_variances_within_a_percent(iterating):
    iterated, direct = both(iterating, X, 5)
    assert_close(iterated.components_, direct.components_, 1e-6)
    assert_close(iterated.explained_variance_ / direct.explained_variance_, np.ones(5), 0.01)
    assert iterated.effective_rows_ == pytest.approx(direct.effective_rows_, rel=0.02)


def test_columns_in_units_far_apart_keep_their_digits(iterating):
    iterated, direct = both(iterating, X * np.r_[1e9, np.ones(299)], 4, estimator="empirical")
    assert_close(iterated.components_, direct.components_, 1e-6)
    np.testing.assert_allclose(iterated.explained_variance_, direct.explained_variance_, 1e-8)


def test_variances_past_the_rank_are_zero(iterating):
    iterating()
    pca = RobustPCA(5).fit(X[:, :3] @ X[:3])
    assert (pca.explained_variance_ > 0).tolist() == [True] * 3 + [False] * 2
    assert RobustPCA().fit(X[:, :3] @ X[:3]).n_components_ <= 3


def test_repeated_wide_rows_give_the_classical_fit():
    rows = X[np.r_[:40, 0, 0, 7]]
    lengths, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[1:]
    pca = RobustPCA(5, estimator="empirical").fit(rows)
    assert pca.solver_ == "gram"
    assert_close(pca.singular_values_, lengths[:5])
    assert largest_angle(pca.components_, axes[:5]) < 1e-6


def test_chunks_iterate_to_the_same_fit(iterating):
    iterating()
    chunked = RobustPCA(3).fit(Chunks(np.split(X, [1, 500])))
    assert_same_fit(chunked, RobustPCA(3).fit(X), 1e-6)


@pytest.mark.parametrize("options", [{"n_components": 0.7}, {"ramp": (0.2, 0.03)}], ids=str)
def test_a_cut_past_the_first_axes_grows_the_spectrum(iterating, options):
    iterated, direct = both(iterating, SLOPE, estimator="truncated", **options)
    assert direct.n_components_ > path.FIRST_AXES
    assert_same_fit(iterated, direct, 1e-6)


@pytest.mark.parametrize("rows", [X, SLOPE * np.arange(1, 301) ** 0.1], ids=["floor", "slope"])
def test_auto_cuts_a_partial_spectrum_like_a_whole_one(iterating, rows):
    iterated, direct = both(iterating, rows)
    assert abs(iterated.n_components_ - direct.n_components_) <= direct.n_components_ // 10
    assert iterated.cut_.movement == pytest.approx(direct.cut_.movement, rel=0.1)
    assert np.radians(largest_angle(iterated.components_[:2], direct.components_[:2])) < 1e-6


def test_a_cut_past_the_cap_says_so(iterating, monkeypatch):
    iterating()
    monkeypatch.setattr(path, "MOST_AXES", 32)
    with pytest.warns(UserWarning, match="stopped at 32 components"):
        pca = RobustPCA(0.95, estimator="empirical").fit(SLOPE)
    assert pca.n_components_ == 32
    assert f"{pca.explained_variance_ratio_.sum():.0%} of the variance" in pca.cut_.reason


def test_error_bars_and_certificates_come_from_a_partial_spectrum(iterating):
    def assessed():
        pca = RobustPCA(2, estimator="truncated").fit(X)
        moves = pca.stability_curve(X).hard_movements[:2]
        return pca.certificate(X, 9).distance, pca.uncertainty(X).subspace_angle, *moves

    direct = assessed()
    iterating()
    iterated = assessed()
    assert iterated[0] == pytest.approx(direct[0], rel=1e-5)
    assert iterated[1:] == pytest.approx(direct[1:], rel=0.1)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (RobustPCA(None), MemoryError, r"100,000 columns takes about [\d,.]+ GB.*n_components=10"),
        (RobustCovariance(), MemoryError, r"100,000 x 100,000 takes about 240.0 GB.*RobustPCA"),
        (RobustPCA(2, estimator="median_of_means"), MemoryError, "GB.*estimator='adaptive'"),
        (RobustPCA(2, estimator="catoni"), ValueError, "estimator='adaptive'"),
    ],
)
def test_a_job_that_cannot_fit_names_its_size_and_the_way_out(monkeypatch, model, error, message):
    monkeypatch.setattr(room.psutil, "virtual_memory", lambda: SimpleNamespace(available=8e9))
    with pytest.raises(error, match=message):
        model.fit(sparse.eye_array(100_000))
