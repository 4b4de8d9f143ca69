"""What every run needs while it is made: its folder, threads, clock, notes and checkpoint."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from glyphlab import cores, progress, provenance
from glyphlab.results.folders import checkpoint_path, claimed
from glyphlab.results.runs import Run

R = TypeVar("R", bound=Run)
_WORTH_KEEPING = 10.0  # Seconds of work.


class Session:
    def __init__(self, command: str, folder: Path | None, report: bool) -> None:
        self._command, self._folder, self._report = command, folder, report
        self._checkpoint = folder and checkpoint_path(folder)
        self._start = time.perf_counter()
        self._notes: list[str] = []

    def elapsed(self) -> float:
        return time.perf_counter() - self._start

    def note(self, *texts: str) -> None:
        """Tell the user, and keep it for the result."""
        progress.note(*texts)
        self.keep(*texts)

    def keep(self, *texts: str) -> None:
        self._notes.extend(texts)

    def checkpoint(self, model: Any, always: bool = False) -> None:
        """Save a model that took long, in case the run does not reach its end."""
        if self._checkpoint and (always or self.elapsed() > _WORTH_KEEPING):
            if not self._checkpoint.exists():
                progress.note(f"Until the run ends, its latest model is in {self._checkpoint}")
            model.save(self._checkpoint)

    def finish(self, run: R, draw: Callable[[R], str]) -> R:
        """`run` with its provenance, saved if there is a folder. `draw` makes its report."""
        run = replace(
            run,
            command=self._command,
            call=provenance.current(),
            notes=tuple(self._notes),
            seconds=round(self.elapsed(), 3),
            with_report=self._report,
            draw=draw,
        )
        if self._folder and self._checkpoint:
            run.write(self._folder)
            self._checkpoint.unlink(missing_ok=True)
        return run


@contextmanager
def running(
    command: str, out: str | os.PathLike[str] | None, report: bool, jobs: int | None, verbose: bool
) -> Iterator[Session]:
    """The folder is claimed first, so that a bad one is found before the work is done."""
    place = nullcontext() if out is None else claimed(out)
    with place as folder, progress.shown(verbose), cores.limit(jobs):
        yield Session(command, folder, report)
