"""The covariance estimators, for use without PCA."""

from typing import Any, Self

from sklearn.covariance import EmpiricalCovariance
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.fitting import Fit, Settings, fit_table, record_rows
from steadypca.estimators.saving import Saving
from steadypca.estimators.tables import check_table
from steadypca.estimators.validation import FLAGS, check_choice
from steadypca.maths.spectrum import decompose
from steadypca.samples.room import require_covariance_room
from steadypca.samples.threads import blas


class RobustCovariance(Saving, EmpiricalCovariance):
    """A covariance estimate made for heavy tails.

    Unlike `MinCovDet`, it estimates the covariance of the whole law, not that of its bulk,
    unless `contamination` is given. `mahalanobis`, `score` and `error_norm` are scikit-learn's.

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
        table = check_table(self, X, fitting=True, sample_weight=sample_weight)
        require_covariance_room(table.storage.shape[1], copies=2 + self.store_precision)
        with blas.single_threaded():
            self._adopt(fit_table(table, settings))
        return self

    def _adopt(self, fit: Fit) -> None:
        spectrum, dtype = fit.spectrum(), fit.table.dtype
        with blas.threaded_for(spectrum.axes.size * spectrum.axes.shape[1]):
            self.covariance_ = spectrum.matrix().astype(dtype, copy=False)
            self.precision_ = None
            if self.store_precision:
                self.precision_ = spectrum.matrix(power=-1).astype(dtype, copy=False)
        self.location_ = fit.mean.astype(dtype)
        record_rows(self, fit)

    def get_precision(self) -> Array:
        """The pseudo-inverse of `covariance_`."""
        check_is_fitted(self)
        if self.precision_ is None:
            return decompose(self.covariance_).matrix(power=-1)
        return self.precision_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "covariance_")
