"""Curves as points of L2: grids, inner products, smoothing, and the readings that are missing."""

from steadypca.spaces.curves.grid import check_grid, grid_from_headers, interpolate
from steadypca.spaces.curves.inner import CurveSpace, InnerProduct

__all__ = ["CurveSpace", "InnerProduct", "check_grid", "grid_from_headers", "interpolate"]
