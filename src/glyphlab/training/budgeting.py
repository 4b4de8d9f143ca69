"""The best model that fits in a given time.

`quick` comes first, exactly as without a budget, so a budget never ends worse. A stronger member
gets the rest of the time: a short run on the validation splits shows its pace and how far to trust
it, and a long run on all the images makes the member that is saved.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import make_classifier
from glyphlab.results.selection import Budget
from glyphlab.steps.networks.base import enough_epochs
from glyphlab.training.crossvalidation import CrossValidator, Estimate, Outcome, Trial
from glyphlab.training.inputs import Note
from glyphlab.validation.calibration import fit_inverse_temperature, smoothed_targets
from glyphlab.validation.schemes import some_rows
from glyphlab.validation.splits import folds

Clock = Callable[[], float]  # The seconds that are left.
Member = tuple[Trial, Callable[[], str]]  # A short run, and the recipe for the time then left.

_AROUND_LEARNING = 4.0  # Seconds that are kept for starting, saving and the report.
_TRIAL_SHARE = 0.15
_TRIAL_WIDTH = 32
_LARGEST_WIDTH = 128
_NETWORK_START = 3.0  # Seconds to import PyTorch and set up.
_SMALLEST_WEIGHT = 0.05  # A member with less of the vote is not worth its prediction time.
_CHECKED_IMAGES = 3000


def learn_within(
    validator: CrossValidator, seconds: float, spent: float, note: Note
) -> Iterator[Outcome]:
    """Better and better outcomes, after `spent` of the `seconds` have gone on loading."""
    start = time.perf_counter()

    def left() -> float:  # What follows the learning takes about as long as the loading before it.
        return seconds - 2 * spent - _AROUND_LEARNING - (time.perf_counter() - start)

    first = Outcome("quick", validator.fit("quick"), None, Budget(seconds, []))
    quick_seconds = time.perf_counter() - start
    if quick_seconds > seconds / 10 or not validator.splits:  # Validating takes as long again.
        yield first
    if not validator.splits:
        return
    base = _try(validator, "quick")
    first = replace(first, estimate=base.estimate, selection=Budget(seconds, [base.row()]))
    yield first

    try:
        if find_spec("torch"):
            found = _try_network(validator, seconds, left)
        else:
            note(
                'With the torch extra (pip install ".[torch]"), the budget would also train a '
                "convolutional network, which usually removes a good part of the remaining errors."
            )
            found = _try_augmented_svm(validator, first.estimator, quick_seconds, left)
        if found is None:
            late = " It learned from every image, which took longer." * (
                left() < -spent - _AROUND_LEARNING
            )
            note(f"No stronger member fits in this budget, so the model is quick.{late}")
            return
        first = replace(first, selection=Budget(seconds, [base.row(), found[0].row()]))
        best = _combine(validator, first, base, *found, note)
    except (GlyphlabError, MemoryError, RuntimeError) as error:
        note(f"The second member failed, so the model is quick: {error}")
        best = first
    yield best


def _try(validator: CrossValidator, recipe: str) -> Trial:
    trial = validator.trial(recipe)
    progress.note(f"Tried {recipe}: {trial}")
    return trial


def _try_network(validator: CrossValidator, seconds: float, left: Clock) -> Member | None:
    problem, splits = validator.problem, validator.splits
    # From the budget alone, not from the time left, so that a resumed run finds it in the cache.
    each = round(_TRIAL_SHARE * seconds / len(splits), 2)
    if left() < _NETWORK_START + 2.5 * each * len(splits):
        return None
    usual = enough_epochs(len(problem), 20)
    trial = _try(validator, f"cnn(width={_TRIAL_WIDTH}, epochs={usual}, seconds={each:g})")
    fold, (train, held) = trial.folds[0], splits[0]
    epoch_seconds = min(each, fold.fit_seconds) / max(fold.epochs, 1e-3) * len(problem) / len(train)

    def final() -> str:
        # Beyond the usual length, time is better split between a wider network and more epochs.
        surplus = max(left(), 1) / (usual * epoch_seconds)
        width = 16 * int(np.clip(round(_TRIAL_WIDTH / 16 * surplus**0.35), 2, _LARGEST_WIDTH // 16))
        depth = 5 + int(np.clip(math.log2(max(surplus, 1)), 0, 3))
        # A larger network also takes longer over the images that are scored afterwards.
        predicting = fold.predict_seconds / len(held) * 15_000 * 3 * (width / _TRIAL_WIDTH) ** 2
        start_up = 0 if "torch" in sys.modules else _NETWORK_START
        length = max(1, int(left() - min(predicting, left() / 10) - start_up))
        return f"cnn(width={width}, depth={depth}, epochs={4 * usual}, seconds={length})"

    return trial, final


def _try_augmented_svm(
    validator: CrossValidator, quick: Any, quick_seconds: float, left: Clock
) -> Member | None:
    facts, images, count = quick.details(), len(validator.problem), len(validator.splits)
    inner = "moments | " * facts["normalised"] + "gradients | pca(192, sample=6000) | svm(C=8)"
    support = min(images, facts["support_vectors"])
    for changes, copies in (("rotate=8, elastic=1", 4), ("rotate=8", 2)):
        # Copies of support vectors are mostly support vectors, and the time goes with their square.
        seconds = quick_seconds * (2 + (1 + copies * support / images) * (1 + copies) ** 1.2)
        if seconds * (count + 1) < left():
            trial = _try(validator, f"augment({inner}, {changes})")
            break
    else:
        return None
    return None if 1.5 * trial.row()["fit_seconds"] > left() else (trial, lambda: trial.recipe)


def _combine(
    validator: CrossValidator,
    first: Outcome,
    base: Trial,
    other: Trial,
    final_recipe: Callable[[], str],
    note: Note,
) -> Outcome:
    """`quick`, the other member, or a vote of both: whichever validation supports."""
    problem, rows = validator.problem, base.estimate.rows
    y, scores = problem.y[rows], np.stack([base.scores, other.scores], axis=2)
    alone = np.array([fit_inverse_temperature(scores[..., member], y) for member in range(2)])
    # Each half is answered with the other half's weights, so the score did not choose them.
    probabilities = base.estimate.probabilities.copy()
    for chooser, scored in folds(y, problem.groups[rows], 2, validator.seed):
        if len(chooser):
            weights = _vote_weights(scores[chooser], y[chooser], alone)
            probabilities[scored] = softmax(scores[scored] @ weights, axis=1)
    method = f"{base.estimate.method}, with a shorter run of the second member"
    weights = _vote_weights(scores, y, alone)
    if not weights[1]:
        note(f"Validation does not support {other.recipe}, so the model is quick.")
        return first

    member = validator.fit(recipe := final_recipe())
    # On a busy machine the long run may get less far than the short one did. It has learned these
    # images, so if it does not help even with them, it will not with new ones.
    some = some_rows(len(rows), _CHECKED_IMAGES)
    final = np.stack([scores[some, :, 0], member.class_scores(problem.images[rows[some]])], axis=2)
    if _log_loss(final @ weights, y[some]) > _log_loss(final[..., 0] * alone[0], y[some]):
        note(f"{recipe} did not get far enough in the time, so the model is quick.")
        return first
    if not weights[0]:
        estimate = Estimate(rows, probabilities, method, float(weights[1]))
        return Outcome(recipe, member, estimate, first.selection)
    recipe = f"vote(quick, {recipe}, voting='scores', weights=({weights[0]:.3g}, {weights[1]:.3g}))"
    vote = make_classifier(recipe, seed=validator.seed, device=validator.device)
    vote.of_fitted([first.estimator, member])
    return Outcome(recipe, vote, Estimate(rows, probabilities, method), first.selection)


def _vote_weights(scores: np.ndarray, y: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The factors for (n, classes, 2) scores with the lowest log loss; 0 for a needless member.

    `alone` holds the factor that calibrates each member on its own.
    """
    shares = minimize(
        lambda shares: _log_loss(scores @ (shares * alone), y), [0.5, 0.5], bounds=[(0, 3)] * 2
    ).x
    if shares.min() <= _SMALLEST_WEIGHT * shares.sum():
        shares = np.eye(2)[shares.argmax()]
    return shares * alone


def _log_loss(scores: np.ndarray, y: np.ndarray) -> float:
    return -(smoothed_targets(y, scores.shape[1]) * log_softmax(scores, axis=1)).sum() / len(y)
