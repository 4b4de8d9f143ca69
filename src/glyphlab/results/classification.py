"""The run of a classifier: of `train`, `tune`, `compare` or `evaluate`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.formatting import decimal, percent, titled
from glyphlab.inference import Model
from glyphlab.results.findings import Case, Finding, disputes, suspect_counts
from glyphlab.results.folders import OUT_OF_FOLD, SUSPECTS, TEST_SUSPECTS
from glyphlab.results.predictions import Predictions
from glyphlab.results.runs import Run
from glyphlab.results.scored import OneAgainstRest, Scored, Subset, one_against_rest
from glyphlab.results.selection import Comparison, Selection
from glyphlab.results.testing import Testing
from glyphlab.validation.grouping import Grouping
from glyphlab.validation.statistics import exact_interval
from glyphlab.wording import counted, listed

_OVERFIT_GAP = 0.03


@dataclass(frozen=True)
class Change:
    """What a small change to the images does to the answers."""

    kind: str
    name: str
    amount: float
    answers_changed: float
    accuracy: float | None


@dataclass(frozen=True, eq=False)
class Robustness:
    """`part` says which images were changed. `examples` has `origin`'s after each change."""

    part: str
    images: int
    changes: list[Change]
    examples: list[np.ndarray]
    origin: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassifierRun(Run):
    """Each stage returns a copy with more of these filled in.

    Attributes
    ----------
    grouping : the groups of `data`, and why they are groups
    positive : the label that was learned against the rest
    testing : it is there even if `test` is not, since the model had seen every test image
    training : how some of the training images are answered
    """

    recipe: str
    positive: str | None
    data: Dataset | None = None
    grouping: Grouping | None = None
    selection: Selection | None = None
    candidates: dict[str, Scored] = field(default_factory=dict)
    validation: Scored | None = None
    model: Model | None = None
    test: Scored | None = None
    testing: Testing | None = None
    unlabelled: Dataset | None = None
    predictions: Predictions | None = None
    training: Subset | None = None
    robustness: Robustness | None = None

    @property
    def answers(self) -> Scored | None:
        """The answers that the summary and the report are mainly about."""
        return self.test or self.validation

    @property
    def part(self) -> str:
        return "test" if self.test else "validation"

    @property
    def repeated(self) -> bool:
        """Whether `validation` is only the first of several repeats."""
        return isinstance(self.selection, Comparison) and self.selection.repeats > 1

    @property
    def checked(self) -> dict[str, Scored]:
        """The answers among which wrong labels are sought, by the file that lists them."""
        parts = filter(None, (self.validation, self.test))
        return dict(zip((SUSPECTS, TEST_SUSPECTS), parts, strict=False))

    @property
    def some_labels_unchecked(self) -> bool:
        """Whether --check-labels would search many more of the training labels."""
        return (held := self.validation) is not None and len(held.rows) < 0.9 * len(held.data)

    @property
    def overfits(self) -> bool:
        """Whether training accuracy is well above validation's, and outside its interval."""
        if not (self.training and self.training.accuracy and self.validation):
            return False
        held, own, images = self.validation.score, self.training.accuracy, self.training.images
        floor = max(held.accuracy + _OVERFIT_GAP, held.accuracy_interval[1])
        return own > floor and exact_interval(own * images, images)[0] > held.accuracy

    def against_rest(self, answers: Scored) -> OneAgainstRest | None:
        """With two classes: for the one that was asked for, or else the rarer."""
        choosing, label = self.validation or answers, self.positive
        if label is None and len(choosing.classes) == 2:
            first, second = choosing.confusion.support[:2]
            label = choosing.classes.tolist()[int(second <= first)]
        return None if label is None else one_against_rest(answers, choosing, label)

    @cached_property
    def files(self) -> dict[str, bytes]:
        files = {OUT_OF_FOLD: s.to_npz()} if isinstance(s := self.selection, Comparison) else {}
        for name, answers in self.checked.items():
            if answers.suspects:
                files[name] = answers.suspects.to_csv().encode(errors="backslashreplace")
        return files

    def figures(self) -> dict[str, Any]:
        found: dict[str, Any] = {"positive": self.positive}
        if self.data is not None:
            found |= self._of_data(self.data)
        if self.model:
            found["recipe"] = self.recipe
        if self.fitted is not None:
            found["model"] = self.fitted.details()
        if self.selection:
            found |= self.selection.to_dict()
        if self.data is not None:
            found["validation"] = {"method": None} | self._of_answers(self.validation)
        if self.testing:
            found["test"] = self.testing.to_dict() | self._of_answers(self.test)
        if (labelled := self.predictions) is not None:
            seen = labelled.seen_in_training
            found["predictions"] = {"images": len(labelled), "seen_in_training": seen}
        for name, answers in self.checked.items():
            doubts = answers.suspects
            found |= suspect_counts(name, doubts.checked, len(doubts), doubts.confident)
        if self.training:
            found["training"] = asdict(self.training)
        if self.robustness:
            found["robustness"] = asdict(self.robustness)
            del found["robustness"]["examples"], found["robustness"]["origin"]
        return found

    def _of_data(self, data: Dataset) -> dict[str, Any]:
        assert self.grouping is not None
        classes = np.unique(np.asarray(data.labels)).tolist()
        facts = {
            "source": data.source,
            "images": len(data),
            "groups": len(np.unique(self.grouping.groups)),
            "grouping": [*self.grouping.reasons, *self.grouping.warnings],
        }
        return {
            "data": facts | (self.model.manifest["data"] if self.model else {}),
            "image_size": list(data.size),
            "classes": classes,
            "class_names": [data.name_of(label) for label in classes],
        }

    def _of_answers(self, answers: Scored | None) -> dict[str, Any]:
        if answers is None:
            return {"accuracy": None, "images": 0}
        task = self.against_rest(answers)
        return answers.to_dict() | ({"one_against_rest": asdict(task)} if task else {})

    def describe(self) -> Iterator[str]:
        if self.selection:
            yield from self.selection.describe()
        if self.validation:
            if self.repeated:
                held = self.validation.score
                yield f"In the first repeat, the best has {held.errors:,} wrong of {held.images:,}."
            lines = self.validation.describe("Validation accuracy")
            yield from lines[1:] if self.candidates else lines  # The leaderboard has the first.
        elif self.data is not None:
            yield "No validation accuracy: each class needs two unrelated images for that."
        if self.test:
            yield from self.test.describe("Test accuracy")
        elif self.testing:
            yield "No test accuracy: the model was trained on every one of these images."
        if self.answers and (task := self.against_rest(self.answers)):
            yield titled(
                "Against the rest",
                f"{task.name}: ROC area {decimal(task.roc_auc)}, average precision "
                f"{decimal(task.average_precision)}; always no scores {percent(task.always_no)}",
            )
        if self.answers and (pairs := confusions(self.answers)):
            yield titled("Most often taken", pairs)

    def find(self) -> Iterator[Finding]:
        if self.testing:
            yield from self.testing.findings(self.test, self.data)
        if self.grouping:
            yield from (Finding("related-images", text) for text in self.grouping.warnings)
        for answers in self.checked.values():
            if cases := answers.disputed():
                yield disputes(cases, len(answers.rows), of_test=answers is self.test)
        if self.validation:
            yield from _unscored_classes(self.validation)
        if self.training and self.overfits:
            yield Finding(
                "overfitting",
                f"The model overfits, scoring {percent(self.training.accuracy)} on its training "
                "images. Regularise it, or give it more images or more varied ones.",
            )


def _unscored_classes(held: Scored) -> Iterator[Finding]:
    if labels := np.delete(held.classes, held.truth).tolist():
        data, names = held.data, listed(map(held.data.name_of, labels), 8)
        text = (
            f"These classes are learned but not scored, having too few unrelated images: {names}."
        )
        members = (np.flatnonzero(data.labels == label).tolist() for label in labels)
        yield Finding("small-classes", text, [[Case.of(data, r) for r in own] for own in members])


def confusions(answers: Scored, name: Callable[[str], str] = str) -> str:
    """The commonest mistakes in words, without the labels that the model does not know."""
    known = answers.class_names
    pairs = [pair for pair in answers.most_confused(len(known) + 3) if pair[0] in known][:3]
    return ", ".join(
        f"{name(true)} for {name(said)} ({counted(images, 'image')})"
        for true, said, images in pairs
    )
