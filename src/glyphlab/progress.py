"""Notes and progress on stderr. Both are silent outside a `shown()` block."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

_LOG_EVERY = 10.0  # Seconds between lines when stderr is not a terminal.
_BAR_AFTER = 0.3  # Short work gets no bar, and does not pay for importing Rich.


def printable(text: object) -> str:
    """`text` with control characters spelled out, so that a label cannot drive the terminal."""
    if (whole := str(text)).isprintable():
        return whole
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in whole)


class Task:
    """Work of `total` units, or 0 if unknown. Advance it from the thread that opened it."""

    def __init__(self, title: str, total: int, visible: bool) -> None:
        self._title, self._total, self._visible = title, total, visible
        self._done = 0
        self._since = time.monotonic()
        self._bar: Any = None

    def advance(self, units: int = 1, detail: str = "") -> None:
        """Count `units` as done. `detail` is shown beside the bar."""
        self._done += units
        if not self._visible:
            return
        waited = time.monotonic() - self._since
        if sys.stderr.isatty():
            if waited > _BAR_AFTER:
                self._draw(detail)
        elif waited > _LOG_EVERY:
            self._since = time.monotonic()
            share = f"{self._done / self._total:.0%}" if self._total else f"{self._done:,}"
            note(f"  {self._title}: {share} {detail}".rstrip())

    def _draw(self, detail: str) -> None:
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.TextColumn("  {task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("{task.fields[detail]}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(printable(self._title), total=self._total or None, detail="")
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self._done, detail=detail)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


_shown: ContextVar[bool] = ContextVar("shown", default=False)
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


@contextmanager
def _setting(flag: ContextVar[bool], value: bool) -> Iterator[None]:
    token = flag.set(value)
    try:
        yield
    finally:
        flag.reset(token)


def shown(on: bool = True) -> AbstractContextManager[None]:
    """Show notes and progress inside the block."""
    return _setting(_shown, on)


def note(*texts: str) -> None:
    """Tell the user what is happening, or what was decided."""
    if _shown.get():
        for text in texts:
            print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def task(title: str, total: int) -> Iterator[Task]:
    """Report on long work. Of nested tasks, only the outermost is shown."""
    current = Task(title, total, visible=_shown.get() and not _inside_task.get())
    try:
        with _setting(_inside_task, True):
            yield current
    finally:
        current.close()
