"""Block Lanczos against spectra that are known."""

import numpy as np
import pytest
from support import assert_close, largest_angle

from steadypca.maths import krylov
from steadypca.maths.krylov import Lanczos

SIZE = 400

SPECTRA = {
    "power law": 1 / np.arange(1, SIZE + 1),
    "no gap": np.linspace(2, 1, SIZE),
    "units far apart": np.r_[1e18, 1e9, np.linspace(2, 1, SIZE - 2)],
    "more copies than a block": np.r_[np.full(8, 3.0), np.linspace(2, 1, SIZE - 8)],
}


def solver(eigenvalues, block=4):
    return Lanczos(lambda vectors: vectors * eigenvalues, len(eigenvalues), block)


@pytest.mark.parametrize("block", [4, 16])
@pytest.mark.parametrize("name", SPECTRA)
def test_exact_axes_are_within_the_stated_angle(name, block):
    values, axes = solver(SPECTRA[name], block).leading(8, 8)
    np.testing.assert_allclose(values, SPECTRA[name][:8], rtol=1e-10)
    assert np.radians(largest_angle(axes, np.eye(SIZE)[:8])) < 1e-6
    assert_close(axes @ axes.T, np.eye(8), 1e-10)


def test_spare_axes_are_orthonormal_and_have_their_own_variances():
    eigenvalues = np.r_[9, 5, np.linspace(1, 0.1, SIZE - 2)]
    values, axes = solver(eigenvalues).leading(16, 2)
    assert_close(axes @ axes.T, np.eye(16), 1e-12)
    assert_close(axes * eigenvalues @ axes.T, np.diag(values), 1e-12)
    assert (values <= eigenvalues[:16] * (1 + 1e-12)).all()
    assert (values > 0.8 * eigenvalues[:16]).all()


def test_null_directions_are_left_out():
    values, _ = solver(np.r_[3.0, 2, 1, np.zeros(SIZE - 3)]).leading(10, 10)
    assert_close(values, np.array([3.0, 2, 1]))


def test_a_space_smaller_than_the_basis_is_solved_whole():
    assert_close(solver(np.arange(7.0, 0, -1)).leading(10, 10)[0], np.arange(7.0, 0, -1))


def test_an_unconverged_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(krylov, "MOST_STEPS", 5)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge in 5 passes"):
        solver(SPECTRA["no gap"]).leading(8, 8)
