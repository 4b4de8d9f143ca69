"""The bundled row model."""

import csv
import io
import string
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont

import glyphlab
from glyphlab.model.rows import BUNDLED


def printed(text, size=40, ink="black", paper="white", margin=0.4):
    """In Pillow's own font, which the model was not trained on."""
    font = ImageFont.load_default(size)
    _, _, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font)
    pad = round(size * margin)
    picture = Image.new("RGB", (right + 2 * pad, bottom + 2 * pad), paper)
    ImageDraw.Draw(picture).text((pad, pad - size // 8), text, ink, font)
    return picture


@pytest.mark.parametrize(
    "text", ["0.8", "-3.14", "3/4", "12:30", "(15)", "1,250.00", "7+8=15", "25%"]
)
def test_points_and_signs(bundled, text):
    assert bundled.read(printed(text)).text == text


def test_a_pattern_passes_over_signs_and_lists_them(bundled):
    reading = bundled.read(printed("250.000"), pattern=r"\d+")
    assert (reading.text, reading.status, len(reading.guesses[0].skipped)) == ("250000", "ok", 1)
    wrong = bundled.read(printed("250000"), pattern=r"\d\d")
    assert wrong.status == "unsure" and wrong.confidence < 0.01


def test_letters_are_no_digits(bundled):
    readings = {letter: bundled.read(printed(f"47{letter}")) for letter in string.ascii_uppercase}
    assert {letter for letter, r in readings.items() if r.status == "ok"} <= set("IOXZ")
    assert (readings["S"].text, readings["S"].status) == ("47?", "unfamiliar")
    assert readings["K"].reason == "looks as if it holds the letter K"
    assert bundled.read(printed("5?")).status == "unfamiliar"
    assert bundled.read(printed("KX47S"), pattern="[A-Z0-9]+").text == "KX47S"


def test_upside_down_is_not_ok(bundled):
    assert all(bundled.read(printed(text).rotate(180)).status != "ok" for text in ("4725", "3174"))


@pytest.mark.parametrize(("ink", "paper"), [("red", "green"), ("white", "navy"), ("#bbb", "#eee")])
def test_any_colours(bundled, ink, paper):
    assert bundled.read(printed("4579", ink=ink, paper=paper)).text == "4579"


@pytest.mark.parametrize("scale", [1, 4])
def test_a_slip_on_a_desk(bundled, scale):
    desk = Image.new("RGB", (800 * scale, 600 * scale), "#403020")
    slip = printed("9153.5\n-208", 36 * scale, margin=1.5)
    desk.paste(
        slip.rotate(5, Image.Resampling.BILINEAR, True, fillcolor="#403020"),
        (300 * scale, 200 * scale),
    )
    reading = bundled.read(desk)
    assert reading.text == "9153.5\n-208"
    assert all(
        300 < s.box[0] / scale < 520 and 240 < s.box[1] / scale < 360 for s in reading.symbols
    )


@pytest.mark.parametrize("pen", [30, 45, 60])
def test_a_small_bold_digit_on_a_large_canvas(bundled, pen):
    canvas = Image.new("L", (1200, 900), 255)
    ImageDraw.Draw(canvas).ellipse((450, 450, 630, 650), outline=0, width=pen)
    assert bundled.read(canvas).text == "0"


@pytest.mark.parametrize("shape", [(900, 700), (60, 400), (1, 1), (20, 5000)])
def test_empty_paper_is_blank(bundled, shape):
    paper = np.random.default_rng(0).normal(190, 3, shape)
    paper[30::70] = 90
    reading = bundled.read(Image.fromarray(paper.astype(np.uint8)))
    assert (reading.text, reading.status) == ("", "blank")


def test_plain_onnx_runtime_reads_a_raw_crop(bundled):
    bundled.save("digits.onnx")
    session = onnxruntime.InferenceSession("digits.onnx")
    for picture in (printed("-12.5"), printed("7", 90), printed("", 30), printed("12S")):
        text, confidence, scores = session.run(None, {"picture": np.asarray(picture)})
        reading = bundled.read(picture)
        assert text.tobytes().decode() == reading.text
        if confidence > 0.8:  # Else `read` takes a closer look.
            assert confidence == pytest.approx(reading.confidence, abs=0.03)
        np.testing.assert_allclose(np.exp(scores).sum(axis=1), 1, atol=1e-4)


def test_one_small_file_also_classifies(bundled, digits):
    bundled.save("copy.onnx")
    assert (glyphlab.load_model("copy.onnx").predict(digits[2]) == digits[3]).mean() > 0.99
    assert sum(path.stat().st_size for path in BUNDLED.glob("*.onnx")) <= 4_000_000


def test_the_table_has_statuses_and_reasons(command):
    Path("rows").mkdir()
    for name, text in {"a": "1.50", "b": "", "c": "4S", "d": "2250", "e": "4.5", "f": "9"}.items():
        printed(text).save(f"rows/{name}.png")
    Path("rows/g.png").write_bytes(b"\x89PNG")
    labels = "a.png,1.50\nb.png,\nc.png,4S\nd.png,2250.0\ne.png,45\nf.png,\n"
    Path("rows/labels.csv").write_text(f"file,label\n{labels}")
    status, out, err = command("read", "digits", "rows")
    header, *rows = csv.reader(io.StringIO(out))
    assert status == 0 and header == ["file", "text", "confidence", "status", "reason"]
    assert [row[3] for row in rows] == ["ok", "blank", "unfamiliar", "ok", "ok", "ok", "unreadable"]
    assert [bool(row[4]) for row in rows] == [row[3] != "ok" for row in rows]
    for said in (
        "Not scored: 2 empty labels; 1 read as blank",
        "does not write: 4S",
        "column of numbers: 2250.0",
        "--pattern can pass over: 45",
        "25.00%  (1 of 4); 95% interval 0.63% to 80.59%",
    ):
        assert said in err
