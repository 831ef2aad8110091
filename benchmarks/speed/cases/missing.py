"""A quarter of the cells missing at random, against the fit to the complete table."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustPCA


def with_gaps(rows: int, columns: int) -> Callable[[Stage], SimpleNamespace]:
    def make(stage: Stage) -> SimpleNamespace:
        X = heavy_tailed(rows, columns)(stage)
        missing = np.random.default_rng(1).random(X.shape) < 0.25
        return SimpleNamespace(complete=X, incomplete=np.where(missing, np.nan, X))

    return make


CASES = [
    Case(
        "25% of cells missing, {:,} x {:,}".format(*shape),
        with_gaps(*shape),
        Call("with missing cells", lambda data: RobustPCA(10).fit(data.incomplete)),
        [Call("complete table", lambda data: RobustPCA(10).fit(data.complete))],
        target=10,
    )
    for shape in [(200_000, 100), (10_000, 1_000), (1_000, 20), (300, 5_000)]
]
