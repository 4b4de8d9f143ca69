"""What is known about a run's test images besides their answers, and what is amiss with them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from glyphlab.data.analysis.overlap import exact_twins
from glyphlab.data.dataset import Dataset
from glyphlab.formatting import percent
from glyphlab.results.findings import Case, Finding, pairs, singly
from glyphlab.results.scored import Scored, Subset, Surprise
from glyphlab.wording import counted, listed

_FLATTERING = 0.01  # Fewer near-copies than this share hardly move the accuracy.


@dataclass(frozen=True, eq=False)
class NearCopies:
    """`twins` has the row of each test image that is nearly a training image, and that one's."""

    twins: np.ndarray
    accuracy_without: float | None


@dataclass(frozen=True, eq=False)
class Testing:
    """`seen` has the rows of `data` that the model was trained on."""

    data: Dataset
    seen: np.ndarray
    seen_accuracy: float | None
    near_copies: NearCopies | None
    outside_estimate: Surprise | None

    @property
    def flattered(self) -> bool:
        near = 0 if self.near_copies is None else len(self.near_copies.twins)
        return near > _FLATTERING * (len(self.data) - len(self.seen))

    def to_dict(self) -> dict[str, Any]:
        seen = Subset(len(self.seen), self.seen_accuracy)
        found = {"source": self.data.source, "seen_in_training": asdict(seen)}
        if near := self.near_copies:
            rest = near.accuracy_without
            found["near_copies"] = {"images": len(near.twins), "accuracy_without": rest}
        if self.outside_estimate:
            found["outside_estimate"] = asdict(self.outside_estimate)
        return found

    def findings(self, test: Scored | None, training: Dataset | None) -> Iterator[Finding]:
        data, unknown = self.data, test is not None and bool((test.truth < 0).any())
        if test and unknown:
            yield _unknown_labels(test)
        if surprise := self.outside_estimate:
            yield surprise.finding("Without the new labels, the" if unknown else "The")
        if len(self.seen):
            twins = np.column_stack([self.seen, self.seen])
            if training is not None:
                twins = exact_twins(data.images[self.seen], training.images)
                twins[:, 0] = self.seen[twins[:, 0]]
            yield Finding(
                "leaked-images",
                f"Left out of the score as being in the training data: "
                f"{counted(len(self.seen), 'test image')}, {percent(self.seen_accuracy)} right.",
                pairs(data, twins, training),
            )
        if (near := self.near_copies) and len(near.twins):
            text = f"Near-copies of training images: {counted(len(near.twins), 'test image')}."
            if near.accuracy_without is not None:
                text += f" Without them, the accuracy is {percent(near.accuracy_without)}."
            yield Finding("nearly-leaked", text, pairs(data, near.twins, training))


def _unknown_labels(test: Scored) -> Finding:
    cases = [Case.of(test.data, row) for row in test.rows[test.truth < 0]]
    labels = listed(dict.fromkeys(case.label for case in cases), 8)
    text = (
        f"The training data lacks these labels of the test images: {labels}. That costs "
        f"{counted(len(cases), 'error')}, so train on them too, or correct them."
    )
    if known := len(test.rows) - len(cases):
        right = len(test.rows) - test.score.errors
        text += f" Without them, the accuracy is {percent(right / known)}."
    return Finding("new-labels", text, singly(cases))
