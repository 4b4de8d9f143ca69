"""Pictures made from the bundled MNIST sample's test images."""

import numpy as np
import pytest
from PIL import Image

import glyphlab


@pytest.fixture(scope="session")
def bundled():
    return glyphlab.load_model("digits")


@pytest.fixture(scope="session")
def classifier(bundled):
    """The bundled classifier without the row model, so that it reads as a user's does."""
    return glyphlab.Model(bundled.classifier.file.content)


@pytest.fixture(scope="session")
def trained(digits):
    """A user's own model of MNIST digits."""
    data = digits[0][:3000], digits[1][:3000]
    return glyphlab.train(data, report=False, verbose=False).model


@pytest.fixture(scope="session")
def clear(digits, trained):
    """Test images of each digit that leave no doubt, so that a failure is the finder's."""
    x, y = digits[2:]
    verdicts = trained.judge(x)
    merit = verdicts.probabilities[np.arange(len(y)), y] * verdicts.familiarity
    return [x[y == digit][np.argsort(-merit[y == digit])[:8]] for digit in range(10)]


@pytest.fixture(scope="session")
def written(clear):
    """Ink from 0 to 1 for a text, in which / starts a line. Digits are 60 pixels high."""

    def write(text, gap=14, margin=60, hand=0):
        ink = np.zeros((100 * text.count("/") + 84 + 2 * margin, 100 * len(text) + 2 * margin))
        widest = 0
        for row, line in enumerate(text.split("/")):
            left, top = margin, margin + 100 * row
            for character in line:
                if character == " ":
                    left += 110
                    continue
                large = Image.fromarray(clear[int(character)][hand]).resize((84, 84))
                glyph = np.clip(np.asarray(large) / 128 - 0.6, 0, 1)
                columns = np.flatnonzero(glyph.any(axis=0))
                place = ink[top : top + 84, left : left + np.ptp(columns) + 1]
                np.maximum(place, glyph[:, columns[0] : columns[-1] + 1], out=place)
                left += place.shape[1] + gap
            widest = max(widest, left)
        return ink[:, : widest + margin]

    return write


@pytest.fixture(scope="session")
def photo():
    """Dark ink on grey, grainy paper that darkens towards the right."""

    def take(ink, strength=0.7):
        paper = np.linspace(200, 130, ink.shape[1]) * (1 - strength * ink)
        return (paper + np.random.default_rng(0).normal(0, 2, ink.shape)).astype(np.uint8)

    return take


@pytest.fixture(scope="session")
def waves():
    """Makes full-frame images of classes 0, 3 and 11, which differ in their waves' direction."""

    def make(count, seed):
        rng = np.random.default_rng(seed)
        kinds = np.arange(count) % 3
        turn = (kinds * np.pi / 3 + rng.normal(0, 0.05, count))[:, None, None]
        y, x = np.ogrid[:20, :24]
        phase = 0.3 * (x * np.cos(turn) + y * np.sin(turn)) + rng.uniform(0, 6, (count, 1, 1))
        images = 128 + 60 * np.sin(phase) + rng.normal(0, 2, phase.shape)
        return images.astype(np.uint8), np.array([0, 3, 11])[kinds]

    return make


@pytest.fixture(scope="session")
def wave_model(waves):
    return glyphlab.train(waves(300, 0), "knn(3)", groups="none", report=False, verbose=False).model
