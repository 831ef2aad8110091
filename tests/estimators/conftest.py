import warnings

import pytest

from steadypca import SetAsideWarning


@pytest.fixture(autouse=True)
def _no_stray_warnings():
    """An overflow, or a clean row that is set aside, fails the test in which it happens."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("error", SetAsideWarning)
        yield
