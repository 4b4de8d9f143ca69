"""The size and the scale at which a row model sees a picture, and its two special symbols."""

import numpy as np

OTHER = "\N{REPLACEMENT CHARACTER}"  # A mark that is no symbol.
PAGE = "\f"  # Not one row: several, or writing that is small in its frame.

HEIGHT = 32
FRAME = 4  # Pixels of width to a frame of scores.
# A short row is stretched, so that the narrow type of a number plate gets several frames a symbol.
FRAMES_PER_HEIGHT, SPARE_FRAMES = 7.5, 11.5
MOST_FRAMES = 2048
QUIET = 9.0  # Added to a picture's variance, so that the grain of empty paper stays faint.
USUAL_ROW = 20.0  # Pixels. The detector gives the logarithm of a row's height over this.


def input_size(height: float, width: float) -> tuple[int, int]:
    return HEIGHT, FRAME * min(int(FRAMES_PER_HEIGHT * width / height + SPARE_FRAMES), MOST_FRAMES)


def standardised(picture: np.ndarray) -> np.ndarray:
    """(h, w, 3) float32 with a mean of 0 in each channel, and a variance of about 1 over all."""
    planes = picture.transpose(2, 0, 1).astype(np.float32, order="C")
    planes -= planes.mean(axis=(1, 2), keepdims=True)
    return (planes / np.sqrt(np.vdot(planes, planes) / planes.size + QUIET)).transpose(1, 2, 0)
