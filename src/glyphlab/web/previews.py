"""Pictures for the pages. Browsers cannot show HEIC, TIFF or PGM, and turn some others wrongly."""

import base64
import io

import numpy as np
from PIL import Image

LONGEST_SIDE = 1400
_LOSSLESS_PIXELS = 300_000


def as_png(image: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "PNG")
    return file.getvalue()


def data_url(image: np.ndarray) -> str:
    return f"data:image/png;base64,{base64.b64encode(as_png(image)).decode()}"


def preview(pixels: np.ndarray, longest: int = LONGEST_SIDE) -> tuple[bytes, str]:
    """A picture file of bounded size, and its media type."""
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((longest, longest))
    if picture.width * picture.height <= _LOSSLESS_PIXELS:
        return as_png(np.asarray(picture)), "image/png"
    picture.save(file, "JPEG", quality=88)
    return file.getvalue(), "image/jpeg"
