"""Finished fold jobs on disk, by content. This is also how an interrupted run resumes."""

import hashlib
import io
import os
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically

MOST_BYTES = 2_000_000_000
_SUFFIX = ".fold"
_ABANDONED_SECONDS = 3600
_LIBRARIES = ("lightgbm", "numba", "numpy", "onnxruntime", "scikit-learn", "scipy", "torch")


def digest(*parts: np.ndarray | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        array = np.ascontiguousarray(part)
        total.update(f"{array.dtype}{array.shape}".encode())
        total.update(array.view(np.uint8).data)
    return total.hexdigest()


class FoldCache:
    """A cache that cannot fail a run: what cannot be read or written is computed again."""

    def __init__(self) -> None:
        self._warned = False
        self._room = 0  # Bytes that may be written before the folder is measured again.

    def get(self, key: str) -> dict[str, np.ndarray] | None:
        path = _path(key)
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = dict(stored)
        except Exception:  # A damaged zip raises whatever its bytes happen to ask for.
            return None
        with suppress(OSError):
            os.utime(path)  # The longest unused go first.
        return arrays

    def put(self, key: str, arrays: dict[str, Any]) -> None:
        np.savez(content := io.BytesIO(), **arrays)
        try:
            write_atomically(_path(key), content.getvalue())
        except GlyphlabError as error:
            if not self._warned:
                progress.note(f"{error} The run goes on, but cannot be resumed from here.")
            self._warned = True
        self._room -= content.tell()
        if self._room < 0:
            self._room = MOST_BYTES // 20
            trim(MOST_BYTES - self._room)


def cache_folder() -> Path:
    return Path(
        os.environ.get("GLYPHLAB_CACHE") or platformdirs.user_cache_path("glyphlab") / "folds"
    )


def entries() -> list[tuple[float, int, Path]]:
    """Each job's last use, size and file."""
    found = []
    for path in cache_folder().glob(f"*{_SUFFIX}"):
        with suppress(OSError):  # Another run may have removed it.
            status = path.stat()
            found.append((status.st_mtime, status.st_size, path))
    return found


def trim(most_bytes: int) -> None:
    """Remove the jobs that were used longest ago, until the rest take less than this."""
    for path in cache_folder().glob(".*.partial"):  # A kill in mid-write leaves one.
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
    kept = 0
    for _, size, path in sorted(entries(), reverse=True):
        kept += size
        if kept >= most_bytes:
            with suppress(OSError):
                path.unlink()


def _path(key: str) -> Path:
    return cache_folder() / f"{digest(_code(), key)[:40]}{_SUFFIX}"


@cache
def _code() -> str:
    """A digest of the code behind a result, so that changed code never meets an old one."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    versions = (found.version for name in _LIBRARIES for found in distributions(name=name))
    return digest(*versions, *(np.fromfile(path, np.uint8) for path in sources))
