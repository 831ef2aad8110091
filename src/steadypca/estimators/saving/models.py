"""The kinds of model in a file: their parameters, their fitted state, and what is left out."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from steadypca.estimators.covariance import RobustCovariance
from steadypca.estimators.functional import RobustFunctionalPCA
from steadypca.estimators.kernel import RobustKernelPCA
from steadypca.estimators.outliers import PCAOutlierDetector
from steadypca.estimators.pca import RobustPCA
from steadypca.estimators.saving import coherence, records
from steadypca.estimators.saving.functions import MayCall, Probed
from steadypca.estimators.saving.kinds import (
    Count,
    Field,
    Flag,
    Kind,
    Maybe,
    Number,
    Numbers,
    Reading,
    Record,
    Text,
    Value,
    Writing,
    expect,
    unwrapped,
)
from steadypca.estimators.saving.records import POSITIVE

LEFT_OUT = {
    "_seed": "`tuning_` holds it.",
    "row_weights_": "One number for each training row, which no method of a fitted model needs.",
    "_sklearn_output_config": "`set_output` belongs to the program that uses the model.",
    "_metadata_request": "So does the routing of metadata.",
    **dict.fromkeys(("_stream", "_stale"), "The state of `partial_fit` holds training rows."),
    "_like": "A loaded model is on no device.",
}


@dataclass(frozen=True)
class ModelType:
    """`check` refuses a model whose fields are each in order, but do not go together."""

    name: str
    cls: type[Any]
    parameters: tuple[Field, ...]
    fitted: tuple[Field, ...]
    check: Callable[[Any, Reading], None] = coherence.check_settings


@dataclass(frozen=True)
class Model:
    """An estimator of one of the `types`. A template is not `fitted`, and has only parameters."""

    types: tuple[ModelType, ...]
    fitted: bool = True

    def write(self, value: Any, path: str, file: Writing) -> Any:
        kind = next((each for each in self.types if isinstance(value, each.cls)), None)
        if kind is None:
            raise ValueError(f"{path} is a {type(value).__name__}, which has no saved form.")
        node = {"kind": kind.name}
        node["parameters"] = Record(dict, kind.parameters).write(value, f"{path}/parameters", file)
        if self.fitted:
            node["fitted"] = Record(dict, kind.fitted).write(value, path, file)
        return node

    def read(self, node: Any, path: str, file: Reading) -> Any:
        expect(isinstance(node, dict), path, "a record")
        kinds = {each.name: each for each in self.types}
        kind = kinds[Text(tuple(kinds)).read(node.get("kind"), f"{path}/kind", file)]
        # The state comes first: it holds what stands in for a ramp among the parameters.
        state = (
            Record(dict, kind.fitted).read(node.get("fitted"), path, file) if self.fitted else {}
        )
        model = Record(kind.cls, kind.parameters).read(
            node.get("parameters"), f"{path}/parameters", file
        )
        vars(model).update(state)
        if self.fitted:
            kind.check(model, file)
        return model


class Seed(Value):
    """A random generator has moved on since the fit, so the seed that it gave takes its place."""

    def write(self, value: Any, path: str, file: Writing) -> Any:
        if not isinstance(value, Integral | None):
            value = unwrapped(file.model).tuning_["seed"]
        return super().write(value, path, file)


def _parameters(*plain: str, **special: Kind) -> tuple[Field, ...]:
    """Parameters are public, so their names are as lasting as the format's."""
    kinds = dict.fromkeys(plain, Value()) | special | {"random_state": Seed()}
    return tuple(Field(name, name, kind) for name, kind in kinds.items())


def _pca_parameters(*plain: str, **special: Kind) -> tuple[Field, ...]:
    shared = ("n_components", "estimator", "contamination", "center", "errors")
    return _parameters(*shared, *plain, ramp=MayCall("ramp"), whiten=Flag(), **special)


_EVERY_FIT = (
    Field("n_columns", "n_features_in_", Count(1, "d")),
    Field("columns", "feature_names_in_", records.COLUMN_NAMES, optional=True),
    Field("n_missing", "n_missing_", Count()),
    Field("set_aside", "set_aside_", records.SET_ASIDE),
    Field("solver", "solver_", Text()),
    Field("tuning", "tuning_", Value()),
    Field("n_rows_streamed", "n_samples_seen_", Count(), optional=True),
)

