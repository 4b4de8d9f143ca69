"""The best model that fits in a given time.

`quick` comes first, so that there is always a model. A stronger member gets the rest of the time:
a short run on the validation splits shows its pace and how far to trust it, and a long run on all
the images makes the member that is saved.
"""

import math
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import make_classifier
from glyphlab.steps.networks.base import enough_epochs
from glyphlab.training.outcome import Outcome
from glyphlab.training.trials import CrossValidator, Trial
from glyphlab.training.workers import workers
from glyphlab.validation.calibration import fit_inverse_temperature, smoothed_targets
from glyphlab.validation.estimate import Estimate, default_splits
from glyphlab.validation.folds import fit
from glyphlab.validation.problem import Problem
from glyphlab.validation.splits import Split, folds

_UNITS = {"s": 1, "m": 60, "h": 3600}
_PACE_IMAGES = 4000
_GROWTH = 1.2  # quick's time grows about as this power of the number of images.
_TRIAL_SHARE = 0.15
_TRIAL_WIDTH = 32
_LARGEST_WIDTH = 128
_NETWORK_START = 3.0  # Seconds to import PyTorch and set up.
_SMALLEST_WEIGHT = 0.05  # A member with less of the vote is not worth its prediction time.


def parse_seconds(budget: str | float) -> float:
    """Seconds, from a number of them or from a text such as 90s, 2m, 1.5h or 1m30s."""
    text = str(budget).lower().replace(" ", "").replace(",", ".")
    part = r"(\d+\.?\d*)(s|m|h|$)(?:econds?|ecs?|inutes?|ins?|ours?|rs?)?"
    parts = re.findall(part, text) if re.fullmatch(f"(?:{part})+", text[:50]) else []
    seconds = sum(float(number) * _UNITS[unit or "s"] for number, unit in parts)
    if seconds <= 0 or (len(parts) > 1 and not parts[-1][1]):
        raise GlyphlabError(f"The budget {budget!r} is not a time. Give one such as 90s, 2m or 1h.")
    return seconds


@dataclass
class Budget:
    """`seconds` in all, to end at `deadline` on the clock of `time.perf_counter`.

    `keep` is given the first model, so that it survives whatever happens next.
    """

    seconds: float
    deadline: float
    seed: int
    device: str | None
    note: Callable[[str], None]
    keep: Callable[[Outcome], None]

    def left(self) -> float:
        return self.deadline - time.perf_counter()

    def fit(self, recipe: str, problem: Problem) -> Any:
        progress.note(f"Training {recipe} on {len(problem):,} images")
        return fit(make_classifier(recipe, seed=self.seed, device=self.device), problem)

    def try_out(self, recipe: str, problem: Problem, splits: list[Split]) -> Trial:
        """One split at a time, so that each has all the cores and takes the planned time."""
        with workers(problem, None) as run:
            judges = (
                CrossValidator(problem, [split], run, self.seed, self.device) for split in splits
            )
            parts = [next(judge.trials([recipe])) for judge in judges]
        error = next((part.error for part in parts if part.error), None)
        trial = Trial(recipe, problem, splits, [f for part in parts for f in part.folds], error)
        progress.note(f"Tried {recipe}: {error or format(trial.score.accuracy, '.2%')}")
        return trial


def learn_within(budget: Budget, problem: Problem) -> Outcome:
    """`quick`, a stronger member, or a vote of both: whichever validation supports."""
    affordable = _affordable_rows(budget, problem)
    start = time.perf_counter()
    quick = budget.fit("quick", problem.take(affordable))
    quick_seconds = time.perf_counter() - start
    splits = default_splits(problem, budget.seed)
    first = Outcome("quick", quick, None, {"budget": {"seconds": budget.seconds, "candidates": []}})
    if not splits:
        return first
    if quick_seconds > budget.seconds / 10:
        budget.keep(first)  # Validating takes as long again.
    splits = splits[: max(1, int(budget.left() / 3 / quick_seconds))]
    fewer = [(np.intersect1d(train, affordable), held) for train, held in splits]
    base = budget.try_out("quick", problem, fewer)
    if base.error:
        raise GlyphlabError(base.error)
    first.facts["budget"]["candidates"].append(base.row())
    first = replace(first, estimate=base.estimate)
    budget.keep(first)

    if find_spec("torch"):
        found = _try_network(budget, problem, splits)
    else:
        budget.note(
            'With the torch extra (pip install ".[torch]"), the budget would also train a '
            "convolutional network, which usually removes a good part of the remaining errors."
        )
        found = _try_augmented_svm(budget, problem, splits, quick, quick_seconds)
    if found is None:
        budget.note("No stronger member fits in this budget, so the model is quick.")
        return first
    return _combine(budget, problem, first, base, *found)


def _affordable_rows(budget: Budget, problem: Problem) -> np.ndarray:
    """As many rows as `quick` can learn twice in the time, judged by its pace on a few."""
    n = len(problem)
    rng = np.random.default_rng(budget.seed)
    turn = np.empty(n)  # Each class's rows spread evenly from 0 to 1, so no class is lost.
    for c in range(problem.class_count):
        rows = np.flatnonzero(problem.y == c)
        turn[rng.permutation(rows)] = np.arange(len(rows)) / len(rows)
    turn[problem.weights > 1] = 0  # The few images that the user added are never the ones to go.
    order, estimator = (
        np.argsort(turn, kind="stable"),
        make_classifier("quick", seed=0, device=None),
    )
    count = _PACE_IMAGES
    while count < n:
        start = time.perf_counter()
        with progress.shown(False):
            fit(estimator, problem.take(order[:count]))
        took = time.perf_counter() - start
        affordable = int(count * (max(budget.left(), 0) / 2 / took) ** (1 / _GROWTH))
        if affordable >= n:
            break
        if took > budget.left() / 15:  # Long enough to be a fair measure; more would waste time.
            count = max(count, affordable)
            budget.note(f"In this budget, quick can learn from {count:,} of the {n:,} images.")
            return np.sort(order[:count])
        count *= 3
    return np.arange(n)


