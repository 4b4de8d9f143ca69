"""What a run found amiss: the one list that the terminal, the page and result.json all show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphlab.data.dataset import Dataset
from glyphlab.data.tables.export import csv_text
from glyphlab.formatting import sureness, titled
from glyphlab.results.folders import FINDINGS
from glyphlab.wording import counted

_IN_TERMINAL, _IN_JSON = 3, 20  # The sets of a finding that are shown, and the cases of a set.


@dataclass(frozen=True, eq=False, slots=True)
class Case:
    """An image with its path, or its file and line. A fault has only its `remark`."""

    origin: str = ""
    label: str = ""
    remark: str = ""
    image: np.ndarray | None = None

    @classmethod
    def of(cls, data: Dataset, row: int, remark: str = "") -> "Case":
        label = "" if data.labels is None else data.name_of(data.labels.item(row))
        return cls(data.origin(row), label, remark, data.images[row])

    def to_dict(self) -> dict[str, str]:
        return {"origin": self.origin, "label": self.label, "remark": self.remark}

    def __str__(self) -> str:
        about = ", ".join(filter(None, (self.label and f"label {self.label}", self.remark)))
        return f"{self.origin} ({about})" if self.origin and about else self.origin or about


Cases = Sequence[Case]


@dataclass(frozen=True, eq=False)
class Finding:
    """`sets` are the things that `text` counts: single cases, or those that belong together."""

    kind: str
    text: str
    sets: Sequence[Cases] = ()

    @property
    def title(self) -> str:
        return self.kind.replace("-", " ").capitalize()

    def to_dict(self) -> dict[str, Any]:
        some = self.sets[:_IN_JSON]
        return {
            "kind": self.kind,
            "text": self.text,
            "count": len(self.sets),
            "examples": [[case.to_dict() for case in cases[:_IN_JSON]] for cases in some],
            "file": FINDINGS if self.sets else None,
        }

    def describe(self) -> Iterator[str]:
        yield titled(self.title, self.text)
        for cases in self.sets[:_IN_TERMINAL]:
            rest = len(cases) - _IN_TERMINAL
            yield f"  {'; '.join(map(str, cases[:_IN_TERMINAL]))}" + f" and {rest:,} more" * (
                rest > 0
            )
        if len(self.sets) > _IN_TERMINAL:
            yield f"  and {len(self.sets) - _IN_TERMINAL:,} more, in {FINDINGS}"


def answered(answer: str, probability: float) -> str:
    return f"taken for {answer}, {sureness(probability)} sure"


def singly(cases: Iterable[Case]) -> list[Cases]:
    return [(case,) for case in cases]


def pairs(data: Dataset, places: np.ndarray, other: Dataset | None) -> list[Cases]:
    """Each (row of `data`, row of `other`) side by side. Without `other`, the first alone."""
    return [
        [Case.of(data, row), *([] if other is None else [Case.of(other, twin)])]
        for row, twin in places.tolist()
    ]


def faults(kind: str, text: str, messages: Sequence[str]) -> Iterator[Finding]:
    if messages:
        yield Finding(kind, text, singly(Case(remark=message) for message in messages))


def disputes(cases: Cases, checked: int, of_test: bool) -> Finding:
    labels = counted(len(cases), "test label" if of_test else "label")
    text = f"Check {labels} that the model strongly disputes, of {checked:,} checked."
    return Finding("suspect-test-labels" if of_test else "suspect-labels", text, singly(cases))


def suspect_counts(file: str, checked: int, disputed: int, confident: int) -> dict[str, Any]:
    """What result.json says of a file of suspects, under that file's name."""
    counts = {"checked": checked, "disputed": disputed, "confident": confident}
    key = file.removesuffix(".csv").replace("-", "_")
    return {key: counts | {"file": file if disputed else None}}


def verdict(findings: Sequence[Finding]) -> str:
    return f"{counted(len(findings), 'thing')} to look at" if findings else "nothing amiss"


def to_csv(findings: Sequence[Finding]) -> str:
    """A line for each case of each finding."""
    rows = [
        (number, finding.kind, place, case.origin, case.label, case.remark)
        for number, finding in enumerate(findings, 1)
        for place, cases in enumerate(finding.sets, 1)
        for case in cases
    ]
    header = ["finding", "kind", "set", "origin", "label", "remark"]
    return csv_text(header, list(zip(*rows, strict=True)))
