"""Rows that machines make: print, segment and dot-matrix displays, and counter wheels."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from glyphlab.synthesis import fonts, texts
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.ink import (
    HEIGHT,
    Glyph,
    Writing,
    in_a_row,
    paste,
    scaled,
    slanted,
    stroke,
    trimmed,
)

# The lit segments, from a at the top clockwise to f, and g in the middle.
SEGMENTS = dict(
    zip(
        "0123456789-",
        [
            "abcdef",
            "bc",
            "abdeg",
            "abcdg",
            "bcfg",
            "acdfg,acdfg",
            "acdefg,acdefg,cdefg",
            "abc,abcf",
            "abcdefg",
            "abcdfg,abcdfg,abcfg",
            "g",
        ],
        strict=True,
    )
)
# A wheel is read as the digit that it is leaving until it has turned so far. Readers differ.
_NEARLY_THERE = 0.45, 0.68


def typeset(
    dice: Dice,
    text: str,
    font: Path,
    width: float | None = None,
    monospaced: bool = False,
    old: bool = False,
) -> Writing:
    """Printed text, condensed or stretched by `width`."""
    glyphs = [fonts.glyph(font, symbol) for symbol in text.replace(" ", "")]
    if dice.chance(0.7 if old else 0.15):  # Older British print raises the decimal point.
        squeezed, level = text.replace(" ", ""), HEIGHT * dice.uniform(0.42, 0.6)
        for point in re.finditer(r"(?<=\d)\.(?=\d)", squeezed):
            ink = glyphs[point.start()].ink
            glyphs[point.start()] = Glyph(ink, round(level - len(ink) / 2))
    if monospaced:  # Wide letters are squeezed into the room of a digit.
        room = fonts.glyph(font, "8").ink.shape[1] * dice.uniform(1, 1.12)
        glyphs = [Glyph(scaled(g.ink, min(room / g.ink.shape[1], 1), 1), g.top) for g in glyphs]
    tracking = HEIGHT * dice.weighted({0.04: 2, 0.11: 6, 0.2: 3, 0.45: 0.7}) * dice.factor(0.2)
    pitch = fonts.glyph(font, "0").ink.shape[1] * dice.chance(0.7)
    if old:
        tracking, pitch = HEIGHT * dice.uniform(0.03, 0.13), 0
    around_signs = HEIGHT * dice.choice([0, 0, 0.1, 0.35])
    bearings = [
        max(pitch - glyph.ink.shape[1], 0) / 2 * (1 if symbol.isdigit() else 0.3)
        + around_signs * (symbol in f"+={texts.TIMES}{texts.DIVIDED}")
        for glyph, symbol in zip(glyphs, text.replace(" ", ""), strict=True)
    ]
    gaps = [tracking + a + b for a, b in zip(bearings, [0, *bearings], strict=False)]
    for count, at in enumerate(at for at, symbol in enumerate(text) if symbol == " "):
        gaps[at - count] += HEIGHT * dice.log_uniform(0.45, 1.6) + tracking
    writing = in_a_row(glyphs, gaps, text)[0]
    return _stretched(_reweighted(dice, writing), width or dice.factor(0.12))


def _stretched(writing: Writing, factor: float) -> Writing:
    left, top, right, bottom = writing.box
    box = left * factor, top, right * factor, bottom
    return Writing(scaled(writing.ink, factor, 1), writing.text, box)


def _reweighted(dice: Dice, writing: Writing) -> Writing:
    if dice.chance(0.7):
        return writing
    soft = cv2.GaussianBlur(writing.ink, (0, 0), dice.uniform(0.8, 1.6))
    return replace(writing, ink=cv2.multiply(cv2.subtract(soft, dice.randint(10, 70)), 3))


def worn(dice: Dice, writing: Writing) -> Writing:
    """Letterpress that has lost its hairlines, and some ink here and there."""
    soft = cv2.GaussianBlur(writing.ink, (0, 0), dice.uniform(0.8, 1.4)).astype(np.float32)
    coarse = dice.arrays.normal(0, dice.uniform(5, 30), (len(soft) // 6, soft.shape[1] // 6 + 1))
    floor = (dice.uniform(30, 100) + cv2.resize(coarse, soft.shape[::-1])).clip(10)
    return replace(writing, ink=((soft - floor) * 3.5).clip(0, 255).astype(np.uint8))


def display_text(dice: Dice) -> str:
    number = texts.digits(dice, 1, 3) + "." + texts.digits(dice, 1, dice.randint(1, 3))
    clock = f"{texts.digits(dice, 1, 2)}:{texts.digits(dice, 2, 2)}"
    return dice.weighted({number: 6, f"-{number}": 4.5, texts.digits(dice, 1, 7): 2, clock: 0.5})


def segments(dice: Dice, text: str) -> Writing:
    """A seven-segment display, whose unlit segments may show faintly."""
    width, bar = round(HEIGHT * dice.uniform(0.28, 0.58)), dice.log_uniform(2.4, 7)
    bar, gap = min(bar, width / 3.6), HEIGHT * dice.uniform(0.08, 0.32)
    slit, ghost = dice.choice([0, 0.5, 1, 1.6]), dice.randint(8, 45) * dice.chance(0.25)
    font = fonts.choose(dice, "segments") if dice.chance(0.25) and not dice.portable else None
    dot, spare = max(round(bar * dice.uniform(0.85, 1.35)), 3), dice.uniform(0, 3)
    ink = np.zeros((2 * HEIGHT, int((len(text) + 2) * (width + gap) + 2 * HEIGHT)), np.uint8)
    x, top, first = float(HEIGHT // 2), HEIGHT // 2, None
    for symbol in text:
        if symbol in ".:":
            levels = [1 - dot / HEIGHT + dice.uniform(0, 0.07)] if symbol == "." else [0.25, 0.68]
            extra = max(dot + spare - gap, 0) + (gap if symbol == ":" else 0)
            for level in levels:
                middle = x - gap / 2 + extra / 2
                paste(
                    ink, np.full((dot, dot), 255, np.uint8), middle - dot / 2, top + level * HEIGHT
                )
            x += extra
            continue
        if font and symbol != "-":
            cell = fonts.glyph(font, symbol)
            shape = scaled(cell.ink, width / fonts.glyph(font, "8").ink.shape[1], 1)
            paste(ink, shape, x + width - shape.shape[1], top + cell.top)
        else:
            lit, own = dice.choice(SEGMENTS[symbol].split(",")), width
            if symbol == "-" and dice.chance(0.6):
                own = max(round(width * dice.uniform(0.6, 1.1)), round(3 * bar))
            cell_ink = segment_cell(lit, own, bar, slit, 0 if symbol == "-" else ghost)
            paste(ink, cell_ink, x, top - dice.uniform(0, 4) * (symbol == "-"))
        first = first or x + (width - bar) * (symbol == "1")
        x += width + gap
        if symbol == "-" and dice.chance(0.55):  # The sign has a place of its own.
            x += dice.uniform(0, 1.2) * width
    box = first or 0, top, x - gap, top + HEIGHT
    return slanted(Writing(ink[:, : int(x) + HEIGHT], text, box), dice.choice([0, 0.05, 0.1, 0.16]))


def segment_cell(lit: str, width: int, bar: float, slit: float, ghost: int) -> np.ndarray:
    ink, half = np.zeros((HEIGHT + 1, width + 1), np.uint8), bar / 2
    left, right, top, middle, bottom = half, width - half, half, HEIGHT / 2, HEIGHT - half
    corners = [(left, top), (right, top), (right, middle), (right, bottom), (left, bottom)]
    corners += [(left, middle), (left, top)]
    ends = [*pairwise(corners), (corners[5], corners[2])]
    for name, (start, end) in zip("abcdefg", np.array(ends), strict=True):
        if value := 255 if name in lit else ghost:
            along = (end - start) / np.abs(end - start).sum()
            across, start, end = along[::-1] * half, start + along * slit, end - along * slit
            a, b = start + along * half, end - along * half
            outline = np.array([start, a + across, b + across, end, b - across, a - across])
            cv2.fillConvexPoly(ink, (outline * 16).astype(np.int32), value, cv2.LINE_AA, 4)
    return ink


def dot_matrix(dice: Dice, text: str) -> Writing:
    """Dots on a grid, as from a display, an ink jet or a till."""
    font, rows = fonts.choose(dice, "dots"), dice.choice([7, 7, 9, 12])
    step = HEIGHT // rows + 1
    dot = np.zeros((step, step), np.uint8)
    cv2.circle(dot, (step // 2,) * 2, round(step * dice.uniform(0.3, 0.6)), 255, -1, cv2.LINE_AA)
    across = (
        rows / HEIGHT * dice.uniform(0.7, 1) * HEIGHT / fonts.glyph(font, "0").ink.shape[1] * 0.8
    )
    glyphs = []
    for symbol in text.replace(" ", ""):
        glyph = fonts.glyph(font, symbol)
        small = scaled(glyph.ink, across, rows / HEIGHT)
        lit = (small > 0.42 * small.max()).astype(np.uint8)
        glyphs.append(Glyph(np.kron(lit, dot), round(glyph.top * rows / HEIGHT) * step))
    return in_a_row(glyphs, [step * dice.randint(1, 2)] * len(glyphs), text.replace(" ", ""))[0]


def wheels(dice: Dice) -> tuple[Writing, np.ndarray, np.ndarray]:
    """A counter: its digits, its frame and the wheels' edges, and the wheels of another colour."""
    font, count = fonts.choose(dice, dice.choice(["signs", "signs", "print"])), dice.randint(4, 8)
    text = texts.digits(dice, count, count)
    text = text[dice.choice([0, 0, 1, 2, 2, 3]) :].zfill(count)
    across = HEIGHT * dice.uniform(0.48, 0.75) / fonts.glyph(font, "0").ink.shape[1]
    pitch, rise = HEIGHT * dice.uniform(0.85, 1.45), HEIGHT * dice.uniform(1.12, 1.45)
    window, margin = round(HEIGHT * dice.uniform(1.2, 1.95)), HEIGHT // 2
    ink, edges, tinted = np.zeros(
        (3, window + 2 * margin, round(count * pitch) + 2 * margin), np.uint8
    )
    turn = dice.uniform(*_NEARLY_THERE) - dice.random() if dice.chance(0.7) else 0.0
    level = margin + (window - HEIGHT) / 2 + dice.gauss(0, 2)
    for at in range(count)[::-1]:
        own = turn + dice.gauss(0, 0.075) * (turn == 0)
        for step in (-1, 0, 1):
            shape = scaled(fonts.glyph(font, str((int(text[at]) + step) % 10)).ink, across, 1)
            left = margin + (at + 0.5) * pitch - shape.shape[1] / 2
            paste(ink, shape, left, level + (step - own) * rise)
        turn = turn * (text[at] == ("9" if turn > 0 else "0"))  # A wheel carries the next along.
    ink[:margin], ink[margin + window :] = 0, 0
    _wheel_edges(dice, edges, [margin + at * pitch for at in range(count + 1)])
    if dice.chance(0.6):
        edges[:margin] = edges[margin + window :] = shade = dice.randint(60, 255)
        edges[:, :margin] = edges[:, -margin:] = shade
    if dice.chance(0.2):
        tinted[margin:-margin, round(margin + (count - dice.randint(1, 3)) * pitch) : -margin] = 255
    writing = Writing(ink, text, (margin, margin, ink.shape[1] - margin, margin + window))
    return _reweighted(dice, writing), edges, tinted


