"""What a fit does differently, or cannot do, for rows that are not in memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from steadypca.covariance.adaptive.estimator import PILOT_ROWS
from steadypca.covariance.bulk.search import SEARCH_ROWS
from steadypca.covariance.catoni import refuse_too_large
from steadypca.covariance.location import CENTRE_ROWS
from steadypca.covariance.noise import NOISE_ROWS
from steadypca.estimators.fitting.fit import Settings
from steadypca.estimators.fitting.geometry import Geometry
from steadypca.estimators.inputs.tables import Table
from steadypca.samples import Storage
from steadypca.samples.chance import choose_rows
from steadypca.samples.pairs import refuse_out_of_reach
from steadypca.samples.storage import Derived, Result, Work
from steadypca.samples.views import Prefetched
from steadypca.screen.columns import bad_cell
from steadypca.screen.screen import PROFILE_ROWS

SUBSAMPLES = {CENTRE_ROWS, NOISE_ROWS, PILOT_ROWS, PROFILE_ROWS, SEARCH_ROWS}
"""The sizes that a fit may draw. One that is not listed here costs a pass of its own."""


def refuse_unserved(table: Table, settings: Settings, geometry: Geometry) -> None:
    """Say before the first pass what would otherwise be found after several."""
    if table.storage.in_memory:
        return
    if settings.center == "pairs":
        refuse_out_of_reach(table.storage)
    if settings.estimator == "catoni" and geometry._is_linear:
        refuse_too_large(table.storage.shape)


def with_subsamples(table: Table, seed: int) -> Storage:
    """The table's storage. If that is far away, one pass fetches the rows of all subsamples."""
    if table.storage.local or table.frequencies is not None:
        return table.storage
    draws = [choose_rows(len(table.storage), size, seed) for size in SUBSAMPLES]
    return Prefetched(table.storage, np.unique(np.concatenate(draws)))


def guarded(table: Table) -> Table:
    """For a lazy result, which nobody checks afterwards: each piece refuses its own infinity."""
    return replace(table, storage=_Guarded(table.storage, table.names))


class _Guarded(Derived):
    def __init__(self, parent: Storage, names: Sequence[str] | None) -> None:
        super().__init__(parent, parent.shape)
        self.block, self.names = parent.block, names

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        names = self.names

        def check(start: int, stored: Any) -> Result:
            if (infinite := np.isinf(stored)).any():
                row, column = np.argwhere(infinite)[0]
                raise bad_cell("infinity", start + row, column, names)
            return work(start, stored)

        return check
