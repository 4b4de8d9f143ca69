"""The kinds of row that the bundled model learns from, and how often each comes."""

import string
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from glyphlab.model.row_input import OTHER, PAGE
from glyphlab.synthesis import fonts, printing, texts
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.framing import Scene, framed, rule
from glyphlab.synthesis.handwriting import Hand, scribble
from glyphlab.synthesis.ink import HEIGHT, Writing, paste, scaled, stroke
from glyphlab.synthesis.rendering import render

WRITTEN = string.digits + texts.SIGNS + " "
ALPHABET = WRITTEN + string.ascii_uppercase + string.ascii_lowercase + OTHER + PAGE

Mnist = Sequence[np.ndarray]  # The images of each digit.


def any_writing(dice: Dice, mnist: Mnist, text: str | None = None) -> Writing:
    kind = dice.weighted({"hand": 76, "print": 22.5, "dots": 1.5})
    text = text or texts.any_text(dice, letters=0.6 if kind == "hand" else 2)
    if kind == "hand":
        return Hand(dice, mnist).write(text)
    if kind == "dots":
        return printing.dot_matrix(dice, text)
    return printing.typeset(
        dice, text, fonts.choose(dice, dice.choice(["print", "print", "signs"]))
    )


def on_paper(dice: Dice, mnist: Mnist) -> Scene:
    scene = framed(dice, any_writing(dice, mnist))
    rule(dice, scene)
    if dice.chance(0.1):  # The lines above and below reach into the frame.
        other, (_, top, _, bottom) = any_writing(dice, mnist), scene.box
        gap, reach = HEIGHT * dice.uniform(0.12, 0.5), HEIGHT * 0.35
        layer = dice.choice([scene.ink, scene.clutter])
        if dice.chance(0.6):
            paste(layer, other.ink, -dice.uniform(0, 40), min(top - gap, reach) - other.box[3])
        if dice.chance(0.6):
            y = max(bottom + gap, len(layer) - reach) - other.box[1]
            paste(layer, other.ink, -dice.uniform(0, 40), y)
    if dice.chance(0.03):
        left, _, right, _ = scene.box
        columns = scene.ink[:, round(left + 0.3 * (right - left)) : round(right)].any(axis=0)
        if not columns.all():
            scene.ground[:, round(left + 0.3 * (right - left)) + int(columns.argmin()) :] = 255
    elif dice.chance(0.06):  # A panel or a slip, on something else.
        left, top, right, bottom = (round(side) for side in scene.box)
        pad = dice.randint(4, 20)
        scene.ground[:] = 255
        scene.ground[max(top - pad, 0) : bottom + pad, max(left - pad, 0) : right + pad] = 0
    return scene


def alone(dice: Dice, mnist: Mnist) -> Scene:
    """One symbol, cut out tightly or in a cell."""
    writing = any_writing(dice, mnist, texts.digits(dice, 1, 1))
    if dice.chance(0.3):
        scene = framed(dice, writing, [dice.uniform(-0.03, 0.04) for _ in range(4)])
        bold = cv2.dilate(scene.ink, np.ones((dice.randint(1, 4),) * 2, np.uint8))
        ink, clutter, ground = (
            cv2.resize(bold, (HEIGHT, HEIGHT)),
            *np.zeros((2, HEIGHT, HEIGHT), np.uint8),
        )
        return Scene(ink, clutter, ground, scene.text, (0, 0, HEIGHT, HEIGHT), light_ink=0.5)
    scene = framed(dice, writing, [dice.uniform(0.1, most) for most in (0.8, 0.55) * 2])
    rule(dice, scene, "cell" if dice.chance(0.5) else None)
    return scene


def out_of_focus(dice: Dice, mnist: Mnist) -> Scene:
    """A few printed digits, too close to the lens."""
    text = texts.digits(dice, 1, dice.choice([1, 1, 1, 1, 4]))
    writing = printing.typeset(dice, text, fonts.choose(dice, dice.choice(["print", "signs"])))
    scene = framed(dice, writing, [dice.uniform(0.15, most) for most in (0.7, 0.5) * 2])
    rule(dice, scene, "cell" if dice.chance(0.15) else "plain")
    return replace(scene, defocus=HEIGHT * dice.uniform(0.04, 0.125), light_ink=0.05)


