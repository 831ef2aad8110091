"""The `align_to` and `varimax` methods of the PCA classes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from steadypca.arrays import Array
from steadypca.estimators.devices import on_host, portable, portable_change
from steadypca.estimators.hooks import Hooks
from steadypca.maths.rotations import alignment, near_ties, varimax
from steadypca.maths.spectrum import orient


@dataclass(frozen=True)
class Varimax:
    """Factors that span the components, turned so that each column loads on few of them.

    Attributes
    ----------
    loadings : (k, n_features)
        Each column's covariance with each factor: a correlation, if the columns were scaled.
    variances, shares : (k,)
        The variance that each factor explains, descending. Their sum is that of the components.
    rotation : (k, k)
        Orthogonal. Takes scores of unit variance, as rows, to the factors.
    scoring : (k, k)
        `pca.transform(X) @ scoring` gives the factors: uncorrelated, and of unit variance.
    """

    loadings: Array
    variances: Array
    shares: Array
    rotation: Array
    scoring: Array


class Turning(Hooks):
    """Other bases for the span of a fitted `BasePCA`."""

    @portable_change
    def align_to(self, earlier: Any, X: Any = None) -> Self:
        """Make the signs, the order, and the axes of near-tied components, follow an earlier fit.

        The span does not change. Among components that either fit cannot tell apart, the axes
        turn, and `explained_variance_` becomes the variance along each turned axis. Where two
        variances have crossed, each axis keeps its earlier place, so they need not descend.

        Parameters
        ----------
        earlier : fitted model
            Of the same columns, such as the previous window's.
        X : (n_samples, n_features), optional
            Rows on which to match the scores. Only kernels need them.

        Returns
        -------
        self
        """
        earlier = on_host(earlier)
        overlap = overlap_between(self, earlier, X)
        count = len(overlap)
        variances = self.explained_variance_[:count].astype(float)
        tied = near_ties(variances, self.effective_rows_)
        before = near_ties(-np.sort(-earlier.explained_variance_)[:count], earlier.effective_rows_)
        tied[: len(before)] |= before
        # Axes past the rank are arbitrary, and stay last.
        rank, rotation = np.count_nonzero(variances), np.eye(count)
        rotation[:rank, :rank] = alignment(overlap[:rank, :rank], tied[: rank - 1])
        self._turn(rotation)

        turned = np.square(rotation) @ variances
        gains = np.divide(turned, variances, out=np.ones(count), where=variances > 0)
        for name, power in _GROWING.items():
            values = getattr(self, name).copy()
            values[:count] *= gains**power
            setattr(self, name, values)
        if self.cut_.filter is not None:
            self.cut_ = replace(self.cut_, weights=self.cut_.filter(self.explained_variance_))
            self.component_weights_ = self.cut_.weights.astype(self.component_weights_.dtype)
        return self

    @portable
    def varimax(self, *, normalise: bool = True) -> Varimax:
        """Rotate the kept components by Kaiser's varimax criterion. The model does not change.

        Parameters
        ----------
        normalise : bool, default=True
            Give every column an equal say, as R and SPSS do by default.
        """
        check_is_fitted(self)
        if not self._is_linear:
            raise ValueError("A kernel's components have no loadings to rotate.")
        deviations = np.sqrt(self.explained_variance_, dtype=float)
        loadings = self.components_ * deviations[:, None]
        rotation = varimax(loadings.T / deviations[0], normalise)
        variances = deviations**2 @ np.square(rotation)
        order = np.argsort(-variances, kind="stable")
        rotation, variances = rotation[:, order], variances[order]
        rotation *= np.copysign(1, np.vecdot(turned := rotation.T @ loadings, orient(turned)))

        sizes = self.component_weights_ * (1 if self.whiten else deviations)
        scoring = np.divide(rotation.T, sizes, out=0 * rotation, where=sizes != 0).T
        shares = variances / self.total_variance_
        return Varimax(rotation.T @ loadings, variances, shares, rotation, scoring)


_GROWING = {"explained_variance_": 1, "explained_variance_ratio_": 1, "singular_values_": 0.5}


def overlap_between(first: Any, second: Any, X: Any = None) -> Array:
    """Cosines between two models' axes, or else correlations between their scores on X."""
    first, second = on_host(first), on_host(second)
    if type(first) is not type(second):
        raise ValueError(
            f"A {type(first).__name__} cannot be matched to a {type(second).__name__}."
        )
    ours, theirs = first._axes(), second._axes()
    if ours is not None:
        return ours @ theirs[:, _same_columns(first, second, theirs.shape[1])].T
    if X is None:
        raise ValueError("Two kernel fits have different bases. Pass rows X to match them on.")
    scores = []
    for model in (first, second):
        sample, axes = model._embed(model._table(X, fitting=False))
        plain = np.asarray(sample.map(lambda block, axes=axes: block.project(axes).T))
        scores.append(np.linalg.qr(plain - plain.mean(axis=0)))
    ours, theirs = (basis * np.copysign(1, triangle.diagonal()) for basis, triangle in scores)
    return ours.T @ theirs


def _same_columns(first: Any, second: Any, size: int) -> Any:
    """Where the second model has each of the first one's columns."""
    ours, theirs = (list(getattr(m, "feature_names_in_", ())) for m in (first, second))
    if ours and theirs and (odd := sorted(set(ours) ^ set(theirs))):
        raise ValueError(f"Only one of the two fits has the columns {odd[:5]}.")
    if first.components_.shape[1] != second.components_.shape[1]:
        raise ValueError(
            f"One fit has {first.components_.shape[1]} columns and the other "
            f"{second.components_.shape[1]}."
        )
    places = {name: place for place, name in enumerate(theirs)}
    return [places[name] for name in ours] if ours and len(theirs) == size else slice(None)
