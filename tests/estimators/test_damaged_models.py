"""Whatever a file holds, `load` gives a working model or a clear error, in little memory."""

import io
import json
import pickle
import tracemalloc
import warnings
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import planted

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustKernelPCA, RobustPCA, load

X = planted(30, 8)
X[3, 2] = np.nan
X = pd.DataFrame(X, columns=list("abcdefgh"))
MODELS = {
    "table": RobustPCA((1, 2), scale=True),
    "curves": RobustFunctionalPCA(2, smoothing=4),
    "kernel": RobustKernelPCA(2, landmarks=8),
    "detector": PCAOutlierDetector(2, pca=RobustPCA(scale=True)),
}
TRIALS = 100
MOST_BYTES = 5_000_000
ODD_VALUES = [
    *(None, True, 0, -1, 1, 3, 10**18, 10**400, 0.5, 1e308, float("nan"), "", "array", "inf"),
    *("precomputed", "poly", [], [[]], {}, {"array": None}, {"tuple": 1}, {"pairs": [[[], 1]]}),
    *({"function": "ramp"}, {"function": "os.system"}),
]
ODD_ARRAYS = [
    *(np.transpose, np.ravel, np.zeros_like, np.negative, np.sum),
    *(lambda a: a[:0], lambda a: a[1:], lambda a: a[..., 1:], lambda a: a[None]),
    *(lambda a: a * np.nan, lambda a: a > 0, lambda a: a.astype(int), lambda a: a + 0j),
    *(lambda a: a.astype(object), lambda a: a.astype("S3"), lambda a: a.astype(">f8")),
]


@cache
def fitted(name):
    return MODELS[name].fit(X)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def parts(name, path):
    fitted(name).save(path)
    with np.load(path) as file:
        arrays = dict(file)
    return json.loads(arrays.pop("steadypca").item()), arrays


def write(path, header, arrays):
    np.savez(path, steadypca=np.array(json.dumps(header).encode()), **arrays)


def places(node):
    """Each container in the header, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def attempt(path):
    """The model, or the error that names the file."""
    tracemalloc.start()
    try:
        return load(path)
    except ValueError as error:
        if not str(error).startswith(f"{path}: Th"):
            raise
        return error
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < MOST_BYTES


def results(model):
    return model.score_samples(X) if hasattr(model, "pca_") else model.transform(X)


@pytest.mark.parametrize("name", MODELS)
def test_changed_bytes_are_refused_unless_they_change_nothing(name, path):
    fitted(name).save(path)
    whole, rng, expected = path.read_bytes(), np.random.default_rng(0), results(fitted(name))
    for trial in range(TRIALS // 2):
        # Most bytes are under a checksum, but not the table of contents at the end.
        start = rng.integers(whole.index(b"PK\x01\x02") * (trial % 2), len(whole))
        stop = start + rng.choice([1, 1, 4, len(whole)])
        filling = [rng.bytes(4), b"\xff" * 4, bytes(4), b""][rng.integers(4)][: stop - start]
        path.write_bytes(whole[:start] + filling + whole[stop:])
        if not isinstance(model := attempt(path), ValueError):
            assert_array_equal(results(model), expected)


@pytest.mark.parametrize("name", MODELS)
def test_fields_that_do_not_go_together_are_refused_or_harmless(name, path):
    (original, whole), rng, refused = parts(name, path), np.random.default_rng(0), 0
    for trial in range(TRIALS):
        header, arrays = json.loads(json.dumps(original)), dict(whole)
        if trial % 2:
            key = rng.choice(list(arrays))
            arrays[key] = ODD_ARRAYS[rng.integers(len(ODD_ARRAYS))](arrays[key])
        else:
            node, key = (found := list(places(header)))[rng.integers(len(found))]
            node[key] = ODD_VALUES[rng.integers(len(ODD_VALUES))]
            if trial % 10 == 0:
                del node[key]
        write(path, header, arrays)
        if isinstance(model := attempt(path), ValueError):
            refused += 1
            continue
        with warnings.catch_warnings(action="ignore"):
            if list(getattr(model, "feature_names_in_", X.columns)) == list(X.columns):
                assert len(results(model)) == len(X)
    assert TRIALS / 2 < refused < TRIALS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a: a[:, 1:], "model/components has a size of 7, where the rest calls for 8"),
        (lambda a: a * np.nan, "model/components is not finite"),
        (lambda a: a.astype(int), "model/components is not of type float64 or float32"),
        (lambda a: a.astype(object), "model/components is not an array of plain numbers"),
    ],
)
def test_the_error_names_the_field(change, message, path):
    header, arrays = parts("table", path)
    write(path, header, arrays | {"model/components": change(arrays["model/components"])})
    assert message in str(attempt(path))


def test_a_newer_file_asks_for_an_upgrade_whatever_it_holds(path):
    write(path, {"version": 2, "models": []}, {"new": np.ones(2, complex)})
    assert "version 2, and this release reads up to version 1. Upgrade" in str(attempt(path))


def test_a_shape_that_claims_terabytes_allocates_nothing(path):
    header, arrays = parts("table", path)
    del arrays["model/mean"]
    write(path, header, arrays)
    claim = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        claim, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("model/mean.npy", claim.getvalue())
    assert "claims the shape (1000000000000,)" in str(attempt(path))


def test_compressed_members_are_never_inflated(path):
    np.savez_compressed(path, steadypca=np.array(b" " * 2 * MOST_BYTES))
    assert "compressed" in str(attempt(path))


@pytest.mark.parametrize("text", [b"[" * 100_000, b"{", b"\xff", b"[]", b"1" * 5000])
def test_a_broken_header_is_damage(text, path):
    np.savez(path, steadypca=np.array(text))
    assert "damaged: its header" in str(attempt(path))


def test_other_files_are_not_models(path):
    for content in (b"", b"a,b\n1,2\n", pickle.dumps(fitted("table"))):
        path.write_bytes(content)
        assert "not a steadypca model" in str(attempt(path))
    np.savez(path, components=np.eye(2))
    assert "not a steadypca model" in str(attempt(path))
