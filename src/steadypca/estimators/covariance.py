"""The covariance estimators, for use without PCA."""

from typing import Any, Self

from scipy.linalg import pinvh
from sklearn.covariance import EmpiricalCovariance

from steadypca.arrays import Array
from steadypca.estimators.fitting import Settings, choose_space, estimate, screen_rows
from steadypca.estimators.validation import (
    FLAGS,
    check_choice,
    check_table,
    column_names,
    result_type,
)
from steadypca.samples import ArraySample
from steadypca.samples.threads import blas


class RobustCovariance(EmpiricalCovariance):
    """A covariance estimate made for heavy tails.

    Unlike `MinCovDet`, it estimates the covariance of the whole law, not that of its bulk.
    `mahalanobis`, `score` and `error_norm` are scikit-learn's.

    Parameters
    ----------
    estimator, center, errors, random_state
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
    row_weights_, set_aside_, solver_, tuning_
        As for `RobustPCA`.
    """

    def __init__(
        self,
        *,
        estimator: str = "adaptive",
        center: bool | str = True,
        errors: str = "set_aside",
        store_precision: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.center = center
        self.errors = errors
        self.store_precision = store_precision
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate the covariance of the (n_samples, n_features) table X. `y` is ignored."""
        settings = Settings.of(self)
        check_choice("store_precision", self.store_precision, FLAGS)
        table = check_table(self, X, fitting=True)
        with blas.single_threaded():
            screened = screen_rows(ArraySample(table), settings, column_names(self))
            fit = estimate(screened, choose_space(screened.sample), settings)
            spectrum = fit.spectrum()

        dtype = result_type(table)
        self.covariance_ = spectrum.matrix().astype(dtype, copy=False)
        self.location_ = fit.mean.astype(dtype)
        self.precision_ = None
        if self.store_precision:
            self.precision_ = spectrum.matrix(power=-1).astype(dtype, copy=False)
        self.row_weights_ = fit.row_weights
        self.set_aside_ = screened.set_aside
        self.solver_ = fit.space.name
        self.tuning_ = fit.estimate.tuning
        return self

    def get_precision(self) -> Array:
        """The pseudo-inverse of `covariance_`."""
        return pinvh(self.covariance_) if self.precision_ is None else self.precision_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "covariance_")
