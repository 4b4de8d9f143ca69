"""Filters and connected parts of one picture. OpenCV imports in a tenth of SciPy's time."""

import cv2
import numpy as np

Box = tuple[slice, slice]


def dilated(picture: np.ndarray, height: int, width: int | None = None) -> np.ndarray:
    """The greatest value within an odd-sized window, which is square without `width`."""
    return _extremes(np.maximum, picture, height, width or height)


def closed(picture: np.ndarray, window: int) -> np.ndarray:
    """Without the dark parts that are narrower than the odd `window`."""
    return _extremes(np.minimum, dilated(picture, window), window, window)


def opened(picture: np.ndarray, window: int) -> np.ndarray:
    """Without the light parts that are narrower than the odd `window`."""
    return dilated(_extremes(np.minimum, picture, window, window), window)


def _extremes(pick: np.ufunc, picture: np.ndarray, *windows: int) -> np.ndarray:
    """Each pass doubles the span that a value stands for. OpenCV's time grows with the window."""
    for window in windows:
        reach = min(window // 2, len(picture))
        ends = picture[:1].repeat(reach, axis=0), picture[-1:].repeat(reach, axis=0)
        values, span = np.concatenate([ends[0], picture, ends[1]]), 1
        while step := min(span, 2 * reach + 1 - span):
            values, span = pick(values[:-step], values[step:]), span + step
        picture = np.ascontiguousarray(values.T)
    return picture


def blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    size = 2 * round(4 * sigma) + 1
    return cv2.GaussianBlur(picture, (size, size), sigma, borderType=cv2.BORDER_REFLECT)


def medians(picture: np.ndarray, window: int) -> np.ndarray:
    """Of bytes. The edges are mirrored, so that a dark rim does not outvote the paper."""
    reach = window // 2
    return cv2.medianBlur(np.pad(picture, reach, "symmetric"), window)[reach:-reach, reach:-reach]


def connected_parts(marked: np.ndarray) -> tuple[np.ndarray, list[Box]]:
    """Each pixel's part, counted from 1 in reading order, and each part's box. Corners connect."""
    _, labels, sizes, _ = cv2.connectedComponentsWithStatsWithAlgorithm(
        marked.view(np.uint8), 8, cv2.CV_32S, cv2.CCL_SAUF
    )
    return labels, [(slice(y, y + h), slice(x, x + w)) for x, y, w, h, _ in sizes[1:].tolist()]
