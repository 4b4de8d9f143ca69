"""The second member of a budget's model, sized to the time that is left."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.recipes.build import make_classifier
from glyphlab.steps.networks.cnn import usual_epochs
from glyphlab.steps.oversampling import oversampled
from glyphlab.training.crossvalidation import CrossValidator, Trial
from glyphlab.training.jobs import FoldResult
from glyphlab.validation.problem import Problem
from glyphlab.validation.schemes import some_rows
from glyphlab.validation.splits import Split, holdout

Clock = Callable[[], float]  # The seconds that are left.

_SHORTEST = 5.0  # Seconds. Importing PyTorch and setting up take about half of that.
_PACE_SECONDS = 0.7, 3.0
_PACE_IMAGES = 1024
_USUAL_WIDTH = 32
_LARGEST_WIDTH = 128
_ENOUGH_SURPLUS = 8  # Beyond this many usual trainings, another network does more than a longer.
_HELD = 1000, 6000  # Between these, a tenth of the images are kept from a network to score it.
_LATER_IMAGES = 15_000  # About as many as a test set and the report will ask about.


@dataclass(frozen=True)
class Member:
    """`estimators` have learned all the images, and vote equally. `trial` holds their scores."""

    trial: Trial
    estimators: list[Any]


def networks(validator: CrossValidator, left: Clock) -> Member | None:
    """One long network, or on little data one for each of several folds."""
    if left() < _SHORTEST:
        return None
    problem, splits = validator.problem, validator.splits
    pace, usual = _pace(validator, left), usual_epochs(len(problem), problem.images.shape[1:])
    surplus = max(left(), 1) * pace / (usual * len(problem))
    count = int(np.clip(surplus // _ENOUGH_SURPLUS, 1, len(splits)))
    # Time is best split between a wider network, a deeper one and more epochs.
    wider = (surplus / count) ** 0.35
    width = int(np.clip(8 * round(_USUAL_WIDTH * wider / 8), 16, _LARGEST_WIDTH))
    depth = 5 + int(np.clip(math.log2(surplus / count), 0, 3))
    # With its views, predicting an image takes about as long as learning it once.
    later = min(_LATER_IMAGES, 4 * len(problem)) * count * (width / _USUAL_WIDTH) ** 2 / pace
    seconds = max(1, int((left() - min(later, left() / 10)) / count))
    recipe = f"cnn(width={width}, depth={depth}, epochs={4 * usual}, seconds={seconds})"
    progress.note(f"Training {recipe}" + f" {count} times" * (count > 1))
    splits = [_with_less_held(problem, split, validator.seed) for split in splits[:count]]
    fitted = [
        make_classifier(recipe, seed=(validator.seed + turn) % 2**32, device=validator.device)
        for turn in range(count)
    ]
    folds = [_fit(net, problem, held) for net, (_, held) in zip(fitted, splits, strict=True)]
    return Member(Trial(recipe, problem, splits, folds), fitted)


def _pace(validator: CrossValidator, left: Clock) -> float:
    """How many of these images a network of the usual size learns in a second on this machine."""
    problem, seconds = validator.problem, float(np.clip(left() / 200, *_PACE_SECONDS))
    rows = np.resize(some_rows(len(problem), _PACE_IMAGES), _PACE_IMAGES)
    recipe = f"cnn({_USUAL_WIDTH}, seconds={seconds:.2f})"
    net = make_classifier(recipe, seed=validator.seed, device=validator.device)
    net.fit(problem.images[rows], np.arange(len(rows)) % 2)
    return float(net.kept_epoch_ * len(rows) / seconds)


def _with_less_held(problem: Problem, split: Split, seed: int) -> Split:
    held = split[1]
    share = np.clip(len(problem) / 10, *_HELD) / len(held)
    if share < 1 and len(some := holdout(problem.y[held], problem.groups[held], share, seed)[1]):
        held = held[some]
    return np.delete(np.arange(len(problem)), held), held


def _fit(net: Any, problem: Problem, held: np.ndarray) -> FoldResult:
    start, grown = time.perf_counter(), oversampled(problem)
    # Copies come after the images, and have their groups.
    copies = np.flatnonzero(np.isin(grown.groups[len(problem) :], problem.groups[held]))
    kept_out = np.append(held, len(problem) + copies)
    unseeing = net.fit_with_late_rows(grown.images, grown.y, grown.weights, kept_out)
    fitted = time.perf_counter()
    scores = unseeing.class_scores(problem.images[held])
    accuracy = net.history_[-1]["accuracy"]
    return FoldResult(scores, accuracy, fitted - start, time.perf_counter() - fitted)


def augmented_svm(
    validator: CrossValidator, quick: Any, quick_seconds: float, left: Clock
) -> Member | None:
    """For when PyTorch is missing. `quick` took `quick_seconds` for one fit."""
    facts, images, count = quick.details(), len(validator.problem), len(validator.splits)
    inner = f"{'moments | ' * facts['normalised']}gradients | pca(192, sample=6000) | svm(C=8)"
    support = min(images, facts["support_vectors"])
    for changes, copies in (("rotate=8, elastic=1", 4), ("rotate=8", 2)):
        # Copies of support vectors are mostly support vectors, and the time goes with their square.
        seconds = quick_seconds * (2 + (1 + copies * support / images) * (1 + copies) ** 1.2)
        if seconds * (count + 1.5) < left():
            trial, estimator = validator.learn(f"augment({inner}, {changes})")
            return Member(trial, [estimator]) if trial else None
    return None
