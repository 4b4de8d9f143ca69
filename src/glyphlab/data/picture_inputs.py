"""Pictures that keep their own sizes: one in any form, or the files and arrays of a batch."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glyphlab.data.context import LoadContext
from glyphlab.data.formats.arrays import as_array, stack_to_bytes
from glyphlab.data.formats.discovery import data_files
from glyphlab.data.formats.picture_sets import open_one, pages_of
from glyphlab.data.labels.values import as_texts
from glyphlab.data.load import load_data
from glyphlab.data.matching import Template
from glyphlab.data.sources import File, files_in, on_disk
from glyphlab.data.stacks import as_images
from glyphlab.errors import GlyphlabError
from glyphlab.files import exists, is_file, user_path
from glyphlab.imaging.spec import ImageSpec, is_picture_shape


def is_one_picture(source: Any, *expected: ImageSpec) -> bool:
    """Whether `source` is a picture, as opposed to a stack, a list, a folder or a data file."""
    if isinstance(source, str | os.PathLike):
        return len(_pages(source)) == 1
    if hasattr(source, "shape"):
        is_table = hasattr(source, "columns") or hasattr(source, "column_names")
        return not is_table and is_picture_shape(tuple(source.shape), *expected)
    return isinstance(source, bytes | bytearray | memoryview | io.IOBase) or any(
        hasattr(source, name) for name in ("getexif", "read")
    )


def _pages(path: str | os.PathLike[str]) -> list[File]:
    """The pages of a picture file; none for any other path."""
    if not is_file(path) or (file := on_disk(path)).kind() != "picture":
        return []
    return pages_of([replace(file, parts=(os.fspath(path),))])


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
        return as_images(stack_to_bytes(array, "the picture", LoadContext())[0], channels)[0]
    return open_one(("the picture", picture), at_least, channels)


@dataclass(frozen=True, eq=False)
class Batch:
    """The pictures of one source, not yet opened, with their names and any labels.

    `pictures` is an (n, h, w) stack or a list. `beside` is the other files of their folder.
    """

    source: str
    pictures: Any
    names: list[str]
    are_files: bool = False
    labels: Sequence[str | None] | None = None
    beside: list[File] | None = None
    origin_of: Callable[[int], str] | None = None

    def origins(self) -> list[str | None]:
        """Each picture's path, or its file and line. A picture in memory has none."""
        if self.are_files:
            return [file.name for file in self.pictures]
        return [self.origin_of and self.origin_of(at) for at in range(len(self.names))]


def pixels_for(template: Template, picture: Any) -> np.ndarray:
    """One picture in any form, as one of the template's images."""
    own = template.convention
    return template.prepare(pixels_of(picture, own.channels, own.detail))


def gather(source: Any, channels: int = 1) -> list[Batch]:
    """The batches in a picture, a folder, a zip, anything that `load_data` reads, or a list.

    Stacks get so many `channels`.
    """
    if isinstance(source, list):
        return [batch for item in source for batch in gather(item, channels)]
    is_path = isinstance(source, str | os.PathLike)
    if is_path and (pages := _pages(source)):
        return [Batch(pages[0].id, pages, [page.id for page in pages], True)]
    if is_one_picture(source):
        return [Batch("picture", [source], ["picture"])]
    if is_path and exists(source):
        files, kinds = files_in(folder := user_path(source)), ("picture", "pdf")
        if any(f.named_kind in kinds for f in files) and (folder.is_dir() or not data_files(files)):
            pages = pages_of(file for file in files if file.named_kind in kinds)
            beside = [file for file in files if file.named_kind not in kinds]
            return [Batch(str(folder), pages, [page.id for page in pages], True, beside=beside)]
    data = load_data(source, colour=channels == 3)
    if data.from_pictures:
        raise GlyphlabError(f"{data.source} holds pictures. To read them, unpack it into a folder.")
    ids = np.arange(1, len(data) + 1) if data.ids is None else data.ids
    labels = None if data.labels is None else as_texts(data.labels)
    return [Batch(data.source, data.images, as_texts(ids), labels=labels, origin_of=data.origin)]


def images_like(template: Template, source: Any) -> np.ndarray:
    """A stack in the template's convention, from pictures or from what `load_data` reads."""
    if hasattr(source, "detach") and template.convention.channels == 3 == source.ndim == len(
        source
    ):
        source = source[None]  # A tensor of one image, with its channels first.
    items = source if isinstance(source, list) else [source]
    if any(is_one_picture(i, *template.specs) for i in items) and all(map(is_one_picture, items)):
        return np.array([pixels_for(template, item) for item in items])
    return template.match(load_data(source, like=template, label_column="none")).images
