"""The parts of a fitted model, by their names in the file. docs/model-files.md lists them.

A `Field`'s first name is part of the format and never changes. Its second follows the code.
"""

import math
from typing import Any

import numpy as np

from steadypca.estimators.saving.functions import CutFilter, MayCall
from steadypca.estimators.saving.kinds import (
    Count,
    Field,
    Flag,
    Maybe,
    Number,
    Numbers,
    Record,
    Several,
    Text,
    Value,
)
from steadypca.inference.uncertainty import Uncertainty
from steadypca.maths.cuts import Cut
from steadypca.maths.spectrum import Spectrum
from steadypca.screen import FactorModel, SetAside
from steadypca.spaces.curves.factors import Factors
from steadypca.spaces.curves.inner import InnerProduct
from steadypca.spaces.curves.smoothing import Smoother
from steadypca.spaces.kernels import FeatureMap, Kernel, PreImages

POSITIVE = math.ulp(0)
INTEGERS = ("int64", "int32")


def _texts(names: list[Any]) -> Any:
    return np.array(names, dtype=object)


COLUMN_NAMES = Several(Text(), _texts, "d")

CUT = Record(
    Cut,
    (
        Field("weights", "weights", Numbers("k")),
        Field("reason", "reason", Text()),
        Field("filter", "filter", Maybe(CutFilter())),
        Field("movement", "movement", Maybe(Number())),
    ),
)

SET_ASIDE = Record(
    SetAside,
    (
        Field("rows", "rows", Numbers("errors", 0, INTEGERS)),
        Field("share", "share", Number(-math.inf)),
    ),
)

ERROR_BARS = Record(
    Uncertainty,
    (
        Field("variances", "variances", Numbers("k 2")),
        Field("shares", "shares", Numbers("k 2")),
        Field("loadings", "loadings", Maybe(Numbers("k d 2"))),
        Field("subspace_angle", "subspace_angle", Number()),
        Field("leading_angles", "leading_angles", Numbers("spans", 0)),
        Field("axis_angles", "axis_angles", Numbers("k", 0)),
        Field("ties", "ties", Several(Several(Count(), tuple))),
        Field("block_length", "block_length", Count(1)),
        Field("looks_sorted", "looks_sorted", Flag()),
        Field("confidence", "confidence", Number(POSITIVE)),
    ),
)

INNER_PRODUCT = Record(InnerProduct, (Field("root", "root", Numbers("d | d rank")),))

SPECTRUM = Record(
    Spectrum,
    (
        Field("variances", "variances", Numbers("axes", POSITIVE)),
        Field("axes", "axes", Numbers("axes d")),
        Field("trace", "trace", Number(POSITIVE)),
    ),
)

SMOOTHER = Record(
    Smoother,
    (
        Field("modes", "modes", Numbers("points splines")),
        Field("gains", "gains", Numbers("channels splines")),
        Field("freedom", "freedom", Numbers("channels", 0)),
    ),
)

GAP_MODEL = Record(
    Factors,
    (
        Field("grid", "grid", Numbers("points")),
        Field("levels", "levels", Numbers("channels")),
        Field("spreads", "spreads", Numbers("channels", 0)),
        Field("coefficients", "coefficients", Numbers("channels splines terms")),
        Field("noise", "noise", Numbers("channels", POSITIVE)),
        Field("degrees", "degrees", Number(2, infinite=True)),
    ),
)

COLUMN_MODEL = Record(
    FactorModel,
    (
        Field("mean", "mean", Numbers("d")),
        Field("noise", "noise", Numbers("d", POSITIVE)),
        Field("axes", "axes", Numbers("factors d")),
        Field("strengths", "strengths", Numbers("factors", 0)),
    ),
)

KERNEL = Record(
    Kernel,
    (
        Field("function", "function", MayCall("kernel")),
        Field("gamma", "gamma", Maybe(Number())),
        Field("degree", "degree", Number()),
        Field("coef0", "coef0", Number(-math.inf)),
        Field("keywords", "params", Value()),
        Field("origin", "origin", Maybe(Numbers("d"))),
        Field("scale", "scale", Maybe(Numbers("d", POSITIVE))),
        Field("height", "height", Maybe(Number())),
    ),
)

FEATURE_MAP = Record(
    FeatureMap,
    (
        Field("kernel", "kernel", KERNEL),
        Field("landmarks", "landmarks", Numbers("m | m d", types=("float64", *INTEGERS))),
        Field("whitening", "whitening", Numbers("rank m")),
        Field("triangular", "triangular", Flag()),
        Field("means", "means", Maybe(Numbers("m"))),
        Field("negative_mass", "negative_mass", Number()),
    ),
)

PRE_IMAGES = Record(
    PreImages,
    (
        Field("unit", "unit", Number(POSITIVE)),
        Field("centres", "centres", Numbers("bumps k")),
        Field("coefficients", "coefficients", Numbers("terms d")),
        Field("intercept", "intercept", Numbers("d")),
        Field("turn", "turn", Maybe(Numbers("k k"))),
    ),
)
