"""What must hold between the fields of a loaded model, beyond the sizes that they share."""

from typing import Any

import numpy as np

from steadypca.estimators.fitting import Settings
from steadypca.estimators.inputs.kernels import kernel_names
from steadypca.estimators.inputs.parameters import seed_from
from steadypca.estimators.saving.archive import DamageError
from steadypca.estimators.saving.kinds import Count, Reading, expect
from steadypca.spaces.curves.splines import Splines
from steadypca.spaces.kernels.preimages import BUMPS


def check_settings(model: Any, file: Reading) -> None:
    expect(isinstance(model.tuning_, dict), "tuning", "a list of names with values")
    try:
        seed_from(Count().read(model.tuning_.get("seed"), "the seed", file))
        Settings.of(model)
    except ValueError as error:
        raise DamageError(str(error).removesuffix(".")) from error


def check_pca(pca: Any, file: Reading) -> None:
    check_settings(pca, file)
    expect(pca.explained_variance_[0] > 0, "the first variance", "positive")
    expect(len(pca.leading_variances_), "leading_variances", "filled")
    if pca._is_linear:
        expect(pca.n_components_ <= pca.n_features_in_, "n_components", "within n_columns")
    if bars := getattr(pca, "uncertainty_", None):
        expect(all(len(group) > 1 for group in bars.ties), "error_bars/ties", "a list of groups")


def check_curves(pca: Any, file: Reading) -> None:
    check_pca(pca, file)
    grid, root = pca.grid_, pca.inner_product_.root
    expect(len(pca.spectrum_.variances), "spectrum", "filled")
    if grid is None:
        expect(root.ndim == 2 and root.size, "inner_product", "that of a basis")
        on_grid = (pca.n_channels_, pca.smoother_, pca.gap_model_)
        expect(all(part is None for part in on_grid), "grid", "there")
        return
    expect((grid[1:] > grid[:-1]).all(), "grid", "rising")
    expect(root.ndim == 1 and (root > 0).all(), "inner_product", "that of a grid")
    file.agree("channels", pca.n_channels_ or 1, "n_channels")
    file.agree("d", len(grid) * (pca.n_channels_ or 1), "grid")
    if pca.gap_model_ is not None:
        expect(np.array_equal(pca.gap_model_.grid, grid), "gap_model/grid", "the grid")
        expect(file.sizes["terms"], "gap_model/coefficients", "filled")
        file.agree("splines", Splines(grid).size, "gap_model/coefficients")


def check_kernel(pca: Any, file: Reading) -> None:
    check_pca(pca, file)
    features, columns = pca.features_, pca.n_features_in_
    expect(isinstance(pca.kernel, str) or callable(pca.kernel), "kernel", "a name")
    if pca.pre_images_ is not None:
        terms = min(pca.n_components_, BUMPS) + file.sizes["bumps"]
        file.agree("terms", terms, "pre_images/coefficients")
    if features is None:
        file.agree("rank", columns, "axes")
        return
    kernel, landmarks = features.kernel, features.landmarks
    named = isinstance(kernel.function, str) and kernel.function in kernel_names()
    expect(named or callable(kernel.function), "features/kernel/function", "a known kernel")
    expect(kernel.has_gamma == (kernel.gamma is not None), "features/kernel/gamma", "the kernel's")
    expect(features.whitening.size, "features/whitening", "filled")
    if features.triangular:
        file.agree("m", features.rank, "features/whitening")
    if kernel.precomputed:
        numbers = landmarks.ndim == 1 and landmarks.dtype.kind == "i"
        within = numbers and 0 <= landmarks.min() <= landmarks.max() < columns
        expect(within, "features/landmarks", "a list of columns")
    else:
        expect(landmarks.ndim == 2, "features/landmarks", "a table of points")
