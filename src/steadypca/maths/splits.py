"""The best division of numbers into a lower and an upper group."""

import numpy as np

from steadypca.arrays import Array


def smaller_side(values: Array) -> Array:
    """For each row of `values`, a mask of the smaller group under exact two-means clustering."""
    ordered, count = np.sort(values), values.shape[-1]
    lower = np.arange(1, count)
    sums = np.cumsum(ordered - ordered.mean(axis=-1, keepdims=True), axis=-1)[..., :-1]
    last = (sums**2 / (lower * (count - lower))).argmax(axis=-1, keepdims=True)
    upper = values > np.take_along_axis(ordered, last, axis=-1)
    return upper ^ (2 * upper.sum(axis=-1, keepdims=True) > count)
