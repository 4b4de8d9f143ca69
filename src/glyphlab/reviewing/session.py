"""One review: what to show next, what was decided, and learning from that."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from glyphlab import cores
from glyphlab.data import names
from glyphlab.data.labels.folders import picture_splits
from glyphlab.data.tables.export import csv_text
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model, load_model
from glyphlab.reviewing.decisions import Decision, Decisions
from glyphlab.reviewing.folder import Folder
from glyphlab.reviewing.proposals import Proposals
from glyphlab.reviewing.proposers import Proposal, Proposer, class_labels, proposer_for
from glyphlab.reviewing.training import Outcome, Training, disputes_in

Kind = Literal["disputed", "unlabelled", "labelled"]  # In the order in which they are shown.
_KINDS = get_args(Kind)
_FEWEST_LABELS = 10


@dataclass(frozen=True)
class Picture:
    """A picture as the page shows it. `proposed` is the model's text."""

    file: str
    kind: Kind
    label: str | None
    proposed: str | None
    confidence: float
    status: str
    reason: str


@dataclass(frozen=True)
class Counts:
    """Of the pictures. `proposed` have been looked at so far, and `left` await a decision."""

    pictures: int
    proposed: int
    labelled: int
    disputed: int
    skipped: int
    unreadable: int
    left: int


@dataclass(frozen=True)
class Settings:
    """What `review` was asked for. `source` is the model as it was named; `seconds`, the budget."""

    source: Any = None
    pattern: str | None = None
    seconds: float | None = None


