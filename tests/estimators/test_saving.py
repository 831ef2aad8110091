"""A loaded model is the model that was saved."""

import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from support import assert_close, planted

from steadypca import (
    PCAOutlierDetector,
    RobustCovariance,
    RobustFunctionalPCA,
    RobustKernelPCA,
    RobustPCA,
    SetAsideWarning,
    load,
)
from steadypca.estimators.saving import functions, models, records
from steadypca.estimators.saving.kinds import Record

ROWS = 60
TABLE = planted(ROWS, degrees=5)
FRAME = pd.DataFrame(TABLE, columns=["a", "ü", "=1+1", "x/y", "tab\t", "nul\0"])
CURVES = np.random.default_rng(0).normal(size=(ROWS, 12)).cumsum(axis=1)
GRID = np.linspace(1, 2, 12) ** 2
DAYS = np.datetime64("2020-01-01") + (np.arange(12) ** 2).astype("m8[D]")
FINE = np.random.default_rng(0).normal(size=(30, 260)).cumsum(axis=1)
TIMED = [(GRID[i % 3 :: 2] + i / 1000, curve[i % 3 :: 2]) for i, curve in enumerate(CURVES)]
CHANNELS = np.stack([CURVES, 100 * CURVES[::-1]], axis=2)
WEIGHTS = np.arange(ROWS) % 3


def holed(X):
    return np.where(np.random.default_rng(1).random(np.shape(X)) < 0.1, np.nan, X)


def bump(x, y, width=200.0):
    return np.exp(-np.sum((x - y) ** 2) / width)


def fade(variance):
    return max(1 - 2 / max(variance, 2), 0)