_EVERY_PCA = (
    *_EVERY_FIT,
    Field("n_rows", "n_samples_", Count(1)),
    Field("weighted", "weighted_", Flag()),
    Field("effective_rows", "effective_rows_", Number(POSITIVE)),
    Field("n_components", "n_components_", Count(1, "k")),
    Field("variances", "explained_variance_", Numbers("k", 0)),
    Field("shares", "explained_variance_ratio_", Numbers("k", 0)),
    Field("singular_values", "singular_values_", Numbers("k", 0)),
    Field("component_weights", "component_weights_", Numbers("k")),
    Field("leading_variances", "leading_variances_", Numbers("leading", 0)),
    Field("total_variance", "total_variance_", Number(POSITIVE)),
    Field("noise_variance", "noise_variance_", Number()),
    Field("cut", "cut_", records.CUT),
    Field("error_bars", "uncertainty_", Maybe(records.ERROR_BARS), optional=True),
)

_AXES = (Field("components", "components_", Numbers("k d")), Field("mean", "mean_", Numbers("d")))
_SCALE = Field("scale", "scale_", Maybe(Numbers("d", POSITIVE)))

TABLE = ModelType(
    "table", RobustPCA, _pca_parameters("scale"), (*_EVERY_PCA, *_AXES, _SCALE), coherence.check_pca
)

CURVES = ModelType(
    "curves",
    RobustFunctionalPCA,
    _pca_parameters("grid", "gram", "smoothing", "channel_weights"),
    (
        *_EVERY_PCA,
        *_AXES,
        Field("grid", "grid_", Maybe(Numbers("points"))),
        Field("n_channels", "n_channels_", Maybe(Count(1, "channels"))),
        Field("inner_product", "inner_product_", records.INNER_PRODUCT),
        Field("spectrum", "spectrum_", records.SPECTRUM),
        Field("smoothing", "smoothing_", Maybe(Numbers("channels", 0))),
        Field("smoother", "smoother_", Maybe(records.SMOOTHER)),
        Field("gap_model", "gap_model_", Maybe(records.GAP_MODEL)),
    ),
    coherence.check_curves,
)

KERNEL = ModelType(
    "kernel",
    RobustKernelPCA,
    _pca_parameters(
        "gamma", "degree", "coef0", "kernel_params", "landmarks", "scale", kernel=MayCall("kernel")
    ),
    (
        *_EVERY_PCA,
        _SCALE,
        Field("features", "features_", Maybe(Probed(records.FEATURE_MAP))),
        Field("centre", "centre_", Numbers("rank")),
        Field("axes", "axes_", Numbers("k rank")),
        Field("eigenvalues", "eigenvalues_", Numbers("k", 0)),
        Field("gamma", "gamma_", Maybe(Number())),
        Field("n_landmarks", "n_landmarks_", Count(0, "m")),
        Field("missed_variance", "missed_variance_", Number()),
        Field("negative_mass", "negative_mass_", Number()),
        Field("pre_images", "pre_images_", Maybe(records.PRE_IMAGES)),
        Field("column_model", "column_model_", Maybe(records.COLUMN_MODEL)),
    ),
    coherence.check_kernel,
)

COVARIANCE = ModelType(
    "covariance",
    RobustCovariance,
    _parameters("estimator", "contamination", "center", "errors", store_precision=Flag()),
    (
        *_EVERY_FIT,
        Field("location", "location_", Numbers("d")),
        Field("covariance", "covariance_", Numbers("d d")),
        Field("precision", "precision_", Maybe(Numbers("d d"))),
    ),
)

_PCAS = (TABLE, CURVES, KERNEL)

DETECTOR = ModelType(
    "detector",
    PCAOutlierDetector,
    _parameters(
        "n_components",
        "support_fraction",
        "false_alarm_rate",
        pca=Maybe(Model(_PCAS, fitted=False)),
    ),
    (
        Field("pca", "pca_", Model(_PCAS)),
        Field("score_limit", "score_limit_", Number(infinite=True)),
        Field("orthogonal_limit", "orthogonal_limit_", Number(infinite=True)),
        Field("offset", "offset_", Number(-1)),
    ),
    lambda detector, file: None,
)

ANY_MODEL = Model((*_PCAS, COVARIANCE, DETECTOR))
