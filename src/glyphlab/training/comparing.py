"""Ranking several recipes on the same splits."""

import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.selection import Comparison, rank
from glyphlab.training.crossvalidation import CrossValidator, Estimate, Trial, checked
from glyphlab.training.problems import TrainingSet
from glyphlab.training.workers import workers
from glyphlab.validation.schemes import Scheme
from glyphlab.validation.scores import paired_p_value
from glyphlab.wording import counted

LINE_UP = ("quick", "svm", "knn", "forest", "logistic")
_SIGNIFICANCE = 0.05


def line_up(models: Sequence[str] | None, seed: int, device: str | None) -> list[str]:
    """The distinct recipes to compare, checked."""
    if not models:
        models = (*LINE_UP, "cnn(epochs=2)") if importlib.util.find_spec("torch") else LINE_UP
    models = [models] if isinstance(models, str) else models
    return list(dict.fromkeys(checked(recipe, seed, device) for recipe in models))


def rank_recipes(
    training: TrainingSet,
    recipes: list[str],
    scheme: Scheme,
    seed: int,
    device: str | None,
    cluster: str | None,
) -> ClassifierRun:
    problem, trials = training.problem, {}
    rounds = scheme.rounds(problem, seed)
    method, splits = scheme.describe(rounds), [split for splits in rounds for split in splits]
    progress.note(f"Comparing {counted(len(recipes), 'recipe')} by {method}")
    with workers(problem, cluster) as pool:
        for trial in CrossValidator(problem, splits, seed, device, pool).trials(recipes):
            trials[trial.recipe] = trial
            progress.note(f"{trial.recipe}: {trial}")
    rows = sorted((trial.row() for trial in trials.values()), key=rank)
    ranked = [trials[row["recipe"]] for row in rows if "error" not in row]
    if not ranked:
        raise GlyphlabError(f"Every recipe failed. {rows[0]['recipe']}: {rows[0]['error']}")
    once, candidates = sum(len(held) for _, held in rounds[0]), {}
    for row, trial in zip(rows, ranked, strict=False):
        row["p_value"] = _p_value(ranked[0], trial)
        row["tied_with_best"] = row["p_value"] >= _SIGNIFICANCE
        found = trial.estimate  # Answers hold each image once, so they are the first repeat's.
        first = Estimate(found.rows[:once], found.probabilities[:once], method)
        candidates[trial.recipe] = training.scored(first)
    best = ranked[0].recipe
    selection = Comparison(method, rows, _out_of_fold(training.classes, ranked, rounds))
    results = {"selection": selection, "candidates": candidates, "validation": candidates[best]}
    return training.run(best, seed, **results)


def _p_value(best: Trial, other: Trial) -> float:
    rows = best.estimate.rows
    right = [t.estimate.probabilities.argmax(axis=1) == t.problem.y[rows] for t in (best, other)]
    return paired_p_value(right[0], right[1], best.problem.groups[rows])


def _out_of_fold(classes: np.ndarray, ranked: list[Trial], rounds: list[Any]) -> dict[str, Any]:
    rows = ranked[0].estimate.rows
    places = [(r, f) for r, splits in enumerate(rounds) for f in range(len(splits))]
    repeat, fold = np.repeat(places, [len(held) for _, held in ranked[0].splits], axis=0).T
    return {
        "recipes": [trial.recipe for trial in ranked],
        "classes": classes,
        "rows": rows,
        "labels": classes[ranked[0].problem.y[rows]],
        "repeat": repeat,
        "fold": fold,
        "probabilities": np.array([trial.estimate.probabilities for trial in ranked], np.float32),
    }
