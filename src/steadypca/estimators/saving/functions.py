"""What stands in a file for a user's function, since code is never saved."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadypca.arrays import Array
from steadypca.estimators.saving.kinds import (
    Field,
    Flag,
    Number,
    Numbers,
    Reading,
    Record,
    Value,
    Writing,
    expect,
    unwrapped,
)
from steadypca.maths.filters import LipschitzFunction, Ramp
from steadypca.spaces.kernels import FeatureMap

PROBES, PROBE_TOLERANCE = 4, 1e-6
"""A kernel is recognised by its values among so many landmarks, to about single precision."""


@dataclass(frozen=True, eq=False)
class Polyline:
    """Straight lines through a function's values at the fitted variances. It is never steeper."""

    variances: Array
    weights: Array

    def __call__(self, variance: float) -> float:
        return float(np.interp(variance, self.variances, self.weights))


LEVELS = Record(
    Ramp,
    (
        Field("top", "top", Number()),
        Field("bottom", "bottom", Number()),
        Field("smooth", "smooth", Flag()),
    ),
)
POLYLINE = Record(
    Polyline,
    (
        Field("variances", "variances", Numbers("knots", least=0)),
        Field("weights", "weights", Numbers("knots")),
    ),
)
TABULATED = Record(
    LipschitzFunction,
    (Field("polyline", "function", POLYLINE), Field("lipschitz", "lipschitz", Number())),
)


class CutFilter:
    """A ramp by its levels, or a user's function as a `Polyline`."""

    def write(self, value: Any, path: str, file: Writing) -> Any:
        if isinstance(value, Ramp):
            return LEVELS.write(value, path, file)
        pca = unwrapped(file.model)
        variances = np.union1d(pca.leading_variances_, pca.explained_variance_)
        polyline = Polyline(variances, value(variances))
        return TABULATED.write(LipschitzFunction(polyline, value.lipschitz), path, file)

    def read(self, node: Any, path: str, file: Reading) -> Any:
        if not (isinstance(node, dict) and "polyline" in node):
            ramp = LEVELS.read(node, path, file)
            expect(ramp.top > ramp.bottom, path, "a falling ramp")
            return ramp
        tabulated = TABULATED.read(node, path, file)
        knots = tabulated.function.variances
        expect(len(knots) and (np.diff(knots) > 0).all(), path, "on rising variances")
        file.functions["ramp"] = tabulated.function
        return tabulated


@dataclass(frozen=True)
class MayCall(Value):
    """A `Value` in which a function is only named by its `role`, and comes back from elsewhere."""

    role: str

    def write(self, value: Any, path: str, file: Writing) -> Any:
        return {"function": self.role} if callable(value) else super().write(value, path, file)

    def read(self, node: Any, path: str, file: Reading) -> Any:
        if node != {"function": self.role}:
            return super().read(node, path, file)
        if self.role == "kernel" and self.role not in file.functions:
            raise ValueError(
                "The model's kernel is a Python function, and a file holds no code. "
                "Pass it again: steadypca.load(path, kernel=function)."
            )
        expect(self.role in file.functions, path, "a function that the file describes")
        return file.functions[self.role]


@dataclass(frozen=True)
class Probed:
    """A feature map. A callable kernel leaves a few values, so that no other passes for it."""

    record: Record
    values = Numbers("probes probes")

    def write(self, value: Any, path: str, file: Writing) -> Any:
        node = self.record.write(value, path, file)
        if callable(value.kernel.function):
            node["probes"] = self.values.write(_probe(value), f"{path}/probes", file)
        return node

    def read(self, node: Any, path: str, file: Reading) -> Any:
        probes = node.pop("probes", None) if isinstance(node, dict) else None
        features = self.record.read(node, path, file)
        expect(isinstance(features.kernel.params, dict), f"{path}/kernel/keywords", "a mapping")
        if callable(features.kernel.function):
            saved = self.values.read(probes, f"{path}/probes", file)
            shaped = features.landmarks.ndim == 2 and len(features.landmarks[:PROBES]) == len(saved)
            expect(shaped and saved.size, f"{path}/probes", "in step with the landmarks")
            if np.abs(_probe(features) - saved).max() > PROBE_TOLERANCE * np.abs(saved).max():
                raise ValueError("`kernel` is not the function that the model was fitted with.")
        return features


def _probe(features: FeatureMap) -> Array:
    return features.kernel(features.landmarks[:PROBES], features.landmarks[:PROBES])
