"""Arrays of other libraries are fitted where they lie, with the result of a NumPy array."""

import os
import subprocess
import sys

import array_api_strict as xp
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from support import assert_close, planted

from steadypca import (
    PCAOutlierDetector,
    RobustCovariance,
    RobustKernelPCA,
    RobustPCA,
    SetAsideWarning,
    load,
)
from steadypca.samples import device
from steadypca.samples.device import to_host

AWAY = xp.Device("device1")
"""Like a GPU, it refuses `numpy.asarray` and mixing with other devices."""


def away(X):
    return xp.asarray(X, device=AWAY)


def assert_there(array, expected, tolerance=1e-6):
    assert array.device == AWAY
    assert to_host(array).dtype == expected.dtype
    assert_close(to_host(array), expected, tolerance)


def assert_served(pca, X, tolerance=1e-6, **keywords):
    there = clone(pca).fit(away(X), **keywords)
    scores = pca.fit(X, **keywords).transform(X)
    for name in ("components_", "explained_variance_", "row_weights_"):
        assert_there(getattr(there, name), getattr(pca, name), tolerance)
    assert_there(there.transform(away(X)), scores, tolerance)
    assert_there(there.inverse_transform(away(scores)), pca.inverse_transform(scores), tolerance)


def test_every_estimator_gives_the_dense_result(table, estimator, center):
    assert_served(RobustPCA(2, estimator=estimator, center=center), table + 3)


def test_many_blocks_give_the_dense_result(estimator, monkeypatch):
    monkeypatch.setattr("steadypca.samples.sample.BLOCK_ROWS", 50)
    assert_served(RobustPCA(estimator=estimator, scale=True), planted(5000, degrees=4))


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_other_types(B, dtype):
    assert_served(RobustPCA(2, whiten=True), (10 * B).astype(dtype), 1e-5)


def test_weights_missing_cells_and_errors(B):
    assert_served(RobustPCA(2), B, sample_weight=away(np.arange(300) % 3))
    B[::100, 1] = -9999
    with pytest.warns(SetAsideWarning, match="rows 0, 100, 200"):
        assert_served(RobustPCA(2), B)
    B[::100, 1] = np.nan
    assert_served(RobustPCA(2), B)


def test_the_rows_stay_on_the_device(monkeypatch):
    X, moved, copy = planted(60_000, 60), [], np.from_dlpack

    def counted(array, **keywords):
        moved.append(array.size)
        return copy(array, **keywords)

    monkeypatch.setattr(device.np, "from_dlpack", counted)
    pca = RobustPCA(2).fit(away(X))
    assert 0 < max(moved) < X.size / 2
    moved.clear()
    pca.inverse_transform(pca.transform(away(X)))
    assert sum(moved) < 3 * len(X)


def test_a_device_without_float64_loses_no_digits(B):
    X, place = (B + 1000).astype(np.float32), xp.Device("no_float64")
    pca = RobustPCA(None).fit(xp.asarray(X, device=place))
    scores = pca.transform(xp.asarray(X, device=place))
    assert (scores.device, scores.dtype) == (place, xp.float32)
    assert_close(to_host(scores), RobustPCA(None).fit_transform(X), 1e-6)


def test_results_follow_their_input(B):
    here, there = RobustPCA(2).fit(B), RobustPCA(2).fit(away(B))
    assert_close(there.transform(B), here.transform(B))
    assert_there(here.transform(away(B)), here.transform(B))
    assert_there(there.get_covariance(), here.get_covariance())
    assert there.score(away(B)) == pytest.approx(here.score(B))
    assert_there(there.align_to(here).components_, here.components_)
    assert_there(RobustPCA(2).partial_fit(away(B)).components_, here.components_)
    kernel = RobustKernelPCA(2)
    assert_there(kernel.fit_transform(away(B)), kernel.fit_transform(B))


def test_error_bars_and_certificates(B):
    here, there = RobustPCA(2).fit(B), RobustPCA(2).fit(away(B))
    assert_close(there.uncertainty(away(B)).loadings, here.uncertainty(B).loadings, 1e-6)
    assert_close(
        there.certificate(away(B)).variances[:, 0] + 1,
        here.certificate(B).variances[:, 0] + 1,
        1e-6,
    )


def test_contamination_and_outliers(B):
    B[:60] += 15
    assert_served(RobustPCA(2, contamination=0.25), B)
    here, there = PCAOutlierDetector(2), PCAOutlierDetector(2)
    assert_array_equal(to_host(there.fit_predict(away(B))), here.fit_predict(B))
    assert_there(there.decision_function(away(B)), here.decision_function(B))
    assert_there(there.contributions(away(B[:3])), here.contributions(B[:3]))


def test_covariance(B):
    here, there = RobustCovariance().fit(B), RobustCovariance().fit(away(B))
    assert_there(there.covariance_, here.covariance_)
    assert_there(there.mahalanobis(away(B)), here.mahalanobis(B))
    assert there.score(away(B)) == pytest.approx(here.score(B))


def test_a_saved_model_comes_back_on_the_host(B, tmp_path):
    RobustPCA(2).fit(away(B)).save(tmp_path / "model.npz")
    assert_close(load(tmp_path / "model.npz").components_, RobustPCA(2).fit(B).components_)


def test_the_iterative_solver(monkeypatch):
    monkeypatch.setattr("steadypca.spaces.solver.has_room", lambda numbers: False)
    pca = RobustPCA(2)
    assert_served(pca, planted(400, 80))
    assert pca.solver_ == "iterative"


def test_bad_input_is_named(B):
    pca = RobustPCA(2).fit(B)
    for X, message in [(B[0], "2-D"), (B + 0j, "real numbers"), (B[:, :5], "5 features")]:
        with pytest.raises(ValueError, match=message):
            pca.transform(away(X))
    B[7, 2] = np.inf
    for use in (pca.transform, pca.fit):
        with pytest.raises(ValueError, match="infinity at row 7, column 2"):
            use(away(B))


def test_pytorch(B, estimator):
    torch = pytest.importorskip("torch", reason="PyTorch is not a dependency")
    pca = RobustPCA(2, estimator=estimator, scale=True)
    scores = pca.fit_transform(torch.tensor(B, requires_grad=True))
    assert isinstance(pca.components_, torch.Tensor)
    assert_close(scores.numpy(), clone(pca).fit_transform(B), 1e-6)
    assert pca.fit_transform(torch.tensor(B, dtype=torch.bfloat16)).dtype == torch.float32


CHECKS = """
from sklearn.utils.estimator_checks import estimator_checks_generator
from steadypca import PCAOutlierDetector, RobustCovariance, RobustPCA

for model in (RobustPCA(2), RobustCovariance(), PCAOutlierDetector(2)):
    for estimator, check in estimator_checks_generator(model):
        if "array_api_strict" in str(check.keywords) and "torch" not in str(check.keywords):
            check(estimator)
            print(check.func.__name__)
"""


def test_the_array_api_checks_of_scikit_learn():
    """They need a variable that SciPy reads on import, and so a process of their own."""
    environment = {**os.environ, "SCIPY_ARRAY_API": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CHECKS], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("check_array_api_input") >= 6
