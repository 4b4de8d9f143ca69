"""From many pictures to one array."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data.dataset import Dataset
from glyphlab.data.labels.values import text_array
from glyphlab.data.matching import Template
from glyphlab.data.options import LoadOptions, Size
from glyphlab.data.sources import MAX_UNPACKED, File, check_unpacked
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import DETAIL, Convention
from glyphlab.wording import counted, shown_size

USUAL_SIZE = (28, 28)
_LARGEST_KEPT = 128 * 128  # Pixels. Larger pictures are photos or scans, not yet samples.
_SAMPLED = 15

Picture = tuple[str, Any]  # A name for messages, and a File, a picture file's bytes or a PIL image.


def open_one(picture: Picture, at_least: int | None = DETAIL, channels: int = 1) -> np.ndarray:
    """As `open_picture`. A large JPEG is decoded smaller, down to `at_least` pixels a side."""
    from glyphlab.imaging.decode import open_picture

    name, content = picture
    if not isinstance(content, File):
        encoded = content is None or isinstance(content, bytes | bytearray | memoryview)
        content = io.BytesIO(content or b"") if encoded else content
        return open_picture(content, name, at_least, channels)
    with content.open() as stream:
        return open_picture(stream, name, at_least, channels)


def pages_of(file: File) -> list[File]:
    """A file for each page of a TIFF: `a.tif`, `a.tif#2` and so on. Any other is its only page."""
    from glyphlab.imaging.decode import split_pages

    if not file.base.lower().endswith((".tif", ".tiff")):
        return [file]
    pages: list[File] = []
    size = 0
    try:
        with file.open() as stream:
            for number, content in enumerate(split_pages(stream, file.name), 1):
                check_unpacked(file.name, size := size + len(content))
                mark = f"#{number}" * (number > 1)
                parts = (*file.parts[:-1], file.parts[-1] + mark)
                pages.append(File(file.name + mark, parts, partial(io.BytesIO, content)))
    except GlyphlabError:  # It is reported when it is opened.
        return [file]
    return pages or [file]


def _own_template(pictures: Sequence[Picture], size: Size | None) -> tuple[Template, bool]:
    """What to bring pictures to when nothing else says, and whether that is more than a size."""
    from glyphlab.imaging.prepare import is_raw_writing

    sample = []
    for at in np.unique(np.linspace(0, len(pictures) - 1, _SAMPLED).astype(int)):
        with suppress(GlyphlabError):  # It is reported in its turn.
            sample.append(open_one(pictures[at]))
    if size is None:  # That of most of the pictures, if they have one and it is small.
        sizes = Counter(grey.shape for grey in sample)
        common = (own for own, count in sizes.items() if 2 * count > len(sample))
        size = next((own for own in common if own[0] * own[1] <= _LARGEST_KEPT), USUAL_SIZE)
    raw = is_raw_writing(sample, size)
    return Template(Convention.standard(size) if raw else Convention(size)), raw


def open_all(
    pictures: Sequence[Picture], source: str, options: LoadOptions
) -> tuple[Dataset, list[int]]:
    """The pictures in one convention, and the positions of those that could be opened."""
    if options.like:
        template, framed = options.like, True
    else:
        template, framed = _own_template(pictures, options.size or options.expect)
    size = template.convention.size
    images = blank_images(len(pictures), size, source)
    opened: list[int] = []
    changed, fault = 0, ""
    with progress.task("Opening pictures", len(pictures)) as task:
        for at, picture in enumerate(pictures):
            try:
                grey = open_one(picture)
            except GlyphlabError as error:
                _report(fault := str(error), options, alone=len(pictures) == 1)
            else:
                images[len(opened)] = image = template.prepare(grey)
                opened.append(at)
                changed += image is not grey
            task.advance()
    if not opened:
        raise GlyphlabError(f"None of the pictures of {source} can be opened. {fault}")
    # Later pictures must be treated as most of these were, whatever the results look like.
    dataset = Dataset(
        images[: len(opened)],
        source=source,
        convention=template.convention if framed or 2 * changed > len(opened) else None,
    )
    if changed:
        how = ", framed as the training images are"
        if not options.like:
            how = ", white on black and centred" * framed
            how += "" if options.size or options.expect else " (--size chooses another)"
        dataset = dataset.noting(
            f"brought {counted(changed, 'picture')} to {shown_size(size)}{how}"
        )
    return dataset, opened


def _report(message: str, options: LoadOptions, alone: bool) -> None:
    if options.faults is None and options.unreadable is not None and not alone:
        options.unreadable.append(message)
    else:
        options.fault(message)


def blank_images(count: int, size: Size, source: str) -> np.ndarray:
    """Room for `count` images, within the limit on unpacked size."""
    if count * size[0] * size[1] > MAX_UNPACKED:
        raise GlyphlabError(
            f"{source}: {count:,} images of {shown_size(size)} are over the limit of "
            f"{MAX_UNPACKED / 2**30:g} GiB. Choose a smaller --size."
        )
    return np.empty((count, *size), np.uint8)


def file_ids(files: Sequence[File]) -> list[str]:
    return ["/".join(file.parts).encode(errors="backslashreplace").decode() for file in files]


def from_files(files: Sequence[File], source: str, options: LoadOptions) -> Dataset:
    """Unlabelled images, whose ids are the files' paths inside `source`."""
    files = [page for file in files for page in pages_of(file)]
    dataset, opened = open_all([(file.name, file) for file in files], source, options)
    ids = text_array(file_ids([files[at] for at in opened]))
    return replace(dataset, ids=ids, id_name="file", from_pictures=True)
