import json
from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab.cli import main


@pytest.fixture
def x(digits):
    return digits[0][:40].copy()


def test_counts_classes_and_gaps(x):
    run = glyphlab.inspect((x, [0] * 10 + [1] * 10 + [5] * 20), class_names="a,b,c")
    assert (run["images"], run["image_size"], run["value_range"]) == (40, [28, 28], [0, 255])
    assert run["classes"][2] == {"label": 5, "name": "c", "images": 20, "share": 0.5}
    assert run["label_gaps"] == [[2, 4]]
    assert run["near_zero_variance_pixels"] >= (x.max(axis=0) == 0).sum() > 100
    assert "3; no label 2 to 4" in str(run)


def test_polarity(x):
    noise = np.random.default_rng(0).integers(0, 256, x.shape)
    cases = {
        "light on dark": x,
        "dark on light": 230 - x // 2,
        "mixed": np.concatenate([x, 255 - x[:9]]),
        "full frame": noise,
        "blank": x * 0,
    }
    assert [glyphlab.inspect(images)["polarity"] for images in cases.values()] == list(cases)


def test_duplicates(x):
    labels = np.arange(40) % 2
    x[2], x[5], x[8] = x[0], x[4], x[6] // 2
    found = glyphlab.inspect((x, labels))["duplicates"]
    assert (found["exact"], found["near"], found["conflicting"]) == (2, 1, 1)
    origins = ["the array, image 5", "the array, image 6"]
    assert found["conflicting_examples"] == [
        {"images": [5, 6], "origins": origins, "labels": [0, 1]}
    ]


def test_overlap(x):
    other = np.concatenate([x[:3], x[3:5] // 2, x[30:]])
    train, test = (x[:30], [0, 1] * 15), (other, [1] * 14 + [7])
    for run in (glyphlab.inspect(train, test), glyphlab.inspect((train, test))):
        assert run["overlap"] == {"exact": 3, "near": 2, "new_labels": [7]}
    assert glyphlab.inspect(x[30:], (train, test))["overlap"]["exact"] == 10
    assert "sizes differ" in str(glyphlab.inspect(x, x[:, :20, :20]))


def test_command_lists_bad_cells_and_carries_on(x, capsys):
    rows = [["\x1b[2J" if i else "b", *map(str, image.ravel())] for i, image in enumerate(x)]
    rows[1][3], rows[6][9] = "n/a", "300"
    Path("a.csv").write_text("\n".join(map(",".join, rows)))
    with pytest.raises(SystemExit, match="0"):
        main(["inspect", "a.csv", "--out", "run"])
    shown = capsys.readouterr().out
    assert 'a.csv, line 2, column 4: "n/a"' in shown
    assert "28x28 pixels in columns 2 to 785 (no header); labels in column 1" in shown
    assert "\x1b" not in shown
    result = json.loads(Path("run/result.json").read_text())
    assert (result["images"], len(result["faults"])) == (40, 2)
