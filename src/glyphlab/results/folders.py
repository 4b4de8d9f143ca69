"""The folder that a run is saved in. One run has it at a time, and no finished run is replaced."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from glyphlab.errors import GlyphlabError

RUNS = Path("glyphlab-runs")
SUSPECTS, TEST_SUSPECTS = "suspect-labels.csv", "suspect-test-labels.csv"
FINDINGS, OUT_OF_FOLD = "findings.csv", "out-of-fold.npz"
_FILES = (
    *("model.onnx", "model.json", "predictions.csv", "report.html", "result.json"),
    *(SUSPECTS, TEST_SUSPECTS, FINDINGS, OUT_OF_FOLD),
)
_ADVICE = "Give another folder with --out"


@contextmanager
def new_folder(command: str) -> Iterator[Path]:
    """A folder under glyphlab-runs that no other run has. It is removed again if left empty."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{command}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    folder = next(RUNS / name for name in names if _make(RUNS / name))
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()
            RUNS.rmdir()


@contextmanager
def claimed(out: str | os.PathLike[str]) -> Iterator[Path]:
    """Hold `out` against other runs. The system drops the lock of a run that is killed."""
    from filelock import FileLock, Timeout  # Commands without a folder do not wait for it.

    folder = Path(out).expanduser()
    lock = folder / ".glyphlab.lock"
    with ExitStack() as undo:
        if _make(folder):
            undo.callback(_tidy, folder)
        try:
            undo.enter_context(FileLock(lock, timeout=0))
        except Timeout as error:
            raise GlyphlabError(f"Another run is at work in {folder}. {_ADVICE}.") from error
        except OSError as error:
            raise GlyphlabError(f"Cannot write in {out}: {error.strerror}. {_ADVICE}.") from error
        undo.callback(_tidy, lock)
        if any((folder / name).exists() for name in _FILES):
            raise GlyphlabError(
                f"{folder} holds an earlier run, which is never overwritten. {_ADVICE}, or delete "
                "that one."
            )
        yield folder


def checkpoint_path(folder: Path) -> Path:
    """A name in a claimed folder that no interrupted run has left its model under."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"model-so-far{ending}.onnx" for ending in endings)
    return next(path for path in paths if not path.exists())


def _make(folder: Path) -> bool:
    """Whether this call made it."""
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        if os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises without permission)
            return False
        reason = f"Cannot make the folder {folder}: {error.strerror}"
        raise GlyphlabError(f"{reason}. {_ADVICE}.") from error
    return True


def _tidy(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
