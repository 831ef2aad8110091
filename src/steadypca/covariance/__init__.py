"""Estimators of the covariance or Gram operator. Each is one function of a sample."""

from steadypca.covariance.adaptive import adaptive
from steadypca.covariance.catoni import catoni
from steadypca.covariance.catoni import refuse_too_large as check_catoni
from steadypca.covariance.empirical import empirical
from steadypca.covariance.estimate import Estimate, Estimator, Request
from steadypca.covariance.median_of_means import median_of_means
from steadypca.covariance.median_of_means import refuse_too_large as check_median_of_means
from steadypca.covariance.truncated import truncated

ESTIMATORS: dict[str, Estimator] = {
    "adaptive": adaptive,
    "catoni": catoni,
    "median_of_means": median_of_means,
    "truncated": truncated,
    "empirical": empirical,
}

NEED_MATRIX = {"catoni": check_catoni, "median_of_means": check_median_of_means}
"""The estimators that cannot iterate, and how they refuse a shape that is too large."""

__all__ = ["ESTIMATORS", "NEED_MATRIX", "Estimate", "Estimator", "Request"]
