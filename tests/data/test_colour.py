"""Which images keep their colours, in every form that they come in."""

import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from glyphlab import GlyphlabError, load_data
from glyphlab.imaging.decode import open_picture
from glyphlab.imaging.plain_files import open_plain

BLUE, RED, BLACK, CREAM = (30, 50, 170), (190, 30, 30), (20, 20, 20), (245, 235, 190)


def photos(count, side=32):
    coarse = np.random.default_rng(0).integers(256, size=(count, 5, 5, 3), dtype=np.uint8)
    return np.array(
        [cv2.resize(one, (side, side), interpolation=cv2.INTER_CUBIC) for one in coarse]
    )


def inked(images, inks):
    share = images[..., None] / 255
    return (CREAM + share * (np.reshape(inks, (-1, 1, 1, 3)) - CREAM)).astype(np.uint8)


def greys(images):
    return np.array([Image.fromarray(image).convert("L") for image in images])


def save(images, labels, suffix="png", folder="d"):
    for at, (image, label) in enumerate(zip(images, labels, strict=True)):
        Path(folder, str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"{folder}/{label}/{at}.{suffix}")


def write_rows(rows):
    np.savetxt("a.csv", rows, "%d", ",")
    return "a.csv"


FORMS = {
    "channels last": lambda x: load_data(x),
    "channels first": lambda x: load_data(x.transpose(0, 3, 1, 2) / 255),
    "opaque": lambda x: load_data(np.pad(x, [(0, 0)] * 3 + [(0, 1)], constant_values=255)),
    "rows": lambda x: load_data(x.reshape(len(x), -1), size="32x32x3"),
    "rows with two sides": lambda x: load_data(x.reshape(len(x), -1), size=32),
    "planes": lambda x: load_data(x.transpose(0, 3, 1, 2).reshape(len(x), -1), size="3x32x32"),
    "planes, unsaid": lambda x: load_data(
        write_rows(x.transpose(0, 3, 1, 2).reshape(len(x), -1)), size="32x32x3"
    ),
    "CSV": lambda x: load_data(write_rows(x.reshape(len(x), -1)), size=(32, 32, 3)),
    "Pillow": lambda x: load_data(list(map(Image.fromarray, x))),
    "files": lambda x: save(x, [0] * len(x)) or load_data("d"),
}


@pytest.mark.parametrize("form", FORMS)
def test_photos_keep_their_colours(form):
    data = FORMS[form](images := photos(12))
    np.testing.assert_array_equal(data.images, images)
    assert "kept the colours" in " ".join(data.notes)


def test_the_option_overrules_the_choice(digits):
    images = photos(12)
    for source in (images, load_data(images)):
        np.testing.assert_array_equal(load_data(source, colour="no").images, greys(images))
    assert load_data(digits[0][:5], colour="yes").images.shape == (5, 28, 28, 3)
    with pytest.raises(GlyphlabError, match="auto, yes or no, not rgb"):
        load_data(images, colour="rgb")


def test_rows_in_colour_need_their_shape():
    with pytest.raises(GlyphlabError, match="colour images is 32x32x3"):
        load_data(write_rows(photos(3).reshape(3, -1)))


@pytest.mark.parametrize("pens", ["none", "one", "any", "one for each class"])
@pytest.mark.parametrize("form", ["array", "jpg", "large"])
def test_writing_is_as_without_colour(digits, pens, form):
    chosen = np.flatnonzero(digits[1] < 3)[: 18 if form == "large" else 60]
    x, y = digits[0][chosen], digits[1][chosen]
    if form == "large":
        x = np.array([cv2.resize(np.pad(image, 6), (140, 140)) for image in x])
    which = {"any": np.arange(len(y)) % 3, "one for each class": y}.get(pens, 0 * y)
    images = inked(x, np.array([BLUE, RED, BLACK])[which])
    images = x[..., None].repeat(3, 3) if pens == "none" else images
    source = (images, y) if form == "array" else save(images, y, "jpg") or "d"
    data, plain = load_data(source), load_data(source, colour="no")
    assert data.images.shape == (len(y), 28, 28)
    np.testing.assert_array_equal(data.images, plain.images)
    assert ("made the images grey" in " ".join(data.notes)) == (pens != "none")


@pytest.mark.parametrize("as_files", [False, True])
def test_writing_whose_classes_differ_only_in_hue_keeps_it(digits, as_files):
    x, y = digits[0][digits[1] < 2][:80], digits[1][digits[1] < 2][:80]
    red = (y == 0) & (np.arange(80) % 2 == 0)
    images, labels = inked(x, np.array([BLUE, RED])[red * 1]), np.where(red, "red", y)
    data = load_data(save(images, labels) or "d" if as_files else (images, labels))
    assert data.spec.channels == 3
    assert "kept the colours, since 0 and red differ in nothing else" in data.notes[-1]


