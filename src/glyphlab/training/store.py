"""The folder that finished fold jobs are kept in, and its size."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import platformdirs

from glyphlab.options import Option

MOST_BYTES = 2_000_000_000
SUFFIX = ".fold"
_ABANDONED_SECONDS = 3600


def cache_folder() -> Path:
    return Path(
        os.environ.get("GLYPHLAB_CACHE") or platformdirs.user_cache_path("glyphlab") / "folds"
    )


def cache_info(*, clear: Annotated[bool, Option("Remove them all.")] = False) -> dict[str, Any]:
    """Show or clear the finished jobs that let a run resume."""
    if clear:
        trim(0)
    sizes = [size for _, size, _ in _entries()]
    return {
        "folder": str(cache_folder()),
        "jobs": len(sizes),
        "bytes": sum(sizes),
        "most_bytes": MOST_BYTES,
    }


def _entries() -> list[tuple[float, int, Path]]:
    entries = []
    for path in cache_folder().glob(f"*{SUFFIX}"):
        with suppress(OSError):  # Another run may have removed it.
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    return entries


def trim(most_bytes: int) -> None:
    """Remove the jobs that were used longest ago, until the rest take less than this."""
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
