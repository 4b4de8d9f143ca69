"""Ranking several recipes on the same splits."""

import importlib.util
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.recipes.naming import ForeignEstimator, recipe_of
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.selection import Comparison, rank
from glyphlab.training.crossvalidation import CrossValidator, Estimate, Trial, checked
from glyphlab.training.foreign import Foreign, name_of, prepared
from glyphlab.training.problems import TrainingSet
from glyphlab.training.workers import workers
from glyphlab.validation.schemes import Scheme
from glyphlab.validation.scores import paired_p_value
from glyphlab.wording import counted

LINE_UP = ("quick", "svm", "knn", "forest", "logistic")
_SIGNIFICANCE = 0.05


def line_up(models: Any, seed: int, device: str | None) -> dict[str, Any]:
    """The distinct models, checked: recipes with None, and other classifiers under their names."""
    if models is None or (isinstance(models, Sequence) and not models):
        models = (*LINE_UP, "cnn(epochs=2)") if importlib.util.find_spec("torch") else LINE_UP
    alone = isinstance(models, str) or hasattr(models, "fit") or not isinstance(models, Iterable)
    found: dict[str, Any] = {}
    for model in [models] if alone else models:
        if hasattr(model, "get_params"):
            with suppress(ForeignEstimator):
                model = recipe_of(model)
        if isinstance(model, str):
            found[checked(model, seed, device)] = None
        else:
            estimator, name = prepared(model, seed), name_of(model)
            names = chain([name], (f"{name} #{number}" for number in count(2)))  # A repr can hide.
            found[next(name for name in names if name not in found)] = estimator
    return found


def rank_recipes(
    training: TrainingSet,
    models: dict[str, Any],
    scheme: Scheme,
    seed: int,
    device: str | None,
    cluster: str | None,
) -> ClassifierRun:
    problem, trials = training.problem, {}
    rounds = scheme.rounds(problem, seed)
    method, splits = scheme.describe(rounds), [split for splits in rounds for split in splits]
    progress.note(f"Comparing {counted(len(models), 'recipe')} by {method}")
    foreign = {
        name: Foreign(estimator, training.classes, training.data.pixel_range)
        for name, estimator in models.items()
        if estimator is not None
    }
    with workers(problem, cluster) as pool:
        for trial in CrossValidator(problem, splits, seed, device, pool, foreign).trials([*models]):
            trials[trial.recipe] = trial
            progress.note(f"{trial.recipe}: {trial}")
    rows = sorted((trial.row() for trial in trials.values()), key=rank)
    for row in rows:
        row.update({"foreign": True} if row["recipe"] in foreign else {})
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