@pytest.mark.parametrize("each", [2, 3, 5])
def test_a_few_images_may_share_a_pen_by_chance(digits, each):
    members = [np.flatnonzero(digits[1] == digit) for digit in range(10)]
    for seed in range(8):
        rng = np.random.default_rng(seed)
        rows = np.concatenate([rng.choice(own, each, replace=False) for own in members])
        images = inked(digits[0][rows], rng.choice([BLUE, RED], len(rows)))
        assert load_data((images, digits[1][rows])).spec.channels == 1


def test_a_few_images_show_that_hue_is_the_class(digits):
    images = inked(digits[0][digits[1] == 0][:9], [BLUE, RED, BLACK] * 3)
    assert load_data((images, list("brk") * 3)).spec.channels == 3


def test_rows_of_a_fine_pattern_are_not_taken_for_planes():
    marks = 255 * np.random.default_rng(0).integers(2, size=(9, 21, 21))
    images = inked(marks, BLACK)
    data = load_data(images.reshape(9, -1), size="21x21x3", colour="yes")
    np.testing.assert_array_equal(data.images, images)


def test_shapes_of_one_grey_keep_their_hues(discs):
    assert load_data(discs(20)).spec.channels == 3


@pytest.mark.parametrize("fall", [0.4, 0.55])
def test_writing_in_uneven_light_is_writing(digits, fall):
    x = np.array([cv2.resize(np.pad(image, 2), (140, 140)) for image in digits[0][:18]])
    light = 1 - fall * np.linspace(0, 1, 140)[:, None, None]
    images = inked(x, np.array([BLUE, RED, BLACK])[np.arange(18) % 3]) * light
    save(images.astype(np.uint8), np.arange(18) % 2, "jpg")
    np.testing.assert_array_equal(load_data("d").images, load_data("d", colour="no").images)
    assert load_data("d").convention.kind == "strokes"


def test_photos_are_not_taken_for_raw_writing():
    for at, image in enumerate(photos(16, 200)):
        Image.fromarray(image[: 150 + at]).save(f"{at}.jpg")
    data = load_data(".")
    assert (data.convention.kind, data.images.shape) == ("photos", (16, 56, 72, 3))


def test_the_second_split_follows_the_first(digits):
    colour, grey = photos(12, 28), digits[0][:12]
    assert load_data({"x_train": colour, "x_test": grey}).test.spec.channels == 3
    second = load_data({"x_train": grey, "x_test": colour}).test
    np.testing.assert_array_equal(second.images, greys(colour))


def test_merging_grey_with_colour(digits):
    colour, grey = photos(12, 28), greys(photos(20, 28))
    save(colour, [0] * 12)
    for sources in ((colour, grey), (grey, colour), ((grey, [0] * 20), "d")):
        data = load_data(*sources)
        assert data.images.shape == (32, 28, 28, 3)
        assert "are grey and the others are not" in " ".join(data.notes)
    assert load_data(digits[0][:50], inked(digits[0][:9], BLUE)).images.shape == (59, 28, 28)


def encoded(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("channels", [1, 3])
def test_plain_files_give_the_same_pixels_either_way(channels):
    picture = Image.fromarray(photos(1)[0, :27])
    for mode in ("L", "RGB"):
        for kind, options in (
            *(("JPEG", {"subsampling": sampling}) for sampling in (0, 1, 2)),
            ("JPEG", {"optimize": True}),
            ("PNG", {}),
        ):
            content = encoded(picture.convert(mode), kind, **options)
            expected = open_picture(io.BytesIO(content), None, 700, channels)
            np.testing.assert_array_equal(open_plain(content, 700, channels), expected)


def test_other_files_are_left_to_pillow():
    picture, exif = Image.fromarray(photos(1)[0]), Image.Exif()
    exif[0x112] = 6
    for content in (
        *(encoded(picture, kind, exif=exif) for kind in ("JPEG", "PNG")),
        *(encoded(picture, kind)[:-40] for kind in ("JPEG", "PNG")),
        *(encoded(picture.convert(mode), "PNG") for mode in ("RGBA", "P", "1")),
        encoded(picture.convert("CMYK"), "JPEG"),
        encoded(picture, "PNG", transparency=(0, 0, 0)),
        b"",
    ):
        assert open_plain(content, 700, 3) is None
    assert open_plain(encoded(picture, "JPEG"), 16, 3) is None


def test_a_large_folder_keeps_its_order_and_names_its_faults():
    save(images := photos(1100, 8), [0] * 1100)
    Path("d/0/700.png").write_bytes(b"")
    data = load_data("d", unreadable=(faults := []))
    np.testing.assert_array_equal(data.images, np.delete(images, 700, 0))
    assert len(faults) == 1 and "700.png is not a picture" in faults[0]
