"""Pictures for the pages. Browsers cannot show HEIC, TIFF or PGM, and turn some others wrongly."""

import numpy as np

from glyphlab.imaging.encode import Kind, encoded, shrunk

LONGEST_SIDE = 1400
_LOSSLESS_PIXELS = 300_000


def preview(pixels: np.ndarray, longest: int = LONGEST_SIDE) -> tuple[bytes, str]:
    """A picture file of bounded size, and its media type."""
    small = shrunk(pixels, (longest, longest))
    kind: Kind = "png" if small.shape[0] * small.shape[1] <= _LOSSLESS_PIXELS else "jpeg"
    return encoded(small, kind), f"image/{kind}"
