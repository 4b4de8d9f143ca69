"""Pictures of pages, with the place and the height of each row on them."""

import math

import cv2
import numpy as np

from glyphlab.synthesis import printing, rendering, scenes, texts
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.handwriting import Hand
from glyphlab.synthesis.ink import Writing, paste, scaled, stroke

SIZE = 176, 240
_BAND = 0.42  # The share of a row's height that counts as its middle.


def page(dice: Dice, mnist: scenes.Mnist) -> tuple[np.ndarray, np.ndarray]:
    """(h, w, 3) bytes, and a map with each row's height along its middle and 0 elsewhere."""
    h, w = SIZE
    ink, clutter, ground = np.zeros((3, h, w), np.uint8)
    heights = np.zeros(SIZE, np.float32)
    size = dice.log_uniform(7, 44) if dice.chance(0.88) else dice.uniform(44, 100)
    pitch = size * dice.log_uniform(1.15, 3)
    boxes = _write(dice, mnist, ink, heights, size, pitch) if dice.chance(0.9) else []
    _rule(dice, clutter, size, pitch, boxes)
    if dice.chance(0.3):
        _surround(dice, ground, clutter, boxes)
    turn = cv2.getRotationMatrix2D((w / 2, h / 2), dice.gauss(0, dice.choice([1, 5])), 1)
    layers = cv2.warpAffine(cv2.merge([ink, clutter, ground]), turn, (w, h))
    heights = cv2.warpAffine(heights, turn, (w, h), flags=cv2.INTER_NEAREST)
    planes = np.ascontiguousarray(layers.transpose(2, 0, 1), np.float32) / 255
    return rendering.paint(dice, planes[0], planes[1], planes[2], light_ink=0.15), heights


def _write(
    dice: Dice, mnist: scenes.Mnist, ink: np.ndarray, heights: np.ndarray, size: float, pitch: float
) -> list[tuple[int, ...]]:
    """A lone row, a column or a table."""
    h, w = SIZE
    lines, across = dice.choice([1, 1, 1, 2, 3, 5, 9]), dice.choice([1, 1, 1, 2, 4])
    kind, hand = (
        dice.weighted({"any": 6, "hand": 2, "single": 2.5, "display": 0.7}),
        Hand(dice, mnist),
    )

    def one() -> Writing:
        if kind == "display":
            return printing.segments(dice, printing.display_text(dice))
        text = (
            texts.digits(dice, 1, 1) if kind == "single" else texts.any_text(dice).replace(" ", "")
        )
        return hand.write(text) if kind == "hand" else scenes.any_writing(dice, mnist, text)

    stock = [one() for _ in range(min(lines * across, 4))]
    top, indent = dice.uniform(-0.2 * size, max(h - pitch * (lines - 1) - size, 9)), dice.random()
    boxes: list[tuple[int, ...]] = []
    gain = dice.uniform(1, 1.7)
    for y in top + pitch * np.arange(lines):
        x = (indent - 0.15) * w * 0.6 / across + dice.gauss(0, 0.2 * size)
        for _ in range(across):
            writing, own = dice.choice(stock), size * dice.factor(0.06)
            left, upper, right, lower = writing.box
            factor = own / (lower - upper)
            row = cv2.multiply(scaled(writing.ink, factor, factor), gain)
            paste(ink, row, x - left * factor, y - upper * factor)
            end, margin = x + (right - left) * factor, (1 - _BAND) / 2 * own
            spare = max(0.5 * own - (end - x), 0) / 2  # A lone 1 must not slip between two cells.
            corners = (x - spare, y + margin), (end + spare, y + own - margin - 1)
            cv2.rectangle(heights, *(tuple(map(round, point)) for point in corners), own, -1)
            boxes.append((round(x), round(y), round(end), round(y + own)))
            x = end + size * dice.uniform(1.5, 4)
    return boxes


def _rule(
    dice: Dice, clutter: np.ndarray, size: float, pitch: float, boxes: list[tuple[int, ...]]
) -> None:
    h, w = SIZE
    kind = dice.weighted({"plain": 45, "ruled": 27, "squared": 13, "cells": 15})
    step = pitch if dice.chance(0.6) else size * dice.uniform(0.7, 2.5)
    first = (boxes[0][3] + dice.uniform(0, max(pitch - size, 0) / 2)) % step if boxes else 0
    lines: list[list[tuple[float, float]]] = []
    if kind != "plain":
        lines += [[(0, y), (w, y)] for y in np.arange(first, h, step)]
    if kind == "squared":
        lines += [[(x, 0), (x, h)] for x in np.arange(dice.uniform(0, step), w, step)]
    elif kind == "cells":
        beside = {x for box in boxes[:3] for x in (box[0] - 0.5 * size, box[2] + 0.7 * size)}
        lines += [[(x, 0), (x, h)] for x in beside or np.arange(9, w, 2 * step)]
    elif dice.chance(0.15):  # A margin, a fold or a crease.
        lines.append([(dice.uniform(0, w), 0), (dice.uniform(0, w), h)])
    if lines:
        stroke(clutter, lines, dice.log_uniform(1, 1 + size / 9), dice.randint(30, 255))
    for _ in range(dice.randint(1, 8) * dice.chance(0.3)):
        blot = printing.emblem(dice, dice.randint(3, max(4, round(size / 3))))
        paste(clutter, blot, dice.uniform(0, w), dice.uniform(0, h))


def _surround(
    dice: Dice, ground: np.ndarray, clutter: np.ndarray, boxes: list[tuple[int, ...]]
) -> None:
    """A desk around the sheet, with things on it."""
    h, w = SIZE
    corners = np.reshape(boxes or [(w // 3, h // 3, w // 2, h // 2)], (-1, 2))
    pads = [round(dice.log_uniform(5, 150)) for _ in range(4)]
    (left, top), (right, bottom) = corners.min(axis=0) - pads[:2], corners.max(axis=0) + pads[2:]
    ground[:] = 255
    ground[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = 0
    things = np.zeros_like(ground)
    for _ in range(dice.randint(0, 5)):
        paste(
            things,
            printing.emblem(dice, dice.randint(15, 90)),
            dice.uniform(0, w),
            dice.uniform(0, h),
        )
    if dice.chance(0.3):  # The grain of wood, or a spiral binding.
        turn, step = dice.uniform(0, math.pi), dice.uniform(4, 18)
        waves = np.sin(
            (np.arange(w) * math.cos(turn) + np.arange(h)[:, None] * math.sin(turn)) / step * 6
        )
        things = np.maximum(things, (waves.clip(0) * dice.uniform(30, 200)).astype(np.uint8))
    np.copyto(clutter, things, where=ground > 0)
