"""Writing files so that a reader never sees half of one."""

import os
import secrets
from pathlib import Path

from glyphlab.errors import GlyphlabError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. On failure, what was there stays."""
    try:
        if path.exists() and not path.is_file():  # A pipe or /dev/stdout cannot be replaced.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise GlyphlabError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
