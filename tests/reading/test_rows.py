import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import glyphlab
from glyphlab.reading.lattice import handwriting as writing


@pytest.mark.parametrize("name", ["trained", "bundled"])
@pytest.mark.parametrize("text", ["007", "38", "5", "1234 56789/90/2468", "1/2/3"])
def test_order_zeros_spaces_and_lines(request, name, text, written, photo):
    reading = request.getfixturevalue(name).read(photo(written(text)))
    assert reading.text == text.replace("/", "\n")
    assert [s.label for s in reading.symbols] == [int(c) for c in text if c.isdigit()]
    assert reading.symbols[-1].line == text.count("/")


def test_boxes_are_in_the_pixels_of_a_large_picture(bundled, written):
    ink = np.kron(written("40"), np.ones((6, 6)))
    reading = bundled.read((255 - 255 * ink).astype(np.uint8))
    truth = sorted(ndimage.find_objects(ndimage.label(ink > 0.3)[0]), key=lambda box: box[1].start)
    for symbol, (y, x) in zip(reading.symbols, truth, strict=True):
        assert np.allclose(
            symbol.box, (x.start, y.start, x.stop - x.start, y.stop - y.start), atol=8
        )
        assert symbol.probabilities[symbol.label] == symbol.confidence > 0.9


@pytest.mark.parametrize("trouble", ["ruled", "askew", "broken", "touching", "dots", "boxes"])
def test_troubled_writing(classifier, bundled, written, photo, trouble):
    ink = written("20583", gap={"touching": -2, "boxes": 40}.get(trouble, 14))
    if trouble in ("ruled", "askew"):
        ink[5::38] = ink[:, 20] = 0.8
    if trouble == "askew":
        ink = ndimage.rotate(np.pad(ink, 40, "edge"), 6, order=1, reshape=False)[40:-40, 40:-40]
    if trouble == "broken":
        ink[100:103] = 0
    if trouble == "touching":
        assert ndimage.label(ink > 0.3)[1] < 5
    if trouble == "dots":
        ink[128:134, -66:-60] = ink[105:110, -52:-15] = ink[10:13, 30:33] = 1
    if trouble == "boxes":
        free = np.flatnonzero(~ndimage.maximum_filter1d(ink.any(axis=0), 39))
        bars = [40, *free[(free > 60) & (free < ink.shape[1] - 90)][::2], ink.shape[1] - 80]
        ink[[55, 150], bars[0] : bars[-1]] = ink[55:151, bars] = 1
    for model in (classifier, bundled):
        reading = model.read(photo(ink), pattern=r"\d+" if trouble == "dots" else None)
        assert reading.text == "20583"
        assert len(reading.guesses[0].skipped) == 2 * (trouble == "dots")


DOT, SPECK, DASH, COMMA = (6, 6), (2, 2), (5, 26), (18, 5)


