"""What `train` and `tune` do around the learning itself: read, check, save, score and predict."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.commands.evaluate import class_numbers, score_test
from glyphlab.commands.predict import answer
from glyphlab.data.analysis.duplicates import near_duplicate_groups
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model
from glyphlab.report.wording import near_copies
from glyphlab.results.predictions import choose_layout
from glyphlab.results.runs import Folder, Run
from glyphlab.steps.chain import last_step
from glyphlab.steps.oversampling import emphasise
from glyphlab.training.assemble import assemble
from glyphlab.training.inputs import load_training, load_unseen
from glyphlab.training.outcome import Outcome
from glyphlab.training.scoring import (
    choose_groups,
    describe_score,
    groups_column,
    one_against_rest,
)
from glyphlab.validation.answers import Answers
from glyphlab.validation.estimate import Estimate
from glyphlab.validation.problem import Problem
from glyphlab.validation.scores import score
from glyphlab.wording import listed

MOST_CLASSES = 1000
_SO_FAR = "model-so-far.onnx"
_WORTH_KEEPING = 10.0  # Seconds of learning.


@contextmanager
def keeping(out: Folder | None) -> Iterator[Callable[[Model], None]]:
    """A function that saves a model in `out` in case the block does not reach its end."""
    path = None if out is None else Path(out).expanduser() / _SO_FAR

    def keep(model: Model) -> None:
        if path:
            model.save(path)
            progress.note(f"Until the run ends, this model is in {path}")

    yield keep
    if path:
        path.unlink(missing_ok=True)


def learn_and_use(
    run: Run,
    source: Any,
    learn: Callable[[Problem], Outcome],
    *,
    test: Any,
    predict: Any,
    like: str | PathLike[str] | None,
    groups: Any,
    positive: int | str | None,
    reading: dict[str, Any],
    keep: Callable[[Model], None],
) -> None:
    """Fill in `run`. Every input is checked before any time is spent on `learn`."""
    data, problem = pose(run, source, groups, positive, reading)
    classes = np.array(run["classes"])
    to_score, run.unlabelled = _unseen_images(run, data, test, predict, reading)
    if like is not None and run.unlabelled is None:
        raise GlyphlabError("--like shapes the predictions, so it needs --predict.")
    layout = run.unlabelled and choose_layout(run.unlabelled, like)
    if to_score is not None:
        to_score = one_against_rest(to_score, positive)
        truth = class_numbers(to_score, classes, run.note)

    start = time.perf_counter()
    model = adopt(run, problem, learn(problem))
    if time.perf_counter() - start > _WORTH_KEEPING:
        keep(model)
    if to_score is not None:
        score_test(
            run,
            model,
            to_score,
            truth,
            groups if groups_column(groups) in to_score.extras else None,
        )
        _add_near_copies(run, data)
    if run.unlabelled and layout:
        run.predictions = answer(model, run.unlabelled, layout, run.note)
        seen = run.predictions.seen_in_training
        run.result["predictions"] = {"images": len(run.unlabelled), "seen_in_training": seen}


def adopt(run: Run, problem: Problem, outcome: Outcome) -> Model:
    """Make `outcome` the model of a run that `pose` began."""
    assert run.data is not None
    # It was fitted on class numbers, and must answer with the user's labels.
    run.estimator = outcome.estimator
    last_step(run.estimator).classes_ = np.array(run["classes"])
    run.result |= {"recipe": outcome.recipe, "model": outcome.estimator.details(), **outcome.facts}
    _add_validation(run, run.data, problem, outcome.estimate)
    facts = {key: run[key] for key in ("recipe", "seed", "positive", "validation")}
    found = outcome.estimate
    inverse_temperature, boost = (found.inverse_temperature, found.boost) if found else (1.0, 0.0)
    run.model = assemble(
        outcome.estimator, run.data, inverse_temperature, run.validation, boost=boost, **facts
    )
    run.result["data"] |= run.model.manifest["data"]
    return run.model


def pose(
    run: Run, source: Any, groups: Any, positive: int | str | None, reading: dict[str, Any]
) -> tuple[Dataset, Problem]:
    """Read the training images, describe them in `run`, and find their groups."""
    whole = load_training(source, run.note, groups=groups_column(groups), **reading)
    known = [str(label) for label in np.unique(np.asarray(whole.labels)).tolist()]
    if positive is not None and str(positive) not in known:
        raise GlyphlabError(f"{whole.source} has no label {positive}. It has {listed(known, 8)}.")
    run.data = data = one_against_rest(whole, positive)
    classes, y = np.unique(np.asarray(data.labels), return_inverse=True)
    _check_classes(data, classes)
    h, w = data.size
    progress.note(f"{data.source}: {len(data):,} images of {h}x{w} in {len(classes)} classes")
    related = choose_groups(whole, groups, run.note)
    count = len(np.unique(related))
    if count < 0.99 * len(data):
        progress.note(f"They form {count:,} groups, each of which stays on one side of a split")
    run.result |= {
        "data": {"source": data.source, "images": len(data), "groups": count},
        "image_size": [h, w],
        "classes": classes.tolist(),
        "class_names": [data.name_of(c) for c in classes.tolist()],
        "positive": None if positive is None else str(positive),
    }
    problem = Problem(data.images, y, related, np.ones(len(y)), len(classes))
    return data, emphasise(problem, data.parts, run.note)


def held_out_answers(run: Run, data: Dataset, problem: Problem, found: Estimate) -> Answers:
    rows, classes = found.rows, np.array(run["classes"])
    return Answers(data, rows, classes, found.probabilities, problem.y[rows], problem.groups[rows])


def _check_classes(data: Dataset, classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise GlyphlabError(
            f"Every image in {data.source} has the label {classes[0]}. A classifier needs images "
            "of at least two classes."
        )
    for label in map(str, classes.tolist()):
        if label.encode(errors="replace").decode() != label:
            raise GlyphlabError(
                f"The label {label!r} in {data.source} is not valid text. Rename it."
            )
    if len(classes) > MOST_CLASSES:
        raise GlyphlabError(
            f"{data.source} has {len(classes):,} different labels, and the limit is "
            f"{MOST_CLASSES:,}. If those are ids, name the labels' column with --label-column."
        )


def _unseen_images(
    run: Run, data: Dataset, test: Any, predict: Any, reading: dict[str, Any]
) -> tuple[Dataset | None, Dataset | None]:
    """The images to score and the images to label."""
    if (second := data.test) is not None:
        use = "leaving out"
        if second.labels is not None and test is None:
            test, use = second, "scoring"
        elif second.labels is None and predict is None:
            predict, use = second, "predicting"
        run.note(f"Learning from the training split, and {use} the {len(second):,} test images.")
    shared = {key: reading.get(key) for key in ("size", "pixel_range")}
    if test is not None:
        column = reading.get("label_column")
        test = load_unseen(test, data, run.note, labelled=True, label_column=column, **shared)
    if predict is not None:
        predict = load_unseen(predict, data, run.note, labelled=False, **shared)
    return test, predict


def _add_near_copies(run: Run, data: Dataset) -> None:
    """Count the test images that are nearly training images. A model file cannot know them."""
    if (test := run.test) is None:
        return
    images = np.concatenate([data.images, test.data.images[test.rows]])
    y = np.append(np.unique(np.asarray(data.labels), return_inverse=True)[1], test.truth)
    groups = near_duplicate_groups(images, y)
    near = np.isin(groups[len(data) :], groups[: len(data)])
    right = test.probabilities.argmax(axis=1) == test.truth
    rest = None if near.all() else float(right[~near].mean())
    run.result["test"]["near_copies"] = {"images": int(near.sum()), "accuracy_without": rest}
    if near_copies(run["test"]):
        without = "" if rest is None else f" Without them, the accuracy is {rest:.2%}."
        run.summary += f"\n{near.sum():,} of these are near-copies of training images.{without}"


def _add_validation(run: Run, data: Dataset, problem: Problem, found: Estimate | None) -> None:
    if found is None:
        run.result["validation"] = {"accuracy": None, "images": 0, "method": None}
        run.summary = "No validation accuracy: each class needs two unrelated images for that."
        return
    run.validation = held = held_out_answers(run, data, problem, found)
    if len(unscored := np.setdiff1d(problem.y, held.truth)):
        run.note(
            "These classes are learned but not scored, having too few unrelated images: "
            f"{listed(held.classes[unscored], 8)}."
        )
    measured = score(held.probabilities, held.truth, held.groups)
    run.result["validation"] = {**asdict(measured), "method": found.method}
    run.summary = describe_score("Validation accuracy", run["validation"])
