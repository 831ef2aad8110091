"""Sparse, wide and large square tables, against scikit-learn."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import FACTORS, heavy_tailed
from steadypca import RobustPCA

SPARSE, WIDE, SQUARE = (100_000, 20_000), (200, 20_000), (20_000, 10_000)

CELLS_PER_ROW = 40
"""0.2% of 20,000 columns."""

TOPICS = 30


class Table(sparse.csr_array):
    """Memory targets are multiples of `nbytes`."""

    @property
    def nbytes(self) -> int:
        return self.data.nbytes + self.indices.nbytes + self.indptr.nbytes


def structureless(stage: Stage) -> Table:
    """Independent cells: the hardest spectrum, since no gap parts the leading axes."""
    n, d = stage.shape(*SPARSE)
    return Table(sparse.random_array((n, d), density=min(CELLS_PER_ROW / d, 0.1), rng=0))


def topics(stage: Stage) -> Table:
    """Word counts. Each document has a topic, and each topic its own Zipf law over the words."""
    (n, d), rng = stage.shape(*SPARSE), np.random.default_rng(0)
    lengths = rng.negative_binomial(4, 4 / (4 + CELLS_PER_ROW), n) + 1
    rows = np.repeat(np.arange(n, dtype=np.int32), lengths)
    topic = rng.choice(TOPICS, n, p=rng.dirichlet(np.full(TOPICS, 3.0)))[rows]
    words = rng.permuted(np.tile(np.arange(d, dtype=np.int32), (TOPICS, 1)), axis=1)
    ranks = (10 * (d / 10 + 1) ** rng.random(len(rows)) - 10).astype(np.intp)
    return Table((np.ones(len(rows)), (rows, words[topic, ranks])), shape=(n, d))


def power_law(stage: Stage) -> np.ndarray:
    """Student-t rows whose j-th variance is 1 / j."""
    (n, d), rng = stage.shape(*SQUARE), np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    X /= np.sqrt(np.arange(1, d + 1))
    X /= np.sqrt(rng.chisquare(4, (n, 1)) / 4)
    return X


def against(title: str, shape: tuple[int, int], data, solver: str, **targets) -> Case:
    peer = PCA(FACTORS, svd_solver=solver, random_state=0)
    return Case(
        "{}, {:,} x {:,}".format(title, *shape),
        data,
        Call("adaptive", lambda X: RobustPCA(FACTORS).fit(X)),
        [Call(f"scikit-learn PCA({FACTORS}), {solver}", peer.fit)],
        **targets,
    )


CASES = [
    against("sparse, structureless", SPARSE, structureless, "auto", target=2, memory=9),
    against("sparse, topics", SPARSE, topics, "auto", target=2, memory=9),
    against("wide", WIDE, heavy_tailed(*WIDE), "auto", target=0.5),
    against("low rank plus noise", SQUARE, heavy_tailed(*SQUARE), "randomized", target=2),
    against("power law", SQUARE, power_law, "randomized", target=2),
]
