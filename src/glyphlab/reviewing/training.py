"""Training on the labels so far. `glyphlab train` does it, in a process that can be stopped."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glyphlab.data.sources import on_disk
from glyphlab.data.tables.export import write_csv
from glyphlab.data.tables.text import read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.results.folders import SUSPECTS, new_folder
from glyphlab.reviewing.proposers import Proposal

_SNAPSHOT = "reviewed.csv"
_TRAIN = sys.executable, "-P", "-m", "glyphlab", "train"  # -P: import nothing from this folder.


@dataclass(frozen=True)
class Outcome:
    """The accuracies of the starting model, if any, and of the new one, on `held_out` pictures."""

    folder: str
    held_out: int
    before: float | None
    after: float | None
    interval: tuple[float, float] | None

    @property
    def better(self) -> bool:
        return self.before is None or (self.after is not None and self.after > self.before)


class Training:
    """One run. `options` is given its folder; `finish`, that and its result.json.

    Attributes
    ----------
    doing : the last line that it printed
    error : why it failed
    """

    def __init__(
        self,
        pictures: Path,
        labels: Mapping[str, str],
        options: Callable[[Path], list[str]],
        finish: Callable[[Path, dict[str, Any]], Outcome],
    ) -> None:
        self.doing, self.error, self.began = "Starting", "", time.monotonic()
        self.outcome: Outcome | None = None
        self._process: subprocess.Popen[str] | None = None
        self._stopped, self._lock = False, threading.Lock()
        self._pictures, self._labels = pictures, labels
        self._options, self._finish = options, finish
        self._thread = threading.Thread(target=copy_context().run, args=(self._work,))
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _work(self) -> None:
        labels = self._labels
        try:
            with new_folder("train") as out:
                # The person goes on labelling meanwhile, and the run's command must repeat it.
                write_csv(out / _SNAPSHOT, ["file", "label"], [[*labels], [*labels.values()]])
                places = map(str, [self._pictures, "--labels", out / _SNAPSHOT, "--out", out])
                if self._run([*_TRAIN, *places, *self._options(out)]):
                    self.outcome = self._finish(out, json.loads((out / "result.json").read_bytes()))
                else:
                    self.error = "Training was stopped." if self._stopped else self.doing
                    (out / _SNAPSHOT).unlink()
        except GlyphlabError as error:
            self.error = str(error)

    def _run(self, command: list[str]) -> bool:
        with self._lock:
            if self._stopped:
                return False
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        with self._process as process:
            for line in process.stderr or ():
                self.doing = line.strip() or self.doing
        return process.returncode == 0

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process:
                self._process.terminate()
        self._thread.join()


def disputes_in(run: Path) -> dict[str, Proposal]:
    """What a run made of the pictures that it got wrong while they were held out.

    Its final model has learned their labels, right or wrong, and would dispute none.
    """
    if not (run / SUSPECTS).exists():
        return {}
    header, *rows = (cells for _, cells in read_rows(on_disk(run / SUSPECTS)))
    found = (dict(zip(header, cells, strict=False)) for cells in rows)
    return {
        row["id"]: Proposal(row["suggested"], float(row["suggested_probability"]), "ok")
        for row in found
        if "suggested_probability" in row  # A reading of several lines is no one row.
    }
