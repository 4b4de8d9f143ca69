"""Telling a page's marks from its paper, and the rules among them from the writing."""

import cv2
import numpy as np

_FAINTEST_INK, _FAINTEST_RULE = 16, 3  # In darkness, where black on white is 255.


def darkness_of(grey: np.ndarray) -> np.ndarray:
    """Bytes: by what share each pixel is darker than the paper around it."""
    window = max(grey.shape) // 40
    paper = morphed(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, window, window)
    paper = cv2.min(paper, morphed(grey, cv2.MORPH_CLOSE, window, window))  # At a sharp edge.
    # A camera's sharpening draws a dark line along the edge of the paper, which is no rule.
    brighter = widened(paper, 5, 5)
    depth = cv2.subtract(cv2.addWeighted(paper, 1.25, brighter, -0.25, 0), grey)
    return cv2.divide(
        depth, cv2.max(brighter, 0.6 * float(np.quantile(grey[::8, ::8], 0.9)) + 1), scale=255
    )


def ink_of(darkness: np.ndarray) -> np.ndarray:
    """0 or 1. A mark ends at half its own depth, so pale and black writing may share a page."""
    level = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[0]
    peaks = morphed(darkness, cv2.MORPH_DILATE, 9, 9)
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
    smooth = morphed(cv2.blur(darkness, (max(size // 5, 1) | 1, 1)), cv2.MORPH_DILATE, 1, 3)
    lasting = morphed(smooth, cv2.MORPH_OPEN, 2 * size, 1)
    thin = morphed(lasting, cv2.MORPH_TOPHAT, 1, max(0.6 * size, 11))
    # Blurred writing also lasts, but it is much darker in some places than in others.
    plain = thin >= max(_FAINTEST_RULE, np.median(darkness[::4, ::4]))
    even = (plain & (thin > smooth // 3) & (thin > widened(thin, 0, size // 5) // 2)).view(np.uint8)
    mask = bridged(morphed(even, cv2.MORPH_OPEN, 0.6 * size, 1), 0.7 * size)
    return morphed(mask & plain, cv2.MORPH_OPEN, 2 * size, 1), lasting


def with_dashes_joined(darkness: np.ndarray, size: int) -> np.ndarray:
    """Dashed and dotted lines become solid ones."""
    _, marks, stats, _ = cv2.connectedComponentsWithStats(ink_of(darkness))
    short, long = np.sort(stats[:, 2:4], axis=1).T
    dashes = np.take(((short <= size / 4 + 1) & (long < 0.7 * size)).view(np.uint8), marks)
    for across, down in ((1, 0), (0, 1)):
        joined = morphed(dashes, cv2.MORPH_CLOSE, across * size, down * size)
        lines = morphed(joined, cv2.MORPH_OPEN, 4 * across * size, 4 * down * size)
        # The decimal points of a column also line up, but cover little of their line.
        lines &= cv2.blur(dashes * 255, (4 * across * size + 1, 4 * down * size + 1)) > 70
        depths = widened(darkness * (dashes & lines), across * size, down * size)
        darkness = cv2.max(darkness, depths * lines)
    return darkness


def widened(image: np.ndarray, across: float, down: float) -> np.ndarray:
    """Each mark grown by so many pixels on both sides."""
    return morphed(image, cv2.MORPH_DILATE, 2 * across + 1, 2 * down + 1)


def bridged(mask: np.ndarray, gap: float) -> np.ndarray:
    """Without the gaps along its rows that are shorter than this."""
    return morphed(mask, cv2.MORPH_CLOSE, gap, 1)


def runs(flags: np.ndarray, gap: float = 0) -> np.ndarray:
    """(n, 2) starts and ends of the runs of true flags. Those at most `gap` apart are one."""
    ends = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    close = 1 + 2 * np.flatnonzero(ends[2::2] - ends[1:-1:2] <= gap)
    return np.delete(ends, [*close, *(close + 1)]).reshape(-1, 2)


def coverage(spans: np.ndarray, length: int) -> np.ndarray:
    """(length,) how many of the (n, 2) spans cover each place."""
    starts, ends = (np.bincount(at.clip(0, length).astype(int), None, length + 1) for at in spans.T)
    return np.cumsum(starts - ends)[:length]


def morphed(image: np.ndarray, how: int, width: float, height: float) -> np.ndarray:
    kernel = np.ones((int(height) | 1, int(width) | 1), np.uint8)
    return cv2.morphologyEx(image, how, kernel, borderType=cv2.BORDER_REPLICATE)
