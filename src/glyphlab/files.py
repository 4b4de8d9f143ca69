"""Writing files: whole or not at all, and never over someone else's.

A table of answers cannot be told from a user's own by its content. So each output gets a receipt,
in a hidden file of its folder: its name, its kind and its checksum.
"""

import hashlib
import itertools
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from glyphlab.errors import GlyphlabError

StrPath = str | os.PathLike[str]
RECEIPTS = ".glyphlab-outputs"


def user_path(given: StrPath) -> Path:
    """`given` with its `~` filled in."""
    return Path(os.path.expanduser(given))  # noqa: PTH111  Path's own raises for an unknown user.


def exists(given: StrPath) -> bool:
    """Whether a name is taken by a file or folder. Path's own test raises for an over-long one."""
    return given != "" and os.path.exists(user_path(given))  # noqa: PTH110


def is_file(given: StrPath) -> bool:
    return exists(given) and user_path(given).is_file()


def page_stems(names: Iterable[str]) -> list[str]:
    """For each page, a distinct part of a file's name: `scans/a.pdf#2` gives `a-2`."""
    stems: dict[str, str] = {}
    for name in names:
        bare = re.sub(r"^.*[/\\]|\.\w+(?=(#\d+)?$)", "", name)
        stem = re.sub(r"[\s#.'<>:\"|?*\[\]\x00-\x1f]+", "-", bare)[-40:].strip("-") or "page"
        others = (f"{stem}({number})" for number in itertools.count(2))
        stem = next(one for one in itertools.chain([stem], others) if one.casefold() not in stems)
        stems[stem.casefold()] = stem
    return list(stems.values())


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, keeping its mode. On failure, what was there stays."""
    try:
        if path.exists() and not path.is_file():  # A pipe or /dev/stdout cannot be replaced.
            path.write_bytes(content)
        else:
            _check_writable(path)
            _replace(path.resolve(), content)
    except OSError as error:
        raise GlyphlabError(f"Cannot write {path}: {error.strerror}.") from error


def _check_writable(path: Path) -> None:
    """Renaming would replace a read-only file too."""
    if is_file(path) and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise GlyphlabError(f"{path} is read-only. Name another file, or make that one writable.")


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            with suppress(OSError):  # There is no such file yet, or its disk has no modes.
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_output(
    output: StrPath | None, kind: str, inputs: Iterable[object] = (), force: bool = False
) -> None:
    """Refuse to replace anything but an unchanged earlier output of this `kind`, unless forced.

    Call it before the work. `inputs` are the command's arguments; paths among them are protected.
    """
    if output is None or not is_file(path := user_path(output)):
        return
    _check_writable(path)
    if force or not path.stat().st_size:
        return
    given = [item for one in inputs for item in (one if isinstance(one, list) else [one])]
    paths = [user_path(item) for item in given if isinstance(item, str | os.PathLike)]
    if any(exists(other) and other.samefile(path) for other in paths):
        reason = "is one of the inputs"
    elif (found := output_kind(path)) == kind:
        return
    elif found == "edited":
        reason = "has been changed since glyphlab wrote it"
    else:
        reason = f"holds {found}, not {kind}" if found else "exists, and glyphlab did not write it"
    raise GlyphlabError(f"{output} {reason}. Name another file, or replace it with --force.")


def write_output(output: StrPath, content: bytes, kind: str, force: bool = False) -> None:
    """Write a file that the user named, with its receipt. `kind` is a plural, as "readings"."""
    check_output(output, kind, force=force)
    write_atomically(path := user_path(output), content)
    if (path := path.resolve()).is_file():
        receipts = _receipts(path.parent) | {path.name: [kind, hashlib.sha256(content).hexdigest()]}
        with suppress(GlyphlabError):  # Without a receipt, the file counts as the user's.
            write_atomically(path.with_name(RECEIPTS), json.dumps(receipts).encode())


def output_kind(path: Path) -> str | None:
    """The kind that `write_output` wrote there, "edited" if that has changed since, or None."""
    path = path.resolve()
    with suppress(OSError, KeyError, TypeError, ValueError):
        kind, checksum = _receipts(path.parent)[path.name]
        return kind if hashlib.sha256(path.read_bytes()).hexdigest() == checksum else "edited"
    return None


def outputs_in(folder: Path) -> set[str]:
    """The names of the files that are as `write_output` left them."""
    return {
        name for name in _receipts(folder) if output_kind(folder / name) not in (None, "edited")
    }


def _receipts(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / RECEIPTS).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
