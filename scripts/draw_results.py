"""Draw the README's picture from real answers: python scripts/draw_results.py samples"""

import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import glyphlab

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "results.jpg"
GREEN, GREY = "#0a6b3d", "#444444"


def main(samples: Path) -> None:
    page = Image.new("RGB", (1400, 360), "white")
    pen, small, large = ImageDraw.Draw(page), *map(ImageFont.load_default, (22, 32))

    images = glyphlab.load_data(samples / "kaggle" / "test.csv").images[:18]
    labels = glyphlab.train(samples / "kaggle" / "train.csv").model.predict(images)
    pen.text((10, 10), "Classifying symbols", GREY, small)
    for at, (image, label) in enumerate(zip(images, labels, strict=True)):
        x, y = 10 + at % 6 * 100, 50 + at // 6 * 102
        page.paste(Image.fromarray(image).resize((64, 64), Image.Resampling.NEAREST), (x, y))
        pen.text((x + 32, y + 66), str(label), GREEN, large, "ma")

    reading = glyphlab.load_model("digits").read(samples / "photo.jpg")
    pen.text((690, 10), "Reading numbers", GREY, small)
    page.paste(Image.open(samples / "photo.jpg"), (690, 50))
    for x, y, width, height in (symbol.box for symbol in reading.symbols):
        pen.rectangle((688 + x, 48 + y, 692 + x + width, 52 + y + height), outline=GREEN)
    for line, text in enumerate(reading.text.splitlines()):
        pen.text((1195, 95 + 84 * line), text, GREEN, large)
    pen.text((1195, 322), f"{reading.status}, {reading.confidence:.0%} sure", GREY, small)
    page.save(PICTURE, quality=70, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
