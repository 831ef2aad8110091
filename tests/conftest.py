"""Fixtures that cross a test with every estimator, centring and shape of table."""

import pytest
from support import CENTERS, ESTIMATORS, planted


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return request.param


@pytest.fixture(params=CENTERS, ids=["centred", "gram", "pairs"])
def center(request):
    return request.param


@pytest.fixture(params=[(300, 6), (30, 60)], ids=["tall", "wide"])
def table(request):
    """Gaussian rows with two planted axes: table B, and one with more columns than rows."""
    return planted(*request.param)


@pytest.fixture
def B():
    return planted()
