"""The files that the sweep's jobs run on. Each writer returns how many items it made."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.sweep import alphabets

_TEST_IMAGES = 2000
_IN_A_ROW, _MOST_ROWS = 4, 10_000
_CELL = 96, 48


def arrays(kind, folder, count, side, classes):
    for seed, (name, n) in enumerate(
        {"train": count, "test": _TEST_IMAGES, "unseen": count}.items()
    ):
        images, labels = alphabets.draw(kind, n, side, classes, seed)
        np.savez(folder / name, images=images, labels=labels)
    if images.ndim == 3:
        tiles = images[: _IN_A_ROW * _MOST_ROWS].reshape(-1, _IN_A_ROW, side, side)
        spaced = np.pad(tiles, [(0, 0), (0, 0), (0, 0), (side // 4, side // 4)])
        np.save(folder / "rows", np.concatenate(list(spaced.swapaxes(0, 1)), axis=2))
    return count


def photos(folder, count, side, classes):
    """The alphabet `colours` as JPEG files."""
    images, labels = alphabets.draw("colours", count, side, classes, 0)
    _save(folder, zip(map(Image.fromarray, images), labels, strict=True))
    return count


def scans(folder, count, side, classes):
    """The alphabet `strokes` as JPEG files, dark on light."""
    images, labels = alphabets.draw("strokes", count, side, classes, 0)
    _save(folder, zip(map(Image.fromarray, 255 - images), labels, strict=True))
    return count


def rows(folder, count, length, height):
    """Printed numbers of up to `length` digits, in Pillow's own font."""
    rng, font = np.random.default_rng(0), ImageFont.load_default(0.6 * height)

    def row():
        text = "".join(map(str, rng.integers(10, size=rng.integers(length // 2, length) + 1)))
        ink = Image.new("L", (int(font.getlength(text)) + height, height))
        ImageDraw.Draw(ink).text(np.divide(ink.size, 2).tolist(), text, 255, font, "mm")
        return _photographed(ink, rng.uniform(-10, 10) / length, rng), text

    _save(folder, (row() for _ in range(count)))
    return count


def tables(folder, count, down, across):
    """Pages with a ruled table, and a number in each cell. The cells are the items."""
    rng, font = np.random.default_rng(0), ImageFont.load_default(_CELL[1] // 2)
    xs, ys = (size * np.arange(2, n + 3) for size, n in zip(_CELL, (across, down), strict=True))

    def page():
        ink = Image.new("L", (xs[-1] + xs[0], ys[-1] + ys[0]))
        pen = ImageDraw.Draw(ink)
        for row, column in np.ndindex(down, across):
            pen.rectangle((xs[column], ys[row], xs[column + 1] + 1, ys[row + 1] + 1), None, 255, 2)
            middle = xs[column] + _CELL[0] // 2, ys[row] + _CELL[1] // 2
            pen.text(middle, str(rng.integers(1000)), 255, font, "mm")
        return _photographed(ink, rng.uniform(-1.5, 1.5), rng), None

    _save(folder, (page() for _ in range(count)))
    return count * down * across


def _photographed(ink, degrees, rng):
    turned = ink.rotate(degrees, Image.BICUBIC).filter(ImageFilter.GaussianBlur(0.7))
    light = np.linspace(*rng.uniform(170, 240, 2), ink.width, dtype=np.float32)
    grey = light * (1 - np.asarray(turned) / np.float32(330))
    grey += 4 * rng.standard_normal(grey.shape, np.float32)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8)).convert("RGB")


def _save(folder, labelled):
    """As the folder `pictures`, with its labels beside it, so that a job can go without them."""
    (folder / "pictures").mkdir(exist_ok=True)
    lines = ["file,label"]
    for number, (picture, label) in enumerate(labelled):
        picture.save(folder / "pictures" / f"{number}.jpg", quality=90)
        lines.append(f"{number}.jpg,{label}")
    (folder / "labels.csv").write_text("\n".join(lines))
