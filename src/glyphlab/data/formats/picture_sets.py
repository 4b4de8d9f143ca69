"""From many pictures to one array."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np

from glyphlab import cores, progress
from glyphlab.data.colours import ColourChoice, choose_colour
from glyphlab.data.context import LoadContext
from glyphlab.data.dataset import Dataset, origins_in
from glyphlab.data.labels.values import text_array
from glyphlab.data.matching import Template, blank_images
from glyphlab.data.sources import File, check_unpacked, read_ahead
from glyphlab.data.stacks import as_images
from glyphlab.data.working_size import how_framed, own_convention, sampled
from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import DETAIL, Convention
from glyphlab.imaging.plain_files import MOST_BYTES, open_plain
from glyphlab.wording import counted

_MANY = 1000  # Pictures, which repay importing OpenCV.
_GLANCE = 200  # Pixels a side that show a picture's colours, and whether it is writing.

Picture = tuple[str, Any]  # A name for messages; a File, a file's bytes, a PIL image or pixels.
_Opener = Callable[[], IO[bytes]]


def open_one(picture: Picture, at_least: int | None = DETAIL, channels: int = 1) -> np.ndarray:
    """As `open_picture`. A large JPEG is decoded smaller, down to `at_least` pixels a side."""
    from glyphlab.imaging.decode import open_picture

    name, content = picture
    if isinstance(content, np.ndarray):
        return as_images(content[None], channels)[0]
    if not isinstance(content, File):
        encoded = content is None or isinstance(content, bytes | bytearray | memoryview)
        content = io.BytesIO(content or b"") if encoded else content
        return open_picture(content, name, at_least, channels)
    with content.open() as stream:
        return open_picture(stream, name, at_least, channels)


def _open_small(picture: Picture, at_least: int, channels: int) -> np.ndarray:
    """The same, several times as fast if it is a small, plain file."""
    content = picture[1]
    if isinstance(content, File) and content.name.lower().endswith((".jpg", ".jpeg", ".png")):
        content = content.start(MOST_BYTES)
    pixels = open_plain(content, at_least, channels) if isinstance(content, bytes) else None
    return open_one(picture, at_least, channels) if pixels is None else pixels


def pictures_among(files: list[File]) -> list[File]:
    """A PDF that lies above all other pictures of a set describes it, and is no part of it."""
    top = min((len(file.parts) for file in files if file.named_kind == "picture"), default=0)
    return [
        file
        for file in files
        if file.named_kind == "picture" or (file.named_kind == "pdf" and len(file.parts) >= top)
    ]


def pages_of(files: Iterable[File]) -> list[File]:
    """The files, with one for each page of a TIFF or a PDF: `a.tif`, `a.tif#2` and so on."""
    return [page for file in files for page in _pages(file)]


def _pages(file: File) -> list[File]:
    if not (split := _SPLITTERS.get(file.base.lower().rpartition(".")[2])):
        return [file]
    try:
        openers = list(split(file))
    except GlyphlabError:  # It is reported when it is opened.
        return [file]
    marks = [f"#{number}" * (number > 1) for number in range(1, len(openers) + 1)]
    return [
        File(file.name + mark, (*file.parts[:-1], file.parts[-1] + mark), opener)
        for mark, opener in zip(marks, openers, strict=True)
    ] or [file]


def _tiff_pages(file: File) -> Iterator[_Opener]:
    from glyphlab.imaging.decode import split_pages

    size = 0
    with file.open() as stream:
        for content in split_pages(stream, file.name):
            check_unpacked(file.name, size := size + len(content))
            yield partial(io.BytesIO, content)


def _pdf_pages(file: File) -> Iterator[_Opener]:
    """Each page is drawn only when it is opened."""
    from glyphlab.imaging.pdf import count_pages, render_page

    def drawn(number: int) -> IO[bytes]:
        render_page(content, file.name, number).save(page := io.BytesIO(), "TIFF")
        page.seek(0)
        return page

    with file.open() as stream:
        content = stream.read()
    if (count := count_pages(content, file.name)) > 1:
        yield from (partial(drawn, number) for number in range(count))


_SPLITTERS = {"tif": _tiff_pages, "tiff": _tiff_pages, "pdf": _pdf_pages}


def _plan(pictures: Sequence[Picture], context: LoadContext) -> tuple[Template, ColourChoice, bool]:
    """What to bring pictures to, why in those channels, and whether that is more than a size."""

    def look(at: int, at_least: int = DETAIL, channels: int = 1) -> np.ndarray | None:
        with suppress(GlyphlabError):  # It is reported in its turn.
            return open_one(pictures[at], at_least, channels)
        return None

    if context.channels:
        colour = ColourChoice(context.channels)
    else:
        colour = choose_colour(len(pictures), partial(look, at_least=_GLANCE, channels=3))
    if (like := context.like) and like.convention.channels == colour.channels:
        return like, colour, True
    if like:  # Colour photos, to be merged with grey ones.
        return Template(Convention(like.convention.size, channels=colour.channels)), colour, True
    sample = [grey for grey in map(look, sampled(len(pictures))) if grey is not None]
    own = own_convention(sample, context.specs[0].size if context.specs else None, colour.channels)
    return Template(own), colour, own.kind != "photos"


def _prepared(
    template: Template, opener: Callable[[Picture, int, int], np.ndarray], picture: Picture
) -> tuple[np.ndarray, tuple[int, ...], bool] | str:
    """The image, its size as it was opened, and whether it was changed; or what is wrong."""
    try:
        pixels = opener(picture, template.convention.detail, template.convention.channels)
    except GlyphlabError as error:
        return str(error)
    image = template.prepare(pixels)
    return image, pixels.shape[:2], image is not pixels


def open_all(
    pictures: Sequence[Picture], source: str, context: LoadContext
) -> tuple[Dataset, list[int]]:
    """The pictures in one convention, and the positions of those that could be opened."""
    like = context.like
    template, colour, framed = _plan(pictures, context)
    spec = template.convention.spec
    images = blank_images(len(pictures), spec, source)
    opened: list[int] = []
    changed, fault, sizes = 0, "", []
    many = len(pictures) >= _MANY

    def prepare(part: slice) -> list[tuple[np.ndarray, tuple[int, ...], bool] | str]:
        read_ahead((f for _, f in pictures[part] if many and isinstance(f, File)), MOST_BYTES)
        return [_prepared(template, _open_small if many else open_one, p) for p in pictures[part]]

    parts = cores.slices(len(pictures), min(1 + len(pictures) // 200, 128))
    outcomes = cores.thread_map(prepare, parts)
    with progress.task("Opening pictures", len(pictures)) as task, closing(outcomes):
        for part, some in zip(parts, outcomes, strict=True):
            for at, outcome in enumerate(some, part.start):
                if not isinstance(outcome, str):
                    images[len(opened)], size, was_changed = outcome
                    opened.append(at)
                    sizes.append(size)
                    changed += was_changed
                elif context.unreadable is not None and len(images) > 1:
                    context.unreadable.append(fault := outcome)
                else:
                    context.fault(fault := outcome)
            task.advance(len(some))
    if not opened:
        raise GlyphlabError(f"None of the pictures of {source} can be opened. {fault}")
    # Later pictures must be treated as most of these were, whatever the results look like.
    dataset = Dataset(
        images[: len(opened)],
        source=source,
        origins=origins_in([pictures[at][0] for at in opened], [0] * len(opened), sizes),
        convention=template.convention if framed or 2 * changed > len(opened) else None,
    )
    if changed:
        how = ", framed as the training images are"
        if not like:
            how = how_framed(template.convention)
            how += "" if context.specs else " (--size chooses another)"
        dataset = dataset.noting(f"brought {counted(changed, 'picture')} to {spec}{how}")
    return colour.recorded_in(dataset, opened), opened


def from_files(files: Sequence[File], source: str, context: LoadContext) -> Dataset:
    """Unlabelled images, whose ids are the files' paths inside `source`."""
    dataset, opened = open_all([(file.name, file) for file in files], source, context)
    ids = text_array([files[at].id for at in opened])
    return replace(dataset, ids=ids, id_name="file", from_pictures=True)
