"""From layers of ink to a photo: paper, colours, light and a camera's faults."""

from functools import cache

import cv2
import numpy as np

from glyphlab.synthesis.dice import Dice

_FIELD = 1024


@cache
def _fields() -> list[np.ndarray]:
    """Noise of unit variance, from fine to smooth. Cutting a piece is cheaper than making one."""
    rng, fields = np.random.default_rng(0), []
    for cells in (_FIELD, 400, 140, 48, 14):
        field = rng.standard_normal((cells, cells), np.float32)
        field = cv2.resize(field, (_FIELD, _FIELD), interpolation=cv2.INTER_CUBIC)
        fields.append(field / field.std())
    return fields


def noise(dice: Dice, shape: tuple[int, ...], coarseness: int) -> np.ndarray:
    """(h, w) noise whose blobs are 1, 3, 7, 20 or 70 pixels wide, for a coarseness of 0 to 4."""
    h, w = min(shape[0], _FIELD), min(shape[1], _FIELD)
    y, x = dice.randint(0, _FIELD - h), dice.randint(0, _FIELD - w)
    piece = _fields()[coarseness][y : y + h, x : x + w]
    return piece if (h, w) == shape[:2] else cv2.resize(piece, (shape[1], shape[0]))


def colour(dice: Dice, grey: float, saturation: float) -> np.ndarray:
    tint = [dice.gauss(0, saturation) for _ in range(3)]
    return np.array([min(max(grey + part, 0), 255) for part in tint], np.float32)


def palette(dice: Dice, light_ink: float = 0.12) -> tuple[np.ndarray, np.ndarray]:
    """The colours of a ground and of ink that shows on it."""
    saturation = dice.choice([0, 0, 6, 15, 45])
    if dice.chance(0.04):  # They may differ in hue alone.
        ground, ink = colour(dice, 120, 90), colour(dice, 120, 90)
        if np.abs(ground - ink).max() > 90:
            return ground, ink
    ground = colour(dice, dice.uniform(120, 260), saturation)
    depth = dice.uniform(0.5, 1) if dice.chance(0.85) else dice.uniform(0.22, 0.5)
    ink = ground * (1 - depth)
    if saturation and dice.chance(0.5):
        ink = np.minimum(ink + np.abs(colour(dice, 60, 60) - 60) * depth, ground)
    return (255 - ground, 255 - ink) if dice.chance(light_ink) else (ground, ink)


def blend(picture: np.ndarray, paint: np.ndarray, share: np.ndarray) -> None:
    """Cover a (3, h, w) picture with a colour, by a share at each pixel."""
    picture += (paint[:, None, None] - picture) * share


def paper(dice: Dice, shape: tuple[int, ...], ground: np.ndarray, contrast: float) -> np.ndarray:
    """(3, h, w) a ground with grain, stains, or the fine pattern of a cheque."""
    texture = noise(dice, shape, dice.randint(0, 2)) * (
        contrast * dice.choice([0, 0.01, 0.02, 0.045])
    )
    if dice.chance(0.2):
        y, x = np.ogrid[: shape[0], : shape[1]]
        phase = np.float32(dice.gauss(0, 1.3)) * x.astype(np.float32)
        phase = phase + np.float32(dice.gauss(0, 1.3)) * y.astype(np.float32)
        waves = np.sin(phase + noise(dice, shape, 4) * dice.uniform(0, 4))
        texture = texture + waves * (contrast * dice.uniform(0.02, 0.1))
    if dice.chance(0.2):
        patches = (noise(dice, shape, dice.randint(3, 4)) * dice.uniform(1, 9)).clip(-1, 1)
        texture = texture + patches * (contrast * dice.uniform(0.03, 0.16))
    return ground[:, None, None] + texture


def photograph(dice: Dice, scene: np.ndarray, contrast: float, blur: float = 1.0) -> np.ndarray:
    """(h, w, 3) bytes of a (3, h, w) scene, with shadows, glare, blur, noise and JPEG's blocks."""
    shape = scene.shape[1:]
    if dice.chance(0.6):
        light = noise(dice, shape, 4)
        light = (light * 5).clip(-1, 1) if dice.chance(0.2) else light  # A shadow's edge.
        scene = scene * (1 + light * (dice.uniform(0, 0.2) * min(contrast / 120, 1)))
    if dice.chance(0.1):
        glare = (noise(dice, shape, 3) - dice.uniform(0.6, 1.8)).clip(0, 1) * dice.uniform(
            0.15, 0.55
        )
        blend(scene, np.full(3, 255, np.float32), glare)
    gain = dice.uniform(min(0.3 + 25 / (contrast + 1), 1), 1) if dice.chance(0.3) else 1.0
    picture = cv2.merge(list(scene * gain))
    if dice.chance(0.45):
        across, down = (blur * dice.uniform(0.3, 0.85) for _ in "xy")
        picture = cv2.GaussianBlur(picture, (5, 5), across * 1.15, sigmaY=down)
    if dice.chance(0.6):
        picture += (noise(dice, shape, 0) * (contrast * gain * dice.uniform(0, 0.05)))[..., None]
    picture = picture.clip(0, 255).astype(np.uint8)
    if dice.chance(0.12):
        quality = [cv2.IMWRITE_JPEG_QUALITY, dice.randint(40, 90)]
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR))
    return picture
