"""Small compiled loops that both kinds of tree need.

Numba's cache does not notice a change here in the files that call these. Touch those too.
"""

import numpy as np

from glyphlab.steps.jit import compiled


@compiled()
def to_bins(column: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with how many of the 256 rising `edges` lie below each value."""
    for i in range(len(column)):
        place = 0
        for width in (128, 64, 32, 16, 8, 4, 2, 1):  # No branch, unlike numpy.searchsorted.
            place += width * (column[i] > edges[place + width - 1])
        out[i] = place


@compiled()
def highest(values: np.ndarray, start: int, count: int) -> int:
    """`argmax` of `count` float32 values from `start` on, which must not be negative.

    Such floats rank as their bits do, and only integers are compared with vector instructions.
    """
    first, most, place = np.uint64(start), np.int32(0), np.int32(count)
    for i in range(np.uint64(count)):
        most = max(most, np.float32(values[first + i]).view(np.int32))
    for i in range(np.uint64(count)):
        found = np.float32(values[first + i]).view(np.int32) == most
        place = min(place, np.int32(i) if found else np.int32(count))
    return int(place)


@compiled()
def partition(
    column: np.ndarray, threshold: int, rows: np.ndarray, spare: np.ndarray
) -> tuple[int, int]:
    """Put the rows up to `threshold` first, in order. Returns their count, and the gap's middle."""
    low, high, below, above = np.uint64(0), np.uint64(0), 0, 255
    for i in range(len(rows)):
        rows[low] = spare[high] = row = rows[i]
        value = int(np.int64(column[row]))
        passes = value > threshold
        below, above = max(below, value * (not passes)), min(above, value | 255 * (not passes))
        low, high = low + np.uint64(not passes), high + np.uint64(passes)
    for i in range(high):
        rows[low + i] = spare[i]
    return int(np.int64(low)), (below + above) // 2
