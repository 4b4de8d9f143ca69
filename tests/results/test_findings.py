"""Each finding names its images, and the terminal, the page and the files agree on it."""

import csv
import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glyphlab


def write_csv(name, images, labels):
    header = ",".join(["label", *(f"pixel{i}" for i in range(images[0].size))])
    table = np.column_stack([labels, images.reshape(len(images), -1)])
    np.savetxt(name, table, "%d", ",", header=header, comments="")
    return name


def write_folder(name, images, labels):
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        Path(name, str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"{name}/{label}/{number}.png")
    return name


def text_of(page):
    return html.unescape(re.sub("<.*?>", "", page))


def found(run):
    """The origins of each kind's sets, from findings.csv, once all four places agree."""
    folder, sets = run.save("run"), {}
    listed = json.loads((folder / "result.json").read_text())["findings"]
    page, file = text_of((folder / "report.html").read_text("utf-8")), folder / "findings.csv"
    rows = list(csv.DictReader(file.read_text("utf-8").splitlines())) if file.exists() else []
    for number, finding in enumerate(listed, 1):
        own = {}
        for row in (row for row in rows if row["finding"] == str(number)):
            own.setdefault(row["set"], []).append(row["origin"] or row["remark"])
        assert finding["text"] in str(run) and finding["text"] in page
        assert finding["count"] == len(own)
        for first in list(own.values())[:3]:
            assert (
                first[0] in str(run) and first[0] in page and first[0] in str(finding["examples"])
            )
        assert (f"and {len(own) - 3} more, in findings.csv" in str(run)) >= (len(own) > 3)
        sets.setdefault(finding["kind"], []).extend(own.values())
    for text in (str(run), page):
        assert ("othing amiss" in text) == (run.command == "inspect" and not listed)
    return sets


def lines(name, *numbers):
    return [f"{name}, line {number}" for number in numbers]


def each(origins):
    return [[origin] for origin in origins]


@pytest.fixture
def x(digits):
    return digits[0][:600].copy()


@pytest.fixture
def y(digits):
    return digits[1][:600].copy()


def test_clean_data_has_none(x, y):
    assert found(glyphlab.inspect((x[:300], y[:300]), (x[300:], y[300:]))) == {}


def test_lines_count_the_bad_rows_before_them(x, y):
    x[299], y[299] = x[99], y[99] + 1
    rows = Path(write_csv("a.csv", x, y)).read_text().splitlines()
    rows[3:6] = ["1,2", "3,4", "5,6"]
    Path("a.csv").write_text("\n".join(rows))
    sets = found(glyphlab.inspect("a.csv"))
    assert sets["conflicting-labels"] == [lines("a.csv", 101, 301)]
    assert [fault.partition(":")[0] for (fault,) in sets["faults"]] == lines("a.csv", 4, 5, 6)


def test_the_test_split_is_searched_too(x, y):
    x[510], x[521], y[521] = 0, x[520], (y[520] + 1) % 10
    x[530], x[531], y[530:532] = x[7], x[8] // 2, y[7:9]
    x[540] = 255 - x[540]
    y[500:][y[500:] == 6], y[550] = 5, 11
    run = glyphlab.inspect(
        write_csv("a.csv", x[:500], y[:500]), write_csv("b.csv", x[500:], y[500:])
    )
    sets = found(run)
    assert sets["blank-images"] == [lines("b.csv", 12)]
    assert sets["conflicting-labels"] == sets["duplicates"] == [lines("b.csv", 22, 23)]
    assert sets["leaked-images"] == [["b.csv, line 32", "a.csv, line 9"]]
    assert sets["nearly-leaked"] == [["b.csv, line 33", "a.csv, line 10"]]
    assert sets["inverted-images"] == [lines("b.csv", 42)]
    assert sets["new-labels"] == [lines("b.csv", 52)]
    assert sets["missing-classes"] == [lines("a.csv", *np.flatnonzero(y == 6)[:6] + 2)]


def test_a_few_inverted_images_among_many(x, y):
    x[100:124] = 255 - x[100:124]
    sets = found(glyphlab.inspect(write_csv("a.csv", x, y)))
    assert sets == {"inverted-images": each(lines("a.csv", *range(102, 126)))}


def test_near_duplicates_a_tiny_class_and_a_skipped_one(x, y):
    x[1:80:2], y[1:80:2] = x[:80:2] // 2, y[:80:2]
    y[y == 4], y[[300, 400]] = 3, 10
    run = glyphlab.inspect(write_csv("a.csv", x, y))
    sets = found(run)
    assert sets["near-duplicates"] == [lines("a.csv", n, n + 1) for n in range(2, 82, 2)]
    assert sets["small-classes"] == [lines("a.csv", 302, 402)]
    assert "class 10 has 2" in str(run) and "The labels of a.csv skip 4." in str(run)
    assert "These are the first 12 of 40. All are in findings.csv" in text_of(run.report())


def test_labels_that_are_no_numbering_skip_nothing(x):
    assert not glyphlab.inspect((x[:60], [1, 5, 10] * 20)).findings


