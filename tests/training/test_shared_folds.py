from dataclasses import replace

import numpy as np
import pytest

from glyphlab.steps.classifiers import quick
from glyphlab.training.crossvalidation import CrossValidator
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import folds


def problem_of(digits, n, copies=None):
    return Problem(digits[0][:n], digits[1][:n] % 3, np.arange(n), np.ones(n), 3, copies)


@pytest.mark.parametrize(("n", "goes_on_from"), [(120, 5000), (120, 50), (1800, 50)])
def test_nothing_that_is_held_out_reaches_its_folds_model(digits, monkeypatch, n, goes_on_from):
    monkeypatch.setattr(quick, "_ENOUGH_TO_GO_ON", goes_on_from)
    problem = problem_of(digits, n, 2 * (np.arange(n) % 10 == 0))
    splits = folds(problem.y, None, 3, 0)[:2]
    held = splits[0][1]
    images, y = problem.images.copy(), problem.y.copy()
    images[held[1::2]], y[held] = 255 - images[held[1::2]], (y[held] + 1) % 3
    first, second = (
        CrossValidator(one, splits, 0, None).learn("quick")[0].folds[0].scores[::2]
        for one in (problem, replace(problem, images=images, y=y))
    )
    np.testing.assert_allclose(first, second, atol=1e-4)
    assert np.mean(first.argmax(axis=1) == problem.y[held[::2]]) > 0.8


@pytest.mark.parametrize("goes_on_from", [5000, 50])
def test_the_model_learns_the_held_out_images_whatever_is_cached(digits, monkeypatch, goes_on_from):
    monkeypatch.setattr(quick, "_ENOUGH_TO_GO_ON", goes_on_from)
    problem = problem_of(digits, 150)
    validator = CrossValidator(problem, folds(problem.y, None, 2, 0)[:1], 0, None)
    trial, model = validator.learn("quick")
    assert trial.score.accuracy < 1
    assert (model.predict(problem.images) == problem.y).all()
    validator.trial("quick")
    again = validator.learn("quick")[1]
    np.testing.assert_array_equal(model.class_scores(digits[2]), again.class_scores(digits[2]))


def test_a_class_that_a_fold_lacks_is_learned_but_never_its_answer(digits, monkeypatch):
    monkeypatch.setattr(quick, "_ENOUGH_TO_GO_ON", 10)
    problem = problem_of(digits, 90)
    split = np.flatnonzero(problem.y != 1), np.flatnonzero(problem.y == 1)
    trial, model = CrossValidator(problem, [split], 0, None).learn("quick(normalise=False)")
    assert 1 not in trial.scores.argmax(axis=1)
    assert (model.predict(problem.images) == problem.y).all()


def test_a_class_that_is_never_held_out_does_not_set_the_features_alone(digits):
    """Blank cells are one group, which every fold learns from. They cannot show the ink's shade."""
    x = np.concatenate([digits[0][:150], np.zeros((500, 28, 28), np.uint8)])
    y, groups = np.append(digits[1][:150], [10] * 500), np.arange(650).clip(max=150)
    problem = Problem(x, y, groups, np.ones(650), 11)
    validator = CrossValidator(problem, folds(y, groups, 2, 0), 0, None)
    trial, model = validator.learn("quick(normalise=True)")
    assert trial.score.accuracy > 0.8
    assert np.mean(model.predict(digits[0][150:300]) == digits[1][150:300]) > 0.9


def test_values_that_are_tuned_together_keep_groups_together(digits, monkeypatch):
    seen, choose = [], quick.choose

    def watched(images, y, groups, **settings):
        seen.append(len(np.unique(groups)))
        return choose(images, y, groups, **settings)

    monkeypatch.setattr(quick, "choose", watched)
    problem = replace(problem_of(digits, 120), groups=np.arange(120) // 4)
    validator = CrossValidator(problem, [(np.arange(80), np.arange(80, 120))], 0, None)
    list(validator.trials([f"quick(normalise=False, C={C})" for C in (2, 8)], share=True))
    assert seen == [20]
