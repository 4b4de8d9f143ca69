"""The page's own drawing of a chart puts each value where its axis says."""

import re

import numpy as np
import pytest

from glyphlab.report.charts import errors, models
from glyphlab.report.charts.kinds import Axis, Graph, Marks
from glyphlab.report.html.charts import draw
from glyphlab.validation.statistics import confusion_statistics


def ticks(page, side):
    found = re.findall(rf'style="{side}:([\d.]+)%">(.*?)</span>', page)
    return {text: float(place) for place, text in found}


@pytest.mark.parametrize(
    ("scale", "values", "texts"),
    [
        ("log", [0.01, 1, 100], ["0.01", "1", "100"]),
        ("share", [0.96, 0.98, 1], ["96%", "98%", "100%"]),
        ("whole", [1, 2, 3], ["1", "2", "3"]),
        ("linear", [-4, 0, 4], ["-4", "0", "4"]),
    ],
)
def test_dots_lie_at_the_ticks_of_their_values(scale, values, texts):
    page = draw(Graph(Axis("", scale), Axis("", scale), [Marks("dots", values, values)]))
    dots = np.array(re.findall(r'cx="([\d.]+)%" cy="([\d.]+)%"', page), float)
    assert dots[:, 0] == pytest.approx([ticks(page, "left")[text] for text in texts], abs=0.11)
    assert 100 - dots[:, 1] == pytest.approx([ticks(page, "bottom")[t] for t in texts], abs=0.11)


def test_a_long_line_is_thinned_and_undefined_points_are_left_out():
    x = np.linspace(0, 1, 100_000)
    axis = Axis(ends=(0, 1))
    page = draw(Graph(axis, axis, [Marks("line", x, np.where(x < 0.5, np.nan, x))]))
    points = np.array(re.search('points="(.*?)"', page)[1].split(), int).reshape(-1, 2)
    assert len(points) < 1100 and (points[[0, -1]] == [[500, 500], [1000, 0]]).all()


@pytest.mark.parametrize("loss", [0.0, float("nan"), float("inf")])
def test_one_epoch_of_any_loss_is_drawn(loss):
    assert "nan" not in draw(models.history([{"epoch": 1, "loss": loss}]))


def test_the_matrix_has_true_classes_down():
    page = draw(errors.confusion_matrix(confusion_statistics([[3, 1], [0, 9]], ["a", "b"])))
    rows = [re.findall("<t[dh][ >].*?</t[dh]>", row) for row in page.split("<tr>")[1:]]
    texts = [[re.sub("<.*?>", "", cell) for cell in row] for row in rows]
    assert texts == [["", "a", "b"], ["a", "3", "1"], ["b", "", "9"]]
    assert 'title="a taken for b"' in page
