"""The PCA of the bulk, whatever a share of the rows does."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import assert_close, assert_same_fit, planted, rotation

from steadypca import RobustCovariance, RobustPCA
from steadypca.samples import Chunks

COLUMNS = 10
AXES = rotation(COLUMNS)
FOREIGN = {
    "near minor": lambda noise: 0.3 * noise + 10 * AXES[5],
    "far minor": lambda noise: 0.3 * noise + 1000 * AXES[5],
    "near major": lambda noise: 0.3 * noise + 60 * AXES[0],
    "point": lambda noise: 0 * noise + 15 * AXES[5],
    "clusters": lambda noise: noise + 25 * np.resize([AXES[2], -AXES[2], AXES[3]], noise.shape),
    "diffuse": lambda noise: 20 * noise,
}


def contaminated(kind, share, degrees=None, seed=0, rows=600):
    X, count = planted(rows, COLUMNS, degrees=degrees, seed=seed), int(share * rows)
    X[:count] = FOREIGN[kind](np.random.default_rng(seed).normal(size=(count, COLUMNS)))
    return X, count


def loss(pca):
    return np.sum((pca.components_ @ AXES[2:].T) ** 2)


@pytest.mark.parametrize("degrees", [None, 4])
@pytest.mark.parametrize(("share", "contamination"), [(0.2, 0.25), (0.45, 0.49)])
@pytest.mark.parametrize("kind", FOREIGN)
def test_the_loss_is_close_to_that_of_the_clean_rows(kind, share, contamination, degrees):
    ours = clean = 0
    for seed in range(2):
        X, count = contaminated(kind, share, degrees, seed)
        ours += loss(RobustPCA(2, contamination=contamination).fit(X))
        clean += loss(RobustPCA(2).fit(X[count:]))
    assert ours <= 1.5 * clean


@pytest.mark.parametrize("degrees", [None, 5])
def test_clean_rows_keep_their_variances(degrees):
    X = planted(20_000, degrees=degrees)
    assert_same_fit(RobustPCA(2, contamination=0.4).fit(X), RobustPCA(2).fit(X), 0.01)


def test_a_law_that_piles_up_at_its_edges_is_not_split():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 400)
    X = np.c_[np.cos(angles), np.sin(angles)] + 0.03 * rng.normal(size=(400, 2))
    X[:20] *= 0.1
    assert RobustPCA(2, contamination=0.35).fit(X).row_weights_.all()


def test_exactly_the_foreign_rows_lose_their_weight(table, estimator, center):
    count = len(table) // 5
    table[:count] += 300 * rotation(table.shape[1])[4]
    pca = RobustPCA(2, estimator=estimator, center=center, contamination=0.25).fit(table)
    assert_array_equal(pca.row_weights_ == 0, np.arange(len(table)) < count)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("value", [-9999, 1e12, 1e300])
def test_the_screen_sees_only_the_bulk(table, value, scale):
    count = int(0.4 * len(table))
    table[np.arange(count), np.arange(count) % 2] = value
    pca = RobustPCA(2, estimator="empirical", scale=scale)
    clean = RobustPCA(**pca.get_params()).fit(table[count:])
    assert_same_fit(pca.set_params(contamination=0.4).fit(table), clean)
    assert_array_equal(pca.set_params(estimator="adaptive").fit(table).row_weights_[:count], 0)


def test_a_group_larger_than_the_share_is_part_of_the_bulk():
    X, _ = contaminated("near minor", 0.4)
    assert RobustPCA(2, contamination=0.1).fit(X).row_weights_.all()


def test_the_bulk_depends_on_neither_coordinates_nor_chunks():
    X, _ = contaminated("near minor", 0.2, degrees=4, rows=3000)
    pca = RobustPCA(2, estimator="empirical", contamination=0.25)
    expected = pca.fit(X).row_weights_
    turned = 1e-30 * (np.pad(X, [(0, 0), (0, 30)]) @ rotation(40) + 1e3)
    for same in (turned, Chunks(np.split(X, [1, 1700]))):
        assert_array_equal(pca.fit(same).row_weights_, expected)


def test_the_share_is_one_of_observations():
    X, count = contaminated("near minor", 0.6)
    weights = np.where(np.arange(len(X)) < count, 0.2, 2)
    pca = RobustPCA(2, contamination=0.25).fit(X, sample_weight=weights)
    assert_array_equal(pca.row_weights_ == 0, weights < 1)


def test_the_covariance_is_that_of_the_clean_rows():
    X, count = contaminated("point", 0.3)
    model = RobustCovariance(estimator="empirical", contamination=0.3).fit(X)
    assert_close(model.covariance_, np.cov(X[count:].T))


@pytest.mark.parametrize("share", [-0.1, 0.5, "auto", None, True, np.nan])
def test_an_impossible_share_is_refused(B, share):
    with pytest.raises(ValueError, match=r"contamination=.* from 0 to under 0\.5"):
        RobustPCA(contamination=share).fit(B)
