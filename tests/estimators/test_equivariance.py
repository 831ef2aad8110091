"""An estimate moves with the data."""

import numpy as np
import pytest
from hypothesis import Phase, given
from hypothesis import strategies as st
from support import CENTERS, ESTIMATORS, assert_close, examples, planted, rotation

from steadypca import RobustCovariance

pytestmark = [
    pytest.mark.parametrize("estimator", ESTIMATORS),
    pytest.mark.parametrize("center", CENTERS),
]

few = examples(max_examples=4, phases=[Phase.generate])
seeds = st.integers(0, 2**31)
shapes = st.sampled_from([(16, 24), (120, 4), (60, 18)])


def skewed(shape, seed):
    X = planted(*shape, degrees=4, seed=seed)
    return X + np.abs(X) / 2


def assert_follows(X, A, shift, **options):
    """The fit of X A + shift is the fit of X, carried along by the same map."""
    before, after = (RobustCovariance(errors="keep", **options).fit(Y) for Y in (X, X @ A + shift))
    assert_close(after.covariance_, A.T @ before.covariance_ @ A, 1e-6)
    assert_close(after.row_weights_, before.row_weights_, 1e-6)
    assert_close(X @ A + shift - after.location_, (X - before.location_) @ A, 1e-6)


@few
@given(shapes, seeds, st.floats(-60, 60), st.floats(1, 1e5))
def test_shift_and_scale(estimator, center, shape, seed, exponent, distance):
    factor = -3 * 10**exponent
    shift = bool(center) * factor * distance * np.arange(shape[1])
    A = factor * np.eye(shape[1])
    assert_follows(skewed(shape, seed), A, shift, estimator=estimator, center=center)


@few
@given(shapes, seeds)
def test_rotation(estimator, center, shape, seed):
    A = rotation(shape[1], seed + 1)
    assert_follows(skewed(shape, seed), A, 0, estimator=estimator, center=center)


@few
@given(shapes, seeds, st.sampled_from([130, 1]))
def test_zero_columns_even_if_they_make_the_table_wide(estimator, center, shape, seed, added):
    A = np.eye(shape[1], shape[1] + added, k=1)
    assert_follows(skewed(shape, seed), A, 0, estimator=estimator, center=center)
