import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import glyphlab
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.measures import bounds, centre_of_mass, stroke_width


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        stream, kind, **options
    )
    return stream.getvalue()


def seven(pen, side=900):
    canvas = Image.new("L", (side * 4 // 3, side), 255)
    points = np.array([[0.1, 0.15], [0.4, 0.14], [0.22, 0.6]]) * side
    ImageDraw.Draw(canvas).line(points.ravel().tolist(), 0, pen)
    return canvas


def test_the_convention_of_mnist_and_of_its_negative(digits):
    own, negative = Convention.of(digits[0]), Convention.of(255 - digits[0])
    assert (own.kind, own.paper, own.ink, own.centring) == ("strokes", 0, 255, "mass")
    assert own.extent == pytest.approx(20 / 28, abs=0.001) and 2 < own.stroke < 2.7
    assert (negative.paper, negative.ink, negative.stroke) == (255, 0, own.stroke)
    assert Convention.from_dict(own.to_dict()) == own


def test_solid_shapes_and_photos_are_not_strokes(waves):
    y, x = np.ogrid[:28, :28]
    discs = np.array([np.hypot(y - 14, x - 14) < r for r in range(8, 13)], np.uint8) * 200
    assert Convention.of(discs).kind == "shapes"
    assert Convention.of(waves(50, 0)[0]).kind == "photos"


@pytest.mark.parametrize("pen", [2, 12, 60])
def test_any_pen_gets_the_training_images_size_place_and_stroke(trained, pen):
    image = glyphlab.prepare(seven(pen), trained)
    top, bottom, _, _ = bounds(image > 64)
    assert image.shape == (28, 28) and (image.min(), image.max()) == (0, 255)
    assert 19 <= bottom - top <= 21
    assert np.allclose(centre_of_mass(image / 255), 14.5, atol=0.6)
    assert 1.7 < stroke_width(image / 255) < 3.1
    assert trained.predict(seven(pen)).tolist() == [7]


def test_a_dark_on_light_model_gets_dark_on_light_pictures(digits):
    data = 255 - digits[0][:200], digits[1][:200]
    model = glyphlab.train(data, "knn(1)", report=False, verbose=False).model
    assert np.median(glyphlab.prepare(seven(9), model)) == 255


@pytest.mark.parametrize("paper", ["shaded", "chalk", "ruled", "squared", "table", "boxed"])
def test_digits_on_real_paper(trained, written, photo, paper):
    pictures = []
    for digit in range(10):
        ink = np.pad(written(str(digit), margin=40), ((10, 90), (130, 20)))
        if paper in ("ruled", "squared"):
            ink[15::45] = np.maximum(ink[15::45], 0.5)
        if paper == "squared":
            ink[:, 15::45] = np.maximum(ink[:, 15::45], 0.5)
        if paper == "boxed":
            ink[[35, 150], 110:-12] = ink[35:151, [110, -12]] = 1
        picture = photo(ink)
        if paper == "table":
            picture[:14] = picture[:, :25] = 40
        pictures.append(Image.fromarray(255 - picture if paper == "chalk" else picture))
    assert trained.predict(pictures).tolist() == list(range(10))


def test_a_tight_crop_keeps_its_long_straight_strokes(bundled):
    ink = 255 - np.asarray(seven(14))
    top, bottom, left, right = bounds(ink > 0)
    assert bundled.predict(Image.fromarray(255 - ink[top:bottom, left:right])).tolist() == [7]


def test_every_form_of_one_picture_gives_one_image(trained):
    picture = seven(9, 120)
    picture.save("seven.png")
    grey = np.asarray(picture)
    forms = [
        Path("seven.png"),
        encoded(picture),
        io.BytesIO(encoded(picture, "BMP")),
        encoded(picture, "TIFF"),
        encoded(picture, "WEBP", lossless=True),
        grey,
        grey / 255,
        np.dstack([grey] * 3),
        np.dstack([0 * grey] * 3 + [255 - grey]),
    ]
    expected = glyphlab.prepare(picture, trained)
    for form in forms:
        assert np.array_equal(glyphlab.prepare(form, trained), expected)
        assert np.array_equal(trained.judge(form).images, [expected])


def test_heic_bytes_need_no_name(trained):
    pytest.importorskip("pillow_heif").register_heif_opener()
    assert trained.predict(encoded(seven(9, 120), "HEIF")).tolist() == [7]


def test_what_is_no_picture_is_refused():
    with pytest.raises(glyphlab.GlyphlabError, match=r"Expected one picture, not \(5, 9, 9\)"):
        glyphlab.prepare(np.zeros((5, 9, 9)))
    with pytest.raises(glyphlab.GlyphlabError, match="not a picture"):
        glyphlab.prepare(b"hello")


@pytest.mark.parametrize("shape", [(1, 1), (1, 90), (90, 2), (3, 3), (5, 700), (700, 5), (41, 41)])
def test_odd_sizes_of_noise_and_of_nothing(trained, wave_model, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for model in (trained, wave_model):
        assert glyphlab.prepare(noise, model).shape == model.image_size
        assert model.read(noise).status in ("ok", "unsure", "unfamiliar", "blank")
        assert model.judge(Image.new("L", shape[::-1], 180)).status.tolist() == ["blank"]
        assert model.read(np.full(shape, 180, np.uint8)).status == "blank"


def test_photos_are_only_cropped_and_resized(wave_model, waves):
    image = waves(1, 5)[0][0]
    wide = np.pad(np.kron(image, np.ones((4, 4), np.uint8)), ((0, 0), (30, 30)), "edge")
    assert np.abs(glyphlab.prepare(wide, wave_model) - image.astype(int)).max() <= 4
    assert np.array_equal(glyphlab.prepare(255 - image, wave_model), 255 - image)


def test_arrays_change_only_if_size_or_polarity_plainly_differs(trained, digits):
    x, y = digits[2][:100], digits[3][:100]
    shifted = np.roll(x, 3, axis=2)
    assert np.array_equal(trained.judge(shifted).images, shifted)
    mixed = np.concatenate([x[:50], 255 - x[50:]])
    assert np.array_equal(trained.judge(mixed).images[:50], x[:50])
    for changed in (mixed, np.pad(x, ((0, 0), (0, 20), (15, 0)))):
        assert np.mean(trained.predict(changed) == y) >= 0.98


def test_training_images_saved_as_pictures_are_recognised(trained, digits):
    assert trained.was_trained_on(list(map(Image.fromarray, digits[0][:1500]))).all()


@pytest.fixture
def folder(written, photo):
    for digit in range(10):
        Path(f"raw/{digit}").mkdir(parents=True)
        for hand in range(4):
            ink = np.pad(
                written(str(digit), hand=hand, margin=20), ((20 * hand, 0), (0, 9 * digit))
            )
            Image.fromarray(photo(ink)).save(f"raw/{digit}/{hand}.jpg")
    return "raw"


def test_training_on_raw_pictures_prepares_them_as_predicting_does(folder, written, photo):
    run = glyphlab.train(folder, report=False, verbose=False)
    assert np.array_equal(run.data.images[0], glyphlab.prepare("raw/0/0.jpg"))
    assert run.model.was_trained_on(folder).all()
    new = [Image.fromarray(photo(written(str(digit), hand=5))) for digit in range(10)]
    assert run.model.predict(new).tolist() == list(range(10))


@pytest.mark.parametrize("order", [1, -1])
def test_pictures_merged_with_arrays_take_their_convention(folder, digits, order):
    images = 255 - np.pad(digits[0][:100], ((0, 0), (2, 2), (2, 2)))
    np.savez("dark.npz", images=images, labels=digits[1][:100])
    data = glyphlab.load_data(*["dark.npz", folder][::order])
    arrays, pictures = np.split(np.roll(data.images, 0 if order == 1 else 100, axis=0), [100])
    assert np.array_equal(arrays, images)
    assert len(pictures) == 40 and np.median(pictures) == 255
    assert Convention.of(pictures).extent == pytest.approx(20 / 32, abs=0.04)
