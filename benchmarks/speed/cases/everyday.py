"""The other public features, small and large, on shapes and a law that no tuning has used."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.linalg import subspace_angles
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA, KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.peers import ROBPCA, SPHERICAL, TYLER
from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.cases.robust_peers import call
from steadypca import RobustCovariance, RobustKernelPCA, RobustPCA, load, principal_angles

SHAPES = [(700, 14), (60_000, 37), (600_000, 12), (6_000, 640)]
KEPT = 10


def skewed(rows: int, columns: int) -> Callable[[Stage], SimpleNamespace]:
    """Lognormal amounts in different units, and what the calls need beside them."""

    def make(stage: Stage) -> SimpleNamespace:
        (n, d), rng = stage.shape(rows, columns), np.random.default_rng(0)
        logs = rng.normal(size=(n, 4)) @ rng.normal(size=(4, d)) / 4 + rng.normal(size=(n, d)) / 3
        X = np.exp(logs) * rng.uniform(1, 20, d)
        ours, theirs = RobustPCA(KEPT).fit(X), PCA(KEPT, random_state=0).fit(X)
        return SimpleNamespace(
            X=X,
            single=X.astype(np.float32),
            frame=pd.DataFrame(X).add_prefix("x"),
            counts=rng.integers(1, 4, n),
            ours=ours,
            theirs=theirs,
            scores=ours.transform(X),
            file=stage.folder / "model.npz",
        )

    return make


def classical(X):
    return PCA(KEPT, random_state=0).fit(X)


def on_table(peer: Call) -> Call:
    return Call(peer.name, lambda data: peer.run(data.X), peer.needs, peer.times_itself)


def save_and_load(data) -> None:
    data.ours.save(data.file)
    load(data.file)


PLAIN = Call("scikit-learn PCA", lambda data: classical(data.X))

FEATURES: dict[str, tuple[Callable, list[Call]]] = {
    "default": (
        lambda data: RobustPCA(KEPT).fit(data.X),
        [PLAIN, on_table(call(TYLER)), on_table(call(SPHERICAL))],
    ),
    "float32": (
        lambda data: RobustPCA(KEPT).fit(data.single),
        [Call("scikit-learn PCA", lambda data: classical(data.single))],
    ),
    "frame, scaled": (
        lambda data: RobustPCA(KEPT, scale=True).fit(data.frame),
        [
            Call(
                "StandardScaler and PCA",
                lambda data: make_pipeline(StandardScaler(), PCA(KEPT)).fit(data.frame),
            )
        ],
    ),
    "weights": (
        lambda data: RobustPCA(KEPT).fit(data.X, sample_weight=data.counts),
        [Call("PCA of repeated rows", lambda data: classical(data.X.repeat(data.counts, axis=0)))],
    ),
    "contamination": (
        lambda data: RobustPCA(KEPT, contamination=0.25).fit(data.X),
        [on_table(call(ROBPCA))],
    ),
    "covariance": (
        lambda data: RobustCovariance().fit(data.X),
        [Call("EmpiricalCovariance", lambda data: EmpiricalCovariance().fit(data.X))],
    ),
    "transform": (
        lambda data: data.ours.transform(data.X),
        [Call("scikit-learn PCA", lambda data: data.theirs.transform(data.X))],
    ),
    "inverse_transform": (
        lambda data: data.ours.inverse_transform(data.scores),
        [Call("scikit-learn PCA", lambda data: data.theirs.inverse_transform(data.scores))],
    ),
}

ONCE: dict[str, tuple[Callable, list[Call]]] = {
    "principal_angles": (
        lambda data: principal_angles(data.ours.components_.T, data.theirs.components_.T),
        [
            Call(
                "SciPy subspace_angles",
                lambda data: subspace_angles(data.ours.components_.T, data.theirs.components_.T),
            )
        ],
    ),
    "align_to": (lambda data: data.ours.align_to(data.ours), [PLAIN]),
    "varimax": (lambda data: data.ours.varimax(), [PLAIN]),
    "uncertainty": (lambda data: data.ours.uncertainty(data.X), [PLAIN]),
    "certificate": (lambda data: data.ours.certificate(data.X), [PLAIN]),
    "save and load": (save_and_load, [PLAIN]),
}


def cases(features: dict[str, tuple[Callable, list[Call]]], shapes: list[tuple[int, int]]):
    for title, (ours, peers) in features.items():
        for shape in shapes:
            # ROBPCA takes minutes on the longest table.
            if title != "contamination" or shape[0] < 100_000:
                name = "{}, {:,} x {:,}".format(title, *shape)
                yield Case(name, skewed(*shape), Call(title, ours), peers)


CASES = [
    *cases(FEATURES, SHAPES),
    *cases(ONCE, [SHAPES[0], SHAPES[-1]]),
    Case(
        "RBF kernel, 700 x 14",
        skewed(*SHAPES[0]),
        Call("default", lambda data: RobustKernelPCA(KEPT).fit(data.X)),
        [Call("KernelPCA", lambda data: KernelPCA(KEPT, kernel="rbf", gamma=1e-3).fit(data.X))],
    ),
]
