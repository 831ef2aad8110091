"""A job that cannot fit in memory is refused before it allocates."""

import psutil

SMALL = 1e8
"""Bytes that are not worth asking the system about."""


def has_room(numbers: float) -> bool:
    """Whether so many float64 fit in the memory that is free."""
    return 8 * numbers <= SMALL or 8 * numbers <= psutil.virtual_memory().available


def require_room(numbers: float, job: str, way_out: str) -> None:
    """Raise a MemoryError with the size of the `job` and the `way_out`, unless it fits."""
    if not has_room(numbers):
        raise MemoryError(
            f"{job} takes about {8 * numbers / 1e9:,.1f} GB, and "
            f"{psutil.virtual_memory().available / 1e9:,.1f} GB are free. {way_out}"
        )


def require_covariance_room(columns: int, copies: int) -> None:
    require_room(
        copies * columns**2,
        f"A covariance matrix of {columns:,} x {columns:,}",
        "RobustPCA with a number of components, such as 10, gives its leading part without it.",
    )
