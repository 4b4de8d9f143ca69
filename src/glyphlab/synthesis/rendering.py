"""From a scene's layers to a photo of it."""

import cv2
import numpy as np

from glyphlab.model.row_input import input_size
from glyphlab.synthesis import surfaces
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.framing import Scene
from glyphlab.synthesis.ink import HEIGHT, Box


def render(dice: Dice, scene: Scene, as_seen: bool = True) -> np.ndarray:
    """(h, w, 3) bytes, of the size that a row model brings the scene to if `as_seen`."""
    h, w = scene.ink.shape
    height, width = input_size(h, w * dice.factor(0.08)) if as_seen else (h, w)
    layers = _tilted(dice, cv2.merge([scene.ink, scene.clutter, scene.ground]), scene.box)
    blur = min(1.5 * HEIGHT / h, 1)  # Small writing bears less.
    if scene.defocus:
        soft = cv2.GaussianBlur(layers, (0, 0), scene.defocus)
        gain = dice.uniform(0.75, 1) * 255 / max(soft[..., 0].max(), 90)
        layers, blur = cv2.convertScaleAbs(soft, alpha=gain), 0.5
    if dice.chance(0.08) and blur > 0.8:  # It was taken at a low resolution.
        factor = dice.uniform(0.34, 0.55)
        layers = cv2.resize(layers, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    layers = cv2.resize(cv2.resize(layers, (2 * width, 2 * height)), (width, height))
    ink, clutter, second = np.ascontiguousarray(layers.transpose(2, 0, 1), np.float32) / 255
    return paint(dice, ink, clutter, second, scene.light_ink, scene.busy, scene.glassy, blur)


def _tilted(dice: Dice, layers: np.ndarray, box: Box) -> np.ndarray:
    """Turned and seen at an angle, by no more than keeps the writing in the frame."""
    h, w = layers.shape[:2]
    room = max(min(box[1], h - box[3]), 0) + 0.09 * HEIGHT
    rise = min(room, 0.09 * w) * dice.uniform(-1, 1)
    lean = dice.gauss(0, 0.03) * h + rise * h / w
    corners = np.array([[0, 0], [w, 0], [w, h], [0, h]], np.float32)
    moved = corners + np.array([[lean, -rise], [lean, rise], [-lean, rise], [-lean, -rise]])
    moved += dice.arrays.normal(0, 0.018 * h, (4, 2))
    matrix = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    return cv2.warpPerspective(layers, matrix, (w, h), borderMode=cv2.BORDER_REPLICATE)


def paint(
    dice: Dice,
    ink: np.ndarray,
    clutter: np.ndarray,
    second: np.ndarray,
    light_ink: float,
    busy: bool = False,
    glassy: bool = False,
    blur: float = 1.0,
) -> np.ndarray:
    """A photo of layers that run from 0 to 1."""
    shape, (ground, pen) = ink.shape, surfaces.palette(dice, light_ink)
    contrast = float(np.abs(ground - pen).max())
    if dice.chance(0.12) and not second.any():  # Drawn on a screen.
        picture = np.repeat(255 - 255 * np.maximum(ink, clutter)[..., None], 3, axis=2)
        return (255 - picture if dice.chance(0.3) else picture).astype(np.uint8)
    picture = surfaces.paper(dice, shape, ground, contrast)
    for _ in range(dice.randint(1, 3) * busy):
        share = (surfaces.noise(dice, shape, dice.randint(2, 4)) * dice.log_uniform(0.5, 6)).clip(
            0, 1
        )
        tint = surfaces.colour(dice, float(ground.mean()), 60)
        surfaces.blend(
            picture, tint + (pen - tint) * dice.uniform(0, 0.3), share * dice.uniform(0.3, 0.8)
        )
    if dice.chance(0.5):  # The pen's pressure varies.
        weak = surfaces.noise(dice, shape, dice.randint(1, 3)) * dice.uniform(0.05, 0.22)
        ink = ink * (0.88 + weak).clip(0.35, 1)
    if dice.chance(0.05):  # Part of it is in a paler ink.
        ink = ink * np.where(
            np.arange(shape[1]) > dice.uniform(0, shape[1]), dice.uniform(0.3, 0.6), 1
        )
    other = second.any()
    if other:
        behind, front = surfaces.palette(dice, 0.6)
        surfaces.blend(picture, behind, second)
    lines = pen if dice.chance(0.6) else surfaces.colour(dice, float(pen.mean()), 70)
    surfaces.blend(picture, lines, clutter)
    surfaces.blend(picture, pen, ink)
    if other:
        surfaces.blend(picture, front, ink * second)
    if glassy and dice.chance(0.35):
        mirrored = surfaces.noise(dice, shape, 4) + 0.35 * surfaces.noise(dice, shape, 3)
        mirrored = ((mirrored - np.median(mirrored)) * dice.uniform(3, 20)).clip(0, 1)
        picture += mirrored * (contrast * dice.uniform(-0.3, 0.8))
        picture *= min(255 / picture.max(), 1)
    return surfaces.photograph(dice, picture, contrast, blur)
