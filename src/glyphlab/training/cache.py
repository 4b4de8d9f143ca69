"""Finished fold jobs on disk, by content. This is also how an interrupted run resumes."""

import hashlib
import io
import os
import zipfile
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.training import store
from glyphlab.training.jobs import FoldResult, Job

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
            self._room = store.MOST_BYTES // 20
            store.trim(store.MOST_BYTES - self._room)

    def _path(self, job: Job) -> Path:
        name = digest(_code(), job.fold, repr((job.recipes, job.seed, job.device)))
        return store.cache_folder() / f"{name[:40]}{store.SUFFIX}"


@cache
def _code() -> str:
    """A digest of the code behind a result, so that changed code never meets an old one."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    versions = (found.version for name in _LIBRARIES for found in distributions(name=name))
    return digest(*versions, *(np.fromfile(path, np.uint8) for path in sources))
