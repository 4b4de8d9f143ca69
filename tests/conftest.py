import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

FULL_DATA = os.environ.get("GLYPHLAB_DATA")


@pytest.fixture(autouse=True, scope="session")
def shared_cache(tmp_path_factory):
    """Fixtures that outlive a test must not use the user's cache either."""
    os.environ["GLYPHLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a working folder, a data folder and a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLYPHLAB_DATA", str(tmp_path / "glyphlab-data"))
    monkeypatch.setenv("GLYPHLAB_CACHE", str(tmp_path / "glyphlab-cache"))


@pytest.fixture(scope="session")
def full_data():
    """The path of a data set under $GLYPHLAB_DATA. The test is skipped if it is not there."""

    def find(name):
        if not FULL_DATA or not (Path(FULL_DATA) / name).exists():
            pytest.skip(f"needs {name} in $GLYPHLAB_DATA")
        return Path(FULL_DATA) / name

    return find


@pytest.fixture(scope="session")
def digits():
    """The bundled MNIST sample: (x_train, y_train, x_test, y_test), images as (n, 28, 28)."""
    import glyphlab

    with np.load(Path(glyphlab.__file__).parent / "bundled" / "mnist-sample.npz") as sample:
        return tuple(sample[key] for key in ("x_train", "y_train", "x_test", "y_test"))


@pytest.fixture(scope="session")
def discs():
    """Red and blue discs of one grey on white, with noise: (images, labels)."""

    def draw(count, side=24, seed=0):
        rng = np.random.default_rng(seed)
        images, labels = np.full((count, side, side, 3), 245, np.uint8), np.arange(count) % 2
        for image, label in zip(images, labels, strict=True):
            centre = (side * rng.uniform(0.45, 0.55, 2)).astype(int).tolist()
            colour = ((200, 30, 30), (30, 80, 220))[label]
            cv2.circle(image, centre, int(side * rng.uniform(0.3, 0.38)), colour, -1, cv2.LINE_AA)
        noise = rng.integers(6, size=images.shape, dtype=np.uint8)
        return images + noise, np.array(["red", "blue"])[labels]

    return draw


@pytest.fixture(scope="session")
def hue_run(discs):
    import glyphlab

    return glyphlab.train(discs(60), "svm", report=False, verbose=False)


@pytest.fixture
def command(capsys):
    """Run the glyphlab command in this process: (exit status, stdout, stderr)."""
    from glyphlab.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def kaggle(digits):
    """Writes train.csv (400 images), labelled.csv and test.csv (100), and gives their labels."""
    x, y, x_test, y_test = digits
    pixels = ",".join(f"pixel{i}" for i in range(784))
    for name, header, table in (
        ("train.csv", f"label,{pixels}", np.column_stack([y[:400], x[:400].reshape(400, -1)])),
        (
            "labelled.csv",
            f"label,{pixels}",
            np.column_stack([y_test, x_test.reshape(-1, 784)])[:100],
        ),
        ("test.csv", pixels, x_test[:100].reshape(100, -1)),
    ):
        np.savetxt(name, table, "%d", ",", header=header, comments="")
    return y_test[:100]


RULES = {  # Which of n + 1 edges are drawn, for the rows and for the columns.
    "full": (lambda n: range(n + 1), lambda n: range(n + 1)),
    "inner": (lambda n: range(1, n), lambda n: range(1, n)),
    "rows": (lambda n: range(n + 1), lambda n: ()),
    "columns": (lambda n: (), lambda n: range(n + 1)),
    "headed": (lambda n: (0, 1, n), lambda n: ()),
    "framed": (lambda n: (0, 1, n), lambda n: range(n + 1)),
    "none": (lambda n: (), lambda n: ()),
}
PROSE = "Readings were taken by the officer on duty, and checked against the log of the day before"


class Pages:
    """Makes pages with tables."""

    @staticmethod
    def texts(rows, columns, seed=0, empty=0.15, form="{:.0f}", top=1000):
        """No row or column is wholly empty, since only rules could show that."""
        rng = np.random.default_rng(seed)
        values, gone = rng.uniform(0, top, (rows, columns)), rng.random((rows, columns)) < empty
        gone[0] = gone[:, 0] = False
        return np.where(gone, "", np.vectorize(form.format)(values)).tolist()

    @staticmethod
    def draw(texts, rules="full", size=26, prose=False, pitch=1.9, font=None):
        font = font or ImageFont.load_default(size)
        widths = [max(map(font.getlength, column)) + 1.6 * size for column in zip(*texts)]  # noqa: B905
        xs, ys = 3 * size + np.cumsum([0, *widths]), size * (7 + pitch * np.arange(len(texts) + 1))
        page = Image.new("L", (int(xs[-1] + 3 * size), int(ys[-1] + 7 * size)), 255)
        pen = ImageDraw.Draw(page)
        for at in RULES[rules][0](len(ys) - 1):
            pen.line([xs[0], ys[at], xs[-1], ys[at]], 60, 2)
        for at in RULES[rules][1](len(xs) - 1):
            pen.line([xs[at], ys[0], xs[at], ys[-1]], 60, 2)
        for (row, column), text in np.ndenumerate(texts):
            pen.text((xs[column + 1] - 0.8 * size, ys[row] + pitch * size / 2), text, 0, font, "rm")
        for at, y in enumerate([2 * size, 3.3 * size, 4.6 * size, ys[-1] + 2 * size] * prose):
            pen.text((xs[0], y), PROSE[9 * at :] + " " + PROSE, 0, font)
        return np.array(page)

    @staticmethod
    def photograph(page, tilt=0, slant=0.0, bend=0.0, blur=0.8, seed=0):
        """On a dark table and in a shadow. `slant` and `bend` are shares of the page's size."""
        page = np.array(
            Image.fromarray(page).rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor=90)
        )
        height, width = page.shape
        y, x = np.mgrid[-0.6 : 0.6 : height * 1.2j, -0.6 : 0.6 : width * 1.2j].astype(np.float32)
        depth = 1 + slant * y + slant / 2 * x
        across, down = (x / depth + 0.5) * width, (y / depth + 0.5 + bend * np.sin(5 * x)) * height
        photo = cv2.remap(page, across, down, cv2.INTER_LINEAR, borderValue=90) * (0.7 + 0.25 * x)
        photo = cv2.GaussianBlur(photo, None, blur) + np.random.default_rng(seed).normal(
            20, 3, x.shape
        )
        return np.dstack([photo, photo * 0.97, photo * 0.9]).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def pages():
    return Pages
