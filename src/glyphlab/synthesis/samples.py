"""The files that the tutorials use: MNIST as Kaggle has it, and made-up photos."""

import io
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from glyphlab.data.dataset import Dataset
from glyphlab.synthesis import fonts, printing, surfaces
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.handwriting import drawn, pen_curves
from glyphlab.synthesis.ink import HEIGHT, Glyph, in_a_row, paste, scaled, stroke, trimmed

Files = Iterator[tuple[str, bytes]]

CREDIT = "Digits from MNIST, by Y. LeCun, C. Cortes and C. Burges (CC BY-SA 3.0)"
NOTE = "1250.75", "-0.08", "42+17=59"
_GREEK = {  # As the styles of pen_paths.py.
    "\N{GREEK SMALL LETTER ALPHA}": "95,5 70,65 35,100 3,60 25,5 60,35 80,85 100,98",
    "β": "5,110 8,30 32,0 55,18 28,44; 62,62 48,88 10,80",
    "δ": "62,3 20,5 30,32 62,65 35,100 3,72 30,32",
    "λ": "5,2 22,10 45,55 72,100 | 38,42 20,72 0,100",
    "π": "0,12 45,5 95,5 | 28,8 25,60 15,100 | 66,6 66,70 85,98",
    "ω": "22,10 0,60 22,100 50,45; 75,100 100,60 78,10",
}
_DYES = {"red": (200, 70, 70), "green": (50, 140, 70), "blue": (70, 105, 220)}  # Alike in grey.
_PAPER, _PEN = np.array([238, 234, 224]), np.array([30, 40, 110])
_SIGNS = {
    ".": "0,95 3,97",
    "-": "0,55 45,52",
    "+": "0,52 55,50 | 27,22 28,80",
    "=": "0,38 55,36 | 0,66 55,65",
}


def sample_files(mnist: Dataset) -> Files:
    """Each file's path and content. Handwritten digits are from `mnist`'s test split."""
    assert mnist.test is not None
    yield (
        "README.txt",
        f"Samples for glyphlab's tutorials.\n{CREDIT}; the rest is made up.\n".encode(),
    )
    yield "photo.jpg", _jpeg(note(mnist.test))
    yield from _kaggle(mnist.take(slice(2000)), mnist.test)
    yield from _alphabet(Dice(1))
    yield from _meters(Dice(2))
    yield "table/page.jpg", _jpeg(_table(Dice(3), mnist.test))
    yield from _buttons(Dice(4))
    for name, text in (("seven.jpg", "7"), ("amount.jpg", "382.50")):
        yield f"deploying/{name}", _jpeg(_photo(Dice(5), _by_hand(Dice(5), mnist.test, text)))


def note(digits: Dataset) -> np.ndarray:
    """A photo of `NOTE`, written on ruled paper."""
    dice, (ink, rules) = Dice(0), np.zeros((2, 300, 480), np.uint8)
    for line, text in enumerate(NOTE):
        paste(ink, _by_hand(dice, digits, text), 50 + 20 * line, 20 + 84 * line)
    stroke(rules, [[(0, y), (480, y)] for y in range(2, 300, 42)], 1, 50)
    return _photo(dice, np.maximum(ink, rules), tilt=2)


def _kaggle(train: Dataset, test: Dataset) -> Files:
    pixels = [f"pixel{at}" for at in range(784)]
    labelled = np.column_stack([np.asarray(train.labels), train.images.reshape(-1, 784)])
    yield "kaggle/train.csv", _csv(["label", *pixels], labelled.tolist())
    yield "kaggle/test.csv", _csv(pixels, test.images.reshape(-1, 784).tolist())
    zeros = ((at + 1, 0) for at in range(len(test)))
    yield "kaggle/sample_submission.csv", _csv(["ImageId", "Label"], zeros)


def _alphabet(dice: Dice) -> Files:
    def letter(name: str, pen: float) -> Glyph:
        shape = np.array([[dice.factor(0.1), 0], [dice.gauss(-0.1, 0.1), dice.factor(0.08)]])
        return drawn([curve @ shape * HEIGHT for curve in pen_curves(dice, _GREEK[name], 1.2)], pen)

    for writer, pen in (("ann", 2.5), ("bo", 3.5), ("cy", 3), ("di", 4)):
        cells = [[letter(name, pen).ink for _ in range(8)] for name in _GREEK]
        yield f"alphabet/sheets/{writer}.jpg", _jpeg(_grid(dice, cells, 84))
    for name, text in (("letter", "λ"), ("word", "πδβω")):
        glyphs = [Glyph(letter(symbol, 3).ink) for symbol in text]
        yield (
            f"alphabet/{name}.jpg",
            _jpeg(_photo(dice, in_a_row(glyphs, [14] * len(text), text)[0].ink)),
        )


def _meters(dice: Dice) -> Files:
    for folder, listing, count in (("photos", "typed.csv", 100), ("new", "new/labels.csv", 40)):
        texts = {f"{folder}-{at:03}.jpg": f"{dice.uniform(0, 9999):06.1f}" for at in range(count)}
        for name, text in texts.items():
            yield f"meters/{folder}/{name}", _jpeg(_display(dice, text))
        yield f"meters/{listing}", _csv(["file", "label"], texts.items())


def _display(dice: Dice, text: str) -> np.ndarray:
    """One make of meter, whose unlit segments show, with its unit beside the number."""
    ink, unlit = np.zeros((64, 210), np.uint8), dice.randint(30, 120)
    for at, digit in enumerate(text.replace(".", "")):
        lit = printing.SEGMENTS[digit].partition(",")[0]
        paste(ink, printing.segment_cell(lit, 21, 4.5, 1, unlit), 14 + 30 * at, 12)
    ink[47:52, 127:132] = 255
    paste(ink, scaled(_printed("kWh"), 0.3, 0.3), 162, 33)
    return _photo(dice, ink, dice.gauss(0, 1.5), np.array([160, 175, 150]), np.array([30, 35, 35]))


