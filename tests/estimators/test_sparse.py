"""Sparse input gives the dense result, and is never made dense."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from support import (
    CENTERS,
    ESTIMATORS,
    assert_close,
    assert_same_fit,
    largest_angle,
    planted,
    rotation,
)

from steadypca import (
    PCAOutlierDetector,
    RobustCovariance,
    RobustFunctionalPCA,
    RobustKernelPCA,
    RobustPCA,
)
from steadypca.screen import SetAsideWarning, columns


def counts(rows=400, width=30, rate=1.0, seed=0):
    """Four topics. Most columns are mostly zero, and one has a mean of 1e8."""
    rng = np.random.default_rng(seed)
    X = rng.poisson(rng.gamma(0.5, rate, (rows, 4)) @ rng.gamma(0.15, 1, (4, width))).astype(float)
    X[:, 3] += 1e8 + rng.poisson(2, rows)
    return X


X, WIDE = counts(), counts(40, 300)


def both(rows, *args, sample_weight=None, **options):
    return [
        RobustPCA(*args, **options).fit(form(rows), sample_weight=sample_weight)
        for form in (sparse.csr_array, np.asarray)
    ]


@pytest.mark.parametrize("rows", [X, WIDE], ids=["tall", "wide"])
@pytest.mark.parametrize("center", CENTERS)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_gives_the_dense_fit(estimator, center, rows):
    rows = rows if center else np.delete(rows, 3, axis=1)
    ours, dense = both(rows, 3, estimator=estimator, center=center)
    assert_same_fit(ours, dense, 1e-6)
    np.testing.assert_allclose(ours.mean_, dense.mean_, 1e-12, 1e-9)


@pytest.mark.parametrize("rows", [X, WIDE], ids=["tall", "wide"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("options", [{}, {"scale": True}, {"contamination": 0.2}], ids=str)
def test_options_give_the_dense_fit_and_scores(options, weighted, rows):
    weights = np.arange(len(rows)) % 4 / 2 if weighted else None
    ours, dense = both(rows, (2, 3), sample_weight=weights, **options)
    assert_same_fit(ours, dense, 1e-6)
    assert_close(ours.row_weights_, dense.row_weights_, 1e-6)
    for new in (rows, rows[:1], 0 * rows[:2]):
        assert_close(ours.transform(sparse.csr_array(new)), dense.transform(new), 1e-6)
    assert_close(ours.score_samples(sparse.csr_array(rows)), dense.score_samples(rows), 1e-6)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("form", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_format_is_read(form, kind):
    rows = X[:60].astype(np.int64)
    pca = RobustPCA(2).fit(getattr(sparse, f"{form}_{kind}")(rows))
    assert_same_fit(pca, RobustPCA(2).fit(rows))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_narrow_types_give_the_dense_scores_and_type(dtype):
    rows = (X[:, 4:] * 9).astype(dtype)
    ours, dense = (RobustPCA(2).fit_transform(form(rows)) for form in (sparse.csr_array, np.array))
    assert ours.dtype == dense.dtype
    assert_close(ours, dense, 1e-6)


def test_duplicates_disorder_and_stored_zeros_are_read_and_left_as_they_are():
    rng = np.random.default_rng(0)
    parts = rng.integers(3, size=1200).astype(float), rng.integers(30, size=1200)
    matrix = sparse.csr_array((*(part.copy() for part in parts), np.arange(0, 1201, 6)))
    assert_same_fit(RobustPCA(2).fit(matrix), RobustPCA(2).fit(matrix.toarray()))
    assert (matrix.data == parts[0]).all()
    assert (matrix.indices == parts[1]).all()


@pytest.mark.parametrize("factor", [1e-120, 1e120])
def test_units_do_not_matter(factor):
    pca = RobustPCA(3).fit(sparse.csr_array(X * factor))
    assert_same_fit(pca, RobustPCA(3).fit(X), 1e-6, factor=factor)


def test_a_column_in_huge_units_leaves_wide_rows_their_digits():
    ours, dense = both(WIDE * np.where(np.arange(300) == 3, 1e9, 1), 4, estimator="empirical")
    assert_close(ours.components_, dense.components_, 1e-6)
    np.testing.assert_allclose(ours.explained_variance_, dense.explained_variance_, 1e-6)


@pytest.mark.parametrize("most_cells", [columns.MOST_CELLS, 100])
def test_the_same_rows_are_set_aside(monkeypatch, most_cells):
    monkeypatch.setattr(columns, "MOST_CELLS", most_cells)
    rows = counts(20_000, 40, rate=0.01)
    rows[[5, 900, 7000], [1, 20, 30]] = 1e7, -9999, 1e200
    rows[11, 3] = 0  # Far, although it is not stored.
    with pytest.warns(SetAsideWarning):
        ours, dense = both(rows, 2, scale=True)
    assert ours.set_aside_.rows.tolist() == dense.set_aside_.rows.tolist() == [5, 11, 900, 7000]
    assert_close(ours.scale_, dense.scale_)
    assert_same_fit(ours, dense, 1e-6)


def test_error_bars_certificates_and_outliers_are_the_dense_ones():
    def assessed(rows):
        pca, detector = RobustPCA(2).fit(rows), PCAOutlierDetector(2).fit(rows)
        bars, distance = pca.uncertainty(rows), pca.certificate(rows).distance
        covariance = RobustCovariance().fit(rows).covariance_
        return bars.variances, bars.loadings, distance, detector.score_samples(rows), covariance

    for ours, dense in zip(assessed(sparse.csr_array(X)), assessed(X), strict=True):
        assert_close(ours, dense, 1e-6)


def test_memory_is_a_small_part_of_the_dense_table():
    matrix = sparse.random_array((20_000, 20_000), density=5e-4, rng=0, format="csr")
    matrix = matrix @ sparse.diags_array(np.r_[40, 30, np.ones(19_998)])
    tracemalloc.start()
    pca = RobustPCA(2).fit(matrix)
    pca.transform(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pca.solver_ == "iterative"
    assert peak < 1000 * 20_000 * 8 / 2  # Half of even a dense subsample.


@pytest.mark.parametrize(("value", "name"), [(np.nan, "missing value"), (np.inf, "infinity")])
@pytest.mark.parametrize("column", [3, 7])
def test_a_cell_that_is_not_finite_is_named(value, name, column):
    rows = X.copy()
    rows[9, column] = value
    for call in (RobustPCA(2).fit, RobustPCA(2).fit(X).transform):
        with pytest.raises(ValueError, match=f"{name}.* row 9, column {column}"):
            call(sparse.csr_array(rows))


@pytest.mark.parametrize("center", CENTERS)
def test_nearly_all_rows_may_be_empty(center):
    rows = np.zeros((4000, 6))
    rows[::50] = planted(80)
    ours, dense = both(rows, 2, center=center)
    assert_same_fit(ours, dense, 1e-6)
    assert largest_angle(ours.components_, rotation(6)[:2]) < 10
    assert ours.total_variance_ == pytest.approx(rows.var(axis=0).sum(), rel=0.2)


def test_a_table_of_zeros_is_refused():
    with pytest.raises(ValueError, match="All rows of X are equal"):
        RobustPCA(2).fit(sparse.csr_array((50, 8)))


@pytest.mark.parametrize("model", [RobustKernelPCA(), RobustFunctionalPCA()])
def test_kernels_and_curves_ask_for_dense_rows(model):
    with pytest.raises(TypeError, match=r"sparse.*toarray"):
        model.fit(sparse.csr_array(X))
