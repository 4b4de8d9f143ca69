import numpy as np
import pytest

import glyphlab
from glyphlab.steps.classifiers.knn import KNN
from glyphlab.steps.oversampling import oversampled, plan_copies
from glyphlab.training.warmup import warm_up
from glyphlab.validation.problem import Problem


def posed(digits, *sizes):
    n, notes = sum(sizes), []
    parts = tuple((f"source{at}", size) for at, size in enumerate(sizes))
    copies = plan_copies(parts, notes.append)
    return Problem(digits[0][:n], digits[1][:n], np.arange(n), np.ones(n), 10, copies), notes


@pytest.mark.parametrize(
    ("sizes", "copies"),
    [
        ((2000, 10), 300),
        ((10, 2000, 10), 400),
        ((2000, 100), 400),
        ((2000, 101), 0),
        ((50,) * 40, 0),
        ((1000, *[50] * 5), 0),
    ],
)
def test_only_small_sources_get_copies_and_not_too_many(digits, sizes, copies):
    problem, notes = posed(digits, *sizes)
    grown = oversampled(problem)
    assert len(grown) - len(problem) == copies
    assert len(notes) == bool(copies)
    assert grown.weights.sum() == pytest.approx(len(problem) + 0.15 * copies)


def test_copies_come_only_from_the_rows_that_are_taken(digits):
    problem, _ = posed(digits, 1000, 4)
    side = problem.take(np.array([5, 1001, 7]))
    grown = oversampled(side)
    assert grown.groups.tolist() == [5, 1001, 7] + [1001] * 30
    assert (grown.y[3:] == problem.y[1001]).all()
    assert np.array_equal(grown.images[:3], digits[0][[5, 1001, 7]])
    assert len(np.unique(grown.images, axis=0)) == 33
    assert len(oversampled(problem.take(np.arange(9)))) == 9


@pytest.mark.parametrize("workflow", [glyphlab.train, glyphlab.compare])
def test_workflows_learn_from_copies_and_score_none(digits, monkeypatch, workflow):
    x, y, *_ = digits
    fitted, fit = [], KNN._fit

    def spy(self, examples):
        copies = examples.weights < 1
        assert np.isin(examples.groups[copies], examples.groups[~copies]).all()
        fitted.append((int((~copies).sum()), int(copies.sum())))
        fit(self, examples)

    warm_up("knn", None)  # Else the spy would see the rehearsal of a timed fit.
    monkeypatch.setattr(KNN, "_fit", spy)
    data = glyphlab.load_data((x[:500], y[:500]), (x[500:510], y[500:510]))
    recipe = "knn" if workflow is glyphlab.train else ["knn"]
    run = workflow(data, recipe, jobs=1, report=False, verbose=False)
    # Each image, with its ten copies if it has any, is on the training side of four folds in five.
    assert np.sum(fitted[:5], axis=0).tolist() == [4 * 510, 4 * 100]
    assert any("10 images would count for little beside 500" in note for note in run["notes"])
    if workflow is glyphlab.train:
        assert (run["validation"]["images"], fitted[5]) == (510, (510, 100))
