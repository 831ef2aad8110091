"""The rules of `errors`, applied to a table."""

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample
from steadypca.samples.sample import NO_ROWS
from steadypca.screen.columns import Cells, Profile
from steadypca.screen.errors import REMOTE, SENTINEL_SHARE, Tail, commonest, remote_limit
from steadypca.screen.glimpse import Glimpse

FEWEST_SENTINELS = 10
"""A value in fewer rows may repeat by chance."""


def far_rows(cells: Cells, profile: Profile, tail: Tail, rows: int) -> Index:
    """The errors among `rows` rows, given all their suspicious cells in order."""
    with np.errstate(over="ignore"):
        distances = cells.deviations / profile.spreads[cells.columns]
    far = np.flatnonzero(distances > tail.suspicious)
    if not len(far):
        return NO_ROWS
    far = far[np.lexsort((-distances[far], cells.rows[far]))]
    suspects, first = np.unique(cells.rows[far], return_index=True)
    return np.sort(suspects[tail.errors(distances[far[first]], cells.values[far[first]], rows)])


def with_remote_rows(errors: Index, sample: Sample, subsample: Glimpse, profile: Profile) -> Index:
    """Add a group that is remote as a whole, though no single column shows it.

    Far values in tied columns are signal, so those columns have no say. This takes a pass only
    if the subsample holds such a group.
    """
    heard = np.where(profile.tied, np.inf, profile.spreads.max() or 1)
    with np.errstate(over="ignore", invalid="ignore"):
        parts = subsample.deviations(profile.medians, heard)
        norms = np.sqrt(np.concatenate([np.vecdot(scaled, scaled) for _, scaled in parts]))
    limit = remote_limit(norms, len(norms))
    if limit == np.inf:
        return errors
    nearest = norms.max(where=norms < limit, initial=0)

    def beyond(block: Block) -> tuple[list[Index], list[Array]]:
        with np.errstate(over="ignore"):
            norms = np.sqrt(block.squared_norms())
        return [block.rows[norms > nearest]], [norms[norms > nearest]]

    rows, norms = map(np.concatenate, sample.shifted(profile.medians).scaled(heard).reduce(beyond))
    limit = remote_limit(np.append(norms, nearest), sample.shape[0])
    return np.union1d(errors, rows[norms >= limit])


def refuse_common_sentinel(distances: Array, values: Array) -> None:
    """A code for missing values may touch too many rows for them to be set aside."""
    remote = values[(distances > REMOTE) & (values != 0)]
    if len(remote) > SENTINEL_SHARE * len(values):
        value, count = commonest(remote)
        if count > max(SENTINEL_SHARE * len(values), FEWEST_SENTINELS):
            raise ValueError(
                f"About {count / len(values):.0%} of the rows hold the value {value:g}, far from "
                "all others in its column. If it marks missing cells, replace it with NaN. If it "
                "is a true value, use errors='keep'."
            )
