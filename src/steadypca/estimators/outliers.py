"""Outliers by their distances from a PCA of the bulk."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array, Index
from steadypca.covariance.bulk import tolerated
from steadypca.estimators.base import BasePCA, map_rows
from steadypca.estimators.devices import on_host, portable
from steadypca.estimators.inputs.parameters import check_share
from steadypca.estimators.inputs.tables import Table
from steadypca.estimators.pca import RobustPCA
from steadypca.estimators.saving import Saving
from steadypca.inference import outlying
from steadypca.inference.outlying import FALSE_ALARM_RATE, SUPPORT_FRACTION, OutlierMap
from steadypca.samples import Block, Sample
from steadypca.samples.device import beside, to_host
from steadypca.samples.frequencies import draw_rows
from steadypca.screen import SetAsideWarning


class PCAOutlierDetector(Saving, OutlierMixin, BaseEstimator):
    """Flags rows that lie far from the principal subspace of the bulk, or far out within it.

    Parameters
    ----------
    n_components : default="auto"
        As for `RobustPCA`. "auto" leaves the choice to `pca`.
    support_fraction : float, default=0.65
        Over 0.5 and up to 1: the least share of the rows that is taken to be clean.
    false_alarm_rate : float, default=0.01
        The share of clean rows that may be flagged. With few rows the limits err on the far side.
    pca : RobustPCA, RobustKernelPCA, RobustFunctionalPCA or None, default=None
        A template, which chooses the space, the estimator and the scaling. It is cloned, and its
        `contamination` and `random_state` are replaced. None stands for `RobustPCA()`.
    random_state : int, random generator or None, default=0

    Attributes
    ----------
    pca_ : estimator
        The fit to the bulk.
    score_limit_, orthogonal_limit_ : float
        A row is an outlier if one of its distances exceeds its limit.
    offset_ : float
        -1, the value of `score_samples` at the limits.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import numpy as np
    >>> from steadypca import PCAOutlierDetector
    >>> X = np.random.default_rng(0).normal(size=(100, 8)) * [9, 5, 1, 1, 1, 1, 1, 1]
    >>> X[:3, 4] += 20
    >>> np.flatnonzero(PCAOutlierDetector(2).fit_predict(X) == -1).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        n_components: int | float | tuple[int, int] | str | None = "auto",
        *,
        support_fraction: float = SUPPORT_FRACTION,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        pca: BasePCA | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.support_fraction = support_fraction
        self.false_alarm_rate = false_alarm_rate
        self.pca = pca
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the bulk and fix the limits. `y` is ignored; `sample_weight` holds frequencies."""
        self._fit(X, sample_weight)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """`fit`, then `predict`, without measuring the rows twice."""
        return beside(X, _labels(self._fit(X, sample_weight)))

    def _fit(self, X: Any, sample_weight: Any) -> OutlierMap:
        check_share(
            "support_fraction",
            self.support_fraction,
            lambda s: 0.5 < s <= 1,
            "over 0.5 and up to 1",
        )
        check_share(
            "false_alarm_rate", self.false_alarm_rate, lambda s: 0 < s < 1, "between 0 and 1"
        )
        if not isinstance(self.pca, BasePCA | None):
            raise ValueError(
                f"pca={self.pca!r} is not a RobustPCA, RobustKernelPCA or RobustFunctionalPCA."
            )
        pca = clone(self._template).set_params(
            contamination=1 - self.support_fraction, random_state=self.random_state
        )
        if self.n_components != "auto":
            pca.set_params(n_components=self.n_components)
        # Far rows are what the caller came for, and are reported as outliers.
        with warnings.catch_warnings(action="ignore", category=SetAsideWarning):
            pca.fit(X, sample_weight=sample_weight)
        outliers = outlier_map(
            pca,
            X,
            sample_weight,
            support_fraction=self.support_fraction,
            false_alarm_rate=self.false_alarm_rate,
        )
        self.pca_, self.offset_ = pca, -1.0
        self.score_limit_, self.orthogonal_limit_ = outliers.score_limit, outliers.orthogonal_limit
        return outliers

    @portable
    def distances(self, X: Any) -> OutlierMap:
        """The score and orthogonal distances of any rows, with the fitted limits."""
        check_is_fitted(self)
        score, orthogonal = _distances(self.pca_, self.pca_._table(X, fitting=False)).T
        return OutlierMap(score, orthogonal, self.score_limit_, self.orthogonal_limit_)

    def _flagged(self, X: Any) -> tuple[Index, Array]:
        """The outliers' positions and outlyingness, by a pass that keeps nothing of other rows."""
        sample, axes, variances = _subspace(self.pca_, self.pca_._table(X, fitting=False))
        limits = self.score_limit_, self.orthogonal_limit_

        def find(block: Block) -> tuple[list[Index], list[Array]]:
            with np.errstate(over="ignore", invalid="ignore"):
                score, orthogonal = outlying.distances(block, axes, variances).T
            oddness = np.nan_to_num(OutlierMap(score, orthogonal, *limits).outlyingness, nan=np.inf)
            return [block.rows[oddness > 1]], [oddness[oddness > 1]]

        rows, oddness = map(np.concatenate, sample.reduce(find))
        return rows, oddness

    @portable
    def score_samples(self, X: Any) -> Array:
        """Minus the larger of a row's distances, each over its limit. Lower is odder."""
        return -self.distances(X).outlyingness

    @portable
    def decision_function(self, X: Any) -> Array:
        """`score_samples` less `offset_`: negative for an outlier."""
        return to_host(self.score_samples(X)) - self.offset_

    @portable
    def predict(self, X: Any) -> Array:
        """-1 for an outlier and 1 for any other row."""
        return _labels(self.distances(X))

    @portable
    def contributions(self, X: Any) -> Array:
        """What each column adds to a row's squared `score_samples`: the largest make it odd.

        The result is dense and shaped like X, so pass only the rows of interest. A column that
        draws a row back towards the centre, within the subspace, has a negative part.
        """
        outliers = self.distances(X)
        sample, axes, variances = _subspace(self.pca_, self.pca_._table(X, fitting=False))
        if not hasattr(self.pca_, "components_") or sample.shape[1] != self.n_features_in_:
            raise ValueError(
                f"The distances of this {type(self.pca_).__name__} are not sums over the columns "
                "of X, so no column has a part of its own in them."
            )
        return sample.map(
            lambda block: outlying.contributions(block.values, axes, variances, outliers)
        )

    @property
    def _template(self) -> BasePCA:
        return self.pca if isinstance(self.pca, BasePCA) else RobustPCA()

    @property
    def n_features_in_(self) -> int:
        return self.pca_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        return self.pca_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        template = get_tags(self._template)
        tags.input_tags, tags.array_api_support = template.input_tags, template.array_api_support
        return tags


