"""Tables in memory, against scikit-learn."""

from types import SimpleNamespace

from sklearn.covariance import MinCovDet
from sklearn.decomposition import PCA

from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.data import heavy_tailed
from steadypca import RobustPCA

TALL, BROAD, SMALL = (200_000, 100), (10_000, 1_000), (1_000, 20)


def fit(n_components: int | str = 10, estimator: str = "adaptive") -> Call:
    return Call(estimator, lambda X: RobustPCA(n_components, estimator=estimator).fit(X))


def on(shape: tuple[int, int], title: str, *sides, **targets) -> Case:
    return Case("{}, {:,} x {:,}".format(title, *shape), heavy_tailed(*shape), *sides, **targets)


def fitted(stage: Stage) -> SimpleNamespace:
    X = heavy_tailed(*TALL)(stage)
    return SimpleNamespace(X=X, ours=RobustPCA(10).fit(X), theirs=PCA(10).fit(X))


CLASSICAL = Call("scikit-learn PCA(10)", lambda X: PCA(10, random_state=0).fit(X))
MCD = Call("scikit-learn MinCovDet", lambda X: MinCovDet(random_state=0).fit(X))

CASES = [
    *(
        on(shape, f"default, n_components={cut}", fit(cut), [CLASSICAL], target=most, memory=memory)
        for shape, most, memory in [(TALL, 2, 0.25), (BROAD, 2, None), (SMALL, 10, None)]
        for cut in (10, "auto")
    ),
    *(
        on(shape, estimator, fit(estimator=estimator), [fit()], target=1)
        for shape in (TALL, BROAD)
        for estimator in ("truncated", "median_of_means")
    ),
    on((20_000, 50), "catoni", fit(estimator="catoni"), [MCD], target=0.5),
    Case(
        "transform, {:,} x {:,}".format(*TALL),
        fitted,
        Call("transform", lambda data: data.ours.transform(data.X)),
        [Call("scikit-learn PCA(10)", lambda data: data.theirs.transform(data.X))],
    ),
]
