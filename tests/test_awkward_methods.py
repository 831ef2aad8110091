"""Error bars, certificates, rotations and files, for fits to awkward input."""

import numpy as np
import pytest
from scipy import sparse
from support import assert_close, planted

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustKernelPCA, RobustPCA, load

CLASSES = [RobustPCA, RobustKernelPCA, RobustFunctionalPCA]


@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e-100, 0), (1e100, 0)])
@pytest.mark.parametrize("kind", CLASSES)
def test_offsets_and_units_change_no_bar_bound_or_saved_score(kind, factor, offset, tmp_path):
    def figures(X):
        pca = kind(2).fit(X)
        pca.save(tmp_path / "model.npz")
        bars, unit = pca.uncertainty(X), pca.explained_variance_[0]
        return (
            bars.variances / unit,
            bars.subspace_angle,
            pca.certificate(X, kurtosis=3).distance / unit,
            pca.stability_curve(X).hard_movements[:2],
            load(tmp_path / "model.npz").align_to(pca, X).transform(X) / unit**0.5,
        )

    X = planted(100)
    for ours, theirs in zip(figures(X * factor + offset), figures(X), strict=True):
        assert_close(ours, theirs, 1e-4)


@pytest.mark.parametrize(
    ("kind", "store"), [*((kind, np.asarray) for kind in CLASSES), (RobustPCA, sparse.csr_array)]
)
def test_a_weighted_certificate_is_that_of_the_repeated_rows(kind, store):
    X, weights = planted(), np.random.default_rng(0).integers(0, 4, 300)
    X[weights == 0] *= 5
    pca = kind(2).fit(store(X), sample_weight=weights)
    weighted = pca.certificate(store(X), kurtosis=3, sample_weight=weights)
    repeated = pca.certificate(store(np.repeat(X, weights, axis=0)), kurtosis=3)
    assert_close(weighted.variances, repeated.variances, 1e-6)
    assert_close(weighted.distance, repeated.distance, 1e-6)


def test_weights_on_the_rows_alone_leave_a_certificate_unproved(B):
    pca = RobustPCA(2).fit(B)
    assert pca.certificate(B, kurtosis=3).proved
    assert not pca.certificate(B, kurtosis=3, sample_weight=1).proved


@pytest.mark.parametrize("method", ["uncertainty", "stability_curve"])
def test_a_single_row_cannot_stand_for_the_fitted_ones(B, method):
    with pytest.raises(ValueError, match="single row"):
        getattr(RobustPCA(2).fit(B), method)(B[:1])


@pytest.mark.parametrize("cell", [-9999, 1e300])
@pytest.mark.parametrize("kind", CLASSES)
def test_a_far_row_beside_missing_cells_is_flagged_but_infinity_is_refused(B, kind, cell):
    B[::9, 1], B[7, 2] = np.nan, cell
    detector = PCAOutlierDetector(2, pca=kind()).fit(B)
    assert detector.score_samples(B).argmin() == 7
    B[7, 2] = np.inf
    with pytest.raises(ValueError, match="infinity at row 7"):
        detector.predict(B)
