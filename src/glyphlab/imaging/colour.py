"""From colour to grey."""

import numpy as np

from glyphlab import cores

LUMA = np.array([19595, 38470, 7471], np.float32) / 2**16  # BT.601, to the bit as in Pillow.


def grey_of(images: np.ndarray) -> np.ndarray:
    """(n, h, w) of the same type, from (n, h, w, 3). Grey images are returned as they are."""
    if images.ndim == 3:
        return images
    grey = np.empty(images.shape[:3], images.dtype)
    rounding = np.float32(0.5 * (images.dtype.kind != "f"))
    for part in cores.slices(len(images), 1 + 2**16 // (grey.shape[1] * grey.shape[2])):
        grey[part] = (images[part].reshape(-1, 3) @ LUMA + rounding).reshape(grey[part].shape)
    return grey
