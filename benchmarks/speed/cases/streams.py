"""`partial_fit` in batches of several sizes, against scikit-learn's `IncrementalPCA`."""

from sklearn.base import clone
from sklearn.decomposition import IncrementalPCA

from benchmarks.speed.case import Call, Case
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustPCA

SHAPE = (400_000, 100)


def in_batches(name: str, template, size: int) -> Call:
    def run(X):
        model = clone(template)
        for start in range(0, len(X), size):
            model.partial_fit(X[start : start + size])
        return model.components_

    return Call(name, run)


CASES = [
    Case(
        "partial_fit in batches of {:,}, {:,} x {:,}".format(size, *SHAPE),
        heavy_tailed(*SHAPE),
        in_batches("adaptive", RobustPCA(10), size),
        [in_batches("scikit-learn IncrementalPCA(10)", IncrementalPCA(10), size)],
    )
    for size in (100, 10_000)
]
