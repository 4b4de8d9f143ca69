"""A model's proposals for a whole folder, made while the person already works."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextvars import copy_context

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.sources import File
from glyphlab.reviewing.proposers import UNREADABLE, Proposal, Proposer

_PATIENCE = 0.3  # Seconds, so that the first screen is chosen from more than one picture.


class Proposals:
    """The pictures are taken in `order`. `known` are proposals that take the proposer's place.

    Attributes
    ----------
    each : each picture's `Proposal`, or None as yet
    texts, confidence, groups : (n,) their fields
    usable : (n,) whether a picture has been taken, and could be opened
    done, unreadable : how many have been taken, and how many of those could not be opened
    failure : what ended the work early, if anything
    """

    def __init__(
        self,
        proposer: Proposer,
        pictures: Sequence[File],
        order: np.ndarray,
        known: Mapping[int, Proposal],
    ) -> None:
        count = len(pictures)
        self.each: list[Proposal | None] = [None] * count
        self.texts, self.groups = np.full(count, None), np.full(count, None)
        self.confidence, self.usable = np.zeros(count), np.zeros(count, bool)
        self.done, self.unreadable, self.failure = 0, 0, ""
        self._proposer, self._pictures, self._known = proposer, pictures, known
        self._began, self._some, self._stop = time.monotonic(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=copy_context().run, args=(self._work, order))
        self._thread.start()

    def _work(self, order: np.ndarray) -> None:
        parts = [order[part].tolist() for part in self._proposer.parts(len(order))]
        try:
            with progress.shown(False), cores.limit(None):
                for part, found in zip(parts, cores.thread_map(self._propose, parts), strict=True):
                    for at, proposal in zip(part, found, strict=True):
                        self._keep(at, self._known.get(at, proposal))
                    self._some.set()
                    if self._stop.is_set():
                        return
        except Exception as error:
            self.failure = f"Proposing labels failed: {error}"
            raise
        finally:
            self._some.set()

    def _propose(self, part: list[int]) -> list[Proposal]:
        return self._proposer.propose([self._pictures[at] for at in part])

    def _keep(self, at: int, proposal: Proposal) -> None:
        new = self.each[at] is None
        self.each[at], self.groups[at] = proposal, proposal.group
        self.texts[at], self.confidence[at] = proposal.text, proposal.confidence
        self.usable[at] = proposal.status != UNREADABLE
        self.unreadable += new and proposal.status == UNREADABLE
        self.done += new

    def wait_for_some(self) -> None:
        self._some.wait()
        self._thread.join(max(self._began + _PATIENCE - time.monotonic(), 0))

    def wait_for_all(self) -> None:
        self._thread.join()

    def stop(self) -> None:
        self._stop.set()