def _wheel_edges(dice: Dice, edges: np.ndarray, places: list[float]) -> None:
    width, value, bow = dice.log_uniform(1, 7), dice.randint(70, 255), dice.gauss(0, 4)
    y = np.linspace(0, len(edges), 9)
    curve = bow * (1 - np.linspace(-1, 1, 9) ** 2)
    notched, beside = dice.chance(0.6), dice.choice([-1, 1]) * dice.uniform(3, 8)
    for x in places:
        stroke(edges, [np.column_stack([x + curve, y])], width * dice.factor(0.3), value)
        if notched:  # The teeth that drive the next wheel.
            starts = np.arange(dice.uniform(0, 20), len(edges), dice.uniform(16, 28))
            at = x + beside + np.interp(starts, y, curve)
            teeth = [
                [(a, b), (a, b + dice.uniform(5, 15))] for a, b in zip(at, starts, strict=True)
            ]
            stroke(edges, teeth, dice.uniform(1.5, 4.5), dice.randint(60, 255))


def emblem(dice: Dice, size: int) -> np.ndarray:
    """A blot, a seal or a sticker."""
    ink = np.zeros((size, size), np.uint8)
    if dice.chance(0.3):
        cv2.circle(ink, (size // 2,) * 2, size // 2, 255, -1, cv2.LINE_AA)
    else:
        cv2.fillPoly(ink, [dice.arrays.integers(0, size, (dice.randint(5, 12), 2), np.int32)], 255)
    if dice.chance(0.6):
        coarse = dice.arrays.integers(0, 256, (dice.randint(3, 9),) * 2, np.uint8)
        ink = cv2.min(ink, cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC))
    return trimmed(scaled(ink, dice.uniform(0.5, 1), 1)).ink