@pytest.mark.parametrize(
    ("shape", "top", "place", "status"),
    [
        (DOT, 126, "between", "unsure"),
        (COMMA, 124, "between", "unsure"),
        (DASH, 100, "between", "unsure"),
        (DASH, 100, "before", "unsure"),
        (DOT, 126, "before", "unsure"),
        (DOT, 126, "after", "ok"),
        (DASH, 100, "after", "ok"),
        (DOT, 70, "between", "ok"),
        (SPECK, 126, "between", "ok"),
    ],
)
def test_a_point_or_a_minus_makes_a_classifier_unsure(
    trained, written, photo, shape, top, place, status
):
    ink = written("38", gap=50)
    left = (columns := np.flatnonzero(ink.any(axis=0)))[np.diff(columns).argmax()]
    x = {"before": columns[0] - 25, "between": left + 25, "after": columns[-1] + 25}[place]
    ink[top : top + shape[0], x - shape[1] // 2 :][:, : shape[1]] = 1
    reading = trained.read(photo(ink))
    assert (reading.text, reading.status) == ("38", status)
    assert reading.confidence > trained.thresholds.confidence**2
    if status == "unsure":
        assert any(box[0] <= x <= box[0] + box[2] for box in reading.guesses[0].skipped)


@pytest.mark.parametrize("text", ["3068302860", "60"])
def test_a_clear_row_is_ok(trained, written, photo, text):
    reading = trained.read(photo(written(text)))
    assert (reading.text, reading.status) == (text, "ok")


def test_the_broken_end_of_a_stroke_is_no_point(classifier, written, photo):
    ink = written("410")
    ink[120:124] = 0
    reading = classifier.read(photo(ink))
    assert (reading.text, reading.status) == ("410", "ok")


@pytest.mark.parametrize(("dot", "status"), [(0, "ok"), (1, "unsure")])
def test_a_point_in_a_cell_of_its_own(trained, written, photo, dot, status):
    ink = np.zeros((100, 270))
    for left, digit in ((18, "3"), (198, "0")):
        glyph = written(digit, margin=0)
        ink[8:92, left : left + glyph.shape[1]] = glyph
    ink[74:81, 130:137] = dot
    reading = trained.read(photo(ink), cells=3)
    assert (reading.text, reading.status) == ("30", status)


@pytest.mark.parametrize("name", ["classifier", "bundled"])
def test_guesses_are_distinct_and_length_binds_them(request, name, written, photo):
    model = request.getfixturevalue(name)
    picture = photo(written("906"))
    guesses = model.read(picture, 5).guesses
    shares = [guess.confidence for guess in guesses]
    assert len({guess.text for guess in guesses}) == 5
    assert shares == sorted(shares, reverse=True) and 0.9 < sum(shares) <= 1
    assert {len(guess.symbols) for guess in model.read(picture, 3, length=2).guesses} == {2}
    impossible = model.read(picture, length=90)
    assert (impossible.text, impossible.confidence, impossible.status) == ("906", 0, "unsure")


def test_cells_of_a_form_may_be_empty(bundled, written, photo):
    cells = []
    for digit in "4 10":
        glyph, cell = written(digit.strip(), margin=0), np.zeros((100, 90))
        cell[8:92, 18 : 18 + glyph.shape[1]] = glyph
        cell[:2] = cell[-2:] = cell[:, :2] = cell[:, -2:] = 1
        cells.append(cell)
    reading = bundled.read(photo(np.hstack(cells)), cells=4)
    assert reading.text == "410" and [s.box[0] for s in reading.symbols] == [0, 180, 270]


def strip(tiles, lefts, grey, rate):
    rng = np.random.default_rng(0)
    canvas = np.full((len(tiles[0]), 170), grey, np.uint8)
    noisy = rng.random(canvas.shape) < rate
    canvas[noisy] = rng.integers(0, 256, noisy.sum())
    for tile, left in zip(tiles, lefts, strict=True):
        canvas[:, left : left + tile.shape[1]] = tile
    return canvas


@pytest.mark.parametrize(("grey", "rate"), [(200, 0.3), (128, 0), (0, 0.05), (255, 0.8)])
def test_tiles_on_any_background(wave_model, waves, grey, rate):
    lefts = [0, 24, 49, 101, 146]
    picture = strip(waves(5, 1)[0], lefts, grey, rate)
    reading = wave_model.read(picture, pad=2)
    assert reading.text == "0003110003" and [s.box[0] for s in reading.symbols] == lefts
    assert wave_model.read(picture).text == "0 3 11 0 3"
    doubled = wave_model.read(np.kron(picture, np.ones((2, 2), np.uint8)))
    assert [s.box for s in doubled.symbols] == [(2 * left, 0, 48, 40) for left in lefts]


def test_a_model_of_strokes_reads_tiles_too(trained, clear):
    tiles = [clear[digit][0] for digit in (3, 1, 8)]
    assert trained.read(strip(tiles, [7, 36, 120], 200, 0.3)).text == "318"
    assert trained.read(np.hstack(tiles)).text == "318"


def test_the_studys_format(command, wave_model, waves):
    tiles = waves(3, 2)[0]
    np.save("strips.npy", [strip(tiles, [5, 60, 99], 200, 0.3), strip(tiles[2:], [80], 200, 0.3)])
    Path("truth.txt").write_text("000311\n03\n")
    wave_model.save("m.onnx")
    options = "--guesses", 3, "--pad", 2, "--labels", "truth.txt", "-o", "out.csv"
    status, out, _ = command("read", "m.onnx", "strips.npy", *options)
    first, second = (row.split(",") for row in Path("out.csv").read_text().splitlines())
    assert status == 0 and first[0] == "000311" and len(set(first)) == 3
    assert second[0] == "11" and sorted(second) == ["00", "03", "11"]
    assert [line.split("  ")[0] for line in out.splitlines()][1] == "In 3 guesses"
    assert "50.00%  (1 of 2)" in out and "100.00%  (2 of 2)" in out and "25.00%" in out


@pytest.fixture
def folder(written, photo):
    Path("rows").mkdir()
    for text in ("007", "42"):
        Image.fromarray(photo(written(text))).save(f"rows/{text}.png")
    return Path("rows")


def test_labels_from_names_or_a_file(command, folder):
    status, out, err = command("read", "digits", folder, "--show", "seen")
    assert status == 0 and "100.00%  (2 of 2)" in err
    rows = [line.split(",")[:2] for line in out.splitlines()]
    assert rows == [["file", "text"], ["007.png", "007"], ["42.png", "42"]]
    assert Image.open("seen/007.png.seen.png").height == 32

    (folder / "labels.csv").write_text("file,label\n42.png,42\n007.png,07\n")
    result = json.loads(command("read", "digits", folder, "--json")[1])
    assert (result["score"]["accuracy"], result["score"]["character_error_rate"]) == (0.5, 0.25)
    assert [symbol["label"] for symbol in result["readings"][1]["symbols"]] == [4, 2]
    assert command("read", "digits", folder, "-o", folder / "labels.csv")[0] == 2


def test_serial_numbers_are_not_labels(folder):
    for number, path in enumerate(sorted(folder.iterdir())):
        path.rename(folder / f"{number:05d}.png")
    assert glyphlab.read("digits", folder, verbose=False).score is None


def test_a_broken_file_keeps_its_row_and_counts_as_wrong(command, folder):
    (folder / "13.png").write_bytes(b"\x89PNG cut short")
    status, out, err = command("read", "digits", folder, "--guesses", 1)
    assert status == 0 and out.splitlines() == ["007", '""', "42"]
    assert "13.png" in err and "(2 of 3)" in err
    with pytest.raises(glyphlab.GlyphlabError, match=r"13\.png"):
        glyphlab.load_model("digits").read(folder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--guesses", 0), "--guesses is a whole number from 1 to 100, not 0"),
        (("--cells", 3, "--length", 3), "neither --length"),
        (("--cells", 900), "too narrow for 900 cells"),
        (("--finder", "hands"), "auto, ink or tiles"),
    ],
)
def test_bad_options(command, folder, options, message):
    status, _, err = command("read", "digits", folder / "42.png", *options)
    assert status == 2 and message in err


def test_too_many_marks_are_refused(trained, written, photo, monkeypatch):
    monkeypatch.setattr(writing, "MOST_PIECES", 3)
    with pytest.raises(glyphlab.GlyphlabError, match="which is the limit"):
        trained.read(photo(written("12345")))