def _table(dice: Dice, digits: Dataset) -> np.ndarray:
    rows = [
        [
            str(day),
            f"{dice.uniform(8, 25):.1f}",
            str(dice.randint(980, 1030)),
            f"{dice.uniform(0, 9):.1f}" * dice.chance(0.7),
        ]
        for day in range(1, 9)
    ]
    heads = [scaled(_printed(word), 0.6, 0.6) for word in ("Day", "Temp", "Pressure", "Rain")]
    return _grid(dice, [heads, *([_by_hand(dice, digits, t) for t in row] for row in rows)], 220)


def _buttons(dice: Dice) -> Files:
    for dye, holes in ((dye, holes) for dye in _DYES for holes in (2, 4)):
        for folder, count in (("train", 40), ("test", 10)):
            for at in range(count):
                name = f"colour/buttons/{folder}/{dye}-{holes}/{at}.jpg"
                yield name, _jpeg(_button(dice, dye, holes))
    yield "colour/new.jpg", _jpeg(_button(dice, "green", 4))


def _button(dice: Dice, dye: str, holes: int) -> np.ndarray:
    middle, radius = 64 + dice.arrays.normal(0, 3, 2), dice.uniform(44, 54)
    disc = cv2.circle(np.zeros((128, 128), np.uint8), middle.astype(int), int(radius), 255, -1)
    for angle in np.arange(holes) * 2 * np.pi / holes + dice.uniform(0, np.pi):
        place = middle + 0.42 * radius * np.array([np.cos(angle), np.sin(angle)])
        cv2.circle(disc, place.astype(int), int(radius / 5), 0, -1)
    cloth = surfaces.colour(dice, dice.uniform(180, 230), 12)
    colour = np.add(_DYES[dye], dice.arrays.normal(0, 10, 3))
    return _photo(dice, scaled(disc, 0.25, 0.25), 0, cloth, colour)


def _by_hand(dice: Dice, digits: Dataset, text: str) -> np.ndarray:
    def glyph(symbol: str) -> Glyph:
        if symbol in _SIGNS:
            curves = [curve * HEIGHT for curve in pen_curves(dice, _SIGNS[symbol], 0.6)]
            return drawn(curves, 7 if symbol == "." else 4)
        image = _typical(digits, int(symbol))[dice.randrange(10)]
        sharper = (cv2.resize(image, (56, 56)) - 60) * 2
        return Glyph(trimmed(sharper.clip(0, 255).astype(np.uint8)).ink, dice.randint(-2, 2))

    glyphs = list(map(glyph, text)) or [Glyph(np.zeros((1, 1), np.uint8))]
    return in_a_row(glyphs, [dice.uniform(5, 9) for _ in glyphs], text)[0].ink


def _typical(digits: Dataset, digit: int) -> np.ndarray:
    """Its images, the nearest to their mean first. Those look most like one writer's."""
    images = digits.images[digits.labels == digit].astype(np.float32)
    return images[np.square(images - images.mean(axis=0)).sum(axis=(1, 2)).argsort(kind="stable")]


def _printed(text: str) -> np.ndarray:
    return in_a_row([fonts.glyph(fonts.PLAIN, s) for s in text], [5] * len(text), text)[0].ink


def _grid(dice: Dice, cells: Sequence[Sequence[np.ndarray]], width: int) -> np.ndarray:
    """A photo of a ruled page with one of `cells` in each box."""
    xs, ys = 70 + width * np.arange(len(cells[0]) + 1), 70 + 84 * np.arange(len(cells) + 1)
    ink = np.zeros((ys[-1] + 70, xs[-1] + 70), np.uint8)
    rules = [[(x, ys[0]), (x, ys[-1])] for x in xs] + [[(xs[0], y), (xs[-1], y)] for y in ys]
    stroke(ink, rules, 2, 170)
    for y, row in zip(ys, cells, strict=False):
        for x, cell in zip(xs, row, strict=False):
            left, top = x + (width - cell.shape[1]) / 2, y + (84 - len(cell)) / 2
            paste(ink, cell, left + dice.gauss(0, 3), top + dice.gauss(0, 3))
    return _photo(dice, ink, dice.uniform(-3, 3))


def _photo(
    dice: Dice,
    ink: np.ndarray,
    tilt: float = 0,
    ground: np.ndarray = _PAPER,
    pen: np.ndarray = _PEN,
) -> np.ndarray:
    """(h, w, 3) bytes: `ink` turned by `tilt` degrees, in uneven light and a little soft."""
    h, w = ink.shape
    turned = cv2.warpAffine(ink, cv2.getRotationMatrix2D((w / 2, h / 2), tilt, 1), (w, h))
    share = cv2.GaussianBlur(turned, (0, 0), 0.7)[..., None] / np.float32(255)
    light = cv2.resize(
        dice.arrays.uniform(0.8, 1.05, (2, 3)), (w, h), interpolation=cv2.INTER_CUBIC
    )
    picture = (ground + (pen - ground) * share) * light[..., None]
    return (picture + 2 * surfaces.noise(dice, (h, w), 0)[..., None]).clip(0, 255).astype(np.uint8)


def _jpeg(picture: np.ndarray) -> bytes:
    Image.fromarray(picture).save(content := io.BytesIO(), "JPEG", quality=85)
    return content.getvalue()


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows)).encode()
