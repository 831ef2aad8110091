"""Error bars and certificates, against the fit that they judge."""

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
        "{}, n_components={}, {:,} x {:,}".format(method, cut, *TALL),
        partial(fitted, cut),
        Call(method, lambda data, method=method: getattr(data.pca, method)(data.X)),
        [Call("fit", lambda data: RobustPCA(data.cut).fit(data.X))],
        target=target,
    )
    for method, target in [("uncertainty", 20), ("certificate", 3), ("stability_curve", None)]
    for cut in (10, "auto")
]
