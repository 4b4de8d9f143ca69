"""Decoding small, plain JPEG and PNG files, of which a data set may have a million.

Pillow reads headers in Python, which takes longer than the pixels of such a file, and holds the
GIL. OpenCV gives the same pixels wherever a file has no orientation, transparency or palette.
"""

import re
import struct

import numpy as np

from glyphlab.imaging.hues import with_channels

MOST_BYTES = 2**16
_MOST_SIDE = 256
# JFIF, quantisation tables, and a baseline frame of one or three components: no room for EXIF.
_JPEG = re.compile(
    rb"\xff\xd8\xff\xe0\0\x10JFIF\0.{9}(?:\xff\xdb\0\x43.{65}|\xff\xdb\0\x84.{130})+"
    rb"\xff\xc0\0.\x08(.{4})(?:\x01.{3}|\x03.{9})\xff\xc4",
    re.DOTALL,
)
_PNG = re.compile(rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR(.{8})\x08[\x00\x02]", re.DOTALL)  # 8 bits.
_PNG_END = b"IEND\xaeB`\x82"
_PNG_EXTRAS = (b"tRNS", b"eXIf", b"TXt", b"tEXt", b"acTL", b"iCCP")


def open_plain(content: bytes, at_least: int, channels: int) -> np.ndarray | None:
    """What `open_picture` would give; None unless this is the whole of such a file."""
    import cv2

    if (found := _JPEG.match(content)) and content.endswith(b"\xff\xd9"):
        sides = struct.unpack(">HH", found[1])
        flags = cv2.IMREAD_GRAYSCALE if channels == 1 else cv2.IMREAD_COLOR
        if min(sides) >= 2 * at_least:  # Pillow would decode it smaller.
            return None
    elif (found := _PNG.match(content)) and content.endswith(_PNG_END):
        sides, flags = struct.unpack(">II", found[1]), cv2.IMREAD_ANYCOLOR
        if any(name in content for name in _PNG_EXTRAS):
            return None
    else:
        return None
    if max(sides) > _MOST_SIDE:
        return None
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        return None
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    return with_channels(pixels[None], channels)[0]
