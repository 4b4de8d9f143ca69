"""The stage that uses a finished model: score the test images, and label the unlabelled ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glyphlab.data.analysis.overlap import near_twins
from glyphlab.data.dataset import Dataset
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model
from glyphlab.results.classification import ClassifierRun
from glyphlab.results.predictions import Layout
from glyphlab.results.scored import Scored, Subset, Surprise
from glyphlab.results.testing import NearCopies, Testing
from glyphlab.training.groups import choose_groups
from glyphlab.training.inputs import Note
from glyphlab.training.predicting import answer
from glyphlab.validation import scores
from glyphlab.wording import listed


@dataclass(frozen=True, eq=False)
class TestSet:
    """`truth` is each label's place among the model's classes, or -1."""

    data: Dataset
    truth: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True)
class Unseen:
    test: TestSet | None
    unlabelled: Dataset | None = None
    layout: Layout | None = None


def test_set(
    data: Dataset, classes: np.ndarray, positive: str | None, groups: Any, note: Note
) -> TestSet:
    """Labels are matched as text, since one odd label makes all labels text."""
    data = label_against_rest(data, positive)
    places = {str(label): place for place, label in enumerate(classes.tolist())}
    labels, codes = np.unique(np.asarray(data.labels).astype(str), return_inverse=True)
    unknown = [label for label in labels.tolist() if label not in places]
    if len(unknown) == len(labels):
        raise GlyphlabError(
            f"The labels of {data.source} ({listed(unknown, 8)}) are not those that the model "
            f"learns ({listed(places, 8)})."
        )
    truth = np.array([places.get(label, -1) for label in labels.tolist()])[codes]
    if unknown:
        note(
            f"{(truth < 0).sum():,} images of {data.source} have a label that the training data "
            f"lacks ({listed(unknown, 8)}). They count as errors."
        )
    return TestSet(data, truth, choose_groups(data, groups).groups)


def label_against_rest(data: Dataset, positive: str | None) -> Dataset:
    """`data` with two labels, such as "5" and "not 5". With no `positive`, it is unchanged."""
    if positive is None:
        return data
    labels = np.asarray(data.labels).astype(str)
    name = {str(k): v for k, v in data.class_names.items()}.get(positive)
    names: dict[int | str, str] = {positive: name, f"not {positive}": f"not {name}"} if name else {}
    labels = np.where(labels == positive, positive, f"not {positive}")
    return replace(data, labels=labels, class_names=names)


def score(run: ClassifierRun, unseen: Unseen, note: Note) -> ClassifierRun:
    """`run` with its `test` and `predictions`."""
    assert run.model is not None
    model = run.model
    if unseen.test:
        run = _score_test(run, model, unseen.test)
    if unseen.unlabelled and unseen.layout:
        predictions = answer(model, unseen.unlabelled, unseen.layout, note)
        run = replace(run, unlabelled=unseen.unlabelled, predictions=predictions)
    return run


def _score_test(run: ClassifierRun, model: Model, given: TestSet) -> ClassifierRun:
    """Images that the model was trained on are counted apart."""
    probabilities, seen = model.predict_proba(given.data), model.was_trained_on(given.data)
    right = probabilities.argmax(axis=1) == given.truth
    test = near = surprise = None
    names = dict(zip(model.classes.tolist(), model.class_names, strict=True))
    # One label that is no number makes them all text.
    names |= {str(label): name for label, name in names.items()}
    data = replace(given.data, class_names=given.data.class_names | names)
    if len(new := np.flatnonzero(~seen)):
        answers = probabilities[new], given.truth[new], given.groups[new]
        test = Scored(data, new, model.classes, *answers)
        if run.data is not None:  # A model file alone cannot know them.
            near = _near_copies(run.data, test, right[new])
        surprise = _surprise(test, model.manifest.get("validation") or {})
    accuracy = Subset.of(right[seen]).accuracy
    testing = Testing(data, np.flatnonzero(seen), accuracy, near, surprise)
    return replace(run, test=test, testing=testing)


def _surprise(test: Scored, estimate: dict[str, Any]) -> Surprise | None:
    """The estimate says nothing of labels that the model does not know."""
    known, ends = test.truth >= 0, estimate.get("accuracy_interval")
    if not ends or not known.any():
        return None
    found = scores.score(test.probabilities[known], test.truth[known], test.groups[known])
    return Surprise.of(found, estimate["accuracy"], tuple(ends))


def _near_copies(data: Dataset, test: Scored, right: np.ndarray) -> NearCopies:
    y = np.append(np.unique(np.asarray(data.labels), return_inverse=True)[1], test.truth)
    places, twins = near_twins(test.data.images[test.rows], data.images, y).T
    rest = Subset.of(np.delete(right, places))
    return NearCopies(np.column_stack([test.rows[places], twins]), rest.accuracy)
