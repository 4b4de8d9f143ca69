"""Learning from pictures of rows."""

import json
import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageOps

import glyphlab
from glyphlab.data.rows import Listed
from glyphlab.model.rows import Calibration
from glyphlab.reading.ctc.calibration import fit_calibration, threshold_for
from glyphlab.steps.networks.row_graph import row_model_file
from glyphlab.training.rows.choice import choose_rows
from glyphlab.training.rows.fitting import Effort, Fitter
from glyphlab.training.rows.problems import load_rows
from glyphlab.training.rows.scoring import row_groups
from glyphlab.training.rows.start import load_start, prepare_start

pytest.importorskip("torch")

GREEK = "δβλ"


def strip(digits, text, rng):
    """The digits 0, 1 and 4 stand for the three letters."""
    x, y = digits[:2]
    tiles = [rng.choice(x[y == (0, 1, 4)[GREEK.index(letter)]]) for letter in text]
    return Image.fromarray(255 - np.hstack(tiles or [np.zeros((28, 60), np.uint8)]))


def write(folder, digits, count, seed):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list(GREEK), rng.integers(2, 6))) for _ in range(count - 1)] + [""]
    Path(folder).mkdir(parents=True)
    for at, text in enumerate(texts):
        strip(digits, text, rng).save(f"{folder}/r{at}.png")
    rows = "".join(f"r{at}.png,{text}\n" for at, text in enumerate(texts))
    Path(folder, "labels.csv").write_text(f"file,label\n{rows}", "utf-8")
    return texts


def with_steps(monkeypatch, steps):
    monkeypatch.setattr(Effort, "usual", lambda items: Effort(steps))


