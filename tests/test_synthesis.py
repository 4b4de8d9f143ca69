from itertools import islice

import numpy as np
from PIL import Image

from glyphlab.model.row_input import HEIGHT, input_size, standardised
from glyphlab.synthesis import pages, scenes
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.distortion import distorted


def by_digit(digits):
    return [digits[0][digits[1] == digit] for digit in range(10)]


def rows(digits, seed, count):
    return list(islice(scenes.made_up(Dice(seed, portable=True), by_digit(digits), 512), count))


def test_rows_are_repeatable_and_cover_the_written_symbols(digits):
    made = rows(digits, 0, 700)
    assert all(p.dtype == np.uint8 and p.shape[::2] == (HEIGHT, 3) for p, _ in made)
    assert set(scenes.WRITTEN) <= set("".join(text for _, text in made)) <= set(scenes.ALPHABET)
    assert "" in [text for _, text in made]
    for (a, first), (b, second) in zip(made, rows(digits, 0, 20), strict=False):
        assert first == second and np.array_equal(a, b)


def test_pages_map_their_rows(digits):
    dice = Dice(0, portable=True)
    made = [pages.page(dice, by_digit(digits)) for _ in range(30)]
    assert all(page.shape[:2] == heights.shape == pages.SIZE for page, heights in made)
    heights = np.concatenate([own[own > 0] for _, own in made])
    assert 5 < heights.min() < 15 and 40 < heights.max() < 130


def test_distortion_keeps_the_ends_of_a_row():
    picture = np.full((64, 200, 3), 220, np.uint8)
    picture[20:44, 3:9] = picture[20:44, -9:-3] = 0
    for seed in range(40):
        seen = standardised(distorted(Dice(seed), picture))[:, :, 1]
        assert max(seen[:, :16].min(), seen[:, -16:].min()) < -1, seed


def test_the_graph_resizes_as_training_does():
    from glyphlab import load_model

    model = load_model("digits").rows
    for shape in ((50, 173), (31, 31), (400, 90), (17, 900)):
        picture = np.asarray(Image.new("RGB", shape[::-1], "white"))
        assert 4 * len(model.probabilities(picture)) == input_size(*shape)[1]
