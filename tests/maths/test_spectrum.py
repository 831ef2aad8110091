"""Eigenvalues, factors and axes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import assert_close, planted, rotation

from steadypca.maths.spectrum import cholesky_factor, complete, decompose, orient


def operator(variances):
    axes = rotation(len(variances))
    return axes.T * variances @ axes


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_null_directions_are_left_out_in_any_units(unit):
    G = operator([5, 2, 1e-6, 0, 0])
    spectrum = decompose(G * unit)
    assert_allclose(spectrum.variances / unit, [5, 2, 1e-6], rtol=1e-8)
    assert_close(spectrum.matrix(), G * unit)
    assert_close(spectrum.trace, G.trace() * unit)
    assert_close(spectrum.matrix(-1) * unit, operator([0.2, 0.5, 1e6, 0, 0]), 1e-8)


def test_an_indefinite_matrix_gives_its_positive_part():
    assert_close(decompose(operator([5, 2, -1, 0])).matrix(), operator([5, 2, 0, 0]))


def test_the_zero_matrix_has_no_axes():
    assert decompose(np.zeros((3, 3))).axes.shape == (0, 3)


def test_a_few_eigenpairs_are_the_first_of_all_and_keep_the_whole_trace():
    G = operator(1 / np.arange(1, 151))
    few, every = decompose(G, 3), decompose(G)
    assert_close(few.variances[:3], every.variances[:3])
    assert_close(orient(few.axes[:3]), orient(every.axes[:3]))
    assert_close(few.trace, every.variances.sum())


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]], ids=str)
def test_small_eigenvalues_survive_columns_in_very_different_units(order):
    deviations = np.array([1e10, 1, 1e-10])[order]
    G = (np.eye(3) + 1) / 2 * np.outer(deviations, deviations)
    # In such a graded matrix, each eigenvalue is a column's variance given the larger columns.
    assert_allclose(decompose(G).variances, [1e20, 3 / 4, 2 / 3 * 1e-20], rtol=1e-9)


def test_the_factor_has_the_rank_of_the_rows_whatever_their_lengths():
    X = planted(10, 3) * np.geomspace(1e-8, 1e8, 10)[:, None]
    X[4] = 0
    factor, pivots = cholesky_factor(X @ X.T)
    assert factor.shape == (10, 3)
    assert_allclose(factor @ factor.T, X @ X.T, rtol=1e-9)
    assert_array_equal(np.triu(factor[pivots], 1), 0)


@pytest.mark.parametrize("axes", [rotation(5)[:2], np.eye(5)[:2], np.empty((0, 5))])
def test_completion_keeps_the_known_axes_and_is_orthonormal(axes):
    basis = complete(axes, 4)
    assert_array_equal(basis[: len(axes)], axes)
    assert_close(basis @ basis.T, np.eye(4))


def test_orientation_forgets_the_signs_it_was_given():
    axes = rotation(6)
    assert_array_equal(orient(-axes), orient(axes))
    assert_array_equal(np.abs(orient(axes)), np.abs(axes))


def test_the_largest_loading_is_positive_and_the_first_decides_a_near_tie():
    axes = np.array([[0.3, -0.9], [-0.70, 0.71], [-0.71, 0.70]])
    assert_array_equal(orient(axes), -axes)
