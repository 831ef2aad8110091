"""A first screen for a table of which nearly half may be foreign.

The usual screen's spreads and scales hold only while a fifth of the rows is. This one serves the
search for the bulk, and the usual one then runs on what the search has left.
"""

from dataclasses import replace

import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples import Block, Sample
from steadypca.screen.columns import ColumnNames, finite_medians
from steadypca.screen.glimpse import Glimpse
from steadypca.screen.screen import PROFILE_ROWS, Screened, screen

WILD = 1e6
"""A cell at so many median deviations is foreign, and its square would drown the other rows."""


def provisional_screen(
    raw: Sample, *, scale: bool, most: float, seed: int, names: ColumnNames
) -> tuple[Screened, Index]:
    """The rows about their medians, and those masked as wild: at most the share `most`."""
    subsample = Glimpse.of(raw.subsample(PROFILE_ROWS, seed).whole())
    with np.errstate(over="ignore"):
        medians = finite_medians(subsample.dense)
        spreads = subsample.spread_out(finite_medians(np.abs(subsample.dense - medians)))
        medians = subsample.spread_out(medians)
        limits = WILD * (spreads if scale else np.full_like(spreads, spreads.max()))
    wild = _rows_beyond(raw.shifted(medians), np.where(limits > 0, limits, np.inf))
    if raw.without(wild).count < (1 - most) * raw.count:
        wild = wild[:0]
    screened = screen(
        raw.without(wild),
        centred=True,
        scale=scale,
        clip_scale=True,
        set_aside=False,
        seed=seed,
        names=names,
    )
    if screened.scale is not None:
        scales = np.where(spreads > 0, spreads, screened.scale)
        sample = screened.sample.scaled(scales / screened.scale)
        screened = replace(screened, sample=sample, scale=scales)
    return screened, wild


def _rows_beyond(sample: Sample, limits: Array) -> Index:
    """Rows with infinity are left in, for the screen to refuse."""

    def find(block: Block) -> tuple[list[Index]]:
        rows, _, values = block.cells_beyond(limits)
        return ([block.rows[np.setdiff1d(rows[np.isfinite(values)], rows[np.isinf(values)])]],)

    return np.concatenate(sample.reduce(find)[0])
