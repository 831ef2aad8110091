"""Which rows belong to the bulk, when a share of them may do anything at all."""

from steadypca.covariance.bulk.search import foreign_rows, tolerated

__all__ = ["foreign_rows", "tolerated"]
