"""What a person has said about each picture, as it is on disk.

The labels are in labels.csv. A hidden journal beside it says which of them were confirmed in a
review and which pictures were skipped, so that neither is asked about again.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from filelock import FileLock

from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.reviewing.folder import EMPTY_LIST, LIST, Folder
from glyphlab.reviewing.label_file import LabelFile

State = Literal["open", "confirmed", "skipped"]
_JOURNAL = ".glyphlab-review"


@dataclass(frozen=True)
class Decision:
    """The picture `at` is to have `label`, where the person saw that it had the label `was`."""

    at: int
    was: str | None
    label: str | None
    state: State


class Decisions:
    """Use it inside `current()`, which also follows what other programs write.

    Attributes
    ----------
    labels : (n,) each picture's label, or None
    states : (n,) each one's `State`
    """

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._list, self._journal = folder.path / LIST, folder.path / _JOURNAL
        self._threads, self._programs = threading.Lock(), FileLock(f"{self._journal}.lock")
        self._loaded: object = None

    @contextmanager
    def current(self) -> Iterator[None]:
        """Keeps out other threads, and other reviews of this folder."""
        try:
            with self._threads, self._programs:
                if (stamp := self._stamp()) != self._loaded:
                    self._load()
                    self._loaded = stamp
                yield
        except OSError as error:
            raise GlyphlabError(f"Cannot keep labels in {self._list}: {error.strerror}.") from error

    def _stamp(self) -> object:
        found = [path.stat() for path in (self._list, self._journal) if path.exists()]
        return [(status.st_ino, status.st_mtime_ns, status.st_size) for status in found]

    def _load(self) -> None:
        files = self._folder.files
        content = self._list.read_bytes() if self._list.exists() else b""
        content = content if content.strip() else self._folder.first_list
        self._file = LabelFile(content, str(self._list), files)
        self.labels, self.states = np.full(len(files), None), np.full(len(files), "open", object)
        for at, cell in self._file.labels.items():
            self.labels[at] = cell or None  # An empty cell is yet to be filled in.
        for at, (label, state) in self._last_entries().items():
            if state == "confirmed" and self._file.labels.get(at) == label:
                self.labels[at], self.states[at] = label, state
            elif state == "skipped":
                self.states[at] = state

    def _last_entries(self) -> dict[int, tuple[str | None, str]]:
        entries = {}
        for line in self._journal.read_bytes().splitlines() if self._journal.exists() else ():
            with suppress(ValueError, TypeError, KeyError):  # Cut short, or its picture is gone.
                file, label, state = json.loads(line)
                entries[self._folder.places[file]] = label, state
        return entries

    def record(self, decisions: Sequence[Decision]) -> list[int]:
        """Gives the pictures that were left alone, since their labels had changed elsewhere."""
        clashes = [d.at for d in decisions if self.labels[d.at] not in (d.was, d.label)]
        taken = [decision for decision in decisions if decision.at not in clashes]
        self._loaded = None  # Should writing fail, the disk is read again.
        if changes := {d.at: d.label for d in taken if d.label != self.labels[d.at]}:
            self._file.change(changes)
        if changes or (any(d.state == "confirmed" for d in taken) and not self._list.exists()):
            self._write(self._file.content())
        with self._journal.open("a") as journal:
            for d in taken:
                journal.write("\n" + json.dumps([self._folder.files[d.at], d.label, d.state]))
                self.labels[d.at], self.states[d.at] = d.label, d.state
        self._loaded = self._stamp()
        return clashes

    def _write(self, content: bytes) -> None:
        write_atomically(self._list, content)
        if content == EMPTY_LIST:  # Other commands refuse a list that names none of the pictures.
            self._list.unlink()
