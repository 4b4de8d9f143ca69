"""Opening a picture as grey bytes, and bringing it to a size."""

import struct
import threading
import warnings
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from glyphlab.errors import GlyphlabError, require

MAX_PIXELS = 80_000_000
# Pillow knows many more, and opens some of them by running other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")
_DECODERS_ERRORS = (
    OSError,
    SyntaxError,
    ValueError,
    TypeError,
    EOFError,
    ArithmeticError,
    struct.error,
)
_ONE_AT_A_TIME = threading.Lock()


def open_picture(
    source: str | Path | IO[bytes] | Image.Image,
    name: str | None = None,
    at_least: int | None = None,
) -> np.ndarray:
    """(h, w) uint8: the picture upright and in grey, as a viewer would show it.

    `name` stands for the source in messages. A JPEG is decoded at a smaller scale, which is much
    faster, if that leaves both sides `at_least` so many pixels long.
    """
    name = name or (str(source) if isinstance(source, str | Path) else "the picture")
    try:
        # Of large sizes and of damaged EXIF data. The filters belong to the whole process.
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
            if isinstance(source, Image.Image):
                return _grey(ImageOps.exif_transpose(source))
            with Image.open(source, formats=_formats(source, name)) as picture:
                if picture.width * picture.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                if at_least:
                    picture.draft("L", (at_least, at_least))
                ImageOps.exif_transpose(picture, in_place=True)
                return _grey(picture)
    except GlyphlabError:
        raise
    except Image.DecompressionBombError as error:
        raise GlyphlabError(
            f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink or crop it."
        ) from error
    except Image.UnidentifiedImageError as error:
        raise GlyphlabError(
            f"{name} is not a picture that glyphlab can open: {', '.join(_FORMATS)} or HEIC."
        ) from error
    except _DECODERS_ERRORS as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise GlyphlabError(f"Cannot open {name}: {reason}.") from error


def _formats(source: str | Path | IO[bytes], name: str) -> tuple[str, ...]:
    start = b""
    if not isinstance(source, str | Path) and source.seekable():  # An upload has no name.
        source.seek(0)  # As Pillow does.
        start = source.read(12)
    if not (name.lower().endswith((".heic", ".heif")) or start[4:].startswith(_HEIC_BRANDS)):
        return _FORMATS
    require("pillow_heif", "heic", f"Opening {name}").register_heif_opener()
    return (*_FORMATS, "HEIF")


def _grey(picture: Image.Image) -> np.ndarray:
    if picture.mode[0] in "IF":  # Pillow would clip these to white.
        values = np.nan_to_num(np.asarray(picture, np.float32))
        top = values.max()
        white = 1 if picture.mode == "F" and top <= 1 else 255 if top <= 255 else max(top, 65535)
        return np.rint(values.clip(0) * (255 / white)).astype(np.uint8)
    if picture.has_transparency_data:
        grey, alpha = picture.convert("RGBA").convert("LA").split()
        picture = Image.new("L", grey.size, _backdrop(grey, alpha))
        picture.paste(grey, mask=alpha)
    return np.array(picture if picture.mode == "L" else picture.convert("L"))


def _backdrop(grey: Image.Image, alpha: Image.Image) -> int:
    """The grey to put behind a picture with transparent parts."""
    opacity = np.asarray(alpha)
    shares = np.cumsum(grey.histogram(Image.fromarray(opacity > opacity.max() // 2)))
    dark, middle, light = np.searchsorted(shares, shares[-1] * np.array([0.002, 0.5, 0.998]))
    if shares[-1] > grey.width * grey.height / 2 and light - dark > 64:
        return int(middle)  # Ink on paper, with its corners cut off: more paper.
    return 255 if middle < 160 else 0  # Bare ink: whatever shows it.


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`image` at (height, width). Its proportions stay; its edge's grey fills the rest."""
    if image.shape == size:
        return image
    factor = min(size[0] / image.shape[0], size[1] / image.shape[1])
    height, width = (max(1, round(side * factor)) for side in image.shape)
    edge = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    resized = np.full(size, np.sort(edge)[len(edge) // 2], np.uint8)
    top, left = (size[0] - height) // 2, (size[1] - width) // 2
    scaled = Image.fromarray(image).resize(
        (width, height), Image.Resampling.HAMMING, reducing_gap=4
    )
    resized[top : top + height, left : left + width] = np.asarray(scaled)
    return resized
