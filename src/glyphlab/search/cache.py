"""Finished fold jobs on disk, by content. This is also how an interrupted run resumes."""

import hashlib
import io
import os
import time
import zipfile
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.search.jobs import FoldResult, Job

MOST_BYTES = 2_000_000_000
_SUFFIX = ".fold"
_LIBRARIES = ("lightgbm", "numba", "numpy", "onnxruntime", "scikit-learn", "scipy", "torch")
_ABANDONED_SECONDS = 3600


def cache_folder() -> Path:
    return Path(
        os.environ.get("GLYPHLAB_CACHE") or platformdirs.user_cache_path("glyphlab") / "folds"
    )


def cache_info(*, clear: bool = False) -> dict[str, Any]:
    """Where finished fold jobs are kept and how many there are, after removing all if `clear`."""
    if clear:
        _trim(0)
    sizes = [size for _, size, _ in _entries()]
    return {
        "folder": str(cache_folder()),
        "jobs": len(sizes),
        "bytes": sum(sizes),
        "most_bytes": MOST_BYTES,
    }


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

    def get(self, job: Job) -> list[FoldResult] | None:
        path = self._path(job)
        try:
            with path.open("rb") as file, np.load(file) as stored:
                scores, *numbers = (stored[field.name] for field in fields(FoldResult))
        except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)  # The longest unused go first.
        rows = zip(scores, *(column.tolist() for column in numbers), strict=True)
        return [FoldResult(*row) for row in rows]

    def put(self, job: Job, results: list[FoldResult]) -> None:
        content = io.BytesIO()
        columns: Any = {f.name: [getattr(r, f.name) for r in results] for f in fields(FoldResult)}
        np.savez(content, **columns)
        try:
            write_atomically(self._path(job), content.getvalue())
        except GlyphlabError as error:
            if not self._warned:
                progress.note(f"{error} The run goes on, but cannot be resumed from here.")
            self._warned = True
        self._room -= content.tell()
        if self._room < 0:
            self._room = MOST_BYTES // 20
            _trim(MOST_BYTES - self._room)

    def _path(self, job: Job) -> Path:
        name = digest(_code(), job.fold, repr((job.recipes, job.seed, job.device)))
        return cache_folder() / f"{name[:40]}{_SUFFIX}"


@cache
def _code() -> str:
    """A digest of the code behind a result, so that changed code never meets an old one."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    versions = (found.version for name in _LIBRARIES for found in distributions(name=name))
    return digest(*versions, *(np.fromfile(path, np.uint8) for path in sources))


def _entries() -> list[tuple[float, int, Path]]:
    entries = []
    for path in cache_folder().glob(f"*{_SUFFIX}"):
        with suppress(OSError):  # Another run may have removed it.
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    return entries


def _trim(most_bytes: int) -> None:
    for path in cache_folder().glob(".*.partial"):  # A kill in mid-write leaves one.
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
    kept = 0
    for _, size, path in sorted(_entries(), reverse=True):
        kept += size
        if kept >= most_bytes:
            with suppress(OSError):
                path.unlink()
