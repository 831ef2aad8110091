"""Functions of the eigenvalues."""

import numpy as np
import pytest
from support import assert_close

from steadypca.maths.filters import LipschitzFunction, Ramp


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize(("smooth", "inner"), [(False, 1 / 4), (True, 1 / 8)])
def test_a_ramp_rises_symmetrically_between_its_levels(smooth, inner, unit):
    weights = Ramp(6 * unit, 2 * unit, smooth)(unit * np.arange(8.0))
    assert_close(weights, [0, 0, 0, inner, 1 / 2, 1 - inner, 1, 1])


@pytest.mark.parametrize("smooth", [False, True])
def test_the_lipschitz_constant_is_the_steepest_slope(smooth):
    ramp, levels = Ramp(6, 2, smooth), np.linspace(0, 8, 8001)
    slopes = np.diff(ramp(levels)) / np.diff(levels)
    assert slopes.min() >= 0
    assert 0.999 < slopes.max() / ramp.lipschitz < 1 + 1e-9


@pytest.mark.parametrize(("smooth", "norm"), [(False, "fro"), (True, "fro"), (True, 2)])
def test_the_map_moves_at_most_the_constant_times_the_operator(smooth, norm):
    ramp, rng = Ramp(6, 2, smooth), np.random.default_rng(0)
    roots = rng.standard_normal((200, 5, 5)) + 0.05 * rng.standard_normal((2, 200, 5, 5))
    operators = roots @ roots.mT
    variances, axes = np.linalg.eigh(operators)
    maps = axes * ramp(variances)[..., None, :] @ axes.mT
    moved, changed = (np.linalg.norm(a - b, norm, axis=(1, 2)) for a, b in (maps, operators))
    assert (moved <= ramp.lipschitz * changed).all()


def test_a_users_function_need_not_take_arrays():
    function = LipschitzFunction(lambda variance: 1 if variance > 2 else variance / 2, 0.5)
    assert_close(function(np.array([3.0, 1, 0])), [1, 0.5, 0])
