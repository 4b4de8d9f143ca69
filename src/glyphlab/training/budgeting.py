"""The best model that fits in a given time.

`quick` comes first, exactly as without a budget, so a budget never ends worse. A stronger member
gets the rest of the time, and each earns its weight in the vote by its scores on unseen images.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from scipy.optimize import minimize

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.recipes.build import make_classifier
from glyphlab.results.selection import Budget
from glyphlab.training import members
from glyphlab.training.crossvalidation import CrossValidator, Estimate, Outcome, Trial
from glyphlab.training.inputs import Note
from glyphlab.validation.calibration import fit_inverse_temperature, smoothed_targets
from glyphlab.validation.schemes import method_name
from glyphlab.validation.softmax import log_softmax, softmax
from glyphlab.validation.splits import folds

_AROUND_LEARNING = 3.0  # Seconds that are kept for starting, saving and the report.
_SMALLEST_WEIGHT = 0.05  # A member with less of the vote is not worth its prediction time.
_PRIOR = 4.0  # In log likelihood. On few images, the vote stays nearly even.


def learn_within(
    validator: CrossValidator, seconds: float, spent: float, note: Note
) -> Iterator[Outcome]:
    """Better and better outcomes, after `spent` of the `seconds` have gone on loading."""
    start = time.perf_counter()

    def left() -> float:  # What follows the learning takes about half as long as the loading.
        return seconds - 1.5 * spent - _AROUND_LEARNING - (time.perf_counter() - start)

    base, quick = validator.learn("quick")
    rows = [base.row()] if base else []
    yield (first := Outcome("quick", quick, base.estimate if base else None, Budget(seconds, rows)))
    if base is None:
        return
    try:
        if find_spec("torch"):
            member = members.networks(validator, left)
        else:
            note(
                'With the torch extra (pip install ".[torch]"), the budget would also train a '
                "convolutional network, which usually removes a good part of the remaining errors."
            )
            member = members.augmented_svm(validator, quick, rows[0]["fit_seconds"], left)
    except (GlyphlabError, MemoryError, RuntimeError) as error:
        note(f"The second member failed, so the model is quick: {error}")
        return
    if member is None:
        late = time.perf_counter() - start + spent > seconds
        why = " It learned from every image, which took longer." * late
        note(f"No stronger member fits in this budget, so the model is quick.{why}")
        return
    progress.note(f"On unseen images, quick scores {base}, and the second member {member.trial}")
    first = replace(first, selection=Budget(seconds, [*rows, member.trial.row()]))
    yield _combine(validator, first, base, member, note)


def _combine(
    validator: CrossValidator, first: Outcome, base: Trial, member: members.Member, note: Note
) -> Outcome:
    """`quick`, the other member, or a vote of both: whichever validation supports."""
    problem, other = validator.problem, member.trial
    rows, order = other.estimate.rows, base.estimate.rows.argsort()
    places = order[base.estimate.rows.searchsorted(rows, sorter=order)]
    y, scores = problem.y[rows], np.stack([base.scores[places], other.scores], axis=2)
    alone = np.array([fit_inverse_temperature(scores[..., which], y) for which in range(2)])
    weights = _vote_weights(scores, y, alone)
    if not weights[1]:
        note(f"Validation does not support {other.recipe}, so the model is quick.")
        return first
    # Each half is answered with the other half's weights, so the score did not choose them.
    probabilities = softmax(scores @ alone / 2)
    for chooser, scored in folds(y, problem.groups[rows], 2, validator.seed):
        if len(chooser):
            chosen = _vote_weights(scores[chooser], y[chooser], alone)
            probabilities[scored] = softmax(scores[scored] @ chosen)
    whole = len(other.splits) == len(base.splits)
    estimate = Estimate(rows, probabilities, method_name(other.splits) if whole else "hold-out")
    count = len(member.estimators)
    voters = [("quick", first.estimator, weights[0])] * bool(weights[0])
    voters += [(other.recipe, estimator, weights[1] / count) for estimator in member.estimators]
    recipes, estimators, shares = zip(*voters, strict=True)
    if len(voters) == 1:
        estimate = replace(estimate, inverse_temperature=float(shares[0]))
        return Outcome(recipes[0], estimators[0], estimate, first.selection)
    listed = ", ".join(f"{share:.3g}" for share in shares)
    recipe = f"vote({', '.join(recipes)}, voting='scores', weights=({listed}))"
    vote = make_classifier(recipe, seed=validator.seed, device=validator.device)
    return Outcome(recipe, vote.of_fitted(list(estimators)), estimate, first.selection)


def _vote_weights(scores: np.ndarray, y: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The factors for (n, classes, 2) scores with the lowest log loss; 0 for a needless member.

    `alone` holds the factor that calibrates each member on its own.
    """
    targets = smoothed_targets(y, scores.shape[1])

    def loss(shares: np.ndarray) -> float:
        misfit = -np.vdot(targets, log_softmax(scores @ (shares * alone)))
        return float(misfit + _PRIOR * np.sum((shares - 0.5) ** 2)) / len(y)

    shares = minimize(loss, [0.5, 0.5], bounds=[(0, 3)] * 2).x
    # A member that knows nothing is calibrated to next to nothing, so any share would suit it.
    pull = shares * alone * scores.std(axis=1).mean(axis=0)
    if pull.min() <= _SMALLEST_WEIGHT * pull.sum():
        shares = np.eye(2)[pull.argmax()]
    return shares * alone
