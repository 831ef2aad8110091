"""Rows whose columns mean nothing by themselves: kernel values, and a kernel's features."""

from dataclasses import replace

import numpy as np

from steadypca.samples import Sample
from steadypca.samples.sample import NO_ROWS
from steadypca.screen.errors import SetAside
from steadypca.screen.screen import Screened


def unscreened(raw: Sample) -> Screened:
    """The rows as they are."""
    columns = raw.shape[1]
    return Screened(raw, np.zeros(columns), None, 1.0, np.ones(columns), SetAside(NO_ROWS, 0.0))


def in_features(screened: Screened, features: Sample, unit: float) -> Screened:
    """What the screen found of the rows, with `features` in the place of their columns."""
    origin, spreads = np.zeros(features.shape[1]), np.full(features.shape[1], unit)
    return replace(screened, sample=features, origin=origin, scale=None, unit=unit, spreads=spreads)
