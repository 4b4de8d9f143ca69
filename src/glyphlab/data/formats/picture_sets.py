"""From many pictures to one array."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glyphlab import progress
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset, origins_in
from glyphlab.data.labels.values import text_array
from glyphlab.data.matching import Template, blank_images
from glyphlab.data.sources import File, check_unpacked
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import DETAIL, Convention
from glyphlab.imaging.spec import ImageSpec
from glyphlab.wording import counted

_USUAL_SIZE = (28, 28)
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


def pages_of(files: Iterable[File]) -> list[File]:
    """The files, with one for each page of a TIFF: `a.tif`, `a.tif#2` and so on."""
    return [
        page
        for file in files
        for page in (_pages(file) if file.base.lower().endswith((".tif", ".tiff")) else [file])
    ]


def _pages(file: File) -> list[File]:
    from glyphlab.imaging.decode import split_pages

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


def _own_template(pictures: Sequence[Picture], specs: list[ImageSpec]) -> tuple[Template, bool]:
    """What to bring pictures to when nothing else says, and whether that is more than a size."""
    from glyphlab.imaging.prepare import is_raw_writing

    sample = []
    for at in np.unique(np.linspace(0, len(pictures) - 1, _SAMPLED).astype(int)):
        with suppress(GlyphlabError):  # It is reported in its turn.
            sample.append(open_one(pictures[at]))
    sizes = Counter(grey.shape for grey in sample if grey.size <= _LARGEST_KEPT)
    common = (size for size, count in sizes.items() if 2 * count > len(sample))
    size = specs[0].size if specs else next(common, _USUAL_SIZE)
    raw = is_raw_writing(sample, size)
    return Template(Convention.standard(size) if raw else Convention(size)), raw


def open_all(
    pictures: Sequence[Picture], source: str, context: LoadContext
) -> tuple[Dataset, list[int]]:
    """The pictures in one convention, and the positions of those that could be opened."""
    like = context.like
    template, framed = (like, True) if like else _own_template(pictures, context.specs)
    spec = template.convention.spec
    images = blank_images(len(pictures), spec, source)
    opened: list[int] = []
    changed, fault = 0, ""
    with progress.task("Opening pictures", len(pictures)) as task:
        for at, picture in enumerate(pictures):
            try:
                grey = open_one(picture, channels=spec.channels)
            except GlyphlabError as error:
                fault = str(error)
                if context.faults is None and context.unreadable is not None and len(pictures) > 1:
                    context.unreadable.append(fault)
                else:
                    context.fault(fault)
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
        origins=origins_in([pictures[at][0] for at in opened], [0] * len(opened)),
        convention=template.convention if framed or 2 * changed > len(opened) else None,
    )
    if changed:
        how = ", framed as the training images are"
        if not like:
            how = ", white on black and centred" * framed
            how += "" if context.specs else " (--size chooses another)"
        dataset = dataset.noting(f"brought {counted(changed, 'picture')} to {spec}{how}")
    return dataset, opened


def from_files(files: Sequence[File], source: str, context: LoadContext) -> Dataset:
    """Unlabelled images, whose ids are the files' paths inside `source`."""
    dataset, opened = open_all([(file.name, file) for file in files], source, context)
    ids = text_array([files[at].id for at in opened])
    return replace(dataset, ids=ids, id_name="file", from_pictures=True)