def in_an_old_book(dice: Dice, mnist: Mnist) -> Scene:
    point = f"{texts.digits(dice, 1, 2)}.{texts.digits(dice, 1, 4)}"
    text = dice.weighted({point: 5, texts.any_text(dice): 3})
    writing = printing.typeset(
        dice, text, fonts.choose(dice, "old"), dice.uniform(0.8, 1.05), old=True
    )
    scene = framed(dice, printing.worn(dice, writing), [dice.uniform(0.08, 0.4) for _ in range(4)])
    return replace(scene, light_ink=0.02)


def in_boxes(dice: Dice, mnist: Mnist) -> Scene:
    """A symbol to a box, as on a form. Some boxes are empty."""
    hand, font = Hand(dice, mnist), fonts.choose(dice, "print")
    by_hand, pitch = dice.chance(0.6), round(HEIGHT * dice.uniform(1.1, 1.9))
    cells = [texts.digits(dice, 1, 1) * dice.chance(0.8) for _ in range(dice.randint(2, 7))]
    h, margin = round(HEIGHT * dice.uniform(1.35, 2)), dice.randint(1, 9)
    ink, clutter, ground = np.zeros((3, h + 2 * margin, pitch * len(cells) + 2 * margin), np.uint8)
    for at, cell in enumerate(cells):
        if cell:
            one = hand.write(cell) if by_hand else printing.typeset(dice, cell, font)
            x, y = margin + (at + 0.5) * pitch + dice.gauss(0, 2), margin + h / 2 + dice.gauss(0, 2)
            paste(ink, one.ink, x - sum(one.box[::2]) / 2, y - sum(one.box[1::2]) / 2)
    xs, comb = margin + pitch * np.arange(len(cells) + 1), dice.chance(0.2)
    lines = [[(x, margin + 0.7 * h * comb), (x, margin + h)] for x in xs]
    lines += [[(xs[0], y), (xs[-1], y)] for y in (margin + h, margin)[: 2 - comb]]
    stroke(clutter, lines, dice.log_uniform(1, 4), dice.randint(90, 255))
    return Scene(ink, clutter, ground, "".join(cells), (margin, margin, xs[-1], margin + h))


def on_display(dice: Dice, mnist: Mnist) -> Scene:
    text = printing.display_text(dice)
    writing = (
        printing.segments(dice, text) if dice.chance(0.93) else printing.dot_matrix(dice, text)
    )
    margins = [dice.uniform(0.03, most) for most in (dice.choice([0.4, 1.3]), 0.45, 0.7, 0.45)]
    if at_the_edge := text[0] == "-" and dice.chance(0.5):  # Of the window, or of the picture.
        margins[0] = dice.uniform(-0.08, 0.3)
    margins[1] += dice.uniform(0, 0.4) * dice.chance(0.25)
    scene = framed(dice, writing, margins)
    (h, w), (left, top, right, bottom) = scene.ink.shape, scene.box
    if dice.chance(0.6):  # The bezel.
        inside = [dice.uniform(-6, max(side - 3, 0)) for side in (left, top, w - right, h - bottom)]
        inside[0] = left + dice.uniform(-3, 2.5) if at_the_edge else inside[0]
        scene.clutter[:] = dice.randint(60, 255)
        far = round(w - inside[2]), round(h - inside[3])
        cv2.rectangle(scene.clutter, (round(inside[0]), round(inside[1])), far, 0, -1)
    for _ in range(dice.randint(1, 3) * dice.chance(0.4)):  # Units and modes, in small letters.
        small = _small_print(
            dice,
            dice.choice(["V", "mV", "DC", "AC", "AUTO", "kg", "HOLD", "A", "Hz", "C", "kWh"]),
            0.22,
        )
        places = [(dice.uniform(0, w), top - len(small) - 2), (dice.uniform(0, w), bottom + 3)]
        places += [(right + 3, dice.uniform(top, bottom)), (left - small.shape[1] - 4, bottom - 9)]
        paste(scene.ink, small, *dice.choice(places))
    if left > 16 and dice.chance(0.35):  # A sign such as a battery's, below a minus.
        icon = printing.emblem(dice, dice.randint(8, 14))
        icon = np.pad(icon[2:-2, 2:-2], 2, constant_values=255) if dice.chance(0.5) else icon
        paste(scene.ink, icon, dice.uniform(0, left - 14), bottom - dice.uniform(6, 15))
    return replace(scene, light_ink=0.25, glassy=True)


