"""Pictures of rows, with their texts."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

import numpy as np
from PIL import Image

from glyphlab import cores, progress
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.texts import Texts, texts_of
from glyphlab.data.picture_inputs import Batch, gather, is_one_picture, pixels_of
from glyphlab.data.sources import SUFFIXES, is_zip
from glyphlab.errors import GlyphlabError
from glyphlab.files import exists, user_path
from glyphlab.wording import listed, quoted

MOST_CHARACTERS, MOST_HEIGHTS = 200, 60  # Of a row's text, and of its picture's width.
_KEPT_HEIGHT = 64  # Twice what a row model sees.
_THUMBNAIL = 48, 16
_WIDE = 1.3
_OPEN_VOCABULARY = 0.1  # The share of pictures whose label no other has.
_LISTS = (".csv", ".tsv", ".txt", ".json", ".jsonl", "metadata.parquet")


@dataclass(frozen=True, eq=False)
class RowSet:
    """Rows with their `texts`.

    Attributes
    ----------
    pictures : (h, w, 3) bytes each, reduced to the height that learning needs
    files, origins : each one's name in `source`; its path, or its file and line
    sizes, hashes : its (height, width) and its hash as it was given
    columns : other values for each row by name, for --groups
    """

    pictures: Sequence[np.ndarray]
    texts: list[str]
    files: list[str]
    origins: list[str]
    sizes: np.ndarray
    hashes: np.ndarray
    source: str
    columns: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<RowSet of {self.source}: {len(self):,} rows>"

    def take(self, rows: np.ndarray) -> "RowSet":
        pictures = [self.pictures[at] for at in rows]
        texts, files, origins = (
            [values[at] for at in rows] for values in (self.texts, self.files, self.origins)
        )
        columns = {name: values[rows] for name, values in self.columns.items()}
        sizes, hashes = self.sizes[rows], self.hashes[rows]
        return RowSet(pictures, texts, files, origins, sizes, hashes, self.source, columns)

    @classmethod
    def joined(cls, parts: Sequence["RowSet"]) -> "RowSet":
        pictures, texts, files, origins = (
            [value for part in parts for value in getattr(part, name)]
            for name in ("pictures", "texts", "files", "origins")
        )
        sizes, hashes = np.vstack([p.sizes for p in parts]), np.hstack([p.hashes for p in parts])
        return cls(pictures, texts, files, origins, sizes, hashes, parts[0].source)

    def thumbnails(self) -> Dataset:
        """Small grey images of one size, in which related pictures can be found."""
        small = (Image.fromarray(p).convert("L").resize(_THUMBNAIL) for p in self.pictures)
        labels, files = np.zeros(len(self), int), np.array(self.files)  # Copies may differ in text.
        images = np.array(list(map(np.asarray, small)))
        return Dataset(
            images, labels, files, "file", self.columns, source=self.source, from_pictures=True
        )


@dataclass(frozen=True, eq=False)
class Listed:
    """Pictures that are not yet opened, and what is known of them."""

    pictures: list[Any]
    origins: list[str]
    known: Texts
    source: str

    @classmethod
    def of(cls, data: Any, labels: Any = None, label_column: Any = None) -> "Listed":
        """From what `gather` takes, or from a pair of that and the texts."""
        if isinstance(data, tuple) and len(data) == 2:
            data, labels = data
        batches = gather(data)
        known = texts_of(batches, labels, None if label_column is None else str(label_column))
        pictures = [picture for batch in batches for picture in batch.pictures]
        places = (place for batch in batches for place in batch.origins())
        origins = [place or f"picture {number}" for number, place in enumerate(places, 1)]
        source = listed(dict.fromkeys(batch.source for batch in batches))
        return cls(pictures, origins, known, source)

    def labelled_by(self, texts: Sequence[str | None], source: str) -> "Listed":
        return replace(self, known=replace(self.known, texts=list(texts), source=source))

    def by_names(self) -> "Listed":
        batch = Batch(self.source, self.pictures, self.known.files)
        return self.labelled_by(
            list(map(str, texts_of([batch], "names").texts)), "the files' names"
        )

    def are_wide(self) -> bool:
        return are_wide(self.pictures)

    def plainly_rows(self) -> bool:
        """Whether wide pictures have texts of several symbols, of which new ones keep coming."""
        counts = Counter(text for text in self.known.texts if text)
        once = sum(count == 1 and len(text) > 1 for text, count in counts.items())
        return once >= max(_OPEN_VOCABULARY * counts.total(), 3) and self.are_wide()

    def open(self, places: Sequence[int], note: Callable[..., None], part: str = "") -> RowSet:
        """Those of these pictures that have a text and can be opened."""
        known = self.known
        if unlabelled := [self.origins[at] for at in places if known.texts[at] is None]:
            note(f"Left out {len(unlabelled):,} without a text: {listed(unlabelled)}")
        places, rows = [at for at in places if known.texts[at] is not None], {}
        with progress.task("Opening pictures", len(places)) as task:
            for at, row in zip(places, cores.thread_map(self._open, places), strict=True):
                if isinstance(row, str):
                    note(f"Left out: {row}")
                else:
                    rows[at] = row
                task.advance()
        if not rows:
            raise GlyphlabError(
                f"None of the pictures of {self.source} has a text and can be used."
            )
        pictures, sizes, hashes = zip(*rows.values(), strict=True)
        texts = [normalize("NFC", " ".join(str(known.texts[at]).split())) for at in rows]
        columns = {name: values[list(rows)] for name, values in known.columns.items()}
        files, origins = ([names[at] for at in rows] for names in (known.files, self.origins))
        source = self.source + part
        return RowSet(
            pictures, texts, files, origins, np.array(sizes), np.array(hashes), source, columns
        )

    def _open(self, at: int) -> tuple[np.ndarray, tuple[int, ...], np.uint64] | str:
        name, text = self.origins[at], str(self.known.texts[at]).strip()
        try:
            pixels = pixels_of(self.pictures[at], 3)
        except GlyphlabError as error:
            return str(error)
        h, w = pixels.shape[:2]
        if "\n" in text:
            return f"{name}: its text has several lines. Crop a picture for each."
        if len(text) > MOST_CHARACTERS or w > MOST_HEIGHTS * h:
            return f"{name} is too long: over {MOST_CHARACTERS} symbols or {MOST_HEIGHTS} heights."
        if not {"Cc", "Cs"}.isdisjoint(map(category, "".join(text.split()))):
            return f"{name}: its text {quoted(ascii(text))} holds characters that cannot be shown."
        digest = image_hashes(pixels[None])[0]
        if h > _KEPT_HEIGHT:
            size = max(round(w * _KEPT_HEIGHT / h), 1), _KEPT_HEIGHT
            pixels = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING))
        return pixels, (h, w), digest


def are_wide(pictures: Sequence[Any], symbol: float = 1) -> bool:
    """Whether most of a few pictures are too wide for one symbol of that width to height."""
    shapes = []
    for at in np.unique(np.linspace(0, len(pictures) - 1, 15).astype(int)):
        with suppress(GlyphlabError):  # It is reported in its turn.
            shapes.append(pixels_of(pictures[at], at_least=_KEPT_HEIGHT).shape)
    return bool(shapes) and bool(np.median([w / h for h, w in shapes]) >= _WIDE * symbol)


def is_pictures(data: Any) -> bool:
    """Whether it is pictures that keep their sizes: in folders, zips or a list."""
    data = data[0] if isinstance(data, tuple) else data
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, str | os.PathLike) and exists(first):
        path = user_path(first)
        if is_zip(path):
            return any(name.endswith(SUFFIXES["picture"]) for name in _zipped_names(path))
        if path.is_dir():
            names = (name for _, _, files in os.walk(path) for name in files)
            return any(name.lower().endswith(SUFFIXES["picture"]) for name in names)
    return isinstance(data, list) and is_one_picture(first)


def may_be_rows(data: Any, labels: Any) -> bool:
    """A look at a few names, so that class folders are not listed twice."""
    if not is_pictures(data):
        return False
    if labels is not None or isinstance(data, tuple):
        return True
    first = data[0] if isinstance(data, list) else data
    if not isinstance(first, str | os.PathLike):
        return False
    if not is_zip(path := user_path(first)):
        return _has_texts(path)
    names = _zipped_names(path)
    folders = {name.rpartition("/")[0] for name in names if name.endswith(SUFFIXES["picture"])}
    return len(folders) == 1 or any(name.endswith(_LISTS) for name in names)


def _zipped_names(path: Path) -> list[str]:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return [name.lower() for name in archive.namelist() if "__MACOSX" not in name]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):  # Loading it says what is wrong.
        return []


def _has_texts(folder: os.PathLike[str], depth: int = 2) -> bool:
    """Whether pictures lie here with no class folders, or a list lies here or just below."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    if any(name.lower().endswith(_LISTS) for name in files) or (
        depth == 2 and files and not folders
    ):
        return True
    below = (user_path(folder) / name for name in folders[:4] if not name.startswith("."))
    return depth > 1 and any(_has_texts(place, depth - 1) for place in below)
