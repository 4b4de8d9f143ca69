"""Pictures that keep their own sizes: one in any form, or the files and arrays of a batch."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from glyphlab.data import names
from glyphlab.data.dataset import Dataset
from glyphlab.data.formats.arrays import as_array, stack_to_bytes
from glyphlab.data.formats.picture_sets import file_ids, open_one, pages_of
from glyphlab.data.labels.lists import Listing, stored_array
from glyphlab.data.labels.values import as_texts, text_array
from glyphlab.data.load import load_data
from glyphlab.data.options import LoadOptions
from glyphlab.data.sources import File, in_folder, on_disk
from glyphlab.errors import GlyphlabError
from glyphlab.files import exists, is_file, user_path


def is_one_picture(source: Any) -> bool:
    """Whether `source` is a picture, as opposed to a stack, a list, a folder or a data file."""
    if isinstance(source, str | os.PathLike):
        return is_file(source) and on_disk(source).kind() == "picture" and not _pages(source)[1:]
    if hasattr(source, "shape"):
        return len(source.shape) == 2 or (len(source.shape) == 3 and source.shape[2] in (1, 3, 4))
    return isinstance(source, bytes | bytearray | memoryview | io.IOBase) or any(
        hasattr(source, name) for name in ("getexif", "read")
    )


def _pages(path: str | os.PathLike[str]) -> list[File]:
    return pages_of(replace(on_disk(path), parts=(os.fspath(path),)))


def pixels_of(picture: Any, channels: int = 1, at_least: int | None = None) -> np.ndarray:
    """(h, w) bytes, or (h, w, 3) for three `channels`, from one picture in any form.

    That is a path, a file's bytes, an open file, a Pillow image or an array. A large JPEG is
    decoded smaller, down to `at_least` pixels a side. Any number of threads may call this.
    """
    if isinstance(picture, str | os.PathLike):
        picture = on_disk(picture)
    if isinstance(picture, File):
        return open_one((picture.name, picture), at_least, channels)
    if not is_one_picture(picture):
        found = getattr(picture, "shape", type(picture).__name__)
        raise GlyphlabError(
            f"Expected one picture, not {found}: a path, bytes, a file, a Pillow image, or an "
            "array of shape (height, width), with or without channels."
        )
    if hasattr(picture, "shape"):
        array = as_array(picture, "the picture")[None]
        return stack_to_bytes(array, "the picture", LoadOptions(), channels)[0][0]
    return open_one(("the picture", picture), at_least, channels)


def grey_of(picture: Any, at_least: int | None = None) -> np.ndarray:
    return pixels_of(picture, 1, at_least)


@dataclass(frozen=True, eq=False)
class Batch:
    """The pictures of one source, not yet opened, with their names and any labels.

    `pictures` is an (n, h, w) stack or a list. `label_file` is one that lies in their folder.
    """

    source: str
    pictures: Any
    names: list[str]
    are_files: bool = False
    labels: Sequence[str | None] | None = None
    label_file: Path | None = None


def gather(source: Any) -> list[Batch]:
    """The batches in a picture, a folder, anything that `load_data` reads, or a list of those."""
    if isinstance(source, list):
        return [batch for item in source for batch in gather(item)]
    is_path = isinstance(source, str | os.PathLike)
    if is_path and is_file(source) and on_disk(source).kind() == "picture":
        return [Batch(os.fspath(source), pages := _pages(source), file_ids(pages), True)]
    if is_one_picture(source):
        return [Batch("picture", [source], ["picture"])]
    if is_path and exists(source) and (folder := user_path(source)).is_dir():
        files = [file for file in in_folder(folder)[0] if file.named_kind in ("picture", "pdf")]
        if any(file.named_kind == "picture" for file in files):
            files = [page for file in files for page in pages_of(file)]
            beside = folder / "labels.csv"
            batch = Batch(str(folder), files, file_ids(files), are_files=True)
            return [replace(batch, label_file=beside) if beside.is_file() else batch]
    data = load_data(source)
    if data.from_pictures:
        raise GlyphlabError(f"{data.source} holds pictures. To read them, unpack it into a folder.")
    ids = np.arange(1, len(data) + 1) if data.ids is None else data.ids
    labels = None if data.labels is None else as_texts(data.labels)
    return [Batch(data.source, data.images, as_texts(ids), labels=labels)]


def texts_for(ids: list[str], are_files: bool, path: str | os.PathLike[str]) -> list[str | None]:
    """Each picture's text in a file of labels, as it is written there; None if it is not listed."""
    file = on_disk(path)
    if (array := stored_array(file, names.LABELS)) is not None:
        listing = Listing(file.name, None, list(range(array.size)), [as_texts(array.ravel())])
    else:
        listing = Listing.read(file, len(ids))
    nothing = np.empty((len(ids), 0, 0), np.uint8)
    stand_in = Dataset(nothing, ids=text_array(ids), source="the input", from_pictures=are_files)
    return listing.values_for(stand_in, (*names.LABELS, "text"))
