"""Opening a picture as grey or RGB bytes, and bringing it to a size."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from glyphlab.errors import GlyphlabError, require
from glyphlab.imaging.hues import paper_colour
from glyphlab.imaging.pdf import count_pages, render_page
from glyphlab.imaging.polarity import paper_of

MAX_PIXELS = 80_000_000
# Pillow knows many more, and opens some of them by running other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF")
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")
_DECODERS_ERRORS = (
    *(OSError, SyntaxError, ValueError, TypeError, EOFError),
    *(ArithmeticError, LookupError, RuntimeError, struct.error),
)
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101  # A TIFF tag, and two of its bits.
_BIT_DEPTHS = (8, 10, 12, 14, 16)  # Cameras and scanners store any of these in 16 bits.

# Here, damaged EXIF data or a large size gives pixels or an error. Filters belong to the whole
# process, so one that lasted only for a call would not be safe in threads.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_picture(
    source: str | Path | IO[bytes] | Image.Image,
    name: str | None = None,
    at_least: int | None = None,
    channels: int = 1,
) -> np.ndarray:
    """(h, w) uint8, or (h, w, 3) for three `channels`: the picture as a viewer would show it.

    `name` stands for the source in messages. A JPEG is decoded at a smaller scale, which is much
    faster, if that leaves both sides `at_least` so many pixels long.
    """
    name = name or (str(source) if isinstance(source, str | Path) else "the picture")
    mode = "L" if channels == 1 else "RGB"
    with _explained(name):
        if isinstance(source, Image.Image):
            return _pixels(ImageOps.exif_transpose(source), mode)
        if not isinstance(source, str | Path) and _start(source).startswith(b"%PDF"):
            _check_one_page(count_pages(content := source.read(), name), name)
            return _pixels(render_page(content, name, 0), mode)
        with Image.open(source, formats=_formats(source, name)) as picture:
            _check_one_page(len(pages := _page_numbers(picture)), name)
            _turn_to(picture, pages[0])
            if at_least:
                picture.draft(mode, (at_least, at_least))
            ImageOps.exif_transpose(picture, in_place=True)
            return _pixels(picture, mode)


def _check_one_page(count: int, name: str) -> None:
    if count > 1:
        raise GlyphlabError(
            f"{name} has {count} pages, where one picture is expected. Give its path to glyphlab "
            "predict or glyphlab read, or save each page as a file."
        )


def split_pages(stream: IO[bytes], name: str) -> Iterator[bytes]:
    """Each page of a TIFF file as a file of its own; nothing if there is only one."""
    with _explained(name), Image.open(stream, formats=_FORMATS) as picture:
        pages = _page_numbers(picture)
        for page in pages if len(pages) > 1 else ():
            _turn_to(picture, page)
            ImageOps.exif_transpose(picture).save(content := io.BytesIO(), "TIFF")
            yield content.getvalue()


def _page_numbers(picture: Any) -> list[int]:
    if picture.format != "TIFF":  # The further frames of other formats are animations or previews.
        return [0]
    kinds = [picture.tag_v2.get(_SUBFILE_TYPE, 0) for _ in ImageSequence.Iterator(picture)]
    return [page for page, kind in enumerate(kinds) if not kind & _THUMBNAIL_OR_MASK] or [0]


def _turn_to(picture: Image.Image, page: int) -> None:
    picture.seek(page)
    if picture.width * picture.height > MAX_PIXELS:
        raise Image.DecompressionBombError


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except GlyphlabError:
        raise
    except Image.DecompressionBombError as error:
        raise GlyphlabError(
            f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink or crop it."
        ) from error
    except Image.UnidentifiedImageError as error:
        raise GlyphlabError(
            f"{name} is not a picture that glyphlab can open: {', '.join(_FORMATS)}, HEIC or PDF."
        ) from error
    except _DECODERS_ERRORS as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise GlyphlabError(f"Cannot open {name}: {reason}.") from error


def _start(stream: IO[bytes]) -> bytes:
    """The first bytes, which tell the format of an upload that has no name."""
    if not stream.seekable():
        return b""
    stream.seek(0)  # As Pillow does.
    start = stream.read(12)
    stream.seek(0)
    return start


def _formats(source: str | Path | IO[bytes], name: str) -> tuple[str, ...]:
    start = b"" if isinstance(source, str | Path) else _start(source)
    if not (name.lower().endswith((".heic", ".heif")) or start[4:].startswith(_HEIC_BRANDS)):
        return _FORMATS
    require("pillow_heif", "heic", f"Opening {name}").register_heif_opener()
    return (*_FORMATS, "HEIF")


def _pixels(picture: Image.Image, mode: str) -> np.ndarray:
    if picture.mode[0] in "IF":  # Pillow would clip these to white.
        picture = Image.fromarray(_eight_bits(np.asarray(picture)))
    if picture.has_transparency_data:
        front = picture.convert("RGBA")
        grey, alpha = front.convert("LA").split()
        picture = Image.new("L", grey.size, _backdrop(grey, alpha)).convert(mode)
        picture.paste(front.convert(mode), mask=alpha)
    return np.array(picture if picture.mode == mode else picture.convert(mode))


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """White is the top of the smallest bit depth that holds the values."""
    levels = np.nan_to_num(values.astype(np.float32)).clip(0)
    top = levels.max()
    white = next((2**bits - 1 for bits in _BIT_DEPTHS if top < 2**bits), top)
    if values.dtype.kind == "f" and top <= 1:
        white = 1
    elif top < 2**16 and not (levels % 257).any():  # Bytes that were widened, however dark.
        white = 2**16 - 1
    return np.rint(np.minimum(levels * (255 / white), 255)).astype(np.uint8)


def _backdrop(grey: Image.Image, alpha: Image.Image) -> int:
    """The grey to put behind a picture with transparent parts."""
    opacity = np.asarray(alpha)
    shares = np.cumsum(grey.histogram(Image.fromarray(opacity > opacity.max() // 2)))
    dark, middle, light = np.searchsorted(shares, shares[-1] * np.array([0.002, 0.5, 0.998]))
    if shares[-1] > grey.width * grey.height / 2 and light - dark > 64:
        return int(middle)  # Ink on paper, with its corners cut off: more paper.
    return 255 if middle < 160 else 0  # Bare ink: whatever shows it.


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`image` at (height, width). Its proportions stay; its edge's colour fills the rest."""
    if image.shape[:2] == size:
        return image
    factor = min(size[0] / image.shape[0], size[1] / image.shape[1])
    height, width = (max(1, round(side * factor)) for side in image.shape[:2])
    paper = paper_of(image) if image.ndim == 2 else paper_colour(image)
    resized = np.full(size + image.shape[2:], paper, np.uint8)
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    scaled = Image.fromarray(image).resize(
        (width, height), Image.Resampling.HAMMING, reducing_gap=4
    )
    resized[top : top + height, left : left + width] = np.asarray(scaled)
    return resized
