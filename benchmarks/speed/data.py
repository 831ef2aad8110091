"""Data that several modules of cases share."""

from collections.abc import Callable

import numpy as np

from benchmarks.speed.case import Stage

FACTORS = 10


def heavy_tailed(rows: int, columns: int) -> Callable[[Stage], np.ndarray]:
    """Student-t rows with 4 degrees of freedom: ten factors of falling size, over noise."""

    def make(stage: Stage) -> np.ndarray:
        n, d = stage.shape(rows, columns)
        rng = np.random.default_rng(0)
        loadings = np.geomspace(2, 0.5, FACTORS)[:, None] * rng.normal(size=(FACTORS, d))
        X = rng.normal(size=(n, FACTORS)) @ loadings + rng.normal(size=(n, d))
        return X / np.sqrt(rng.chisquare(4, (n, 1)) / 4)

    return make
