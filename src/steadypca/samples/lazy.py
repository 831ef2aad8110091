"""A number for each row of a table that is too long to keep them."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from steadypca.arrays import Array
from steadypca.samples.block import Block
from steadypca.samples.sample import Sample


class LazyRows(NDArrayOperatorsMixin):
    """Made by one pass over the rows whenever it is converted, compared, indexed or iterated over.

    It refers to the rows, which a saved model must not: a pickled or deep copy is None.
    """

    def __init__(self, sample: Sample, function: Callable[[Block], Array]) -> None:
        self._sample, self._function = sample, function
        self.shape = sample.shape[:1]

    def compute(self) -> Array:
        """All the numbers, as a NumPy array."""
        return self._sample.map(self._function)

    def defer(self) -> Any:
        """For rows on Dask, a Dask array that leaves the numbers there. Otherwise `compute`."""
        function = self._function
        return self._sample.defer(lambda block: function(block)[:, None], 1, float)[:, 0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.compute(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(out, LazyRows) for out in options.get("out", ())):
            return NotImplemented
        arrays = (each.compute() if isinstance(each, LazyRows) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __getitem__(self, index: Any) -> Any:
        return self.compute()[index]

    def __iter__(self) -> Iterator[float]:
        return chain.from_iterable(self._sample.stream(self._function))

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()

    def __repr__(self) -> str:
        return f"<{len(self):,} numbers, one a row: compute() makes them>"