def test_other_sizes_and_a_broken_picture(x):
    labels = np.arange(30) % 2
    write_folder("d", x[:30], labels)
    Image.fromarray(x[4]).resize((40, 50)).save("d/0/4.png")
    Path("d/1/5.png").write_bytes(Path("d/1/5.png").read_bytes()[:60])
    run = glyphlab.inspect("d", (x[30:40, :20, :20], labels[:10]))
    sets = found(run)
    assert sets["other-sizes"] == [["d/0/4.png"]] and "opened at 50x40, not 28x28" in str(run)
    assert "The sizes differ: 28x28 in d, and 20x20" in str(run)
    assert "d/1/5.png" in sets["broken-pictures"][0][0] and len(run["faults"]) == 1
    assert "other commands stop" not in str(run) + run.report()


def test_an_empty_class_folder_is_a_missing_class(x):
    write_folder("d", x[:10], ["a", "b"] * 5)
    for name in ("c", ".cache"):
        Path("d", name).mkdir()
    assert found(glyphlab.inspect("d")) == {"missing-classes": [["d/c"]]}


def test_colours_count_in_blanks_and_copies():
    images = np.random.default_rng(0).integers(0, 256, (20, 8, 8, 3), np.uint8)
    images[0], images[1], images[3] = (200, 0, 0), (0, 102, 0), images[2]
    images[1, :4] = 200, 0, 0  # Two hues of one grey.
    run = glyphlab.inspect((images, np.arange(20) % 2))
    sets = found(run)
    assert sets["blank-images"] == [["the array, image 1"]]
    assert sets["conflicting-labels"] == [["the array, image 3", "the array, image 4"]]
    assert run["colour"] and run["image_size"] == [8, 8]


def test_wrong_labels_lead_to_their_files_among_several_sources_and_the_test_set(digits):
    x, y = (values[np.isin(digits[1], (0, 1))][:400] for values in digits[:2])
    y[[110, 205, 303]] ^= 1
    sources = [
        write_csv(f"{n}.csv", x[a : a + 100], y[a : a + 100]) for n, a in (("a", 0), ("b", 100))
    ]
    sources.append(write_folder("more", x[200:300], y[200:300]))
    run = glyphlab.train(sources, test=write_csv("t.csv", x[300:], y[300:]), verbose=False)
    sets, wrong = found(run), {"b.csv, line 12", f"more/{y[205]}/5.png"}
    assert {origin for (origin,) in sets["suspect-labels"]} == wrong
    assert sets["suspect-test-labels"] == [["t.csv, line 5"]]
    for key, origins in (("suspect_labels", wrong), ("suspect_test_labels", {"t.csv, line 5"})):
        rows = csv.DictReader(Path("run", run[key]["file"]).read_text().splitlines())
        assert {row["origin"] for row in list(rows)[: len(origins)]} == origins


def test_all_the_labels_to_check_are_shown(x, y):
    run = glyphlab.train((x[:200], y[:200]), "knn", report=False, verbose=False)
    said = np.where(np.arange(200) < 25, run.validation.truth + 1, run.validation.truth) % 10
    run = replace(run, validation=replace(run.validation, probabilities=np.eye(10)[said]))
    section = run.report().partition('id="findings"')[2].partition("</section>")[0]
    assert "Check 25 labels" in section
    shown = set(map(int, re.findall(r"image (\d+)</span>", section)))
    assert shown == set(run.validation.rows[:25] + 1)


def test_a_test_class_that_training_lacks_is_the_cause_and_leaks_have_their_twins(x, y):
    known = np.flatnonzero(y[:400] > 2)
    x[400], y[400] = x[known[3]], y[known[3]]
    train, test = write_csv("a.csv", x[known], y[known]), write_csv("b.csv", x[400:], y[400:])
    run = glyphlab.train(train, "knn", test=test, verbose=False)
    sets = found(run)
    assert sets["new-labels"] == each(lines("b.csv", *np.flatnonzero(y[400:] < 3) + 2))
    assert sets["leaked-images"] == [["b.csv, line 2", "a.csv, line 5"]]
    rest = np.flatnonzero(y[401:] > 2) + 401
    fair = np.mean(run.model.predict(x[rest]) == y[rest])
    assert f"Without them, the accuracy is {fair:.2%}" in str(run)
    assert not re.search("harder|--groups|beyond chance|other labels", str(run))
    assert not re.search("harder|--groups|beyond chance", run.report())


def test_rows_lead_to_their_paths(x, y):
    Path("rows").mkdir()
    texts = [f"{a}{b}{c}" for a, b, c in y[:30].reshape(10, 3)]
    for number, three in enumerate(x[:30].reshape(10, 3, 28, 28)):
        Image.fromarray(255 - np.hstack(three)).save(f"rows/{number}.png")
    texts[2] = "漢"
    table = "".join(f"{number}.png,{text}\n" for number, text in enumerate(texts))
    Path("rows/labels.csv").write_text(f"file,label\n{table}", "utf-8")
    run = glyphlab.evaluate("digits", "rows", rows=True, verbose=False)
    assert found(run)["new-symbols"] == [["rows/2.png"]]
    wrong = csv.DictReader(Path("run/suspect-labels.csv").read_text("utf-8").splitlines())
    assert ("2.png", "rows/2.png") in {(row["id"], row["origin"]) for row in wrong}
