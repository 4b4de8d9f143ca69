"""The run of a classifier: of `train`, `tune`, `compare` or `evaluate`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.formatting import decimal, percent, titled
from glyphlab.inference import Model
from glyphlab.results.folders import OUT_OF_FOLD, SUSPECTS
from glyphlab.results.predictions import Predictions
from glyphlab.results.runs import Run
from glyphlab.results.scored import (
    NearCopies,
    OneAgainstRest,
    Scored,
    Subset,
    Surprise,
    one_against_rest,
)
from glyphlab.results.selection import Comparison, Selection
from glyphlab.validation.grouping import Grouping
from glyphlab.validation.mistakes import Suspects, suspect_labels
from glyphlab.validation.statistics import exact_interval
from glyphlab.wording import counted

_OVERFIT_GAP = 0.03


@dataclass(frozen=True)
class Testing:
    """What is known about the test images besides their answers."""

    source: str
    seen_in_training: Subset
    near_copies: NearCopies | None
    outside_estimate: Surprise | None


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
    """`part` says which images were changed. `examples` has the first after each change."""

    part: str
    images: int
    changes: list[Change]
    examples: list[np.ndarray]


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

    @cached_property
    def suspects(self) -> Suspects | None:
        checked = self.validation or self.test
        return suspect_labels(checked) if checked else None

    @property
    def some_labels_unchecked(self) -> bool:
        """Whether --check-labels would search many more of the training labels."""
        return (held := self.validation) is not None and len(held.rows) < 0.9 * len(held.data)

    @property
    def near_copies(self) -> NearCopies | None:
        """If there are enough to flatter the test accuracy."""
        near = self.testing and self.testing.near_copies
        return near if near and self.test and near.images > 0.01 * len(self.test.rows) else None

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
        if self.suspects:
            files[SUSPECTS] = self.suspects.to_csv().encode(errors="backslashreplace")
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
            facts = {key: value for key, value in asdict(self.testing).items() if value is not None}
            found["test"] = facts | self._of_answers(self.test)
        if (labelled := self.predictions) is not None:
            seen = labelled.seen_in_training
            found["predictions"] = {"images": len(labelled), "seen_in_training": seen}
        if (suspects := self.suspects) is not None:
            found["suspect_labels"] = {
                "checked": suspects.checked,
                "disputed": len(suspects),
                "confident": suspects.confident,
                "file": SUSPECTS if suspects else None,
            }
        if self.training:
            found["training"] = asdict(self.training)
        if self.robustness:
            found["robustness"] = asdict(self.robustness)
            del found["robustness"]["examples"]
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
            lines = self.validation.describe("Validation accuracy")
            yield from lines[1:] if self.candidates else lines  # The leaderboard has the first.
        elif self.data is not None:
            yield "No validation accuracy: each class needs two unrelated images for that."
        if self.testing:
            yield from self._describe_test(self.testing)
        if self.answers and (task := self.against_rest(self.answers)):
            yield titled(
                "Against the rest",
                f"{task.name}: ROC area {decimal(task.roc_auc)}, average precision "
                f"{decimal(task.average_precision)}; always no scores {percent(task.always_no)}",
            )
        if self.answers and self.answers.score.errors:
            yield titled("Most often taken", confusions(self.answers))
        if (suspects := self.suspects) and suspects.confident:
            text = f"{suspects.confident:,} strongly disputed, of {suspects.checked:,} checked"
            yield titled("Suspect labels", text)
        if self.training and self.overfits:
            yield titled("Overfitting", f"training accuracy is {percent(self.training.accuracy)}")

    def _describe_test(self, testing: Testing) -> Iterator[str]:
        if self.test:
            yield from self.test.describe("Test accuracy")
        else:
            yield "No test accuracy: the model was trained on every one of these images."
        if (seen := testing.seen_in_training).images:
            yield (
                f"Left out: {seen.images:,} images that were in the training data, of which "
                f"{percent(seen.accuracy)} are right."
            )
        if self.near_copies:
            yield self.near_copies.describe()
        if testing.outside_estimate:
            yield testing.outside_estimate.describe()


def confusions(answers: Scored, name: Callable[[str], str] = str) -> str:
    """The commonest mistakes in words."""
    return ", ".join(
        f"{name(true)} for {name(said)} ({counted(images, 'image')})"
        for true, said, images in answers.most_confused(3)
    )
