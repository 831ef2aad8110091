"""A certificate, against the fit that it certifies."""

from functools import partial
from types import SimpleNamespace

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustPCA

TALL = 200_000, 100


def fitted(cut: int | str, stage: Stage) -> SimpleNamespace:
    X = heavy_tailed(*TALL)(stage)
    return SimpleNamespace(X=X, cut=cut, pca=RobustPCA(cut).fit(X))


CASES = [
    Case(
        "certificate, n_components={}, {:,} x {:,}".format(cut, *TALL),
        partial(fitted, cut),
        Call("certificate", lambda data: data.pca.certificate(data.X)),
        [Call("fit", lambda data: RobustPCA(data.cut).fit(data.X))],
        target=3,
    )
    for cut in (10, "auto")
]
