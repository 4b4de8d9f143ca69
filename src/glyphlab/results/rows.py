"""The results of training or scoring a row model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from glyphlab.data.rows import RowSet
from glyphlab.data.tables.export import csv_text
from glyphlab.formatting import interval, percent, titled
from glyphlab.model.rows import Alphabet, Calibration
from glyphlab.reading.results import Reading
from glyphlab.reading.scoring import TextScore, alignment, score_texts
from glyphlab.results.findings import Case, Finding, answered, disputes, singly, suspect_counts
from glyphlab.results.folders import SUSPECTS, TEST_SUSPECTS
from glyphlab.results.runs import Run
from glyphlab.results.scored import Surprise
from glyphlab.validation.mistakes import SURE
from glyphlab.wording import counted, listed

REVIEW_TARGETS = (0.99, 0.999)


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """A run's `validation` or `test`. `start` is the starting model's score on the same rows."""

    data: RowSet
    readings: list[Reading]
    groups: np.ndarray
    alphabet: Alphabet
    method: str | None = None
    start: TextScore | None = None

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        readings = [reading for part in parts for reading in part.readings]
        groups = np.concatenate([part.groups for part in parts])
        return cls(
            RowSet.joined([part.data for part in parts]), readings, groups, parts[0].alphabet
        )

    def rated(self, calibration: Calibration, threshold: float) -> Self:
        """For readings whose confidence was not yet calibrated."""
        readings = []
        for reading in self.readings:
            best = replace(reading.guesses[0], confidence=calibration(reading.confidence))
            if reading.status in ("ok", "unsure"):
                sure = best.confidence >= threshold
                reason = "" if sure else reading.reason or "hard to read"
                reading = replace(reading, status="ok" if sure else "unsure", reason=reason)
            readings.append(replace(reading, guesses=[best]))
        return replace(self, readings=readings)

    @cached_property
    def score(self) -> TextScore:
        return score_texts(self.readings, self.data.texts, self.alphabet.symbols, 1, self.groups)

    @cached_property
    def right(self) -> np.ndarray:
        return np.array(
            [r.text == text for r, text in zip(self.readings, self.data.texts, strict=True)]
        )

    @cached_property
    def confidence(self) -> np.ndarray:
        return np.array([reading.confidence for reading in self.readings])

    @cached_property
    def wrong(self) -> list[int]:
        """The places of the wrong readings, the most confident first."""
        return [
            at for at in np.argsort(-self.confidence, kind="stable").tolist() if not self.right[at]
        ]

    @property
    def disputed(self) -> list[int]:
        return [at for at in self.wrong if self.confidence[at] > SURE]

    def case(self, at: int) -> Case:
        reading = self.readings[at]
        return row_case(self.data, at, answered(reading.text or "nothing", reading.confidence))

    def wrong_csv(self) -> str:
        rows, read = self.data.take(np.array(self.wrong)), [self.readings[at] for at in self.wrong]
        columns: dict[str, Any] = {
            "id": rows.files,
            "label": rows.texts,
            "suggested": [reading.text for reading in read],
            "suggested_probability": self.confidence[self.wrong],
            "origin": rows.origins,
        }
        return csv_text(list(columns), list(columns.values()))

    def aligned(self, at: int) -> list[tuple[str, str]]:
        return alignment(*map(self.alphabet.split, (self.readings[at].text, self.data.texts[at])))

    def most_confused(self, count: int | None) -> list[tuple[str, str, int]]:
        """The commonest edits: the true symbol or none, the one read or none, and how often."""
        edits = Counter((b, a) for at in self.wrong for a, b in self.aligned(at) if a != b)
        return [(*pair, times) for pair, times in edits.most_common(count)]

    def to_review(self, wanted: float) -> int:
        """How many rows, the least sure first, must be checked for this share to be right."""
        allowed = int(round(len(self.right) * (1 - wanted), 9))
        if len(self.wrong) <= allowed:
            return 0
        return int((self.confidence <= self.confidence[self.wrong[allowed]]).sum())

    @property
    def helped(self) -> bool:
        return self.start is None or self.score.accuracy > self.start.accuracy

    def headline(self) -> dict[str, Any]:
        """What a model's manifest holds."""
        score = self.score
        return {
            "accuracy": score.accuracy,
            "accuracy_interval": score.accuracy_interval,
            "character_error_rate": score.character_error_rate,
            "images": score.pictures,
            "errors": len(self.wrong),
            "groups": len(np.unique(self.groups)),
            **({"method": self.method} if self.method else {}),
        }

    def to_dict(self) -> dict[str, Any]:
        keys, start = ("true", "predicted", "times"), self.start
        return self.headline() | {
            "ok": {"images": self.score.ok, "accuracy": self.score.ok_accuracy},
            "start": start
            and {"accuracy": start.accuracy, "character_error_rate": start.character_error_rate},
            "to_review": {str(wanted): self.to_review(wanted) for wanted in REVIEW_TARGETS},
            "most_confused": [dict(zip(keys, row, strict=True)) for row in self.most_confused(10)],
        }

    def describe(self, title: str) -> Iterator[str]:
        score = self.score
        counts = f"{len(self.wrong):,} wrong of {counted(score.pictures, 'row')}"
        ends = interval(score.accuracy_interval)
        yield titled(title, f"{percent(score.accuracy)}  (95% interval {ends}; {counts})")
        if self.start:
            yield titled("  Before training", f"{percent(self.start.accuracy)} of the same rows")
        yield titled("  Character errors", percent(score.character_error_rate))
        if score.ok:
            share = percent(score.ok / score.pictures, 0)
            yield titled(
                "  Status ok",
                f"{share} of the rows, of which {percent(score.ok_accuracy)} are right",
            )


