"""A classifier's answers for held-out or test images, and the figures that follow from them."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glyphlab.formatting import interval, percent, titled
from glyphlab.reading.scoring import TextScore
from glyphlab.results.findings import Case, Finding, answered
from glyphlab.validation.answers import Answers
from glyphlab.validation.confidence import ProbabilityStatistics, probability_statistics
from glyphlab.validation.mistakes import SURE, Suspects, column_of, curves_of, suspect_labels
from glyphlab.validation.scores import Score, score
from glyphlab.validation.statistics import ConfusionStatistics, confusion_statistics, plain
from glyphlab.wording import counted

_WANTED = (0.9, 0.99)
_UNEVEN = 2  # The largest class over the smallest.


@dataclass(frozen=True, eq=False)
class Scored(Answers):
    """A run's `validation` or `test`. `method` says how the images were held out."""

    method: str | None = None

    @cached_property
    def score(self) -> Score:
        return score(self.probabilities, self.truth, self.groups)

    @cached_property
    def confusion(self) -> ConfusionStatistics:
        return confusion_statistics(self)

    @cached_property
    def confidence(self) -> ProbabilityStatistics:
        return probability_statistics(self.probabilities, self.truth)

    @cached_property
    def suspects(self) -> Suspects:
        return suspect_labels(self)

    def disputed(self) -> list[Case]:
        """The suspects that the model is sure about."""
        places, names = (
            self.suspects.places[self.suspects.suggested_probability > SURE],
            self.class_names,
        )
        return [
            Case.of(self.data, row, answered(names[shares.argmax()], shares.max()))
            for row, shares in zip(self.rows[places], self.probabilities[places], strict=True)
        ]

    @property
    def uneven(self) -> str | None:
        """The classes' sizes in words, if they differ enough for the accuracy to mislead."""
        sizes = self.confusion.support[self.confusion.support > 0]
        text = f"{sizes.min():,} to {counted(sizes.max(), 'image')}"
        return text if sizes.max() > _UNEVEN * sizes.min() else None

    def most_confused(self, count: int) -> list[tuple[str, str, int]]:
        """The commonest mistakes: the true class, the predicted one and how many images."""
        names, matrix = self.confusion.labels, self.confusion.matrix
        places = self.confusion.most_confused(count)
        return [(names[true], names[said], int(matrix[true, said])) for true, said in places]

    def to_dict(self) -> dict[str, Any]:
        keys = "true", "predicted", "images"
        return {
            **asdict(self.score),
            **({"method": self.method} if self.method else {}),
            "balanced_accuracy": self.confusion.macro_recall,
            "calibration_error": self.confidence.calibration_error,
            "top_k_accuracy": {str(k): v for k, v in self.confidence.top_k_accuracy.items()},
            "most_confused": [dict(zip(keys, row, strict=True)) for row in self.most_confused(10)],
            "confusion": self.confusion.to_dict(),
        }

    def describe(self, title: str) -> list[str]:
        lines = [titled(title, self.score.describe())]
        if self.uneven:
            mean = percent(self.confusion.macro_recall)
            lines.append(titled("  Balanced", f"{mean}  (the mean over classes of {self.uneven})"))
        return lines


@dataclass(frozen=True)
class Threshold:
    """What is reached where the `wanted` precision or recall was; None if that is out of reach."""

    of: str
    wanted: float
    threshold: float | None
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class OneAgainstRest:
    label: Any
    name: str
    roc_auc: float | None
    average_precision: float | None
    always_no: float
    thresholds: list[Threshold]


def one_against_rest(answers: Answers, choosing: Answers, label: Any) -> OneAgainstRest:
    """The thresholds are chosen on `choosing`, and measured on `answers`."""
    curves, chooser = curves_of(answers, label), curves_of(choosing, label)
    thresholds = []
    for measure, choose in (("precision", chooser.for_precision), ("recall", chooser.for_recall)):
        for wanted in _WANTED:
            chosen = choose(wanted)
            cut = chosen and curves.at(chooser.clear_of_scores(chosen.threshold))
            figures = (cut.threshold, cut.precision, cut.recall) if cut else (np.nan,) * 3
            thresholds.append(Threshold(measure, wanted, *plain(figures)))
    name = answers.class_names[column_of(answers, label)]
    areas = plain(curves.roc_auc), plain(curves.average_precision)
    return OneAgainstRest(label, name, *areas, curves.always_no, thresholds)


@dataclass(frozen=True)
class Subset:
    """Some images, and the accuracy on them if there are any."""

    images: int
    accuracy: float | None

    @classmethod
    def of(cls, right: np.ndarray) -> "Subset":
        return cls(len(right), float(right.mean()) if len(right) else None)


@dataclass(frozen=True)
class Surprise:
    """A test accuracy outside the estimate's interval. It is `clear` if it is beyond chance."""

    side: str
    clear: bool
    estimate_interval: tuple[float, float]

    @classmethod
    def of(
        cls, test: Score | TextScore, estimate: float, ends: tuple[float, float]
    ) -> "Surprise | None":
        if ends[0] <= test.accuracy <= ends[1]:
            return None
        above = test.accuracy > estimate
        # Newcombe's test of a difference, from the ends of the two intervals that face each other.
        margins = ends[above] - estimate, test.accuracy_interval[not above] - test.accuracy
        clear = abs(test.accuracy - estimate) > math.hypot(*margins)
        return cls("above" if above else "below", clear, ends)

    def finding(self, the: str = "The") -> Finding:
        ends = interval(self.estimate_interval)
        text = f"{the} test accuracy is {self.side} the estimate's interval ({ends})"
        if not self.clear:
            text += ", but by no more than chance in these test images can explain."
        elif self.side == "above":
            text += ": the test images are easier, or the model gained from the held-out ones."
        else:
            text += ", beyond chance: do not expect the estimate on images like these."
        return Finding("outside-estimate", text)
