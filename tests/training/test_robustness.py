import numpy as np
import pytest

from glyphlab import Dataset
from glyphlab.training.robustness import changes, measure


@pytest.mark.parametrize("paper", [0, 255])
def test_strokes_thicken_and_thin_whatever_the_colour_of_the_ink(digits, paper):
    images = digits[0][:20] ^ np.uint8(paper)
    ink = {name: (copy ^ np.uint8(paper)).mean() for _, name, _, copy in changes(images)}
    assert ink["Thinner strokes"] < 0.8 * ink["None"] < 1.2 * ink["None"] < ink["Thicker strokes"]


def test_the_table_counts_changed_and_right_answers():
    images = np.zeros((4, 28, 28), np.uint8)
    images[:, 10:20, 14] = 255

    def is_right_of_centre(batch):
        return np.eye(2)[(batch.sum(axis=1).argmax(axis=1) > 14).astype(int)]

    found = measure(is_right_of_centre, "test", Dataset(images), np.array([1, 0, 0, 0]))
    table = {row.name: (row.answers_changed, row.accuracy) for row in found.changes}
    examples = dict(zip(table, found.examples, strict=True))
    assert table["None"] == (0, 0.75)
    assert table["A shift of 1 pixel"] == (0.25, 1)  # One image in four moves to the right.
    assert examples["A shift of 2 pixels"][10].argmax() == 16
    assert {row.kind for row in found.changes} == {"none", "shift", "rotation", "stroke", "noise"}
