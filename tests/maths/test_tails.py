"""The tail that some distances make plausible, and the groups that it cannot explain."""

import numpy as np
import pytest
from scipy import stats

from steadypca.maths.splits import smaller_side
from steadypca.maths.tails import excess, upper_quantile

LAWS = {"chi2(1)": stats.chi2(1), "chi2(30)": stats.chi2(30), "F(4, 5)": stats.f(4, 5)}


@pytest.fixture(params=LAWS.values(), ids=LAWS)
def law(request):
    return request.param


@pytest.mark.parametrize(("count", "least"), [(20, 0), (100, 0.001), (10_000, 0.007)])
def test_a_further_value_passes_the_quantile_at_about_the_rate_or_less(law, count, least):
    samples = law.rvs((100, count), random_state=0)
    assert least < law.sf([upper_quantile(values, 0.01) for values in samples]).mean() < 0.02


def test_a_tail_explains_itself(law):
    samples = law.rvs((50, 1000), random_state=0)
    assert np.mean([values > excess(values, 400).limit for values in samples]) < 0.001


def test_a_group_is_cut_off_whole_or_not_at_all(law):
    values = law.rvs(1000, random_state=0)
    values[:300] = law.isf(1e-6) * np.linspace(1, 1.1, 300)
    assert np.array_equal(values > excess(values, 300).limit, np.arange(1000) < 300)
    assert excess(values, 200).limit == np.inf


def test_the_split_has_the_least_sum_of_squares():
    for values in np.random.default_rng(0).exponential(size=(20, 15)):

        def within(side, values=values):
            return sum(part.var() * len(part) for part in (values[side], values[~side]))

        side = smaller_side(values)
        assert side.sum() < len(values) / 2
        assert within(side) == pytest.approx(min(within(values > t) for t in np.sort(values)[:-1]))


@pytest.mark.parametrize("law", [stats.lognorm(3), stats.gamma(0.1), stats.pareto(0.7)])
def test_a_continuum_is_no_group_however_skewed(law):
    samples = law.rvs((20, 1000), random_state=0)
    assert np.mean([values > excess(values, 400).limit for values in samples]) < 0.01
