"""The sample covariance: classical PCA."""

from steadypca.covariance.estimate import Estimate, Request
from steadypca.covariance.location import first_origin
from steadypca.covariance.scatter import full_weight, scatter, solve
from steadypca.samples import Sample


def empirical(sample: Sample, request: Request) -> Estimate:
    origin = first_origin(sample, request)
    moments = scatter(sample.shifted(origin), full_weight, request.centred)
    spectrum = solve(moments.matrix, request.components)
    return Estimate(spectrum, origin + moments.mean, moments.effective_rows, origin, full_weight)
