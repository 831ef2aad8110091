"""The appendix of the paper, on pairs of subspaces with planted angles and intersections."""

import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadypca import ProjectionPair, principal_angles

ANGLES = [1e-12, 1e-10, 1e-8, 1e-4, 0.3, np.pi / 4, 1.2, np.pi / 2 - 1e-10]


@dataclass
class Planted:
    A: np.ndarray
    B: np.ndarray
    P: np.ndarray
    Q: np.ndarray
    angles: np.ndarray
    sizes: tuple

    def __post_init__(self):
        self.pair = ProjectionPair(self.A, self.B)


def rotation(rng, size):
    return np.linalg.qr(rng.standard_normal((size, size)))[0]


def plant(seed, plane_angles, both, only_first, only_second, neither, redundant):
    rng, theta = np.random.default_rng(seed), np.sort(plane_angles)
    both = both if len(theta) or min(only_first, only_second) else max(both, 1)
    sizes = len(theta), len(theta), both, only_first, only_second, neither
    u, w, shared, left, right, _ = np.hsplit(rotation(rng, sum(sizes)), np.cumsum(sizes)[:-1])
    U, V = (
        np.hstack([u, shared, left]),
        np.hstack([u * np.cos(theta) + w * np.sin(theta), shared, right]),
    )

    def disguise(basis):
        rank = basis.shape[1]
        mixing = rng.uniform(1, 2, (rank, 1)) * rotation(rng, rank + redundant)[:rank]
        return basis @ mixing * 10.0 ** rng.choice([-200, 0, 200])

    angles = np.concatenate([[0] * both, theta, [np.pi / 2] * min(only_first, only_second)])
    return Planted(disguise(U), disguise(V), U @ U.T, V @ V.T, angles, sizes[1:])


def for_random_pairs(test):
    few, angles = st.integers(0, 2), st.lists(st.sampled_from(ANGLES), max_size=4)
    cases = st.builds(plant, st.integers(0, 2**32), angles, few, few, few, few, few)
    quick = settings(max_examples=100, derandomize=True, database=None, deadline=None)
    return quick(given(case=cases)(test))


def same(actual, expected, within=1e-13):
    """LAPACK leaves singular vectors ten times less exact than singular values."""
    return np.shape(actual) == np.shape(expected) and np.allclose(actual, expected, 0, within)


def orthonormal(vectors):
    return same(vectors.T @ vectors, np.eye(vectors.shape[1]))


@for_random_pairs
def test_lemma_a_1_intersections(case):
    pair, P, Q = case.pair, case.P, case.Q
    neither = pair.project_on_neither(np.eye(len(P)))
    parts = (pair.both, 1, 1), (pair.only_first, 1, 0), (pair.only_second, 0, 1), (neither, 0, 0)
    for x, p, q in parts:
        assert same([P @ x, Q @ x], [p * x, q * x])
    sizes = len(pair.planes), *(x.shape[1] for x, _, _ in parts[:3]), pair.neither_dimension
    assert sizes == case.sizes
    assert np.trace(neither) == pytest.approx(pair.neither_dimension)


@for_random_pairs
def test_lemma_a_1_planes(case):
    P, Q, m = case.P, case.Q, 2 * len(case.pair.planes)
    x, value = case.pair.eigenvectors[:, :m], case.pair.eigenvalues[:m]
    assert same((P - Q) @ (P - Q) @ x, (2 - value) * value * x)
    assert same((P + Q) @ (P - Q) @ x, (2 - value) * ((P - Q) @ x))
    assert same([((P @ x) ** 2).sum(axis=0), ((Q @ x) ** 2).sum(axis=0)], [value / 2] * 2)
    assert same(((P @ x) * (Q @ x)).sum(axis=0), value * (value - 1) / 2)


@for_random_pairs
def test_lemma_a_2_eigenbasis(case):
    x, values, m = case.pair.eigenvectors, case.pair.eigenvalues, len(case.pair.planes)
    assert orthonormal(x)
    assert same(x * values @ x.T, case.P + case.Q)
    assert same(values[m : 2 * m], 2 - values[:m])
    assert same((case.P - case.Q) @ x[:, :m], x[:, m : 2 * m] * np.sin(case.pair.plane_angles))


