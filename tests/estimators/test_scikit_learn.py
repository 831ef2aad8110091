"""The classes as citizens of scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import ESTIMATORS, assert_close, assert_same_fit, planted, rotation

from steadypca import RobustCovariance, RobustPCA

NAMES = list("abcdef")
FRAMES = {
    "pandas": lambda X: pd.DataFrame(X, columns=NAMES),
    "polars": lambda X: pl.DataFrame(X, schema=NAMES, orient="row"),
}


def expected_failures(model):
    return {**stream_refusals(model), **shuffled_weights(model)}


def stream_refusals(model):
    checks = ("check_fit_score_takes_y", "check_n_features_in_after_fitting")
    return dict.fromkeys(checks * (model.center == "pairs"), "partial_fit refuses center='pairs'.")


def shuffled_weights(model):
    draws = model.estimator in {"adaptive", "median_of_means"} and model.center is not False
    if not draws or isinstance(model, RobustCovariance):
        return {}
    reason = "The check shuffles the weighted rows, and random choices follow the row numbers."
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(
    [
        *(RobustPCA(estimator=name) for name in ESTIMATORS),
        RobustPCA(center="pairs", scale=True, whiten=True),
        RobustPCA(center=False),
        RobustCovariance(),
    ],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_grid_search_through_a_pipeline_finds_the_component_that_predicts(B):
    y = B @ rotation(6)[1]
    grid = {"robustpca__n_components": [1, (1, 2)], "robustpca__estimator": ESTIMATORS}
    pipeline = make_pipeline(RobustPCA(), LinearRegression())
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(B, y)
    assert search.best_params_["robustpca__n_components"] == (1, 2)
    assert search.best_score_ > 0.99


def test_a_grid_search_by_likelihood_finds_the_planted_rank():
    search = GridSearchCV(RobustPCA(), {"n_components": [1, 2, 10]}, cv=3).fit(planted(300, 20))
    assert search.best_params_ == {"n_components": 2}


def test_robust_covariance_serves_a_discriminant_analysis(B):
    y = np.arange(len(B)) % 2
    X = B + 6 * np.outer(y, rotation(6)[-1])
    model = LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=RobustCovariance())
    assert model.fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("given", FRAMES)
@pytest.mark.parametrize("wanted", FRAMES)
def test_frames_in_and_out(B, given, wanted):
    pca = RobustPCA(2).set_output(transform=wanted)
    scores = pca.fit_transform(FRAMES[given](B))
    assert type(scores) is type(FRAMES[wanted](B))
    assert list(pca.feature_names_in_) == NAMES
    assert list(scores.columns) == ["robustpca0", "robustpca1"]
    assert_close(scores.to_numpy(), RobustPCA(2).fit_transform(B))
    assert_close(pca.inverse_transform(scores), pca.inverse_transform(scores.to_numpy()))


def test_scores_keep_the_index_of_their_rows(B):
    frame = pd.DataFrame(B, pd.date_range("2020-01-01", periods=len(B)), NAMES)
    assert (
        RobustPCA(2).set_output(transform="pandas").fit_transform(frame).index.equals(frame.index)
    )


@pytest.mark.parametrize("library", FRAMES)
def test_reordered_columns_are_refused(B, library):
    frame = FRAMES[library](B)
    with pytest.raises(ValueError, match="same order"):
        RobustPCA(2).fit(frame).transform(frame[NAMES[::-1]])
    with pytest.raises(ValueError, match="same order"):
        RobustCovariance().fit(frame).mahalanobis(frame[NAMES[::-1]])


def test_columns_of_mixed_and_nullable_types(B):
    types = ["Int64", "Float64", "boolean", "bool", "int8", "object"]
    X = B.round()
    X[:, 2:4] = X[:, 2:4] > 0
    frame = pd.DataFrame(X, columns=NAMES).astype(dict(zip(NAMES, types, strict=True)))
    assert_same_fit(RobustPCA(2).fit(frame), RobustPCA(2).fit(X))


def test_float32_in_and_out(table, estimator):
    X = table.astype(np.float32)
    pca = RobustPCA((1, 2), estimator=estimator, scale=True, whiten=True)
    scores, covariance = pca.fit_transform(X), RobustCovariance(estimator=estimator).fit(X)
    results = [scores, pca.inverse_transform(scores), pca.components_, pca.explained_variance_]
    results += [pca.mean_, covariance.covariance_, covariance.location_, covariance.precision_]
    assert {result.dtype for result in results} == {np.dtype(np.float32)}
    assert_close(scores, clone(pca).fit_transform(X.astype(float)), 1e-5)


@pytest.mark.parametrize("cut", [{"n_components": (1, 3)}, {"ramp": (np.log1p, 1)}], ids=str)
def test_a_pickle_scores_alike(table, estimator, cut):
    pca = RobustPCA(estimator=estimator, **cut).fit(table)
    restored = pickle.loads(pickle.dumps(pca))
    assert_array_equal(restored.transform(table), pca.transform(table))
    assert_array_equal(restored.row_weights_, pca.row_weights_)


@pytest.mark.parametrize("shape", [(5000, 5), (20, 40)], ids=["tall", "wide"])
def test_the_same_seed_gives_the_same_bits(shape, estimator, center):
    X = planted(*shape, degrees=5)
    pca = RobustPCA(3, estimator=estimator, center=center, random_state=7)
    assert_array_equal(pca.fit_transform(X), clone(pca).fit(X).transform(X))


@pytest.mark.parametrize("source", [int, np.random.default_rng, np.random.RandomState])
def test_every_kind_of_seed_drives_the_random_choices(B, source):
    first, again, other = (
        RobustPCA(2, center="pairs", random_state=source(seed)).fit(B).explained_variance_
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert (first != other).all()


def test_a_refit_forgets_the_first_table(B):
    pca = RobustPCA(2, scale=True).fit(FRAMES["pandas"](B)).set_params(scale=False)
    wide = planted(30, 60)
    assert_array_equal(pca.fit_transform(wide), RobustPCA(2).fit_transform(wide))
    assert not hasattr(pca, "feature_names_in_")


@pytest.mark.parametrize(
    "use",
    [
        lambda X: RobustPCA().transform(X),
        lambda X: RobustPCA().inverse_transform(X),
        lambda X: RobustPCA().score(X),
        lambda X: RobustCovariance().mahalanobis(X),
        lambda X: RobustCovariance().get_precision(),
    ],
    ids=["transform", "inverse_transform", "score", "mahalanobis", "get_precision"],
)
def test_use_before_fit_is_refused(B, use):
    with pytest.raises(NotFittedError):
        use(B)
