"""Rows in an array of another library, such as PyTorch or CuPy, multiplied where they lie."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, Self

import array_api_compat as compat
import numpy as np

from steadypca.arrays import Array, Index
from steadypca.samples.block import LARGEST, Block
from steadypca.samples.memory import InMemory
from steadypca.samples.sample import Sample
from steadypca.samples.storage import Derived, Result, Storage, Work


@dataclass(frozen=True)
class Device:
    """An Array API namespace, and one of its devices."""

    xp: Any
    place: Any

    @classmethod
    def of(cls, array: Any) -> "Device | None":
        """None for NumPy's arrays, for lazy and sparse ones, and for all that is no array."""
        if isinstance(array, np.ndarray | np.generic) or not compat.is_array_api_obj(array):
            return None
        if compat.is_dask_array(array) or not hasattr(array, "__dlpack__"):
            return None
        return cls(compat.array_namespace(array), compat.device(array))

    def has(self, dtype: str) -> bool:
        return dtype in self.xp.__array_namespace_info__().dtypes(device=self.place)

    def put(self, array: Array) -> Any:
        """A copy of a NumPy array on the device, in 32 bits if that has no more."""
        dtype = array.dtype.name if self.has(array.dtype.name) else f"{array.dtype.kind}4"
        return self.xp.asarray(np.array(array, dtype, order="C"), device=self.place)


def to_host(array: Any) -> Any:
    """A NumPy copy of an array on a device. Anything else is returned as it is."""
    if (device := Device.of(array)) is None:
        return array
    array, xp = detached(array), device.xp
    if xp.isdtype(array.dtype, "real floating") and xp.finfo(array.dtype).bits < 32:
        array = xp.astype(array, xp.float32)  # NumPy has no bfloat16.
    return np.from_dlpack(array, device="cpu").copy()


def detached(array: Any) -> Any:
    """A fit has no gradient, and PyTorch would record every product for one."""
    return array.detach() if compat.is_torch_array(array) else array


class DeviceBlock(Block):
    """Products run on the device, in float64, and only their results come back."""

    __slots__ = ("_there",)

    bulk = 32
    """Up to 100 MB in float64: each product waits for the device, so there should be few."""

    @staticmethod
    def each(work: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]:
        """One after the other: the device is parallel by itself."""
        return map(work, pieces)

    @staticmethod
    def pick(stored: Any, chosen: Index) -> Any:
        device = _device(stored)
        return device.xp.take(stored, device.put(chosen), axis=0)

    @staticmethod
    def stack(parts: Sequence[Any]) -> Any:
        return _device(parts[0]).xp.concat(list(parts))

    @staticmethod
    def difference(first: Any, second: Any) -> Any:
        xp = _device(first).xp
        return xp.astype(first, xp.float64) - xp.astype(second, xp.float64)

    @property
    def values(self) -> Array:
        if self._values is None:
            self._values = to_host(self._centred)
        return self._values

    def scores(self, axes: Array, dtype: Any) -> Any:
        """The (m, k) transpose of `project`, left on the device."""
        scores = self._centred @ self._put(axes.T)
        return self._xp.astype(scores, getattr(self._xp, np.dtype(dtype).name), copy=False)

    def project(self, axes: Array) -> Array:
        return to_host(self._put(axes) @ self._centred.T)

    def squared_scores(self, axes: Array) -> Array:
        return self._squared_lengths(self.scores(axes, np.float64))

    def combine(self, coefficients: Array) -> Array:
        return to_host(self._put(coefficients) @ self._centred)

    def inner(self, other: Self) -> Array:
        return to_host(self._centred @ other._centred.T)

    def gram(self, weights: Array) -> Array:
        roots = self._centred * self._put(np.sqrt(weights)[:, None])
        return to_host(roots.T @ roots)

    def _squared_norms(self) -> Array:
        return self._squared_lengths(self._centred)

    def squared_residuals(self, axes: Array, scores: Array) -> Array:
        return self._squared_lengths(self._centred - self._put(scores.T) @ self._put(axes))

    def column_moments(self, limit: float = np.inf) -> tuple[Array, Array]:
        values, weights = self._centred, self._put(self.weights)
        if limit < np.inf:
            values = self._xp.clip(values, -float(limit), float(limit))
        return to_host(weights @ values), to_host(weights @ (values * values))

    def cells_beyond(self, limits: Array) -> tuple[Index, Index, Array]:
        xp = self._xp
        near = xp.abs(self._centred) <= self._put(np.minimum(limits, LARGEST))
        (cells,) = xp.nonzero(xp.reshape(~near, (-1,)))
        values = xp.take(xp.reshape(self.stored, (-1,)), cells)
        rows, columns = np.divmod(to_host(cells).astype(np.intp), len(limits))
        return rows, columns, to_host(values).astype(float)

    @property
    def _centred(self) -> Any:
        """What `values` is for a dense block, but on the device."""
        if not hasattr(self, "_there"):
            values = self._xp.astype(self.stored, self._xp.float64, copy=True)
            with np.errstate(over="ignore"):  # Some namespaces compute with NumPy.
                values -= self._put(self.offset)
                if self.factor is not None:
                    values *= self._put(self.factor)
            if not self.weights.all():
                counted = _device(values).put(self.weights[:, None] > 0)
                values = self._xp.where(counted, values, self._put(np.zeros(1)))
            self._there = values
        return self._there

    @property
    def _xp(self) -> Any:
        return _device(self.stored).xp

    def _put(self, array: Array) -> Any:
        return _device(self.stored).put(array.astype(float, copy=False))

    def _squared_lengths(self, rows: Any) -> Array:
        with np.errstate(over="ignore"):
            return to_host(self._xp.sum(rows * rows, axis=1))


