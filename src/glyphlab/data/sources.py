"""Files on disk or in a zip, packed or not, opened alike and within limits."""

from __future__ import annotations

import io
import os
import re
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO, Any

from glyphlab.data.names import split_of
from glyphlab.errors import GlyphlabError
from glyphlab.files import RECEIPTS, is_file, outputs_in, user_path
from glyphlab.wording import natural

MAX_UNPACKED = 4 * 2**30  # Bytes that a packed file, a zip or a set of pictures, may become.
MAX_RATIO = 300  # Real images pack to a fifth, or as long decimals to a hundredth.
_ANY_RATIO_BELOW = 64 * 2**20

SUFFIXES = {
    "idx": ("ubyte", ".idx", ".idx1", ".idx3"),
    "npz": (".npz",),
    "npy": (".npy",),
    "parquet": (".parquet",),
    "table": (".csv", ".tsv"),
    "text": (".txt",),
    "json": (".json", ".jsonl"),
    "zip": (".zip", ".tm"),
    "picture": (
        *(".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
        *(".pgm", ".pbm", ".ppm", ".heic", ".heif", ".avif"),
    ),
    "pdf": (".pdf",),
}
_SIGNATURES = {
    "zip": (b"PK\x03\x04", b"PK\x05\x06"),
    "npy": (b"\x93NUMPY",),
    "parquet": (b"PAR1",),
    "idx": tuple(bytes([0, 0, code]) for code in (8, 9, 11, 12, 13, 14)),
    "picture": (b"\x89PNG", b"\xff\xd8\xff", b"%PDF"),
    "pickle": tuple(bytes([0x80, protocol]) for protocol in range(2, 6)),
}


# Besides other programs' files, those of a run and the pictures of --show: they are never data.
_CLUTTER = re.compile(
    r"\..*|__macosx|thumbs\.db|desktop\.ini|"
    r"glyphlab-runs|(predictions|suspect-(test-)?labels|findings)\.csv|out-of-fold\.npz|"
    r".*\.seen\.png",
    re.IGNORECASE,
)


def check_unpacked(name: str, unpacked: int, packed: int | None = None) -> None:
    """Refuse what is too large once unpacked, or packed more tightly than images can be."""
    if unpacked > MAX_UNPACKED:
        limit = f"{MAX_UNPACKED / 2**30:g} GiB"
    elif packed is not None and unpacked > _ANY_RATIO_BELOW + MAX_RATIO * packed:
        limit = f"{MAX_RATIO} times its packed size"
    else:
        return
    raise GlyphlabError(
        f"{name} unpacks to more than the limit of {limit}. If it does hold images, "
        "unpack it first, or divide it into several files."
    )


class _Metered(io.RawIOBase):
    """An unpacking stream that stops at the limits. Gzip does not say its size beforehand."""

    def __init__(self, name: str, unpacked: Any, packed: IO[bytes]) -> None:
        self._name, self._unpacked, self._packed = name, unpacked, packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._unpacked.readinto(memoryview(buffer)[: 2**20])
        check_unpacked(self._name, self._unpacked.tell(), self._packed.tell())
        return count


@dataclass(frozen=True, eq=False)
class File:
    """`name` is for messages; `parts` is the path inside the folder or zip that was given.

    `path` is where a folder's file lies on disk.
    """

    name: str
    parts: tuple[str, ...]
    open_raw: Callable[[], IO[bytes]]
    path: str | None = None

    @property
    def base(self) -> str:
        """The file's own name, without a packer's suffix."""
        name = self.parts[-1]
        return name.rpartition(".")[0] if name.lower().endswith((".gz", ".bz2")) else name

    @property
    def id(self) -> str:
        return "/".join(self.parts).encode(errors="backslashreplace").decode()

    @property
    def split(self) -> str | None:
        return split_of(*self.parts)

    @cached_property
    def named_kind(self) -> str | None:
        """The format by the name alone, which is all that is known of most files in a folder."""
        base = self.base.lower()
        return _kind_by_ending(base[max(base.rfind("."), 0) :])

    def kind(self) -> str:
        """The format by the first bytes. What has no signature is taken for a table."""
        if self.named_kind == "picture":
            return "picture"
        with self.open() as stream:
            start = stream.read(512)
        for kind, signatures in _SIGNATURES.items():
            if start.startswith(signatures):
                return kind
        if not start:
            raise GlyphlabError(f"{self.name} is empty.")
        if start.lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml")):
            raise GlyphlabError(f"{self.name} holds a web page, not data. Download it again.")
        return "table"

    def start(self, count: int) -> bytes:
        """Up to `count` bytes as they are stored. If they cannot be read, `open` says why."""
        try:
            with self.open_raw() if self.path is None else io.FileIO(self.path) as raw:
                return raw.read(count)
        except Exception:
            return b""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked. A failure to read it inside the block is a GlyphlabError."""
        with _explained(self.name), self.open_raw() as raw:
            start = raw.read(4)
            raw.seek(0)
            if start.startswith(b"\x1f\x8b"):
                import gzip

                yield io.BufferedReader(_Metered(self.name, gzip.open(raw), raw))  # noqa: SIM115
            elif start.startswith(b"BZh") and start[3:].isdigit():
                import bz2

                yield io.BufferedReader(_Metered(self.name, bz2.open(raw), raw))  # noqa: SIM115
            else:
                yield raw


@lru_cache(256)
def _kind_by_ending(ending: str) -> str | None:
    return next((kind for kind, ends in SUFFIXES.items() if ending.endswith(ends)), None)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn a failure to read the file `name` into a GlyphlabError."""
    try:
        yield
    except Exception as error:
        from zipfile import BadZipFile

        if not isinstance(error, OSError | EOFError | UnicodeError | zlib.error | BadZipFile):
            raise
        reason = getattr(error, "strerror", None)
        reason = reason or f"it is damaged or cut short ({error}). Copy or download it again"
        raise GlyphlabError(f"Cannot read {name}: {reason}.") from error


def read_ahead(files: Iterable[File], count: int) -> None:
    """Ask for the starts of many files at once. A disk is several times as slow one at a time."""
    if hasattr(os, "posix_fadvise"):
        for path in filter(None, (file.path for file in files)):
            with suppress(OSError), io.FileIO(path) as raw:
                os.posix_fadvise(raw.fileno(), 0, count, os.POSIX_FADV_WILLNEED)


def _opener(path: str | Path) -> Callable[[], IO[bytes]]:
    return lambda: open(path, "rb")  # noqa: PTH123


def on_disk(given: str | os.PathLike[str]) -> File:
    """The file at a path. A pipe is read at once, since readers start again at the top."""
    path = user_path(given)
    if is_file(path):
        return File(str(path), (path.name,), _opener(path))
    content = bytearray()
    with _explained(str(path)), path.open("rb") as pipe:
        while piece := pipe.read(2**20):
            content += piece
            check_unpacked(str(path), len(content))
    return File(str(path), (path.name,), partial(io.BytesIO, bytes(content)))


def in_folder(root: Path) -> tuple[list[File], list[str]]:
    """The user's files below `root` in natural order, and the names that were passed over."""
    files, skipped, seen = [], set(), set()
    waiting: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while waiting:  # os.walk recurses, and so fails on deep trees.
        folder, above = waiting.pop(0)
        with _explained(str(folder)):
            status, entries = folder.stat(), {entry.name: entry for entry in os.scandir(folder)}
        if (identity := (status.st_dev, status.st_ino or folder)) in seen:  # A link led back up.
            continue
        seen.add(identity)
        outputs = outputs_in(folder) if entries.pop(RECEIPTS, None) else ()
        start = str(folder / "_")[:-1]
        for name, entry in sorted(entries.items()):
            # In a large folder, a Path and a stat for each file would take most of the time.
            path, parts = start + name, (*above, name)
            plain = entry.is_file(follow_symlinks=False)
            if _CLUTTER.fullmatch(name):
                skipped.add(name)
            elif not plain and os.path.isdir(path):  # noqa: PTH112  Path's raises for a loop.
                waiting.append((folder / name, parts))
            elif (plain or os.path.isfile(path)) and name not in outputs:  # noqa: PTH113
                files.append(File(path, parts, _opener(path), path))
            else:  # A model's answers, a link whose target is gone, or a pipe.
                skipped.add("/".join(parts))
    return _in_order(files), sorted(skipped)


def in_zip(file: File) -> tuple[list[File], list[str]]:
    """Like `in_folder`. Nothing is extracted: the zip stays open while any of its files is held."""
    import zipfile

    def open_member(name: str, member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(member)
        except RuntimeError as error:
            raise GlyphlabError(
                f"{name} has a password, or is packed by an unusual method. Unpack the zip first."
            ) from error

    with _explained(file.name):
        weakref.finalize(open_member, (stream := file.open_raw()).close)
        try:
            archive = zipfile.ZipFile(stream)
        except (ValueError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error
        # zipfile never gives more of a member than the size that is declared here.
        check_unpacked(file.name, sum(m.file_size for m in archive.infolist()), stream.seek(0, 2))
        files, skipped = [], set()
        for member in archive.infolist():
            parts = tuple(p for p in member.filename.replace("\\", "/").split("/") if p != ".")
            if clutter := next(filter(_CLUTTER.fullmatch, parts), None):
                skipped.add(clutter)
            elif parts and parts[-1]:
                name = "/".join((file.name, *parts))
                files.append(File(name, parts, partial(open_member, name, member)))
    return _in_order(files), sorted(skipped)


def files_in(path: Path) -> list[File]:
    """The files of a folder, or of what is named as a zip. Anything else has none."""
    if path.is_dir():
        return in_folder(path)[0]
    return in_zip(on_disk(path))[0] if is_zip(path) else []


def is_zip(path: Path) -> bool:
    return (
        path.suffix.lower() in SUFFIXES["zip"] and path.is_file() and on_disk(path).kind() == "zip"
    )


def _in_order(files: list[File]) -> list[File]:
    return sorted(files, key=lambda file: natural("\0".join(file.parts)))
