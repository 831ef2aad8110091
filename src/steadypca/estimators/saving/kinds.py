"""The kinds of field in a model file. Each writes a value as JSON, and checks it on the way back.

Arrays go beside the JSON, under the path of their field, such as ``fitted/cut/weights``.
"""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np

from steadypca.arrays import Array
from steadypca.estimators.saving.archive import DamageError

ARRAY = "array"
"""What stands in the JSON for an array."""


@dataclass
class Writing:
    model: Any
    arrays: dict[str, Array] = field(default_factory=dict)


@dataclass
class Reading:
    """`sizes` holds the value of each symbol in a shape, from the first field that has it."""

    pop: Callable[[str], Array]
    functions: dict[str, Any]
    sizes: dict[str, int] = field(default_factory=dict)

    def agree(self, symbol: str, size: int, path: str) -> None:
        expected = int(symbol) if symbol.isdecimal() else self.sizes.setdefault(symbol, size)
        if size != expected:
            raise DamageError(f"{path} has a size of {size}, where the rest calls for {expected}")


class Kind(Protocol):
    def write(self, value: Any, path: str, file: Writing) -> Any: ...

    def read(self, node: Any, path: str, file: Reading) -> Any: ...


def unwrapped(model: Any) -> Any:
    """The PCA inside an outlier detector, and any other model itself."""
    return getattr(model, "pca_", model)


def expect(holds: Any, path: str, what: str) -> None:
    if not holds:
        raise DamageError(f"{path} is not {what}")


@dataclass(frozen=True)
class Text:
    choices: tuple[str, ...] = ()

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return value

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(isinstance(node, str), path, "text")
        expect(node in self.choices or not self.choices, path, " or ".join(self.choices))
        return node


class Flag:
    def write(self, value: Any, path: str, file: Writing) -> Any:
        return bool(value)

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(isinstance(node, bool), path, "true or false")
        return node


@dataclass(frozen=True)
class Count:
    """A whole number from `least`. With a `symbol`, it is also that size of the arrays."""

    least: int = 0
    symbol: str | None = None

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return int(value)

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(type(node) is int and self.least <= node < 2**63, path, f"a count from {self.least}")
        if self.symbol:
            file.agree(self.symbol, node, path)
        return node


@dataclass(frozen=True)
class Number:
    """A float from `least`. JSON has no infinity, so where one is allowed it is "inf"."""

    least: float = 0.0
    infinite: bool = False

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return float(value) if math.isfinite(value) else str(float(value))

    def read(self, node: Any, path: str, file: Reading) -> Any:
        if self.infinite and node == "inf":
            return math.inf
        finite = type(node) in {int, float} and abs(node) <= sys.float_info.max
        expect(finite, path, "a finite number")
        expect(node >= self.least, path, "within its range")
        return float(node)


@dataclass(frozen=True)
class Numbers:
    """A finite array from `least`, of one of the `types`. "d | d r" allows either shape."""

    shape: str
    least: float = -math.inf
    types: tuple[str, ...] = ("float64", "float32")

    def write(self, value: Any, path: str, file: Writing) -> Any:
        file.arrays[path] = np.asarray(value)
        return ARRAY

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(node == ARRAY, path, "an array")
        array = file.pop(path)
        expect(array.dtype.name in self.types, path, f"of type {' or '.join(self.types)}")
        shapes = {len(shape): shape for shape in map(str.split, self.shape.split("|"))}
        expect(array.ndim in shapes, path, f"of shape ({self.shape})")
        for symbol, size in zip(shapes[array.ndim], array.shape, strict=True):
            file.agree(symbol, size, path)
        expect(np.isfinite(array).all(), path, "finite")
        expect((array >= np.float64(self.least)).all(), path, "within its range")
        return array


@dataclass(frozen=True)
class Maybe:
    kind: Kind

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return None if value is None else self.kind.write(value, path, file)

    def read(self, node: Any, path: str, file: Reading) -> Any:
        return None if node is None else self.kind.read(node, path, file)


@dataclass(frozen=True)
class Several:
    """A list in the file, which `build` turns into what the model holds."""

    kind: Kind
    build: Callable[[list[Any]], Any] = list
    symbol: str | None = None

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return [self.kind.write(item, f"{path}/{i}", file) for i, item in enumerate(value)]

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(isinstance(node, list), path, "a list")
        if self.symbol:
            file.agree(self.symbol, len(node), path)
        return self.build([self.kind.read(x, f"{path}/{i}", file) for i, x in enumerate(node)])


@dataclass(frozen=True)
class Field:
    """`name` is for ever; `attribute` follows the code. An `optional` one may be absent in both."""

    name: str
    attribute: str
    kind: Kind
    optional: bool = False


@dataclass(frozen=True)
class Record:
    """An object of named fields. `build` takes their values as keywords, by attribute."""

    build: Callable[..., Any]
    fields: tuple[Field, ...]

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return {
            each.name: each.kind.write(getattr(value, each.attribute), f"{path}/{each.name}", file)
            for each in self.fields
            if not each.optional or hasattr(value, each.attribute)
        }

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(isinstance(node, dict), path, "a record")
        if unknown := sorted(node.keys() - {each.name for each in self.fields}):
            raise DamageError(f"{path} has the unknown field {unknown[0][:40]!r}")
        values = {}
        for each in self.fields:
            if each.name in node:
                values[each.attribute] = each.kind.read(
                    node[each.name], f"{path}/{each.name}", file
                )
            elif not each.optional:
                raise DamageError(f"it lacks {path}/{each.name}")
        return self.build(**values)


class Value:
    """A parameter, or anything else of no fixed type. What JSON lacks is an object with one key."""

    def write(self, value: Any, path: str, file: Writing) -> Any:
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, Integral) and not isinstance(value, np.timedelta64):
            return int(value)
        if isinstance(value, Real) and not isinstance(value, np.timedelta64):
            return float(value) if math.isfinite(value) else {"float": str(float(value))}
        if isinstance(value, list | tuple):
            items = Several(self).write(value, path, file)
            return items if isinstance(value, list) else {"tuple": items}
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"pairs": Several(self).write(map(list, value.items()), path, file)}
        array = np.asarray(value)
        if array.dtype.kind not in "biufmM":
            raise ValueError(
                f"{path} holds a {type(value).__name__}, which only pickle could save. "
                "Use numbers, text, arrays, or lists and dicts of those."
            )
        file.arrays[path] = array
        return {ARRAY: None}

    def read(self, node: Any, path: str, file: Reading) -> Any:
        match node:
            case list():
                return Several(self).read(node, path, file)
            case {"tuple": items}:
                return Several(self, tuple).read(items, path, file)
            case {"pairs": items}:
                pairs = Several(self).read(items, path, file)
                named = (type(p) is list and len(p) == 2 and type(p[0]) is str for p in pairs)
                expect(all(named), path, "a list of names with values")
                return dict(pairs)
            case {"float": "inf" | "-inf" | "nan" as text}:
                return float(text)
            case {"array": None}:
                return file.pop(path)[()]
        expect(not isinstance(node, dict), path, "a known kind of value")
        return node