CASES = {
    "table": (RobustPCA(), TABLE),
    "frame": (RobustPCA(0.9, scale=True, whiten=True), FRAME),
    "float32": (RobustPCA((1, 3), ramp="smooth", scale=True), TABLE.astype(np.float32)),
    "missing": (RobustPCA(np.int64(2)), holed(TABLE)),
    "weights": (RobustPCA(None), TABLE, WEIGHTS),
    "wide": (RobustPCA(None, center=False), planted(12, 30)),
    "levels": (RobustPCA(ramp=(30.0, 2.0, "smooth"), center="pairs"), TABLE),
    "bulk": (RobustPCA(2, contamination=0.2, errors="keep"), TABLE),
    "curves": (RobustFunctionalPCA((1, 3), grid=list(GRID), whiten=True), CURVES),
    "curves float32": (RobustFunctionalPCA(2, grid=DAYS), CURVES.astype(np.float32)),
    "curves weights": (RobustFunctionalPCA(2, smoothing=5), CURVES, WEIGHTS),
    "curves gaps": (RobustFunctionalPCA(2, grid=GRID, smoothing="auto"), holed(CURVES)),
    "curves fine": (RobustFunctionalPCA(2), FINE),
    "one point": (RobustFunctionalPCA(1), CURVES[:, :1]),
    "own times": (RobustFunctionalPCA(2), TIMED),
    "channels": (RobustFunctionalPCA(2, channel_weights="balanced", smoothing=6), CHANNELS),
    "basis": (RobustFunctionalPCA(2, gram=np.eye(6) + 0.3), TABLE),
    "rbf": (RobustKernelPCA((2, 4), scale=True, whiten=True), FRAME),
    "kernel float32": (RobustKernelPCA(2, gamma=np.float32(0.01)), TABLE.astype(np.float32)),
    "kernel missing": (RobustKernelPCA(2, kernel="laplacian"), holed(TABLE)),
    "kernel weights": (RobustKernelPCA(2, kernel="poly", degree=2), TABLE, WEIGHTS),
    "linear": (RobustKernelPCA(2, kernel="linear", scale=True), TABLE),
    "indefinite": (RobustKernelPCA(2, kernel="sigmoid", coef0=-1), TABLE),
    "landmarks": (RobustKernelPCA(2, landmarks=20), TABLE),
    "given landmarks": (RobustKernelPCA(2, landmarks=TABLE[:15]), TABLE),
    "precomputed": (RobustKernelPCA(2, kernel="precomputed"), rbf_kernel(TABLE, gamma=0.01)),
    "callable": (RobustKernelPCA(2, kernel=bump, kernel_params={"width": 90}), TABLE[:20]),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.fixture
def reload(path):
    def reload(model, **keywords):
        model.save(path)
        return load(path, **keywords)

    return reload


def assert_same(loaded, saved):
    """In depth, to the last bit. So a fitted attribute that the format forgets fails here."""
    if isinstance(saved, BaseEstimator) or dataclasses.is_dataclass(saved):
        assert type(loaded) is type(saved)
        kept = {name: value for name, value in vars(saved).items() if name not in models.LEFT_OUT}
        assert_same(vars(loaded), kept)
    elif isinstance(saved, dict):
        assert loaded.keys() == saved.keys()
        for name in saved:
            assert_same(loaded[name], saved[name])
    elif isinstance(saved, list | tuple):
        assert type(loaded) is type(saved)
        for pair in zip(loaded, saved, strict=True):
            assert_same(*pair)
    else:
        assert_array_equal(loaded, saved, strict=isinstance(saved, np.ndarray))


def assert_same_results(loaded, pca, X):
    assert_same(loaded, pca)
    assert_same(loaded.transform(X), scores := pca.transform(X))
    if getattr(pca, "kernel", None) != "precomputed":
        assert_same(loaded.inverse_transform(scores), pca.inverse_transform(scores))


@pytest.mark.parametrize("case", CASES)
def test_a_loaded_model_does_all_that_the_saved_one_did(case, reload, path):
    template, X, weights = (*CASES[case], None)[:3]
    pca = clone(template).fit(X, sample_weight=weights)
    pca.uncertainty_ = pca.uncertainty(X, sample_weight=weights, block_length=1)
    loaded = reload(pca, kernel=bump)
    assert_same_results(loaded, pca, X)
    if isinstance(X, np.ndarray) and case not in {"one point", "basis", "precomputed"}:
        assert_same(loaded.transform(holed(X)), pca.transform(holed(X)))
    assert_same(loaded.uncertainty(X, sample_weight=weights, block_length=1), pca.uncertainty_)
    assert str(loaded.certificate(X)) == str(pca.certificate(X))
    if hasattr(pca, "components_"):
        assert_same(loaded.varimax(), pca.varimax())

    first = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == first
    earlier = clone(loaded).set_params(estimator="empirical").fit(X)
    assert_same_results(
        reload(loaded.align_to(earlier, X), kernel=bump), pca.align_to(earlier, X), X
    )


@pytest.mark.parametrize("cls", [RobustPCA, RobustFunctionalPCA, RobustKernelPCA])
def test_every_estimator_is_saved_in_every_space(cls, estimator, reload):
    pca = cls((1, 3), estimator=estimator).fit(TABLE[:40])
    assert_same_results(reload(pca), pca, TABLE)


@pytest.mark.parametrize("template", [None, RobustKernelPCA(), RobustFunctionalPCA(smoothing=4)])
def test_a_detector_keeps_its_limits(template, reload):
    detector = PCAOutlierDetector(2, pca=template).fit(FRAME)
    loaded = reload(detector)
    assert_same(loaded, detector)
    assert_same(loaded.distances(3 * FRAME), detector.distances(3 * FRAME))


@pytest.mark.parametrize("store_precision", [True, False])
def test_a_covariance_keeps_its_distances(store_precision, reload):
    model = RobustCovariance(store_precision=store_precision).fit(TABLE)
    loaded = reload(model)
    assert_same(loaded, model)
    assert_same(loaded.mahalanobis(TABLE), model.mahalanobis(TABLE))


def test_the_rows_set_aside_are_kept_but_not_the_row_weights(reload):
    X = planted()
    X[7, 0] = 1e9
    with pytest.warns(SetAsideWarning):
        loaded = reload(RobustPCA(2).fit(X))
    assert loaded.set_aside_.rows.tolist() == [7]
    assert not hasattr(loaded, "row_weights_")


def test_a_ramps_function_comes_back_as_its_values(reload):
    pca = RobustPCA(ramp=(fade, 0.5)).fit(TABLE)
    loaded = reload(pca)
    assert_same(loaded.transform(TABLE), pca.transform(TABLE))
    assert_same(loaded.cut_.filter(pca.explained_variance_), pca.component_weights_)
    assert loaded.certificate(TABLE).radius == pca.certificate(TABLE).radius
    assert_close(clone(loaded).fit(TABLE).transform(TABLE), pca.transform(TABLE))
    assert_close(loaded.align_to(pca).component_weights_, pca.component_weights_)


def test_a_callable_kernel_must_be_passed_again(path):
    RobustKernelPCA(2, kernel=bump).fit(TABLE[:20]).save(path)
    with pytest.raises(ValueError, match=r"load\(path, kernel=function\)"):
        load(path)
    with pytest.raises(ValueError, match="not the function that the model was fitted with"):
        load(path, kernel=lambda x, y: bump(x, y, 199))


def test_what_only_pickle_could_hold_is_refused_and_the_old_file_stays(path):
    path.write_text("old")
    pca = RobustKernelPCA(2, kernel=lambda x, y, f: f(x, y), kernel_params={"f": bump})
    with pytest.raises(ValueError, match="holds a function, which only pickle could save"):
        pca.fit(TABLE[:20]).save(path)
    with pytest.raises(NotFittedError):
        RobustPCA().save(path)
    assert path.read_text() == "old"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    path.write_text("old")
    monkeypatch.setattr(np.lib.format, "write_array", interrupt)
    with pytest.raises(KeyboardInterrupt):
        RobustPCA().fit(TABLE).save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
def test_a_generator_becomes_the_seed_that_repeats_the_fit(generator, reload):
    pca = RobustPCA(2, estimator="median_of_means", random_state=generator(5)).fit(TABLE)
    assert_same(clone(reload(pca)).fit(TABLE).components_, pca.components_)


def test_the_file_has_the_name_given_and_numpy_alone_can_score_with_it(tmp_path):
    pca = RobustPCA((1, 3), scale=True).fit(FRAME).set_output(transform="pandas")
    pca.save(str(tmp_path / "returns.model"))
    (path,) = tmp_path.iterdir()
    assert path.name == "returns.model"
    with np.load(path, allow_pickle=False) as file:
        columns = json.loads(file["steadypca"].item())["model"]["fitted"]["columns"]
        rows = (FRAME[columns].to_numpy() - file["model/mean"]) / file["model/scale"]
        scores = rows @ file["model/components"].T * file["model/component_weights"]
    assert_close(scores, pca.transform(FRAME).to_numpy())
    assert load(path).set_output(transform="pandas").transform(FRAME).equals(pca.transform(FRAME))


def test_columns_in_another_order_are_never_taken_by_position(reload):
    loaded, turned = reload(RobustPCA(2).fit(FRAME)), FRAME.iloc[:, ::-1]
    with pytest.raises(ValueError, match="same order"):
        loaded.transform(turned)
    assert_close(loaded.transform(turned[loaded.feature_names_in_]), loaded.transform(FRAME))


def test_a_stream_is_saved_as_the_fit_to_its_rows_so_far(reload):
    pca = RobustPCA(2).partial_fit(TABLE[:30]).partial_fit(TABLE[30:])
    loaded = reload(pca)
    assert_same_results(loaded, pca, TABLE)
    with pytest.warns(UserWarning, match="starts a new stream"):
        loaded.partial_fit(TABLE)


@pytest.mark.parametrize("storage", ["sparse", "memory map", "dask", "device"])
def test_a_fit_to_any_storage_loads_as_numpy_arrays(storage, reload, tmp_path):
    np.save(tmp_path / "rows.npy", TABLE)
    X = {
        "sparse": lambda: pytest.importorskip("scipy.sparse").csr_array(TABLE),
        "memory map": lambda: np.load(tmp_path / "rows.npy", mmap_mode="r"),
        "dask": lambda: pytest.importorskip("dask.array").from_array(TABLE, chunks=(25, -1)),
        "device": lambda: (xp := pytest.importorskip("array_api_strict")).asarray(
            TABLE, device=xp.Device("device1")
        ),
    }[storage]()
    pca = RobustPCA(2, scale=True).fit(X)
    assert_same(reload(pca).transform(TABLE), pca.transform(TABLE))


RECORDS = [
    record
    for module in (records, functions)
    for record in vars(module).values()
    if isinstance(record, Record)
]


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.build.__name__)
def test_the_format_has_every_field_of_a_record(record):
    stored = {field.attribute for field in record.fields}
    assert stored == {field.name for field in dataclasses.fields(record.build)}


@pytest.mark.parametrize("kind", models.ANY_MODEL.types, ids=lambda kind: kind.name)
def test_the_format_has_every_parameter(kind):
    assert {field.attribute for field in kind.parameters} == set(kind.cls().get_params())


def test_the_manual_names_every_field():
    manual = (Path(__file__).parents[2] / "docs" / "model-files.md").read_text(encoding="utf-8")
    groups = [record.fields for record in RECORDS] + [
        kind.fitted for kind in models.ANY_MODEL.types
    ]
    names = {field.name for fields in groups for field in fields}
    assert not names - set(re.findall(r"`(\w+)`", manual))


def test_a_new_fit_drops_the_saved_error_bars(reload):
    pca = RobustPCA(2).fit(TABLE)
    pca.uncertainty_ = pca.uncertainty(TABLE)
    assert not hasattr(reload(pca).fit(2 * TABLE), "uncertainty_")
