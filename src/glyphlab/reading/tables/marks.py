"""Telling a page's marks from its paper, and the rules among them from the writing."""

import cv2
import numpy as np

_FAINTEST_INK, _FAINTEST_RULE = 16, 3  # In darkness, where black on white is 255.


def darkness_of(grey: np.ndarray) -> np.ndarray:
    """Bytes: by what share each pixel is darker than its paper; on a dark page, lighter."""
    small = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
    if np.mean((small - cv2.medianBlur(small, 21).astype(np.float32)) ** 3) > 0:
        grey = 255 - grey
    window = max(grey.shape) // 40
    paper = _morph(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, window, window)
    paper = cv2.min(paper, _morph(grey, cv2.MORPH_CLOSE, window, window))  # At a sharp edge.
    return cv2.divide(cv2.subtract(paper, grey), cv2.max(paper, 48), scale=255)


def ink_of(darkness: np.ndarray) -> np.ndarray:
    """0 or 1. A mark ends at half its own depth, so pale and black writing may share a page."""
    level = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[0]
    peaks = _morph(darkness, cv2.MORPH_DILATE, 9, 9)
    return ((darkness > peaks // 2) & (peaks > max(0.8 * level, _FAINTEST_INK))).view(np.uint8)


def boxes_of(mask: np.ndarray) -> np.ndarray:
    """(n, 4) left, top, right and bottom of each connected part."""
    boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4]
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def glyph_size(ink: np.ndarray, otherwise: int) -> int:
    """The longer side of the usual symbol. Specks count for little, and lines for nothing."""
    _, _, width, height, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
    long, short = np.maximum(width, height), np.minimum(width, height)
    likely = (long >= 7) & (long < 4 * short) & (long < 0.9 * min(ink.shape)) & (long < 300)
    likely &= area > 0.12 * width * height
    if likely.sum() < 3:
        return otherwise
    return int(np.median(np.repeat(long[likely], np.minimum(short[likely], 20))))


def level_rules(darkness: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the thin level lines that are longer than symbols of `size`, and their darkness.

    For upright ones, pass the transpose.
    """
    smooth = _morph(cv2.blur(darkness, (max(size // 5, 1) | 1, 1)), cv2.MORPH_DILATE, 1, 3)
    lasting = _morph(smooth, cv2.MORPH_OPEN, 2 * size, 1)
    thin = _morph(lasting, cv2.MORPH_TOPHAT, 1, max(0.6 * size, 11))
    # Blurred writing also lasts, but it is much darker in some places than in others.
    plain = thin >= max(_FAINTEST_RULE, np.median(darkness[::4, ::4]))
    even = (plain & (thin > smooth // 3) & (thin > widened(thin, 0, size // 5) // 2)).view(np.uint8)
    mask = bridged(_morph(even, cv2.MORPH_OPEN, 0.6 * size, 1), 0.7 * size)
    return _morph(mask & plain, cv2.MORPH_OPEN, 2 * size, 1), lasting


def widened(image: np.ndarray, across: float, down: float) -> np.ndarray:
    """Each mark grown by so many pixels on both sides."""
    return _morph(image, cv2.MORPH_DILATE, 2 * across + 1, 2 * down + 1)


def bridged(mask: np.ndarray, gap: float) -> np.ndarray:
    """Without the gaps along its rows that are shorter than this."""
    return _morph(mask, cv2.MORPH_CLOSE, gap, 1)


def runs(flags: np.ndarray, gap: float = 0) -> np.ndarray:
    """(n, 2) starts and ends of the runs of true flags. Those at most `gap` apart are one."""
    ends = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    close = 1 + 2 * np.flatnonzero(ends[2::2] - ends[1:-1:2] <= gap)
    return np.delete(ends, [*close, *(close + 1)]).reshape(-1, 2)


def coverage(spans: np.ndarray, length: int) -> np.ndarray:
    """(length,) how many of the (n, 2) spans cover each place."""
    starts, ends = (np.bincount(at.clip(0, length).astype(int), None, length + 1) for at in spans.T)
    return np.cumsum(starts - ends)[:length]


def _morph(image: np.ndarray, how: int, width: float, height: float) -> np.ndarray:
    kernel = np.ones((int(height) | 1, int(width) | 1), np.uint8)
    return cv2.morphologyEx(image, how, kernel, borderType=cv2.BORDER_REPLICATE)
