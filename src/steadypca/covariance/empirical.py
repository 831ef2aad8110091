"""The sample covariance: classical PCA."""

from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.location import first_origin
from steadypca.covariance.scatter import full_weight, scatter
from steadypca.samples import Sample


def empirical(sample: Sample, request: Request) -> Estimate:
    origin = first_origin(sample, request)
    return scatter(sample.shifted(origin), origin, full_weight, request)
