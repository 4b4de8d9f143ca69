"""What a page is made from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.validation.answers import Answers


@dataclass(frozen=True, eq=False)
class Context:
    """The parts of a run, under the names that `Run` gives them.

    Attributes
    ----------
    call : the shell command or the Python code that made the run
    other : the second set of images of `inspect`
    probabilities : the model's answers for `unlabelled`
    changed : an example image for each row of `result["robustness"]`
    """

    result: dict[str, Any]
    call: str = ""
    data: Dataset | None = None
    other: Dataset | None = None
    estimator: Any = None
    validation: Answers | None = None
    test: Answers | None = None
    candidates: dict[str, Answers] = field(default_factory=dict)
    unlabelled: Dataset | None = None
    probabilities: np.ndarray | None = None
    changed: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def part(self) -> str:
        """Which images the page is mainly about: "test" if there are any, else "validation"."""
        return "test" if self.test else "validation"

    @property
    def answers(self) -> Answers | None:
        return self.test or self.validation

    @property
    def some_labels_unchecked(self) -> bool:
        """Whether --check-labels would search many more of the training labels."""
        held = self.validation
        return held is not None and len(held.rows) < 0.9 * len(held.data)

    @property
    def score(self) -> dict[str, Any]:
        """A leaderboard's accuracy is over all repeats, whereas `validation` holds the first."""
        best = self.result.get("leaderboard", [{}])[0]
        ranked = {key: best[key] for key in ("accuracy", "accuracy_interval") if key in best}
        return self.result[self.part] | ranked