@pytest.fixture(scope="module")
def run(digits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    write(folder / "data/train", digits, 320, 0)
    write(folder / "data/test", digits, 40, 1)
    shutil.copy(folder / "data/train/r0.png", folder / "data/test/seen.png")
    with (folder / "data/test/labels.csv").open("a", encoding="utf-8") as file:
        file.write("seen.png,δδ\n")
    with pytest.MonkeyPatch.context() as patch:
        with_steps(patch, 80)
        return glyphlab.train(folder / "data", out=folder / "run", verbose=False)


def test_rows_are_learned_unasked_in_any_script(run):
    assert run["task"] == "rows" and "--no-rows" in run["notes"][0]
    assert run["validation"]["accuracy"] > 0.8 > 0.1 > run["validation"]["start"]["accuracy"]
    assert run["test"]["accuracy"] > 0.8 and run["test"]["character_error_rate"] < 0.06
    assert (run["test"]["images"], run["test"]["seen_in_training"]["images"]) == (
        39,
        2,
    )  # And the empty one.
    assert set(GREEK + "0123456789") <= set(run["alphabet"])
    assert json.loads((run.folder / "result.json").read_text()) == json.loads(run.to_json())
    page = (run.folder / "report.html").read_text("utf-8")
    assert "rows are read exactly" in page and "For 99.9% right" in page


def test_the_file_stands_alone(run, digits, command):
    picture = strip(digits, "λδβ", np.random.default_rng(5))
    session = onnxruntime.InferenceSession(run.folder / "model.onnx")
    (text,) = session.run(["text"], {"picture": np.asarray(picture.convert("RGB"))})
    assert text.tobytes().decode() == run.model.read(picture).text == "λδβ"
    again = glyphlab.evaluate(run.folder, run.folder.parent / "data/test", verbose=False)
    assert again["test"]["accuracy"] == run["test"]["accuracy"]
    picture.save("one.png")
    status, _, err = command("predict", run.folder, "one.png")
    assert status == 2 and "Use read" in err


def test_going_on_from_another_model_says_when_it_has_not_helped(run, digits, monkeypatch):
    with_steps(monkeypatch, 4)
    rng, texts = np.random.default_rng(3), ["δβ", "λλδ", "βδ", "λβ", "δλ", "ββλ"]
    pictures = [strip(digits, text, rng) for text in texts]
    more = glyphlab.train((pictures, texts), from_=run.folder, verbose=False)
    assert more["validation"]["start"]["accuracy"] == 1 and "has not helped" in str(more)
    assert more["validation"]["method"] == "3-fold cross-validation"


def test_copies_stay_on_one_side(digits, monkeypatch):
    with_steps(monkeypatch, 3)
    rng, texts = np.random.default_rng(0), ["δβλ", "λλδ", "βδδ", "λβλ", "δλβ", "ββλ"]
    pictures = [strip(digits, text, rng) for text in texts]
    run = glyphlab.train((pictures * 3, texts * 3), from_="none", verbose=False)
    assert run["data"]["groups"] == run["validation"]["groups"] == 6
    assert run["validation"]["start"] is None and run["alphabet"] == sorted(GREEK)


def test_rows_are_related_by_their_texts_and_not_by_their_looks(digits):
    rng, texts = np.random.default_rng(0), ["".join(t) for t in product(GREEK, repeat=3)]
    pictures = [strip(digits, text, rng) for text in texts]
    pictures = [ImageOps.expand(p, 6, 90 * (at // 9)) for at, p in enumerate(pictures)]  # 3 makes.
    turned = [picture.rotate(8, fillcolor=255) for picture in pictures]
    rows = Listed.of((pictures + turned, texts * 2)).open(range(54), print)
    groups = row_groups(rows, None).groups
    assert len(set(groups)) == 27 and list(groups[:27]) == list(groups[27:])


def test_single_symbols_are_composed_into_rows(digits, monkeypatch):
    with_steps(monkeypatch, 80)
    x, y = digits[:2]
    own = np.isin(y, (0, 1, 4))
    names = {0: "nought", 1: "one", 4: "four"}
    run = glyphlab.train((x[own], y[own]), rows=True, class_names=names, verbose=False)
    assert run["validation"]["method"] == "hold-out, on composed rows"
    assert (
        run.model.read(strip(digits[2:], "λδβ", np.random.default_rng(0))).text == "four nought one"
    )


def test_right_to_left_texts_are_in_logical_order(digits, monkeypatch):
    with_steps(monkeypatch, 60)
    texts = write("rows", digits, 320, 0)
    hebrew = [text[::-1].translate(str.maketrans(GREEK, "אבג")) for text in texts]
    model = glyphlab.train("rows", rows=True, labels=hebrew, verbose=False).model
    reading = model.read(strip(digits, "δβλ", np.random.default_rng(1)))
    assert reading.text == "גבא"
    assert reading.symbols[0].box[0] > reading.symbols[-1].box[0]


@pytest.mark.parametrize(
    ("labels", "shape", "rows"),
    [
        ([f"{37 * n:03d}" for n in range(30)], (20, 60), True),
        (["cat", "dog", "bird"] * 10, (20, 60), False),
        ([str(n // 2) for n in range(30)], (20, 60), False),
        ([f"kanji{n}" for n in range(30)], (30, 30), False),
    ],
)
def test_when_labels_are_plainly_rows(labels, shape, rows):
    Path("d").mkdir()
    for at in range(30):
        Image.new("L", shape[::-1]).save(f"d/p{at}.png")
    Path("d/labels.csv").write_text(
        "file,label\n" + "".join(f"p{n}.png,{t}\n" for n, t in enumerate(labels))
    )
    assert bool(choose_rows(None, "d", {}, print)) == rows
    assert choose_rows(False, "d", {}, print) is None


def test_serial_names_are_not_taken_for_texts(digits, command):
    write("rows", digits, 6, 0)
    Path("rows/labels.csv").unlink()
    status, _, err = command("train", "rows", "--rows")
    assert status == 2 and "--labels names" in err


def test_a_missing_extra_is_named_before_the_data_is_read(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, err = command("train", "nowhere", "--rows")
    assert status == 2 and "torch extra" in err


def test_inspect_finds_conflicts_and_strays(digits):
    write("rows", digits, 30, 0)
    shutil.copy("rows/r0.png", "rows/twin.png")
    shutil.copy("rows/r1.png", "rows/lost.png")
    with Path("rows/labels.csv").open("a") as file:
        file.write("twin.png,X\n")
    run = glyphlab.inspect("rows", out="look", verbose=False)
    first, second, third = run["findings"]
    assert (first["kind"], first["examples"][0][0]["origin"]) == ("no-label", "rows/lost.png")
    assert [case["origin"] for case in second["examples"][0]] == ["rows/r0.png", "rows/twin.png"]
    assert third["examples"] == [[{"origin": "rows/twin.png", "label": "X", "remark": 'has "X"'}]]
    assert "<bdi>rows/twin.png</bdi>" in run.report().replace("<wbr>", "")
    assert (run["images"], run["empty_texts"]) == (31, 1)


def test_calibration_and_threshold():
    rng = np.random.default_rng(0)
    claimed = 1 / (1 + np.exp(-rng.normal(4, 3, 20_000)))
    truth = np.array(list(map(Calibration(0.6, -1), claimed)))
    right = rng.random(len(truth)) < truth
    found = fit_calibration(claimed, right)
    assert (found.slope, found.intercept) == pytest.approx((0.6, -1), abs=0.06)
    assert threshold_for(np.array([0.999] * 20 + [0.9, 0.8, 0.1])) == 0.9


def test_texts_as_they_are_typed():
    texts = ["1\xa0250", "1\t250 ", "e\u0301", "\u0645\u200c\u06cc", "\x1b[32m7"]
    notes, listed = [], Listed.of(([Image.new("L", (60, 20))] * 5, texts))
    assert listed.open(range(5), notes.append).texts == ["1 250", "1 250", "\xe9", texts[3]]
    assert len(notes) == 1 and "cannot be shown" in notes[0]


def test_a_list_of_names_alone_holds_no_texts(digits, command):
    write("rows", digits, 6, 0)
    Path("rows/labels.csv").write_text("file\n" + "".join(f"r{at}.png\n" for at in range(6)))
    status, _, err = command("train", "rows", "--rows")
    assert status == 2 and "holds only names of pictures" in err


def test_a_few_corrections_only_adjust_the_start(digits, monkeypatch):
    with_steps(monkeypatch, 18)
    x, y = digits[:2]
    pictures = [Image.fromarray(255 - np.hstack(x[at : at + 3])) for at in range(0, 30, 3)]
    texts = ["".join(map(str, y[at : at + 3])) for at in range(0, 30, 3)]
    model = glyphlab.train((pictures, texts), rows=True, verbose=False).model
    start = glyphlab.load_model("digits").rows
    assert model.rows.alphabet == start.alphabet and model.rows.looks_closer
    assert [reading.text for reading in model.read(pictures)] == texts


def test_a_slip_in_a_label_is_not_learned(digits):
    x, y = (values[:300].reshape(100, 3, *values.shape[1:]) for values in digits[:2])
    pictures = [Image.fromarray(255 - np.hstack(three)) for three in x]
    texts = ["".join(map(str, three)) for three in y]
    source = choose_rows(True, (pictures, ["777", *texts[1:]]), {}, print)
    problem = load_rows(source, None, None, {}, print).problem
    start = prepare_start(load_start("digits"), problem, print)
    weights = Fitter(problem, start, 0, "cpu", print).fit(np.arange(4), Effort(40))
    rating = Calibration(), 0.9, {}, problem.hashes
    model = glyphlab.Model(row_model_file(start.architecture, weights, start.alphabet, *rating))
    assert model.read(pictures[0]).text == texts[0] == "504"