class Hosted(Derived):
    """The rows of a device, copied to the host a piece at a time for NumPy to work on."""

    def __init__(self, parent: Storage) -> None:
        super().__init__(parent, parent.shape)

    def _through(self, work: Work[Result]) -> Work[Result | None]:
        return lambda start, stored: work(start, to_host(stored))

    def take(self, rows: Index) -> Any:
        return to_host(self.parent.take(rows))


def on_device(array: Any, *, stay: bool = True) -> Storage:
    """The storage for a 2-D array on a device.

    Missing cells are filled on the host, and sums in float32 would lose the small variances. So
    with either, or unless asked to `stay`, the products run on the host.
    """
    device, array = _device(array), detached(array)
    xp = device.xp
    if array.ndim != 2 or xp.isdtype(array.dtype, "complex floating"):
        raise ValueError(
            f"X has shape {tuple(array.shape)} and type {array.dtype}, but must be a 2-D array "
            "of real numbers, with a row for each observation."
        )
    floating = xp.isdtype(array.dtype, "real floating")
    gaps = floating and all(array.shape) and bool(xp.isnan(xp.max(array)))
    storage: Storage = InMemory(array, DeviceBlock)
    storage.shape = tuple(array.shape)
    if gaps or not (stay and device.has("float64")):
        storage = Hosted(storage)
    storage.dtype = np.float32 if floating and xp.finfo(array.dtype).bits <= 32 else np.float64
    return storage


def project_rows(sample: Sample, axes: Array, dtype: Any) -> tuple[Any, bool]:
    """All scores of a sample of `DeviceBlock`s, on their device, and whether they are finite."""
    with np.errstate(over="ignore", invalid="ignore"):
        result = DeviceBlock.stack(list(sample.stream(methodcaller("scores", axes, dtype))))
    xp = _device(result).xp
    return result, bool(xp.all(xp.isfinite(result)))


def beside(like: Any, array: Array) -> Any:
    """The NumPy array on the device of `like`, or as it is if that has none."""
    return device.put(array) if (device := Device.of(like)) else array


def _device(array: Any) -> Device:
    return Device(compat.array_namespace(array), compat.device(array))
