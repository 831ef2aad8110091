"""The two losses, and every method's score on a case."""

import hashlib
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.cases import Case
from benchmarks.peers import PEERS, Fit, Peer, version
from steadypca import RobustPCA

OURS = "steadypca"

EXACT = 1e-12
"""Smaller losses are rounding, as on a table whose rank is the one asked for, and count as tied."""


class Score(NamedTuple):
    """Averages over the samples of a case."""

    loss: float
    """The variance that the fitted axes miss, as a share of what the true ones hold."""
    variance_error: float | None
    """The root mean square of log(fitted / true) over the leading variances."""


@dataclass(frozen=True)
class Result:
    """`peers` leaves out those that did not run, and `failed` names those that tried."""

    case: Case
    ours: Score
    peers: dict[str, Score]
    failed: list[str]

    @property
    def best(self) -> str:
        return min(self.peers, key=lambda name: self.peers[name].loss)

    @property
    def relative_losses(self) -> dict[str, float]:
        """Each method's loss as a multiple of the best peer's."""
        least = self.peers[self.best].loss
        return {name: s.loss / least for name, s in {OURS: self.ours, **self.peers}.items()}


def evaluate(case: Case, repeats: int, cache: Path) -> Result:
    """Our side always runs. A peer runs once for each version of it and each set of samples."""
    samples = case.samples(repeats)
    digest = hashlib.sha256(repr((case.shape, case.rank)).encode())
    for array in [case.law.covariance, *samples]:
        digest.update(array.tobytes())
    path = cache / f"{digest.hexdigest()[:16]}.json"
    known = json.loads(path.read_text()) if path.exists() else {}

    scores = {}
    for peer in PEERS:
        if version(peer.package) and peer.suits(*case.shape):
            key = f"{peer.name} {version(peer.package)}"
            if key not in known:
                known[key] = _peer_score(peer, case, samples)
                path.write_text(json.dumps(known))
            scores[peer.name] = known[key]
    return Result(
        case,
        _score(_ours, case, samples),
        {name: Score(*score) for name, score in scores.items() if score},
        [name for name, score in scores.items() if not score],
    )


def _ours(X: np.ndarray, rank: int) -> Fit:
    pca = RobustPCA(rank).fit(X)
    return Fit(pca.components_, pca.explained_variance_)


def _peer_score(peer: Peer, case: Case, samples: list[np.ndarray]) -> Score | None:
    """None if the peer breaks down on any sample, as several do when many rows tie."""
    try:
        score = _score(peer.fit, case, samples)
    except ValueError:
        return None
    if not np.isfinite(score.loss):
        return None
    return score if peer.has_scale else score._replace(variance_error=None)


def _score(method: Callable[[np.ndarray, int], Fit], case: Case, samples: list) -> Score:
    covariance = case.law.covariance
    truth = np.linalg.eigvalsh(covariance)[::-1][: case.rank]
    with warnings.catch_warnings(action="ignore"):
        fits = [method(X, case.rank) for X in samples]
    bases = np.linalg.qr(np.array([fit.axes.T for fit in fits])).Q
    held = np.vdot(bases, covariance @ bases) / len(fits)
    variances = np.maximum([fit.variances for fit in fits], np.finfo(float).tiny)
    errors = np.log(variances) - np.log(truth)
    return Score(
        float(np.maximum(1 - held / truth.sum(), EXACT)), float(np.sqrt(np.mean(errors**2)))
    )
