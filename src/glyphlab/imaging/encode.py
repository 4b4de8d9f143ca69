"""From pixels to a picture file that a browser shows."""

import base64
import io
from typing import Literal

import numpy as np
from PIL import Image

Kind = Literal["png", "jpeg"]


def shrunk(pixels: np.ndarray, most: tuple[int, int]) -> np.ndarray:
    """At most (width, height). Pillow's `thumbnail` may leave a narrow picture no pixels at all."""
    picture = Image.fromarray(pixels)
    factor = min(1, most[0] / picture.width, most[1] / picture.height)
    width, height = (max(1, round(side * factor)) for side in picture.size)
    return np.asarray(picture.resize((width, height), reducing_gap=2))


def encoded(pixels: np.ndarray, kind: Kind = "png") -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=88, subsampling=0, optimize=kind == "jpeg")
    return file.getvalue()


def data_url(pixels: np.ndarray, kind: Kind = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(encoded(pixels, kind)).decode()}"
