"""Making all the writing on a page darker than its paper."""

import math

import cv2
import numpy as np

from glyphlab.reading.tables.marks import morphed


def dark_on_light(page: np.ndarray) -> np.ndarray:
    """(h, w, 3) bytes. A dark page is inverted, as is a dark band with light writing on it.

    The band is given an outline, which stands for the rules that it hides.
    """
    scale = 800 / max(page.shape)
    small = cv2.cvtColor(cv2.resize(page, None, fx=scale, fy=scale), cv2.COLOR_RGB2GRAY)
    usual = cv2.medianBlur(small, 21)
    is_dark = np.median(small) < 0.6 * small.max()
    if is_dark and np.mean((small - usual.astype(np.float32)).clip(-40, 40) ** 3) > 0:
        return 255 - page
    paper = morphed(usual, cv2.MORPH_CLOSE, 101, 101)
    dark = (small < 0.6 * paper).view(np.uint8)
    solid = morphed(morphed(dark, cv2.MORPH_OPEN, 3, 3), cv2.MORPH_CLOSE, 15, 15)
    solid = morphed(solid, cv2.MORPH_OPEN, 11, 11)
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    page = page.copy()
    for outline in outlines:
        short, long = sorted(cv2.minAreaRect(outline)[1])
        band = cv2.fillPoly(np.zeros_like(dark), [outline], 1) > 0
        is_band = long > max(5 * short, 150) and band.sum() > 0.7 * short * long
        if is_band and 0.7 < dark[band].mean() < 0.995:
            outline = np.round((outline + 0.5) / scale).astype(np.int32)
            inside = cv2.fillPoly(np.zeros(page.shape[:2], np.uint8), [outline], 1) > 0
            fill, light = np.median(page[inside], axis=0), float(np.median(paper[band]))
            page[inside] = (light - (page[inside] - fill).mean(axis=1, keepdims=True)).clip(
                0, light
            )
            cv2.polylines(page, [outline], True, fill.tolist(), math.ceil(2 / scale))
    return page
