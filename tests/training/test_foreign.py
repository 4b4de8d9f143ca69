from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import glyphlab
from glyphlab.training import workers
from glyphlab.training.foreign import Foreign
from glyphlab.validation.problem import Problem


class Constant(ClassifierMixin, BaseEstimator):
    """It has no scores, no classes_ and no weights."""

    answer = 0

    def fit(self, X, y):
        self.rows_ = len(X)
        return self

    def predict(self, X):
        return np.full(len(X), self.answer)


def compare(data, models, **options):
    return glyphlab.compare(data, models, **{"jobs": 1, "verbose": False, "folds": 2, **options})


def accuracies(run):
    return {row["recipe"]: row.get("accuracy") or row["error"] for row in run["leaderboard"]}


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (KNeighborsClassifier(4), 10),
        (SVC(gamma=0.02, decision_function_shape="ovo"), 3),
        (RidgeClassifier(class_weight={"a": 9}), 2),
        (FixedThresholdClassifier(KNeighborsClassifier(25), threshold=0.99), 2),
    ],
)
def test_the_answers_are_the_estimators_own_on_the_users_scale_and_labels(data, estimator, classes):
    kept = data[1] < classes
    x = (data[0][kept] / 255).astype(np.float32).reshape(-1, 784)
    y = np.array([*"abcdefghij"])[data[1][kept]]
    saved = compare((x, y), estimator).selection.out_of_fold
    assert not hasattr(estimator, "classes_")
    held = saved["rows"][first := saved["fold"] == 0]
    expected = estimator.fit(np.delete(x, held, 0), np.delete(y, held)).predict(x[held])
    answers = saved["classes"][saved["probabilities"][0, first].argmax(axis=1)]
    np.testing.assert_array_equal(answers, expected)


def test_names_and_failures_on_the_leaderboard(data):
    halves = [FunctionTransformer(lambda x, part=part: x[:, part]) for part in ([0], slice(400))]
    models = ["knn(1)", make_pipeline(PCA(20), SVC(C=5)), SVC(C=-1), Constant()]
    run = compare(data, [*models, *(make_pipeline(half, SVC()) for half in halves)], out="run")
    found = accuracies(run)
    assert found["PCA(n_components=20) | SVC(C=5)"] > 0.8 and "'C' parameter" in found["SVC(C=-1)"]
    assert found["Constant()"] == np.mean(data[1] == 0)
    better, worse = (name for name in found if name.startswith("FunctionTransformer"))
    assert better == f"{worse} #2" and "0x" not in worse and found[better] > 3 * found[worse]
    assert [row["recipe"] for row in run["leaderboard"] if "foreign" not in row] == ["knn(1)"]


def test_only_code_of_a_known_version_is_cached(data, jobs_run, monkeypatch):
    for depth in (2, 2, 3):
        compare(data, DecisionTreeClassifier(max_depth=depth))
    assert len(jobs_run) == 4
    for answer in (0, 1):
        monkeypatch.setattr(Constant, "answer", answer)
        assert accuracies(compare(data, Constant())) == {"Constant()": np.mean(data[1] == answer)}


def test_worker_processes_give_the_same(data, monkeypatch):
    monkeypatch.setattr(workers, "_POOL_SECONDS", 0)
    tree = make_pipeline(FunctionTransformer(lambda x: x > 99), DecisionTreeClassifier())
    assert accuracies(compare(data, tree, jobs=2)) == accuracies(compare(data, tree))


def test_copies_go_only_to_an_estimator_that_can_weigh_them(data):
    problem = Problem(*data, np.arange(400), np.ones(400), 10, np.repeat([20, 0], [1, 399]))
    plain, piped = (
        Foreign(estimator, np.arange(10), None).fit(problem)
        for estimator in (Constant(), make_pipeline(PCA(2), DecisionTreeClassifier()))
    )
    assert plain.rows_ == 400 and piped[-1].tree_.n_node_samples[0] == 420
    assert piped[-1].tree_.weighted_n_node_samples[0] == pytest.approx(403)


@pytest.mark.parametrize(
    ("model", "message"),
    [(SVC, r"Give SVC\(\)"), (PCA(), "not a classifier"), (LinearRegression(), "a regressor")],
)
def test_what_is_no_classifier_is_refused_at_once(model, message):
    with pytest.raises(glyphlab.GlyphlabError, match=message):
        compare("no such file", [model])


def test_the_report_offers_only_recipes_to_train(data):
    compare(data, [SVC(), "pca(2) | knn"], out="run")
    page = Path("run/report.html").read_text()
    assert "Train the best recipe" in page and "Train the winner" not in page


def test_a_pipeline_that_starts_with_an_image_step_gets_images(digits):
    from sklearn.linear_model import RidgeClassifier
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(glyphlab.make("gradients"), RidgeClassifier(alpha=0.1))
    run = glyphlab.compare((digits[0][:300, 2:-2], digits[1][:300]), [model], jobs=1, report=False)
    assert run["leaderboard"][0]["accuracy"] > 0.9
