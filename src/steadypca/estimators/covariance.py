"""The covariance estimators, for use without PCA."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance, log_likelihood
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.devices import move_fit, on_host, portable
from steadypca.estimators.fitting import Fit, Settings, fit_table, record_rows
from steadypca.estimators.inputs.parameters import FLAGS, check_choice
from steadypca.estimators.inputs.tables import check_table
from steadypca.estimators.saving import Saving
from steadypca.estimators.streams.streaming import Streaming, end_stream
from steadypca.maths.spectrum import decompose
from steadypca.samples import Block, Sample
from steadypca.samples.device import Device, to_host
from steadypca.samples.room import require_covariance_room
from steadypca.samples.threads import blas
from steadypca.screen import refuse_non_finite


class RobustCovariance(Streaming, Saving, EmpiricalCovariance):
    """A covariance estimate made for heavy tails.

    Unlike `MinCovDet`, it estimates the covariance of the whole law, not that of its bulk,
    unless `contamination` is given. `mahalanobis`, `score` and `error_norm` follow scikit-learn.

    Parameters
    ----------
    estimator, contamination, center, errors, random_state
        As for `RobustPCA`. "empirical" divides by n - 1.
    store_precision : bool, default=True
        Whether to keep the pseudo-inverse as `precision_`.

    Attributes
    ----------
    covariance_ : (n_features_in_, n_features_in_)
        Symmetric and positive semi-definite.
    location_ : (n_features_in_,)
        The estimate of the mean.
    precision_ : (n_features_in_, n_features_in_) or None
    row_weights_, set_aside_, n_missing_, solver_, tuning_
        As for `RobustPCA`.
    """

    def __init__(
        self,
        *,
        estimator: str = "adaptive",
        contamination: float = 0.0,
        center: bool | str = True,
        errors: str = "set_aside",
        store_precision: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.contamination = contamination
        self.center = center
        self.errors = errors
        self.store_precision = store_precision
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Estimate the covariance of X. `y` is ignored, and `sample_weight` holds frequencies."""
        settings = Settings.of(self)
        check_choice("store_precision", self.store_precision, FLAGS)
        end_stream(self)
        table = check_table(self, X, fitting=True, sample_weight=sample_weight)
        require_covariance_room(table.storage.shape[1], copies=2 + self.store_precision)
        with blas.single_threaded():
            self._adopt(fit_table(table, settings))
        move_fit(self, Device.of(X))
        return self

    def _plan(self, shape: tuple[int, int]) -> tuple[int | None, Callable[[Fit], None]]:
        check_choice("store_precision", self.store_precision, FLAGS)
        return None, self._adopt

    def _adopt(self, fit: Fit) -> None:
        spectrum, dtype = fit.spectrum(), fit.table.dtype
        with blas.threaded_for(spectrum.axes.size * spectrum.axes.shape[1]):
            self.covariance_ = spectrum.matrix().astype(dtype, copy=False)
            self.precision_ = None
            if self.store_precision:
                self.precision_ = spectrum.matrix(power=-1).astype(dtype, copy=False)
        self.location_ = fit.mean.astype(dtype)
        record_rows(self, fit)

    @portable
    def mahalanobis(self, X: Any) -> Array:
        """The rows' squared Mahalanobis distances from `location_`."""
        check_is_fitted(self)
        table = check_table(self, X, fitting=False)
        sample = Sample(table.storage, offset=self.location_.astype(float))
        refuse_non_finite(sample, table.names)
        precision = self.get_precision().astype(float)
        # With a unit diagonal, a column in small units does not look like rounding.
        units = np.sqrt(np.where(precision.diagonal() > 0, precision.diagonal(), 1))
        spectrum = decompose(precision / units / units[:, None])
        root = spectrum.axes * np.sqrt(spectrum.variances)[:, None] * units

        def squares(block: Block) -> Array:
            with np.errstate(over="ignore", invalid="ignore"):
                return np.nan_to_num(block.squared_scores(root), nan=np.inf, posinf=np.inf)

        return sample.map(squares)

    def score(self, X_test: Any, y: Any = None) -> float:
        """The rows' mean log-likelihood under a Gaussian law with the fitted moments."""
        model = on_host(self)
        constant = log_likelihood(np.zeros_like(model.covariance_), model.get_precision())
        return float(constant - to_host(self.mahalanobis(X_test)).mean() / 2)

    @portable
    def get_precision(self) -> Array:
        """The pseudo-inverse of `covariance_`."""
        check_is_fitted(self)
        if self.precision_ is None:
            return decompose(self.covariance_).matrix(power=-1)
        return self.precision_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.array_api_support = True
        return tags
