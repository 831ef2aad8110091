"""What is kept of rows that go by only once, and the estimate that follows from it."""

from steadypca.covariance.stream.conclusion import column_scales, conclude
from steadypca.covariance.stream.moments import Moments, Rows
from steadypca.covariance.stream.summary import Summary

__all__ = ["Moments", "Rows", "Summary", "column_scales", "conclude"]
