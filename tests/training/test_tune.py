import numpy as np
import pytest

import glyphlab
from glyphlab.steps.transforms import pca
from glyphlab.training import jobs, warmup
from glyphlab.training.space import Axis, Space
from glyphlab.validation.folds import run_fold
from glyphlab.validation.problem import Problem


def tune(data, recipe, **options):
    return glyphlab.tune(data, recipe, jobs=1, verbose=False, folds=3, **options)


@pytest.mark.parametrize(
    ("recipe", "names", "size", "last"),
    [
        ("pca([9, 5]) | svm(C=range(1, 4))", ["pca.components", "svm.C"], 6, "pca(9) | svm(C=3)"),
        ("svm(kernel=[rbf, poly, rbf])", ["svm.kernel"], 2, "svm(kernel=poly)"),
        ("vote(knn([1, 3]), knn(k=[5, 7]))", ["knn.k", "knn.k (2)"], 4, "vote(knn(3), knn(k=7))"),
        (
            "mlp(optimizer=sgd, dropout=[0, 0.5])",
            ["mlp.dropout"],
            2,
            "mlp(optimizer=sgd, dropout=0.5)",
        ),
        ("mlp([(8,), (4, 4)])", ["mlp.hidden"], 2, "mlp((4, 4))"),
        ("minmax | knn(weights=uniform)", ["knn.k"], 6, "minmax | knn(weights=uniform, k=15)"),
    ],
)
def test_spaces(recipe, names, size, last):
    space = Space(recipe)
    assert ([axis.name for axis in space.axes], space.size) == (names, size)
    assert space.recipe(space.point(size - 1)) == last


@pytest.mark.parametrize(
    ("values", "best", "nearby"),
    [
        ((0.8, 0.9, 0.95), 0.9, [[0.85], [0.925]]),
        ((1, 100), 100, [[10, 10.0], [10_000, 10_000.0]]),
        ((1, 2, 3), 2, [[1.5], [2.5]]),
    ],
)
def test_the_finer_pass(values, best, nearby):
    assert Axis("x", values).around(best) == nearby


def test_work_is_shared_and_the_winner_is_saved(data, jobs_run, monkeypatch):
    warmup.warm_up("pca | svm", None)
    decompositions, decompose = [], pca._principal_axes
    monkeypatch.setattr(
        pca, "_principal_axes", lambda *a: decompositions.append(1) or decompose(*a)
    )
    jobs._remembered.cache_clear()
    run = tune(data, "pca([2, 0.5, 0.8]) | svm(C=[0.01, 1, 5])", out="run", report=False)
    assert (len(run["trials"]), len(jobs_run)) == (9, 3 * 3)
    assert len(decompositions) == 3 + 2  # One for each fold, the final check and the saved model.
    assert run["best"]["accuracy"] == max(trial["accuracy"] for trial in run["trials"])
    assert run["best"]["parameters"]["pca.components"] == 0.8
    manifest = glyphlab.load_model("run").manifest
    assert (manifest["recipe"], manifest["data"]["images"]) == (run["best"]["recipe"], 400)


@pytest.mark.parametrize(
    "recipes",
    [("pca(0.7) | knn(1)", "pca(0.7) | knn(4)"), ("nzv | sgd",), ("quick(C=50)", "quick(C=60)")],
)
def test_a_job_gives_what_plain_fitting_does(data, recipes):
    problem = Problem(*data, np.arange(400), np.ones(400), 10)
    split = np.arange(300), np.arange(300, 400)
    results = jobs.run_job(jobs.Job(recipes, split, "plain", 0, None, share=True), problem)
    for recipe, result in zip(recipes, results, strict=True):
        np.testing.assert_allclose(
            result.scores, run_fold(glyphlab.make(recipe), problem, split), atol=0.02
        )


def test_the_reported_score_did_not_choose_the_winner(data, monkeypatch):
    seen, run_job = set(), jobs.fit_fold

    def watched(job, problem):
        seen.update(map(bytes, problem.images))
        return run_job(job, problem)

    monkeypatch.setattr(jobs, "fit_fold", watched)
    run = tune(data, "knn([1, 3])")
    assert len(seen) == 320 and len(run.validation.rows) == 80
    assert not seen & set(map(bytes, data[0][run.validation.rows]))


@pytest.mark.parametrize("search", ["random", "tpe"])
@pytest.mark.parametrize(("recipe", "count"), [("knn(range(1, 200))", 12), ("knn([1, 2, 3])", 3)])
def test_sampled_searches_try_distinct_recipes_repeatably(data, search, recipe, count):
    first, second = (tune(data, recipe, search=search, trials=12)["trials"] for _ in range(2))
    assert len({trial["recipe"] for trial in first}) == count
    assert [trial["recipe"] for trial in first] == [trial["recipe"] for trial in second]


def test_refining_skips_values_that_are_not_allowed(data):
    trials = tune(data, "pca([0.3, 0.9]) | knn", refine=True)["trials"]
    assert [t["recipe"] for t in trials if t["pass"] == 2] == ["pca(0.5196) | knn"]


def test_a_bare_word_is_not_taken_for_a_step():
    assert all(axis.name.startswith("mlp.") for axis in Space("mlp(optimizer=sgd)").axes)
