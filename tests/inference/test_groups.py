"""Naming the group of rows that carries a component."""

import numpy as np
import pytest
from support import planted, rotation, shared_table

from steadypca import RobustPCA
from steadypca.inference.groups import carrying_groups

UNIMODAL = {
    "gaussian": lambda rng, size: rng.normal(size=size),
    "student": lambda rng, size: rng.standard_t(3, size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "uniform": lambda rng, size: rng.random(size),
    "counts": lambda rng, size: rng.poisson(0.3, size) + 0.01 * rng.normal(size=size),
    "claims": lambda rng, size: (rng.random(size) < 0.2) * rng.exponential(size=size),
}


def groups_of(X):
    pca = RobustPCA(2).fit(X)
    return carrying_groups(pca.transform(X), pca.row_weights_)


@pytest.mark.parametrize("rows", [500, 5000])
@pytest.mark.parametrize("law", UNIMODAL.values(), ids=UNIMODAL)
def test_one_mode_has_no_group(law, rows):
    assert len(carrying_groups(law(np.random.default_rng(0), (rows, 100)))) <= 1


def test_a_rare_cluster_is_named_with_its_component():
    X = planted(1000)
    X[:40] += 30 * rotation(6)[3]
    (group,) = groups_of(X)
    assert (group.component, group.rows.tolist()) == (1, list(range(40)))
    assert group.share > 0.9


def test_a_cluster_that_carries_little_is_not_named():
    scores = np.random.default_rng(0).normal(size=(10_000, 1))
    scores[:20] += 15
    assert not carrying_groups(scores)


def test_rows_that_were_set_aside_are_left_out():
    scores = np.random.default_rng(0).normal(size=(500, 1))
    scores[:5], scores[5:55] = 1e9, scores[5:55] - 12
    (group,) = carrying_groups(scores, np.arange(500) >= 5)
    assert group.rows.tolist() == list(range(5, 55))


@pytest.mark.parametrize(
    ("name", "rows"), [("octane", [25, 26, *range(36, 40)]), ("hbk", range(1, 15))]
)
def test_the_known_groups_of_real_tables(name, rows):
    assert (groups_of(shared_table(name))[0].rows + 1).tolist() == list(rows)
