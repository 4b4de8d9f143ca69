"""The first stage: load and check every input, before any time is spent on learning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data.dataset import Dataset
from glyphlab.data.working_size import at_working_size
from glyphlab.errors import GlyphlabError
from glyphlab.options import PathName
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.predictions import choose_layout
from glyphlab.results.scored import Scored
from glyphlab.steps.oversampling import plan_copies
from glyphlab.training.crossvalidation import Estimate
from glyphlab.training.groups import choose_groups, groups_column
from glyphlab.training.inputs import Note, load, load_unseen, require_labels
from glyphlab.training.scoring import Unseen, label_against_rest, test_set
from glyphlab.validation.grouping import Grouping
from glyphlab.validation.problem import Problem
from glyphlab.wording import listed

MOST_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The user's images and labels, and the same as a `problem` whose classes index `classes`."""

    data: Dataset
    classes: np.ndarray
    positive: str | None
    grouping: Grouping
    problem: Problem

    def scored(self, estimate: Estimate) -> Scored:
        rows = estimate.rows
        answers = estimate.probabilities, self.problem.y[rows], self.problem.groups[rows]
        return Scored(self.data, rows, self.classes, *answers, estimate.method)

    def run(self, recipe: str, seed: int, **results: Any) -> ClassifierRun:
        facts: Any = {"data": self.data, "grouping": self.grouping, "positive": self.positive}
        return ClassifierRun(recipe=recipe, seed=int(seed), **facts, **results)


def load_problem(
    source: Any, groups: Any, positive: int | str | None, loading: Mapping[str, Any], note: Note
) -> TrainingSet:
    """Load the training images, and find their groups."""
    whole = load(source, note, groups=groups_column(groups), **loading)
    require_labels(whole, "learned from")
    if loading.get("size") is None:
        said, whole = len(whole.notes), at_working_size(whole)
        note(*whole.notes[said:])
    positive = None if positive is None else str(positive)
    known = [str(label) for label in np.unique(np.asarray(whole.labels)).tolist()]
    if positive is not None and positive not in known:
        raise GlyphlabError(f"{whole.source} has no label {positive}. It has {listed(known, 8)}.")
    data = label_against_rest(whole, positive)
    classes, y = np.unique(np.asarray(data.labels), return_inverse=True)
    _check_classes(data, classes)
    if len(classes) > max(len(data) / 2, 20):
        note(
            f"{len(classes):,} classes have only {len(data):,} images. If the "
            "labels are the texts of rows, give --rows."
        )
    progress.note(f"{data.source}: {len(data):,} images of {data.spec} in {len(classes)} classes")
    grouping = choose_groups(whole, groups)
    note(*grouping.reasons, *grouping.warnings)
    if (count := len(np.unique(grouping.groups))) < 0.99 * len(data):
        progress.note(f"They form {count:,} groups, each of which stays on one side of a split")
    copies = plan_copies(data.parts, note)
    problem = Problem(data.images, y, grouping.groups, np.ones(len(y)), len(classes), copies)
    return TrainingSet(data, classes, positive, grouping, problem)


def load_unseen_sets(
    training: TrainingSet,
    test: Any,
    predict: Any,
    like: PathName | None,
    groups: Any,
    loading: Mapping[str, Any],
    note: Note,
) -> Unseen:
    """The images to score and those to label; by default, the training data's second split."""
    data = training.data
    if (second := data.test) is not None:
        use = "leaving out"
        if second.labels is not None and test is None:
            test, use = second, "scoring"
        elif second.labels is None and predict is None:
            predict, use = second, "predicting"
        note(f"Learning from the training split, and {use} the {len(second):,} test images.")
    shared = {key: loading.get(key) for key in ("size", "pixel_range")}
    if test is not None:
        column = loading.get("label_column")
        test = load_unseen(test, data, note, labelled=True, label_column=column, **shared)
        own = groups if groups_column(groups) in test.extras else None
        test = test_set(test, training.classes, training.positive, own, note)
    if predict is not None:
        predict = load_unseen(predict, data, note, labelled=False, **shared)
        return Unseen(test, predict, choose_layout(predict, like))
    if like is not None:
        raise GlyphlabError("--like shapes the predictions, so it needs --predict.")
    return Unseen(test)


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
