"""The methods that we compare with, each as a function from a table and a rank to a fit."""

import atexit
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.covariance import MinCovDet


@dataclass(frozen=True)
class Fit:
    """Leading axes as rows, and their variances. `seconds` is set by peers that time themselves."""

    axes: np.ndarray
    variances: np.ndarray
    seconds: float | None = None


@dataclass(frozen=True)
class Peer:
    """`has_scale` is false for a method that estimates a shape, and so gives no variances."""

    name: str
    package: str
    fit: Callable[[np.ndarray, int], Fit]
    has_scale: bool = True
    suits: Callable[[int, int], bool] = lambda rows, columns: True


@cache
def version(package: str) -> str | None:
    """The version of a Python distribution or of R's rrcov, or None if it is not installed."""
    if package == "rrcov":
        if not shutil.which("Rscript"):
            return None
        ask = ["Rscript", "-e", "cat(format(packageVersion('rrcov')))"]
        return subprocess.run(ask, capture_output=True, text=True).stdout or None
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _leading(scatter: np.ndarray, rank: int) -> Fit:
    variances, axes = np.linalg.eigh(scatter)
    return Fit(axes.T[::-1][:rank], variances[::-1][:rank])


def _classical(X: np.ndarray, rank: int) -> Fit:
    _, lengths, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return Fit(axes[:rank], lengths[:rank] ** 2 / (len(X) - 1))


def _mcd(X: np.ndarray, rank: int) -> Fit:
    return _leading(MinCovDet(random_state=0).fit(X).covariance_, rank)


def _m_estimate(kind: str, X: np.ndarray, rank: int) -> Fit:
    """pyriemann would centre on the mean, which is not robust, so it gets its spatial median."""
    from pyriemann.geometry.covariance import covariance_mest
    from pyriemann.geometry.median import median_euclid

    centred = X - median_euclid(X[:, None, :])
    return _leading(covariance_mest(centred.T, kind, assume_centered=True), rank)


@cache
def _r_process() -> subprocess.Popen:
    script = Path(__file__).with_name("rrcov.R")
    process = subprocess.Popen(
        ["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(process.communicate)
    return process


def _rrcov(function: str, X: np.ndarray, rank: int) -> Fit:
    process = _r_process()
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        X.astype(float, copy=False).tofile(path)
        print(function, *X.shape, rank, path, sep="\t", file=process.stdin, flush=True)
        reply = process.stdout.readline()
    if not reply:
        raise RuntimeError(f"R stopped during {function}.")
    if reply.startswith("failed"):
        raise ValueError(f"{function} {reply.strip()}")
    seconds, variances, axes = np.split(np.array(reply.split(), float), [1, 1 + rank])
    return Fit(axes.reshape(rank, -1), variances, seconds.item())


def _tall(rows: int, columns: int) -> bool:
    return rows > columns


def _small_and_tall(rows: int, columns: int) -> bool:
    """MinCovDet needs a regular half sample, and takes seconds a fit on larger tables."""
    return rows > 2 * columns and rows * columns <= 10_000


CLASSICAL = Peer("classical PCA", "numpy", _classical)
ROBPCA = Peer("ROBPCA", "rrcov", partial(_rrcov, "PcaHubert"))
SPHERICAL = Peer("spherical PCA", "rrcov", partial(_rrcov, "PcaLocantore"), has_scale=False)
TYLER = Peer("Tyler", "pyriemann", partial(_m_estimate, "tyl"), has_scale=False, suits=_tall)
STUDENT = Peer("Student-t", "pyriemann", partial(_m_estimate, "stu"), suits=_tall)
MCD = Peer("MCD", "scikit-learn", _mcd, suits=_small_and_tall)

PEERS = (CLASSICAL, ROBPCA, SPHERICAL, TYLER, STUDENT, MCD)