def _try_network(
    budget: Budget, problem: Problem, splits: list[Split]
) -> tuple[Trial, Callable[[], str]] | None:
    """The trial run, and a function that gives the recipe for the time then left."""
    # From the budget alone, not from the time left, so that a resumed run finds it in the cache.
    each = round(_TRIAL_SHARE * budget.seconds / len(splits), 2)
    if budget.left() < _NETWORK_START + 2.5 * each * len(splits):
        return None
    usual = enough_epochs(len(problem), 20)
    recipe = f"cnn(width={_TRIAL_WIDTH}, epochs={usual}, seconds={each:g})"
    trial = budget.try_out(recipe, problem, splits)
    if trial.error:
        budget.note(f"The network failed: {trial.error}")
        return None
    fold, (train, held) = trial.folds[0], splits[0]
    epoch_seconds = min(each, fold.fit_seconds) / max(fold.epochs, 1e-3) * len(problem) / len(train)

    def final() -> str:
        # Beyond the usual length, time is better split between a wider network and more epochs.
        surplus = max(budget.left(), 1) / (usual * epoch_seconds)
        width = 16 * int(np.clip(round(_TRIAL_WIDTH / 16 * surplus**0.35), 2, _LARGEST_WIDTH // 16))
        depth = 5 + int(np.clip(math.log2(max(surplus, 1)), 0, 3))
        # A larger network also takes longer over the images that are scored afterwards.
        predicting = fold.predict_seconds / len(held) * 15_000 * 3 * (width / _TRIAL_WIDTH) ** 2
        start_up = 0 if "torch" in sys.modules else _NETWORK_START
        seconds = max(1, int(budget.left() - min(predicting, budget.left() / 10) - start_up))
        return f"cnn(width={width}, depth={depth}, epochs={4 * usual}, seconds={seconds})"

    return trial, final


def _try_augmented_svm(
    budget: Budget, problem: Problem, splits: list[Split], quick: Any, quick_seconds: float
) -> tuple[Trial, Callable[[], str]] | None:
    facts = quick.details()
    inner = "moments | " * facts["normalised"] + "gradients | pca(192, sample=6000) | svm(C=8)"
    support = min(len(problem), facts["support_vectors"])
    for changes, copies in (("rotate=8, elastic=1", 4), ("rotate=8", 2)):
        # Copies of support vectors are mostly support vectors, and the time goes with their square.
        seconds = quick_seconds * (2 + (1 + copies * support / len(problem)) * (1 + copies) ** 1.2)
        if seconds * (len(splits) + 1) < budget.left():
            recipe = f"augment({inner}, {changes})"
            trial = budget.try_out(recipe, problem, splits)
            took = sum(fold.fit_seconds for fold in trial.folds) / len(splits)
            return (
                None if trial.error or 1.5 * took > budget.left() else (trial, partial(str, recipe))
            )
    return None


def _combine(
    budget: Budget,
    problem: Problem,
    first: Outcome,
    base: Trial,
    other: Trial,
    final_recipe: Callable[[], str],
) -> Outcome:
    rows = base.estimate.rows
    y = problem.y[rows]
    scores = np.stack([np.concatenate([f.scores for f in t.folds]) for t in (base, other)], axis=2)
    alone = np.array([fit_inverse_temperature(scores[..., member], y) for member in range(2)])
    # Each half is answered with the other half's weights, so the score did not choose them.
    probabilities = base.estimate.probabilities.copy()
    for chooser, scored in folds(y, problem.groups[rows], 2, budget.seed):
        if len(chooser):
            weights = _vote_weights(scores[chooser], y[chooser], alone)
            probabilities[scored] = softmax(scores[scored] @ weights, axis=1)
    method = f"{base.estimate.method}, with a shorter run of the second member"
    estimate = Estimate(rows, probabilities, method)
    weights = _vote_weights(scores, y, alone)
    first.facts["budget"]["candidates"].append(other.row())
    if not weights[1]:
        budget.note(f"Validation does not support {other.recipe}, so the model is quick.")
        return first

    recipe = final_recipe()
    try:
        member = budget.fit(recipe, problem)
    except (GlyphlabError, MemoryError, RuntimeError) as error:
        budget.note(f"{recipe} failed, so the model is quick: {error}")
        return first
    if not weights[0]:
        return Outcome(
            recipe, member, replace(estimate, inverse_temperature=float(weights[1])), first.facts
        )
    recipe = f"vote(quick, {recipe}, voting='scores', weights=({weights[0]:.3g}, {weights[1]:.3g}))"
    vote = make_classifier(recipe, seed=budget.seed, device=budget.device)
    return Outcome(recipe, vote.of_fitted([first.estimator, member]), estimate, first.facts)


def _vote_weights(scores: np.ndarray, y: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The factors for (n, classes, 2) scores with the lowest log loss; 0 for a needless member.

    `alone` holds the factor that calibrates each member on its own.
    """
    targets = smoothed_targets(y, scores.shape[1])

    def loss(shares: np.ndarray) -> float:
        return -(targets * log_softmax(scores @ (shares * alone), axis=1)).sum() / len(y)

    shares = minimize(loss, [0.5, 0.5], bounds=[(0, 3)] * 2).x
    if shares.min() <= _SMALLEST_WEIGHT * shares.sum():
        shares = np.eye(2)[shares.argmax()]
    return shares * alone
