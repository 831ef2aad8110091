"""What the displays draw is what the fit found, and it can be read."""

from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError

from steadypca import PCAOutlierDetector, RobustFunctionalPCA, RobustKernelPCA, RobustPCA
from steadypca.plots import (
    LoadingsDisplay,
    ModesDisplay,
    OutlierMapDisplay,
    ScoresDisplay,
    ScreeDisplay,
    StabilityDisplay,
)
from steadypca.text import cells, shorten

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 6)) * [6, 4, 2, 1, 1, 1]
CLOUD = RNG.normal(size=(3000, 2))
CURVES = RNG.normal(size=(60, 12, 2)).cumsum(axis=1)


def marks(ax, marker):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() == marker])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def view(ax):
    return np.array([ax.get_xlim(), ax.get_ylim()])


def test_scree_shows_the_shares_their_bars_and_the_ramp(ax):
    pca = RobustPCA((1, 3)).fit(X)
    bars = pca.uncertainty(X)
    display = ScreeDisplay.from_estimator(pca, uncertainty=bars, ax=ax)
    assert (display.ax_, display.figure_) == (ax, ax.figure)
    shares = pca.leading_variances_ / pca.total_variance_
    assert_allclose(marks(ax, "o")[:, 1], shares)
    assert_allclose(np.array(ax.collections[0].get_segments())[..., 1], bars.shares)
    assert_allclose(np.sort(ax.patches[0].get_bbox().intervaly), shares[[3, 0]])
    assert legend(ax) == ["Kept", "Kept in part", "Cut", "Ramp"]


def test_stability_marks_the_fitted_cut_and_the_limit(ax):
    pca = RobustPCA((1, 3)).fit(X)
    StabilityDisplay.from_estimator(pca, X, ax=ax)
    curve = pca.stability_curve(X)
    assert_allclose(marks(ax, "D"), [[curve.share, curve.movement]])
    assert_allclose(marks(ax, "o").T, [curve.hard_shares, curve.hard_movements])
    assert any(list(line.get_ydata()) == [0.3, 0.3] for line in ax.lines)


@pytest.mark.parametrize("model", [RobustPCA, RobustFunctionalPCA, RobustKernelPCA])
@pytest.mark.parametrize("display", [ScreeDisplay, StabilityDisplay, ScoresDisplay])
def test_one_component_of_any_model_lies_in_view(ax, model, display):
    display.from_estimator(model(1).fit(X[:60]), X[:60], ax=ax)
    ax.figure.draw_without_rendering()
    points, (low, high) = marks(ax, "o"), view(ax).T
    assert ((low < points) & (points < high)).all()


def test_far_rows_are_pinned_to_the_edge_and_do_not_squash_the_rest(ax):
    ScoresDisplay(np.vstack([CLOUD, [[1e9, 0], [0, -1e30]]]), set_aside=[3001]).plot(ax)
    assert (np.ptp(CLOUD, axis=0) > 0.8 * np.ptp(view(ax), axis=1)).all()
    assert CLOUD[:, 0].max() < marks(ax, ">").item(0) < ax.get_xlim()[1]
    assert CLOUD[:, 1].min() > marks(ax, "v").item(1) > ax.get_ylim()[0]
    assert legend(ax) == ["Rows", "Set aside", "Off the plot"]
    assert [line.get_rasterized() for line in ax.lines if line.get_marker() == "o"] == [True]


def test_every_row_is_drawn_once_however_many_the_labels(ax):
    labels = [None if row % 20 == 0 else f"_${row % 20}" for row in range(200)]
    ScoresDisplay(CLOUD[:200], labels=labels).plot(ax)
    ax.figure.draw_without_rendering()
    assert sum(len(line.get_xdata()) for line in ax.lines if line.get_linestyle() == "None") == 200
    assert legend(ax)[1:] == ["_$1", "_$2", "_$3", "_$4", "_$5", "14 others"]


@pytest.mark.parametrize("whiten", [False, True])
def test_arrows_are_the_covariances_of_columns_and_scores(ax, whiten):
    mixed = X[:, :3] @ [[1, 1, 0], [1, -1, 1], [0, 1, 1]]
    pca = RobustPCA(2, estimator="empirical", whiten=whiten).fit(mixed)
    display = ScoresDisplay.from_estimator(pca, mixed, biplot=True, ax=ax)
    assert_allclose(display.loadings, np.cov(display.scores.T, mixed.T)[:2, 2:])
    assert sorted(text.get_text() for text in ax.texts) == ["x0", "x1", "x2"]