def _small_print(dice: Dice, text: str, size: float) -> np.ndarray:
    font = fonts.choose(dice, dice.choice(["print", "signs", "hand"]))
    writing, size = printing.typeset(dice, text, font), size * dice.uniform(0.7, 1.4)
    left, top, right, bottom = map(round, writing.box)
    return scaled(writing.ink[top:bottom, left : right + 1], size * dice.uniform(0.9, 1.4), size)


def on_counter(dice: Dice, mnist: Mnist) -> Scene:
    writing, edges, tinted = printing.wheels(dice)
    margins = [dice.uniform(-0.1, 0.25), dice.uniform(-0.08, 0.16)] * 2
    ink, clutter, ground = (
        framed(dice, Writing(layer, "", writing.box), margins).ink
        for layer in (writing.ink, edges, tinted)
    )
    return Scene(ink, clutter, ground, writing.text, (0, 0, *ink.shape[::-1]), 0.3, glassy=True)


def on_plate(dice: Dice, mnist: Mnist) -> Scene:
    """A number plate or a label: a code in large type, among small print and pictures."""
    text, font = texts.code(dice), fonts.choose(dice, dice.weighted({"signs": 14, "print": 1}))
    width = HEIGHT * dice.uniform(0.33, 0.54) / fonts.glyph(font, "8").ink.shape[1]
    cut = dice.randint(2, 4) if len(text) > 4 and "-" not in text and dice.chance(0.55) else 0
    writing = printing.typeset(
        dice, f"{text[:cut]} {text[cut:]}".strip(), font, width, dice.chance(0.75)
    )
    if dice.chance(0.3):  # Narrow type keeps its stems as thick as its bars.
        writing = replace(writing, ink=cv2.dilate(writing.ink, np.ones((1, 2))))
    tall = dice.chance(0.8)
    margins = [
        dice.uniform(0.08, 0.5),
        dice.uniform(0.35, 0.85) if tall else dice.uniform(0.05, 0.3),
    ]
    margins += [
        dice.uniform(0.08, 0.5),
        dice.uniform(0.25, 0.7) if tall else dice.uniform(0.05, 0.3),
    ]
    margins[0] += dice.uniform(0.4, 0.9) * dice.chance(0.25)
    scene = framed(dice, writing, margins)
    (h, w), (left, top, _, bottom) = scene.ink.shape, scene.box
    for room, y in ((top, 0), (h - bottom, bottom)):
        if room > 9 and dice.chance(0.9):
            words = " ".join(texts.word(dice) for _ in range(dice.randint(1, 3)))
            small = _small_print(dice, words, min(0.36, 0.52 * room / HEIGHT))
            at = (w - small.shape[1]) / 2 + dice.gauss(0, 9), y + (room - len(small)) / 2
            paste(dice.choice([scene.ink, scene.clutter]), small, *at)
            for x in (3, w - room * 1.2):  # Stickers.
                if dice.chance(0.4):
                    shape = int(room * 0.7), int(room * dice.uniform(0.7, 1.2))
                    sticker = dice.arrays.integers(90, 256, (3, 4), np.uint8)
                    paste(scene.clutter, cv2.resize(sticker, shape[::-1]), x, y + 0.15 * room)
            if dice.chance(0.2):
                scene.ground[round(y + 0.1 * room) : round(y + 0.9 * room)] = 255
    empty = ~scene.ink[round(top) : round(bottom)].any(axis=0)
    room_at = cv2.distanceTransform(np.pad(empty, 1).astype(np.uint8)[None], cv2.DIST_L1, 3)[0]
    if (size := min(2 * int(room_at.max()), HEIGHT + 8)) > 10 and dice.chance(0.6):
        mark = printing.emblem(dice, dice.randint(size // 2, size + 6))
        at = room_at.argmax() - mark.shape[1] / 2, (top + bottom - len(mark)) / 2
        paste(dice.choice([scene.ink, scene.clutter, scene.clutter]), mark, *at)
    if dice.chance(0.2):  # A picture behind the code.
        behind = cv2.multiply(printing.emblem(dice, round(h * dice.uniform(0.5, 0.9))), 0.4)
        paste(scene.clutter, behind, (w - behind.shape[1]) / 2, (h - len(behind)) / 2)
    if dice.chance(0.6):
        inset = dice.randint(0, max(0, min(4, int(left) - 3)))
        corner = w - 1 - inset, h - 1 - inset
        cv2.rectangle(
            scene.clutter, (inset, inset), corner, dice.randint(80, 255), dice.randint(1, 3)
        )
    return Scene(scene.ink, scene.clutter, scene.ground, text, scene.box, 0.2, dice.chance(0.6))


def empty(dice: Dice, mnist: Mnist) -> Scene:
    h, w = dice.randint(50, 80), round(60 * dice.log_uniform(0.7, 6))
    ink, clutter, ground = np.zeros((3, h, w), np.uint8)
    scene = Scene(ink, clutter, ground, "", (9, 9, w - 9, h - 9))
    rule(dice, scene, "cell" if dice.chance(0.3) else None)
    return scene


def no_writing(dice: Dice, mnist: Mnist) -> Scene:
    """Scribbles, blots, and rows that are upside down."""
    if dice.chance(0.5):
        text = texts.digits(dice, 1, 3) + dice.choice("347") + texts.digits(dice, 1, 3)
        scene = framed(dice, any_writing(dice, mnist, text))
        ink = np.ascontiguousarray(scene.ink[::-1, ::-1])
        return Scene(ink, scene.clutter, scene.ground, OTHER * len(text), scene.box)
    if dice.chance(0.6):
        text = texts.digits(dice, 0, 2) + OTHER + texts.digits(dice, 0, 2)
        return framed(dice, Hand(dice, mnist).write(text))
    ink = printing.emblem(dice, HEIGHT) if dice.chance(0.6) else scribble(dice, 4).ink
    return framed(dice, Writing(ink, OTHER, (0, 0, *ink.shape[::-1])))


def several_rows(dice: Dice, mnist: Mnist) -> Scene:
    """Too much or too small to be read as one row."""
    h, lines = 96, dice.choice([1, 1, 1, 1, 2, 2, 3, 4, 6, 9])
    size = h * dice.uniform(0.1, 0.26) if lines == 1 else h / lines * dice.uniform(0.4, 0.75)
    ink, clutter, ground = np.zeros((3, h, round(h * dice.log_uniform(0.6, 3.2))), np.uint8)
    scene = Scene(ink, clutter, ground, PAGE, (0, 0, ink.shape[1], h))
    pitch, indent = dice.uniform(min(1.3 * size, h / lines), h / lines), dice.random()
    first = dice.uniform(0, h - pitch * (lines - 1) - size)
    for line in range(lines):
        writing = any_writing(dice, mnist)
        factor = size / (writing.box[3] - writing.box[1])
        row = cv2.multiply(scaled(writing.ink, factor, factor), dice.uniform(1, 1.6))
        left = indent * max(ink.shape[1] - row.shape[1], 0) + dice.gauss(0, 3)
        paste(ink, row, left, first + line * pitch - writing.box[1] * factor)
    if dice.chance(0.3):
        ys = np.arange(dice.uniform(0, 9), h, dice.uniform(1.2, 2.5) * size)
        stroke(clutter, [[(0, y), (ink.shape[1], y + 2)] for y in ys], 1, dice.randint(50, 200))
    if dice.chance(0.2) and ink.any():
        x, y, width, height = cv2.boundingRect(ink)
        before, after = dice.randint(3, 30), dice.randint(3, 30)
        ground[:] = 255
        ground[max(y - before, 0) : y + height + after, max(x - after, 0) : x + width + before] = 0
    return scene


def any_scene(dice: Dice, mnist: Mnist) -> Scene:
    kinds = {on_paper: 70, on_plate: 13, on_counter: 6, on_display: 10, in_boxes: 1.5, alone: 5}
    kinds |= {out_of_focus: 6, in_an_old_book: 3}
    return dice.weighted(kinds | {empty: 2.5, no_writing: 1.5, several_rows: 4})(dice, mnist)


def made_up(dice: Dice, mnist: Mnist, widest: int) -> Iterator[tuple[np.ndarray, str]]:
    """Endless pictures, with their texts in `ALPHABET`."""
    while True:
        scene = any_scene(dice, mnist)
        if (picture := render(dice, scene)).shape[1] <= widest:
            yield picture, "".join(s if s in ALPHABET else OTHER for s in scene.text)