@for_random_pairs
def test_lemma_a_3_bases_of_images_and_kernels(case):
    pair, (u, w) = case.pair, case.pair.planes.T
    cos, sin = np.cos(pair.plane_angles), np.sin(pair.plane_angles)
    identity = np.eye(len(u))
    for projection, image, kernel in (
        (case.P, [u, pair.only_first, pair.both], [w, pair.only_second]),
        (
            case.Q,
            [u * cos + w * sin, pair.only_second, pair.both],
            [w * cos - u * sin, pair.only_first],
        ),
    ):
        image, kernel = np.hstack(image), np.hstack(kernel)
        assert orthonormal(np.hstack([image, kernel]))
        assert same(image @ image.T, projection)
        assert same(kernel @ kernel.T + pair.project_on_neither(identity), identity - projection)


@for_random_pairs
def test_corollary_a_1_ranks(case):
    pair = case.pair
    assert pair.ranks == (round(np.trace(case.P)), round(np.trace(case.Q)))
    assert pair.ranks[0] - pair.ranks[1] == pair.only_first.shape[1] - pair.only_second.shape[1]


@for_random_pairs
def test_lemma_a_4_norms(case):
    pair, difference = case.pair, case.P - case.Q
    assert same(pair.operator_norm, np.linalg.norm(difference, 2))
    assert same(pair.hilbert_schmidt_norm, np.linalg.norm(difference))
    if pair.ranks[0] == pair.ranks[1]:
        assert same(pair.operator_norm, np.linalg.norm(difference @ case.P, 2))
        assert same(pair.hilbert_schmidt_norm, np.sqrt(2) * np.linalg.norm(difference @ case.P))


@for_random_pairs
def test_proposition_a_1_principal_angles(case):
    for angles in case.pair.angles, principal_angles(case.B, case.A):
        assert same(angles, case.angles, within=1e-14)


@for_random_pairs
def test_proposition_a_1_principal_vectors(case):
    u, v = case.pair.principal_vectors
    assert orthonormal(u)
    assert orthonormal(v)
    assert same([case.P @ u, case.Q @ v], [u, v])
    assert same(u.T @ v, np.diag(np.cos(case.angles)))
    assert same(np.linalg.norm(u - v, axis=0), 2 * np.sin(case.angles / 2))
    assert same(np.cos(case.pair.plane_angles), case.pair.eigenvalues[: case.sizes[0]] - 1)


@pytest.mark.parametrize("others", [[], [1.2], [0.5], [1e-6, 0.1, 1.5], [1e-12, 3e-12, 0.7]])
@pytest.mark.parametrize("mixed", [False, True])
def test_tiny_angles_keep_six_digits_on_axis_aligned_bases(others, mixed):
    rng, angles = np.random.default_rng(0), np.array([1e-12, *others])
    k = len(angles)
    for _ in range(10):
        axes = rng.permutation(np.eye(2 * k + 1)).T
        A, B = axes[:, :k], axes[:, :k] * np.cos(angles) + axes[:, k:-1] * np.sin(angles)
        A, B = (M @ (rotation(rng, k) if mixed else rng.permutation(np.eye(k))) for M in (A, B))
        assert principal_angles(A, B) == pytest.approx(angles, rel=1e-6, abs=0)
        assert principal_angles(B, A) == pytest.approx(angles, rel=1e-6, abs=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_redundant_column_adds_no_direction(dtype):
    A = np.random.default_rng(0).standard_normal((50, 2)).astype(dtype)
    pair = ProjectionPair(np.column_stack([A, A.sum(axis=1), 0 * A]), A)
    assert (pair.ranks, pair.both.shape) == ((2, 2), (50, 2))


def test_the_tolerance_decides_what_is_shared():
    A, B = [1, 0, 0], [1, 1e-9, 0]
    assert ProjectionPair(A, B).plane_angles == pytest.approx([1e-9], abs=0, rel=1e-12)
    assert ProjectionPair(A, B, tolerance=1e-6).both.shape == (3, 1)
    full = np.random.default_rng(0).standard_normal((2, 4, 3))
    assert ProjectionPair(*full, tolerance=0).both.shape == (4, 2)


def test_memory_is_linear_in_the_dimension():
    A, B = np.random.default_rng(0).standard_normal((2, 5000, 3))
    tracemalloc.start()
    pair = ProjectionPair(A, A + 0.1 * B)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pair.neither_dimension == 4994
    assert peak < 40 * A.nbytes


@pytest.mark.parametrize(
    ("A", "message"),
    [
        (np.ones((2, 3)), "transpose"),
        (np.zeros((3, 2)), "spans nothing"),
        (np.ones((3, 0)), "spans nothing"),
        ([1, np.nan, 0], "NaN"),
        ([1j, 0, 0], "real numbers"),
        (np.ones((3, 1, 1)), "vector or matrix"),
    ],
)
def test_bad_bases_are_named(A, message):
    with pytest.raises(ValueError, match=message):
        principal_angles(A, np.eye(3))
