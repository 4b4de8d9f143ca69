"""What a model's answers show: which classes it confuses, and which labels it doubts."""

from dataclasses import dataclass

import numpy as np

from glyphlab.data.tables.export import csv_text
from glyphlab.errors import GlyphlabError
from glyphlab.validation.answers import Answers
from glyphlab.validation.thresholds import ThresholdCurves, threshold_curves
from glyphlab.wording import listed

SURE = 0.9  # Above this probability of another answer, a label is strongly disputed.


def column_of(answers: Answers, label: object) -> int:
    """The place of a label, or of a class's display name, among the classes."""
    labels = [str(c) for c in answers.classes.tolist()]
    for names in (labels, answers.class_names):
        if str(label) in names:
            return names.index(str(label))
    raise GlyphlabError(f"There is no class {label}. The classes are {listed(labels, 12)}.")


def curves_of(answers: Answers, label: object) -> ThresholdCurves:
    """The class `label` against the rest."""
    column = column_of(answers, label)
    return threshold_curves(answers.truth == column, answers.probabilities[:, column])


@dataclass(frozen=True, eq=False)
class Suspects:
    """The images whose label the model disputes, the likeliest wrong label first.

    Attributes
    ----------
    rows : (n,) places in the data, from 0
    ids : (n,) the images' ids or file names, if they have any
    origins : each one's file and line, or its path
    labels, label_probability : (n,) as given, and how likely the model finds that
    suggested, suggested_probability : (n,) the model's answer
    places : (n,) places in the answers
    checked : how many labels were looked at
    """

    rows: np.ndarray
    ids: np.ndarray | None
    origins: list[str]
    labels: np.ndarray
    label_probability: np.ndarray
    suggested: np.ndarray
    suggested_probability: np.ndarray
    places: np.ndarray
    checked: int

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def confident(self) -> int:
        """How many the model is more than 90% sure about."""
        return int((self.suggested_probability > SURE).sum())

    def to_csv(self) -> str:
        """`image` counts from 1, as the ImageId of predictions does."""
        columns = {"image": self.rows + 1} | ({} if self.ids is None else {"id": self.ids})
        columns |= {
            "label": self.labels,
            "suggested": self.suggested,
            "label_probability": self.label_probability,
            "suggested_probability": self.suggested_probability,
            "origin": np.array(self.origins),
        }
        return csv_text(list(columns), list(columns.values()))


def suspect_labels(answers: Answers) -> Suspects:
    """Rank the wrongly answered images by how much likelier the answer is than the label."""
    predicted = answers.probabilities.argmax(axis=1)
    places = np.flatnonzero((predicted != answers.truth) & (answers.truth >= 0))
    given = answers.probabilities[places, answers.truth[places]]
    best = answers.probabilities[places, predicted[places]]
    order = np.argsort(given / best, kind="stable")
    places = places[order]
    rows, ids = answers.rows[places], answers.data.ids
    return Suspects(
        rows=rows,
        ids=None if ids is None else ids[rows],
        origins=list(map(answers.data.origin, rows)),
        labels=answers.classes[answers.truth[places]],
        label_probability=given[order],
        suggested=answers.classes[predicted[places]],
        suggested_probability=best[order],
        places=places,
        checked=len(answers.rows),
    )
