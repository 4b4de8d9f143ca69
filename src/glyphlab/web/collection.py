"""Corrections: single symbols in class folders, and rows beside their texts."""

import hashlib
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from glyphlab.data import names
from glyphlab.data.labels.exports import NO_CLASS
from glyphlab.data.sources import in_folder, on_disk
from glyphlab.data.tables.export import write_csv
from glyphlab.data.tables.text import read_rows
from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically
from glyphlab.imaging.encode import encoded
from glyphlab.web.site import CannotStore

MOST_CORRECTIONS = 10_000

_ID = re.compile(r"[0-9a-f]{16}")
_PORTABLE = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9+-]([\w +-]{0,60}\w)?", re.I | re.A
)


class Collection:
    """A folder that `glyphlab train` can read. No part of a path in it comes from a request.

    A picture is named by a digest of its pixels, so correcting it again moves it. If some label
    cannot be a folder's name, a labels.csv gives the labels. A row is ID.png with ID.gt.txt,
    outside the class folders, so that no classifier takes its text for a class.
    """

    def __init__(self, root: Path, labels: Sequence[str]) -> None:
        self._root, self._lock = root.expanduser().resolve(), threading.Lock()
        self._folders = _folder_names(labels)
        self._listed = any(label != folder for label, folder in self._folders.items())
        self._list = self._root / "labels.csv"
        with self._writing():
            self._root.mkdir(parents=True, exist_ok=True)
        # Training goes by such a list, and would leave out the pictures that it lacks.
        if self._list.exists() and not (self._listed and self._list_is_own()):
            raise GlyphlabError(f"{root} holds the labels.csv of other data. Choose a new folder.")
        if self._listed and (other := next(self._other_pictures(), None)):
            raise GlyphlabError(
                f"{root} holds other pictures, such as {other}. These labels need a labels.csv "
                "there, which would hide those from training. Choose a new folder."
            )

    def __len__(self) -> int:
        rows = (path for path in self._root.glob("*.png") if _ID.fullmatch(path.stem))
        return sum(1 for _ in chain(self._pictures(), rows))

    def add(self, image: np.ndarray, label: str, is_row: bool) -> tuple[str, str]:
        """Save a row, or an image of one of the labels. Gives its id and its path in the folder."""
        key = hashlib.sha256(image.tobytes()).hexdigest()[:16]
        path = self._inside(self._root / ("" if is_row else self._folders[label]) / f"{key}.png")
        with self._writing():
            earlier = self._copies(key)
            if not earlier and len(self) >= MOST_CORRECTIONS:
                raise CannotStore(
                    f"The folder holds {MOST_CORRECTIONS:,} corrections, which is the limit. "
                    "Collect into a new one."
                )
            if is_row:
                write_atomically(self._inside(path.with_suffix(".gt.txt")), f"{label}\n".encode())
            write_atomically(path, encoded(image))
            # With a link from one class folder to another, two paths may be the same file.
            self._drop([other for other in earlier if not other.samefile(path)])
        return key, path.relative_to(self._root).as_posix()

    def remove(self, key: str) -> bool:
        """Whether there was such a correction."""
        with self._writing():
            if copies := self._copies(key) if _ID.fullmatch(key) else []:
                self._drop(copies)
        return bool(copies)

    def _copies(self, key: str) -> list[Path]:
        paths = (self._root / folder / f"{key}.png" for folder in ("", *self._folders.values()))
        return [self._inside(path) for path in paths if path.exists()]

    def _drop(self, paths: list[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
            path.with_suffix(".gt.txt").unlink(missing_ok=True)
        if self._listed:
            rows = sorted(self._pictures())
            columns = [file for file, _ in rows], [label for _, label in rows]
            write_csv(self._inside(self._list), ("file", "label"), columns)

    def _pictures(self) -> Iterator[tuple[str, str]]:
        for label, folder in self._folders.items():
            for path in (self._root / folder).glob("*.png"):
                if _ID.fullmatch(path.stem):
                    yield f"{folder}/{path.name}", label

    def _other_pictures(self) -> Iterator[str]:
        own = {file for file, _ in self._pictures()}
        for file in in_folder(self._root)[0]:
            if file.named_kind == "picture" and (name := "/".join(file.parts)) not in own:
                yield name

    def _list_is_own(self) -> bool:
        files = [Path(cells[0]) for _, cells in read_rows(on_disk(self._list))[1:]]
        folders = set(self._folders.values())
        return all(str(file.parent) in folders and _ID.fullmatch(file.stem) for file in files)

    def _inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self._root):
            name = path.relative_to(self._root)
            raise CannotStore(f"{name} leads out of the folder of corrections. Remove that link.")
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise CannotStore(f"Cannot write in {self._root}: {error.strerror}.") from error
        except GlyphlabError as error:
            raise CannotStore(str(error)) from error


def _folder_names(labels: Sequence[str]) -> dict[str, str]:
    """The label itself, where every file system and the loader would give it back unchanged."""
    spellings = Counter(label.lower() for label in labels)
    return {
        label: label
        if _PORTABLE.fullmatch(label)
        and spellings[label.lower()] == 1
        and not (names.split_of(label) or label in NO_CLASS)
        else f"class.{hashlib.sha256(label.encode()).hexdigest()[:10]}"
        for label in labels
    }
