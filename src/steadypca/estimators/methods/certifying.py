"""The `certificate` method of the PCA classes."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from steadypca.bounds import checks
from steadypca.estimators.devices import portable
from steadypca.estimators.hooks import Hooks
from steadypca.estimators.inputs.parameters import check_confidence
from steadypca.inference.certificate import Certificate
from steadypca.inference.certify import certify
from steadypca.maths.spectrum import Spectrum
from steadypca.samples import Sample, Storage
from steadypca.samples.frequencies import draw_rows
from steadypca.samples.storage import Selection
from steadypca.samples.threads import blas


class Certifying(Hooks):
    """Proved bounds for a fitted `BasePCA`, in whatever space it embeds its rows."""

    @portable
    def certificate(
        self,
        X: Any,
        kurtosis: float | None = None,
        confidence: float = 0.95,
        *,
        sample_weight: Any = None,
    ) -> Certificate:
        """Bound the errors of the fitted operator, variances, projection and energy.

        Parameters
        ----------
        X : (n_samples, n_features)
            The rows that were fitted, or others from the same law. All of them count, also any
            that the fit set aside.
        kurtosis : float, optional
            A bound on E x⁴ / (E x²)² in every direction: 3 for Gaussian rows. By default it is
            estimated, and then the bounds are not proved.
        confidence : float, default=0.95
            The probability that all the bounds hold together.
        sample_weight : (n_samples,), optional
            As given to `fit`. Without it, the fit is held against the law of the unweighted rows.

        Returns
        -------
        Certificate
            Print it for a summary.
        """
        check_is_fitted(self)
        kurtosis = None if kurtosis is None else checks.kurtosis(kurtosis)
        check_confidence(confidence)
        table = self._table(X, fitting=False, sample_weight=sample_weight)
        sample, axes = self._embed(table)
        variances = self.explained_variance_.astype(float)
        order = np.argsort(-variances[: len(axes)], kind="stable")  # `align_to` may swap ties.
        with blas.single_threaded():
            # Where the embedding keeps the table's own rows, a missing cell is refused later.
            imputed = sample.storage is not table.storage and _has_gaps(table.storage)
            imputed |= table.imputed
            caveats = self._unproved() + ["Missing cells of X were imputed."] * imputed
            if table.frequencies is not None:
                rows = draw_rows(table.frequencies, self.tuning_["seed"])
                sample = sample.over(Selection(sample.storage, rows))
                caveats += ["The rows of X were weighted."] * (not self.weighted_)
            return certify(
                sample,
                Spectrum(variances[order], axes[order], self.total_variance_),
                self.cut_,
                centred=bool(self.center),
                kurtosis=kurtosis,
                confidence=float(confidence),
                seed=self.tuning_["seed"],
                minsker=self.estimator == "median_of_means",
                caveats=caveats,
                names=table.names,
            )

    def _unproved(self) -> list[str]:
        return [caveat for caveat, applies in self._caveats().items() if applies]


def _has_gaps(storage: Storage) -> bool:
    anywhere = np.full(storage.shape[1], np.inf)
    (gaps,) = Sample(storage).reduce(lambda block: (len(block.cells_beyond(anywhere)[0]),))
    return bool(gaps)
