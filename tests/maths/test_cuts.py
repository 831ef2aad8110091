"""Hard and soft cuts of a spectrum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import assert_close, examples

from steadypca.maths import cuts
from steadypca.maths.filters import Ramp

VARIANCES = np.array([8.0, 4, 3, 1, 0])


@pytest.mark.parametrize(("share", "count"), [(0.01, 1), (0.49, 1), (0.5, 2), (0.9, 3), (0.99, 4)])
def test_a_share_keeps_the_fewest_components_that_hold_more(share, count):
    assert cuts.count_for_share(VARIANCES, 16, share) == count


def test_a_share_out_of_reach_keeps_no_null_component():
    assert cuts.count_for_share(VARIANCES, 20, 0.9) == 4


def test_a_soft_cut_reaches_zero_one_eigenvalue_past_the_last_that_it_keeps():
    assert_close(cuts.soft(VARIANCES, 1, 3, False, "").weights, [1, 3 / 7, 2 / 7])
    assert_close(cuts.soft(VARIANCES[:3], 1, 3, False, "").weights, [1, 4 / 8, 3 / 8])


@pytest.mark.parametrize(("variances", "full"), [(VARIANCES, 3), (np.ones(5), 1)])
def test_a_ramp_without_width_is_a_hard_cut(variances, full):
    cut = cuts.soft(variances, full, 3, False, "")
    assert cut.filter is None
    assert_array_equal(cut.weights, np.ones(3))


@examples(max_examples=50)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=8), st.booleans(), st.data())
def test_weights_start_full_and_never_rise_even_with_ties(values, smooth, data):
    variances = np.sort(np.array(values, dtype=float))[::-1]
    kept = data.draw(st.integers(1, len(values)))
    full = data.draw(st.integers(1, kept))
    weights = cuts.soft(variances, full, kept, smooth, "").weights
    assert len(weights) == kept
    assert (weights[:full] == 1).all()
    assert (np.diff(weights, append=0) <= 0).all()


@pytest.mark.parametrize(("bottom", "weights"), [(3, [5 / 7, 1 / 7]), (8, [])])
def test_a_filter_keeps_components_up_to_its_last_weight(bottom, weights):
    assert cuts.filtered(VARIANCES, Ramp(10, bottom), "").weights == pytest.approx(weights)