def outlier_map(
    pca: BasePCA,
    X: Any,
    sample_weight: Any = None,
    *,
    support_fraction: float = SUPPORT_FRACTION,
    false_alarm_rate: float = FALSE_ALARM_RATE,
) -> OutlierMap:
    """The distances of the rows that `pca` was fitted to, and limits drawn from them."""
    pca = on_host(pca)
    table = pca._table(X, fitting=False, sample_weight=sample_weight)
    fitted = distances = _distances(pca, table)
    if table.frequencies is not None:
        fitted = distances[draw_rows(table.frequencies, pca.tuning_["seed"])]
    # Squared distances that come from inner products have an error of eps times the variance.
    rounding = float(np.sqrt(float(np.finfo(table.dtype).eps) * pca.total_variance_))
    components = int(np.count_nonzero(pca.explained_variance_))
    most = tolerated(1 - support_fraction)
    weights = getattr(pca, "row_weights_", None)  # A model that was saved has none.
    if pca.contamination and weights is not None:
        # The search for the bulk has counted the foreign rows already.
        most = min(most, tolerated(np.average(to_host(weights) == 0, weights=table.frequencies)))
    limits = outlying.limits(fitted, components, false_alarm_rate, most, rounding)
    return OutlierMap(distances[:, 0], distances[:, 1], *limits)


def _subspace(pca: BasePCA, table: Table) -> tuple[Sample, Array, Array]:
    """An axis without variance is arbitrary, so it counts as outside the subspace."""
    sample, axes = pca._embed(table)
    variances = pca.explained_variance_.astype(float)
    return sample, axes[variances > 0], variances[variances > 0]


def _distances(pca: BasePCA, table: Table) -> Array:
    sample, axes, variances = _subspace(pca, table)
    distances = map_rows(table, sample, partial(outlying.distances, axes=axes, variances=variances))
    distances[np.isnan(distances)] = np.inf  # Cells so large that their products overflowed.
    return distances


def _labels(outliers: OutlierMap) -> Array:
    return np.where(outliers.flagged, -1, 1)
