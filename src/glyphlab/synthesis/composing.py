"""Rows made of a user's own images of single symbols."""

from collections.abc import Sequence

import cv2
import numpy as np

from glyphlab.imaging.convention import Convention
from glyphlab.synthesis import fonts, framing
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.ink import HEIGHT, Glyph, in_a_row, scaled, slanted, trimmed


class Composer:
    """`words` names each class, and `y` is each image's place among them."""

    def __init__(
        self, images: np.ndarray, y: np.ndarray, words: Sequence[str], convention: Convention
    ) -> None:
        self._images, self._convention = images, convention
        self._members = {word: np.flatnonzero(y == at) for at, word in enumerate(words)}
        self._words = [word for word, members in self._members.items() if len(members)]
        self._strokes = convention.kind == "strokes"

    def row(self, dice: Dice) -> tuple[framing.Scene, list[str], int]:
        """A scene, its symbols, and the place of its first symbol's image."""
        words = dice.choices(self._words, k=dice.randint(1, 7))
        if dice.chance(0.15):  # Runs of one symbol are hard to count.
            at = dice.randrange(len(words))
            words[at:at] = [words[at]] * dice.randint(1, 2)
        if all(len(self._shape(word).ink) < HEIGHT / 2 for word in words):
            words.insert(0, max(self._words, key=lambda word: len(self._shape(word).ink)))
        places = [int(dice.choice(self._members[word])) for word in words]
        pen = dice.choice([0, 0, 2, 2, 3]) * self._strokes
        glyphs = [self._glyph(dice, at, word, pen) for at, word in zip(places, words, strict=True)]
        spacing = dice.weighted({0.02: 3, 0.14: 4, 0.3: 3, 0.6: 1})
        least = -0.12 if self._strokes else 0.02
        gaps = [HEIGHT * max(dice.gauss(spacing, 0.05 + 0.25 * spacing), least) for _ in words]
        writing = in_a_row(glyphs, gaps, "")[0]
        scene = framing.framed(dice, slanted(writing, dice.gauss(0.03, 0.12) * self._strokes))
        if self._strokes:
            framing.rule(dice, scene)
        return scene, words, places[0]

    def _shape(self, word: str) -> Glyph:
        """Images of single symbols all have one size, so a sign takes its size from print."""
        is_sign = self._strokes and len(word) == 1 and not word.isalnum() and ord(word) < 0x2300
        return fonts.glyph(fonts.PLAIN, word if is_sign else "8")

    def _glyph(self, dice: Dice, at: int, word: str, thinner: int) -> Glyph:
        convention, image = self._convention, self._images[at]
        if convention.kind != "photos":
            share = (image - np.float32(convention.paper)) / (convention.ink - convention.paper)
            image = ((share - 0.1).clip(0, 0.9) * (255 / 0.9)).astype(np.uint8)
        ink, like = trimmed(image).ink, self._shape(word)
        side = max(like.ink.shape) * dice.factor(0.1 if self._strokes else 0.02)
        factor = side / max(len(ink), 0.8 * ink.shape[1])
        ink = scaled(ink, factor * dice.factor(0.1 * self._strokes), factor)
        if side < HEIGHT / 2:  # Shrinking made its stroke finer than the pen.
            ink = cv2.dilate(np.pad(ink, 1), np.ones((2, 2), np.uint8))
        elif thinner:
            finer = cv2.erode(ink, np.ones((thinner, thinner), np.uint8))
            ink = (
                cv2.multiply(finer, 255 / max(finer.max(), 64))
                if finer.sum() > 0.4 * ink.sum()
                else ink
            )
        lift = dice.gauss(0, 0.05 * HEIGHT) * self._strokes
        return Glyph(ink, round(like.top + (len(like.ink) - len(ink)) / 2 + lift))
