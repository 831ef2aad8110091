"""The outlier detector against ROBPCA, which also gives both distances and their limits."""

from benchmarks.peers import ROBPCA
from benchmarks.speed.case import Call
from benchmarks.speed.cases.dense import SMALL, TALL, on
from benchmarks.speed.cases.robust_peers import call
from steadypca import PCAOutlierDetector

DETECTOR = Call("fit_predict", lambda X: PCAOutlierDetector(10).fit_predict(X))

CASES = [
    on(TALL, "outlier detector", DETECTOR, [call(ROBPCA)], target=1 / 20),
    on(SMALL, "outlier detector", DETECTOR, [call(ROBPCA)]),
]
