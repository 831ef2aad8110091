"""Every estimator tends to the covariance of the whole law, not to the shape of its bulk."""

import numpy as np
import pytest
from support import largest_angle, planted, rotation

from steadypca import RobustCovariance, RobustPCA


def student(rng, shape):
    return rng.standard_normal(shape) * np.sqrt(4 / rng.chisquare(6, (shape[0], 1)))


def rare_group(rng, shape):
    Z = rng.standard_normal(shape)
    Z[:, 0] = (Z[:, 0] + 10 * ((rng.random(shape[0]) < 0.03) - 0.03)) / (1 + 3 * 0.97) ** 0.5
    return Z


def rare_regime(rng, shape):
    Z = rng.standard_normal(shape)
    Z[:, -2:] *= np.where(rng.random((shape[0], 1)) < 0.1, 5, 1) / 3.4**0.5
    return Z


# Each law has mean 0, covariance I and four moments.
LAWS = {
    "student": student,
    "rare group": rare_group,
    "rare regime": rare_regime,
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape) - 1,
    "lognormal": lambda rng, shape: (
        (rng.lognormal(0, 0.5, shape) / np.e**0.125 - 1) / np.expm1(0.25) ** 0.5
    ),
    "sparse counts": lambda rng, shape: (rng.poisson(0.1, shape) - 0.1) / 0.1**0.5,
}


def assert_within_sampling_error(law, shape, **options):
    """Errors are measured in every direction against its own variance, so minor axes count."""
    rows, columns = shape
    Z = LAWS[law](np.random.default_rng(0), shape)
    root = np.geomspace(4, 1, columns)[:, None] * rotation(columns)
    mean = np.arange(columns) * (options.get("center") is not False)
    fit = RobustCovariance(**options).fit(Z @ root + mean)
    inverse = np.linalg.inv(root)
    # The root mean square Frobenius error of the sample covariance, which falls like 1 / sqrt(n).
    noise = np.sqrt((((Z**2).sum(axis=1) ** 2).mean() - columns) / rows)
    assert np.linalg.norm(inverse.T @ fit.covariance_ @ inverse - np.eye(columns)) < 3 * noise
    assert np.linalg.norm((fit.location_ - mean) @ inverse) < 3 * np.sqrt(columns / rows)


@pytest.mark.parametrize("law", LAWS)
def test_every_estimator_converges(law, estimator):
    assert_within_sampling_error(law, (20_000, 4), estimator=estimator)


@pytest.mark.parametrize("center", [False, "pairs"])
def test_every_centring_converges(estimator, center):
    assert_within_sampling_error("exponential", (20_000, 4), estimator=estimator, center=center)


@pytest.mark.parametrize("shape", [(200_000, 2), (200_000, 3), (50_000, 24)], ids=str)
@pytest.mark.parametrize("law", LAWS)
def test_the_default_converges_in_few_and_in_many_columns(law, shape):
    assert_within_sampling_error(law, shape)


@pytest.mark.parametrize("estimator", ["catoni", "median_of_means", "truncated"])
def test_the_others_converge_in_many_columns(estimator):
    assert_within_sampling_error("rare regime", (4000, 18), estimator=estimator)


def axis_losses(estimator, shape, degrees):
    tables = (planted(*shape, degrees=degrees, seed=seed) for seed in range(20))
    fits = (RobustPCA(2, estimator=estimator, errors="keep").fit(X) for X in tables)
    return sum(largest_angle(fit.components_, rotation(shape[1])[:2]) ** 2 for fit in fits)


@pytest.mark.parametrize(
    ("shape", "degrees", "most"),
    [((500, 10), None, 1.03), ((500, 10), 3, 0.5), ((30, 60), None, 1.1), ((30, 60), 3, 1.0)],
    ids=str,
)
def test_the_default_loses_nothing_on_gaussian_rows_and_gains_on_heavy_tails(shape, degrees, most):
    assert axis_losses("adaptive", shape, degrees) < most * axis_losses("empirical", shape, degrees)
