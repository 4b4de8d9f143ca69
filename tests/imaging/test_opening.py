import io
import struct
import zlib
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
from PIL import Image

from glyphlab import GlyphlabError
from glyphlab.imaging.decode import open_picture, resize

GREY = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)
INK = np.zeros((8, 8), bool)
INK[1:7, 3:5] = True


def saved(picture, kind="PNG", **options):
    picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    picture.save(stream := io.BytesIO(), kind, **options)
    return io.BytesIO(stream.getvalue())


@pytest.mark.parametrize(
    ("array", "kind"),
    [
        *((GREY, kind) for kind in ("PNG", "BMP", "GIF", "TIFF", "PPM")),
        *((GREY.astype(np.uint16) * 257, kind) for kind in ("PNG", "TIFF", "PPM")),
        (GREY.astype(np.int32), "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
        (np.dstack([GREY] * 3), "PNG"),
        (np.dstack([GREY] * 3 + [np.full_like(GREY, 255)]), "PNG"),
    ],
)
def test_formats_and_depths(array, kind):
    np.testing.assert_array_equal(open_picture(saved(array, kind)), GREY)


@pytest.mark.parametrize("hidden", [0, 255])
@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (255, 0)])
def test_ink_on_transparency(ink, ground, hidden):
    picture = np.uint8(np.dstack([np.where(INK, ink, hidden)] * 3 + [INK * 255]))
    np.testing.assert_array_equal(open_picture(saved(picture)), np.where(INK, ink, ground))


def test_transparent_palette_entry():
    picture = Image.fromarray(np.uint8(INK)).convert("P")
    picture.putpalette([0, 0, 0, 0, 0, 0])
    np.testing.assert_array_equal(open_picture(saved(picture, transparency=0)), ~INK * 255)


def test_transparent_corners_of_paper_stay_paper():
    picture = np.uint8(np.dstack([~INK * 240, np.full((8, 8), 255)]))
    picture[0, 0] = 0
    np.testing.assert_array_equal(open_picture(saved(picture)), ~INK * 240)


STORED = [GREY, GREY[:, ::-1], GREY[::-1, ::-1], GREY[::-1]]
STORED += [GREY.T, np.rot90(GREY), GREY[::-1, ::-1].T, np.rot90(GREY, -1)]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation(orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {"quality": 100} if kind == "JPEG" else {}
    opened = open_picture(saved(STORED[orientation - 1].copy(), kind, exif=exif, **options))
    np.testing.assert_allclose(opened.astype(int), GREY, atol=2)


def test_heic():
    pytest.importorskip("pillow_heif").register_heif_opener()
    opened = open_picture(saved(np.full((64, 48, 3), 90, np.uint8), "HEIF"), "a.HEIC")
    np.testing.assert_allclose(opened.astype(int), np.full((64, 48), 90), atol=3)


def test_large_jpeg_is_decoded_smaller():
    assert open_picture(saved(Image.new("RGB", (1600, 800)), "JPEG"), at_least=100).shape == (
        100,
        200,
    )


@pytest.mark.parametrize("side", [9_000, 10_000, 100_000])
def test_too_large_is_refused_from_the_header(side):
    content = bytearray(saved(GREY).getvalue())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(GlyphlabError, match=r"big\.png is over the limit of 80 megapixels"):
        open_picture(io.BytesIO(content), "big.png")


def test_what_cannot_be_opened():
    for source, message in (
        (io.BytesIO(saved(GREY).getvalue()[:50]), "cut short"),
        (saved(GREY, "EPS"), "not a picture"),
        ("absent.png", "No such file"),
    ):
        with pytest.raises(GlyphlabError, match=message):
            open_picture(source)


@pytest.mark.parametrize("form", ["WEBP", "PNG", "JPEG"])
def test_damaged_exif_gives_the_picture_or_a_message(form):
    picture, stream = Image.fromarray(GREY), io.BytesIO()
    exif = picture.getexif()
    exif.update({274: 6, 282: 72.0, 305: "abc"})  # Orientation, resolution and software.
    picture.save(stream, form, exif=exif)
    whole = stream.getvalue()
    start, sizes = whole.index(b"MM\0*"), set()
    for at, byte in product(range(start, start + 50), (0, 2, 5, 43, 255)):
        with suppress(GlyphlabError):
            sizes.add(open_picture(io.BytesIO(whole[:at] + bytes([byte]) + whole[at + 1 :])).size)
    assert sizes == {GREY.size}


def test_resize_keeps_proportions_and_the_background():
    image = np.full((80, 40), 200, np.uint8)
    image[20:60, 10:30] = 0
    expected = np.zeros((8, 8), bool)
    expected[2:6, 3:5] = True
    resized = resize(image, (8, 8))
    np.testing.assert_array_equal(resized < 100, expected)
    assert (resized[:, 0] == 200).all()


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_fewer_bits_stored_in_sixteen(bits):
    stored = np.rint(GREY * ((2**bits - 1) / 255)).astype(np.uint16)
    np.testing.assert_array_equal(open_picture(saved(stored)), GREY)


def test_a_dark_picture_widened_to_sixteen_bits_stays_dark():
    np.testing.assert_array_equal(open_picture(saved(np.uint16(GREY // 20) * 257)), GREY // 20)


def test_colours_are_kept_for_three_channels():
    colours = np.dstack([GREY, 255 - GREY, GREY // 2])
    exif = Image.Exif()
    exif[0x0112] = 3
    turned = saved(colours[::-1, ::-1].copy(), exif=exif)
    np.testing.assert_array_equal(open_picture(turned, channels=3), colours)
    wide = saved(GREY.astype(np.uint16) * 257)
    np.testing.assert_array_equal(open_picture(wide, channels=3), np.dstack([GREY] * 3))
    red_ink = np.uint8(INK[..., None] * [200, 0, 0, 255])
    expected = np.where(INK[..., None], [200, 0, 0], 255)
    np.testing.assert_array_equal(open_picture(saved(red_ink), channels=3), expected)


def test_avif():
    opened = open_picture(saved(np.full((64, 48, 3), 90, np.uint8), "AVIF"))
    np.testing.assert_allclose(opened.astype(int), np.full((64, 48), 90), atol=3)


def test_pages_are_not_dropped():
    pages = saved(GREY, "TIFF", save_all=True, append_images=[Image.fromarray(255 - GREY)])
    with pytest.raises(GlyphlabError, match="has 2 pages"):
        open_picture(pages)