class Review:
    """Any thread may use it.

    Attributes
    ----------
    name : the model that proposes, if any
    training : the latest, if any
    """

    def __init__(self, folder: Folder, model: Model | None, settings: Settings) -> None:
        self.folder, self._settings = folder, settings
        self._decisions, self._starting = Decisions(folder), threading.Lock()
        self._jobs = max(1, cores.count() - 1)  # One core is left to the page.
        self._start = self._model = model
        self.name = str(settings.source) if model else None
        self.training: Training | None = None
        self.proposals = self._propose(self._model, {})

    def _propose(self, model: Model | None, known: Mapping[int, Proposal]) -> Proposals:
        """Labelled pictures first, for the disputes; shuffled, so that any part is a sample."""
        proposer = self._proposer(model)
        order = np.arange(len(self.folder.files))
        with self._decisions.current():
            later = ~self._labelled() | (self._decisions.states != "open")
        if model:
            order = np.random.default_rng(0).permutation(order)
            order = order[np.argsort(later[order], kind="stable")]
        with cores.limit(self._jobs):
            return Proposals(proposer, self.folder.pictures, order, known)

    def _proposer(self, model: Model | None) -> Proposer:
        return proposer_for(model, self.folder.rows, self._settings.pattern, self._used())

    def _used(self) -> set[str]:
        with self._decisions.current():
            return set(filter(None, self._decisions.labels))

    def _labelled(self) -> np.ndarray:
        return np.not_equal(self._decisions.labels, np.array(None))

    def _kinds(self, proposals: Proposals) -> np.ndarray:
        """(n,) places in `Kind`."""
        labelled, texts = self._labelled(), proposals.texts
        disputed = (
            labelled & np.not_equal(texts, np.array(None)) & (texts != self._decisions.labels)
        )
        return np.where(disputed, 0, 1 + labelled)

    def next(self, count: int, holding: Collection[int]) -> list[Picture]:
        """Up to `count` pictures besides those that the page is `holding`; of symbols, one screen.

        The surest disputes come first, and then the least sure pictures.
        """
        (proposals := self.proposals).wait_for_some()
        with self._decisions.current():
            waiting = proposals.usable & (self._decisions.states == "open")
            waiting[list(holding)] = False
            kinds, confidence = self._kinds(proposals), proposals.confidence
            rank = 3 * kinds + np.where(kinds == 0, -confidence, confidence)
            found = np.flatnonzero(waiting)
            found = found[np.argsort(rank[found], kind="stable")]
            if len(found) and not self.folder.rows:
                kind = kinds[found[0]]
                found = found[kinds[found] == kind]
                if kind:
                    groups = proposals.groups if kind == 1 else self._decisions.labels
                    first = found[0 if self._model else -1]  # Of look-alikes, the plainest first.
                    found = found[groups[found] == groups[first]]
            return self._shown(found[:count].tolist(), proposals, kinds)

    def _shown(self, places: list[int], proposals: Proposals, kinds: np.ndarray) -> list[Picture]:
        files, labels = self.folder.files, self._decisions.labels
        return [
            Picture(
                files[at], _KINDS[kinds[at]], labels[at], *(proposals.each[at] or Proposal())[:4]
            )
            for at in places
        ]

    def decide(self, decisions: Sequence[Decision]) -> list[Picture]:
        """Gives the pictures that were left alone, since their labels had changed elsewhere."""
        proposals = self.proposals
        with self._decisions.current():
            clashes = self._decisions.record(decisions)
            return self._shown(clashes, proposals, self._kinds(proposals)) if clashes else []

    def reopen_skipped(self) -> None:
        with self._decisions.current():
            labels, skipped = self._decisions.labels, self._decisions.states == "skipped"
            places = np.flatnonzero(skipped).tolist()
            self._decisions.record([Decision(at, labels[at], labels[at], "open") for at in places])

    def counts(self) -> Counts:
        proposals, total = self.proposals, len(self.folder.files)
        with self._decisions.current():
            states, kinds = self._decisions.states, self._kinds(proposals)
            waiting = states == "open"
            return Counts(
                pictures=total,
                proposed=proposals.done,
                labelled=int(np.sum(kinds != 1)),
                disputed=int(np.sum(waiting & (kinds == 0))),
                skipped=int(np.sum(states == "skipped")),
                unreadable=proposals.unreadable,
                left=int(np.sum(waiting)),
            )

    def classes(self) -> dict[str, str]:
        """The labels of single symbols that are known so far, with their display names."""
        if self.folder.rows:
            return {}
        known = {label: label for label in self._used()}
        for model in filter(None, (self._model, self._start)):
            known |= zip(class_labels(model, known), model.class_names, strict=True)
        return known

    def readings(self) -> str:
        """A CSV file: each picture's label if it has one, and otherwise the model's text."""
        (proposals := self.proposals).wait_for_all()
        with self._decisions.current():
            labels = self._decisions.labels.tolist()
        rows = []
        for file, label, own in zip(self.folder.files, labels, proposals.each, strict=True):
            if label is not None:
                rows.append((file, label, "", "", "", "yes"))
            else:
                text, confidence, status, reason, _ = own or Proposal()
                shown = "" if text is None else f"{confidence:.6g}"
                rows.append((file, text or "", shown, status, reason, "no"))
        header = "file", "text", "confidence", "status", "reason", "confirmed"
        return csv_text(header, list(zip(*rows, strict=True)))

    def train(self) -> None:
        """Every run starts from the first model: a later one has seen the held-out pictures."""
        with self._decisions.current():
            labels = {
                int(at): self._decisions.labels[at] for at in np.flatnonzero(self._labelled())
            }
        if len(labels) < _FEWEST_LABELS:
            raise GlyphlabError(f"Label at least {_FEWEST_LABELS} pictures first.")
        with self._starting:
            if not (self.training and self.training.running):
                by_file = {self.folder.files[at]: label for at, label in labels.items()}
                finish = partial(self._finish, labels)
                self.training = Training(self.folder.path, by_file, self._options, finish)

    def _options(self, out: Path) -> list[str]:
        options = ["--jobs", str(self._jobs)]
        if not self.folder.rows:
            return [*options, "--no-rows", "--check-labels"]
        options.append("--rows")
        if seconds := self._settings.seconds:
            options.append(f"--budget={seconds:g}s")
        if self._start and self._start.rows:
            if isinstance(source := self._settings.source, Model):
                self._start.save(source := out / "start.onnx")
            options.append(f"--from={source}")
        return options

    def _finish(self, labels: dict[int, str], run: Path, result: dict[str, Any]) -> Outcome:
        scores = result["validation"]
        before = None
        if self._start and self._start.rows and self.folder.rows:
            before = scores["start"]["accuracy"] if scores.get("start") else None
        elif self._start:
            before = self._first_accuracy(labels)
        after = scores["accuracy"], scores.get("accuracy_interval")
        outcome = Outcome(str(run), scores["images"], before, *after)
        if outcome.better:
            places = self.folder.places
            known = {places[file]: own for file, own in disputes_in(run).items() if file in places}
            self._model, self.name = load_model(run), str(run)
            self.proposals.stop()
            self.proposals = self._propose(self._model, known)
        return outcome

    def _first_accuracy(self, labels: dict[int, str]) -> float:
        """Of the first model, on the labelled pictures that cross-validation holds out in turn."""
        pictures = self.folder.pictures
        splits = picture_splits(pictures)
        places = names.by_split(labels, lambda at: splits[pictures[at]])[0]
        proposer = self._proposer(self._start)
        found = Proposals(proposer, pictures, np.array(places), {})
        found.wait_for_all()
        return float(np.mean([found.texts[at] == labels[at] for at in places if found.usable[at]]))

    def close(self) -> None:
        if self.training:
            self.training.stop()
        self.proposals.stop()