def test_bars_keep_their_names_as_text(ax):
    names = [r"$\frac{$", "_hidden", "a\u202eb\n", "W" * 99 + "end", "e", "f"]
    pca = RobustPCA(2).fit(frame := pd.DataFrame(X, columns=names))
    LoadingsDisplay.from_estimator(pca, frame, component=1, ax=ax)
    ax.figure.draw_without_rendering()  # Mathtext would refuse the first name.
    shown = [r"$\frac{$", "_hidden", r"a\u202eb\n", "W" * 13 + "…WWWend", "e", "f"]
    drawn = zip(ax.get_yticklabels(), ax.patches, strict=True)
    widths = {label.get_text(): bar.get_width() for label, bar in drawn}
    assert widths == dict(zip(shown, pca.components_[1], strict=True))


def test_hundreds_of_loadings_make_a_line_with_its_peaks_named(ax):
    columns = np.arange(450)
    values = np.exp(-(((columns - 100) / 20) ** 2)) - 0.8 * np.exp(-(((columns - 300) / 20) ** 2))
    LoadingsDisplay(values, bars=values[:, None] + [-0.1, 0.1]).plot(ax)
    assert not ax.patches
    assert [text.get_text() for text in ax.texts] == ["100", "300"]


def test_modes_are_the_curves_with_scores_of_two_deviations(ax):
    pca = RobustFunctionalPCA(2).fit(CURVES)
    ModesDisplay.from_estimator(pca, component=1, channel=1, ax=ax)
    scores = np.outer([0, 2, -2], [0, np.sqrt(pca.explained_variance_[1])])
    assert_allclose([line.get_ydata() for line in ax.lines], pca.inverse_transform(scores)[..., 1])


def test_the_outlier_map_names_the_oddest_rows_by_the_index(ax):
    frame = pd.DataFrame(X.copy(), index=[f"r{row}" for row in range(200)])
    frame.iloc[:3, 4] = [40, 80, 60]
    OutlierMapDisplay.from_estimator(PCAOutlierDetector(2).fit(frame), frame, n_labels=3, ax=ax)
    assert [text.get_text() for text in ax.texts] == ["r1", "r2", "r0"]


@pytest.mark.parametrize("size", [(6, 4.2), (3.5, 3)])
def test_names_do_not_overlap_and_far_rows_leave_room_for_the_rest(ax, size):
    distances = np.vstack([np.abs(CLOUD[:100]) / 4, 1e5 + CLOUD[:8], [[np.inf, 0]]])
    OutlierMapDisplay(*distances.T, 1, 1).plot(ax)
    ax.figure.set_size_inches(size)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert len(boxes) == 8
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert ((ax.transData - ax.transAxes).transform([1, 1]) > 0.3).all()


def test_without_axes_pyplot_makes_a_figure_and_no_setting_changes():
    matplotlib.use("agg")
    from matplotlib import pyplot

    before = dict(matplotlib.rcParams)
    figure = ScreeDisplay([0.6, 0.3]).plot().figure_
    assert pyplot.gcf() is figure
    pyplot.close(figure)
    assert dict(matplotlib.rcParams) == before


def test_what_cannot_be_drawn_is_refused_by_name():
    kernel, one = RobustKernelPCA(2).fit(X[:40]), RobustPCA(1).fit(X)
    for error, message, attempt in [
        (ValueError, "no loadings", lambda: LoadingsDisplay.from_estimator(kernel)),
        (ValueError, "no loadings", lambda: ScoresDisplay.from_estimator(kernel, X, biplot=True)),
        (ValueError, "two components", lambda: ScoresDisplay.from_estimator(one, X, biplot=True)),
        (ValueError, "no component 1", lambda: LoadingsDisplay.from_estimator(one, component=1)),
        (ValueError, "no channel 1", lambda: LoadingsDisplay.from_estimator(one, channel=1)),
        (ValueError, "no grid", lambda: ModesDisplay.from_estimator(one)),
        (ValueError, "1 labels for 200", lambda: ScoresDisplay(X[:, :2], labels=["a"])),
        (TypeError, "PCAOutlierDetector", lambda: OutlierMapDisplay.from_estimator(one, X)),
        (TypeError, "given a PCA", lambda: ScreeDisplay.from_estimator(PCA().fit(X))),
        (NotFittedError, "not fitted", lambda: ScreeDisplay.from_estimator(RobustPCA())),
    ]:
        with pytest.raises(error, match=message):
            attempt()


@pytest.mark.parametrize("name", ["x" * 50 + "7", "温度" * 20 + "7", "\x1b" * 30 + "7"])
def test_a_shortened_name_fits_and_keeps_its_end(name):
    short = shorten(name, 14)
    assert 12 <= cells(short) <= 14
    assert short.endswith("7")
    assert short.isprintable()
