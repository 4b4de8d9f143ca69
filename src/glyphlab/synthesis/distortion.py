"""Another photo of a real row: what training on a few pictures sees in place of the same one."""

import cv2
import numpy as np

from glyphlab.model.row_input import input_size
from glyphlab.synthesis import surfaces
from glyphlab.synthesis.dice import Dice


def distorted(dice: Dice, picture: np.ndarray) -> np.ndarray:
    """(h, w, 3) bytes at about the size that a row model brings the picture to."""
    h, w = picture.shape[:2]
    height, width = input_size(h, w * dice.factor(0.1))
    grid = cv2.resize(_knots(dice, h, w), (2 * width, 2 * height))
    large = cv2.remap(picture, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if dice.chance(0.25):  # A broader or a finer pen.
        large = dice.choice([cv2.erode, cv2.dilate])(large, np.ones((2, 2), np.uint8))
    small = cv2.resize(large, (width, height))
    if dice.chance(0.3):
        return small
    planes = small.transpose(2, 0, 1)[dice.sample(range(3), 3) if dice.chance(0.4) else [0, 1, 2]]
    scene = 255 * (planes / np.float32(255)) ** np.float32(dice.factor(0.25))
    return surfaces.photograph(dice, scene, contrast=3 * float(scene[1].std()), blur=0.8)


def _knots(dice: Dice, h: int, w: int) -> np.ndarray:
    """Where a coarse grid's cell centres come from: a perspective change, and an elastic one."""
    down, across = 8, max(8, round(8 * w / h))
    # Outwards more than inwards, or a symbol at the edge would be cut off.
    left, right = (h * dice.uniform(-0.03, 0.14) for _ in "lr")
    tall, shift = h * dice.uniform(-0.05, 0.1), h * dice.uniform(-0.05, 0.05)
    rises = [h * dice.gauss(0, 0.03) for _ in "lr"]
    lean = h * dice.gauss(0, 0.1)
    u, v = np.meshgrid((np.arange(across) + 0.5) / across, (np.arange(down) + 0.5) / down)
    x = -left + u * (w + left + right) + lean * (v - 0.5)
    y = shift - tall + v * (h + 2 * tall) + rises[0] * (1 - u) + rises[1] * u
    coarse = dice.arrays.normal(0, h * dice.uniform(0, 0.035), (3, across // 3 + 1, 2))
    bends = cv2.resize(coarse, (across, down), interpolation=cv2.INTER_CUBIC)
    return (np.dstack([x, y]) - 0.5 + bends).astype(np.float32)
