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
)
from steadypca.maths.filters import LipschitzFunction, Ramp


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
        pca = getattr(file.model, "pca_", file.model)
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