@dataclass(frozen=True)
class RowTest:
    """`scored` is None if the model was trained on all the rows. `seen` has such rows."""

    source: str
    scored: ScoredRows | None
    seen: RowSet


_NOT_HELPED = (
    "Training has not helped: the starting model read these rows as well. If that is well enough, "
    "keep using it, with --pattern. Else train for longer, look for wrong labels, or add rows."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowRun(Run):
    validation: ScoredRows | None = None
    test: ScoredRows | None = None
    testing: RowTest | None = None

    @property
    def answers(self) -> ScoredRows | None:
        """The rows that the summary and the report are mainly about."""
        return self.test or self.validation

    @property
    def checked(self) -> dict[str, ScoredRows]:
        """The rows among which wrong labels are sought, by their file. Composed rows have none."""
        parts = filter(
            None, (self.validation if isinstance(self.data, RowSet) else None, self.test)
        )
        return dict(zip((SUSPECTS, TEST_SUSPECTS), parts, strict=False))

    @cached_property
    def files(self) -> dict[str, bytes]:
        tables = {name: found.wrong_csv() for name, found in self.checked.items() if found.wrong}
        return {name: table.encode(errors="backslashreplace") for name, table in tables.items()}

    def figures(self) -> dict[str, Any]:
        manifest = self.model.rows.file.manifest
        found = {"task": "rows", "recipe": manifest["recipe"], "alphabet": manifest["written"]}
        nothing = {"accuracy": None, "images": 0}
        if self.data is not None:
            found["data"] = {"source": self.data.source, **manifest["data"]}
            found["thresholds"] = manifest["thresholds"]
            found["validation"] = self.validation.to_dict() if self.validation else nothing
        if test := self.testing:
            facts = {"source": test.source, "seen_in_training": {"images": len(test.seen)}}
            found["test"] = facts | (self.test.to_dict() if self.test else nothing)
        for name, rows in self.checked.items():
            found |= suspect_counts(name, len(rows.data), len(rows.wrong), len(rows.disputed))
        return found

    def describe(self) -> Iterator[str]:
        if self.validation:
            yield from self.validation.describe("Validation accuracy")
        elif self.data is not None:
            yield "No validation accuracy: that needs at least two unrelated rows."
        if self.test:
            yield from self.test.describe("Test accuracy")
        elif self.testing:
            yield "No test accuracy: the model was trained on every one of these rows."

    def find(self) -> Iterator[Finding]:
        if self.validation and not self.validation.helped:
            yield Finding("no-gain", _NOT_HELPED)
        if self.test:
            yield from _unlike_training(self.test, self.validation)
        if self.testing and (seen := self.testing.seen):
            text = "Left out of the score as being in the training data:"
            cases = singly(row_case(seen, at) for at in range(len(seen)))
            yield Finding("leaked-images", f"{text} {counted(len(seen), 'test row')}.", cases)
        for found in self.checked.values():
            if sure := found.disputed:
                yield disputes(
                    list(map(found.case, sure)), len(found.data), of_test=found is self.test
                )


def row_case(rows: RowSet, at: int, remark: str = "") -> Case:
    return Case(rows.origins[at], rows.texts[at], remark, rows.pictures[at])


def _unlike_training(test: ScoredRows, held: ScoredRows | None) -> Iterator[Finding]:
    known = {" ", *"".join(test.alphabet.symbols), *test.alphabet.separator}
    strays = {at: new for at, text in enumerate(test.data.texts) if (new := set(text) - known)}
    if strays:
        text = (
            f"The model cannot write {listed(sorted(set().union(*strays.values())), 12)}, which "
            f"costs {counted(len(strays), 'test row')}. Train on such rows too, or correct them."
        )
        yield Finding("new-symbols", text, singly(row_case(test.data, at) for at in strays))
    if held and (rest := [at for at in range(len(test.data)) if at not in strays]):
        readings, texts = [test.readings[at] for at in rest], [test.data.texts[at] for at in rest]
        score = score_texts(readings, texts, test.alphabet.symbols, 1, test.groups[rest])
        if surprise := Surprise.of(score, held.score.accuracy, held.score.accuracy_interval):
            yield surprise.finding("Without those rows, the" if strays else "The")
