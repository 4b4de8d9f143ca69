import base64
import io
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics

import glyphlab
from glyphlab.cli import main
from glyphlab.formatting import interval, percent
from glyphlab.progress import printable
from glyphlab.report.html import page as pages
from glyphlab.results.scored import Subset
from glyphlab.results.selection import Budget
from glyphlab.validation.scores import Score


class Page(HTMLParser):
    """A page's text, the text of its plots, and its tags."""

    def __init__(self, source):
        super().__init__()
        self.text, self.plot_texts, self.tags, self._depth = "", set(), [], 0
        source = source.read_text("utf-8") if isinstance(source, Path) else source
        self.feed(source.replace("<wbr>", ""))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "div" and (self._depth or "plots" in dict(attributes).get("class", "")):
            self._depth += 1

    def handle_endtag(self, tag):
        self._depth -= tag == "div" and self._depth > 0

    def handle_data(self, text):
        self.text += text
        if self._depth:
            self.plot_texts.add(text)

    @property
    def sections(self):
        return [attributes["id"] for tag, attributes in self.tags if tag == "section"]


@pytest.fixture
def small(digits):
    """small.npz has two splits of 4s and 9s."""
    x, y = (values[np.isin(digits[1], (4, 9))] for values in digits[:2])
    np.savez("small.npz", x_train=x[:150], y_train=y[:150], x_test=x[150:300], y_test=y[150:300])
    return "small.npz"


def command(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(words))
    assert stop.value.code == 0


def test_the_page_opens_with_the_answer_and_needs_nothing_else(odd_run):
    page = Page(odd_run.report())
    assert f"The model gets {odd_run['test']['accuracy']:.2%} of unseen images right" in page.text
    assert page.sections[:3] == ["findings", "mistakes", "disputed-labels"]
    assert page.sections[-1] == "reproduce"
    assert "What the transforms do" in page.text
    assert "% of the total importance: 0" in page.plot_texts
    links = [
        value for _, found in page.tags for key, value in found.items() if key in ("src", "href")
    ]
    assert len(links) > 100
    saved = {file.name for file in odd_run.save("run").iterdir()}
    places = {f"#{found['id']}" for _, found in page.tags if "id" in found}
    assert all(link.startswith("data:image/") or link in saved | places for link in links)


def test_labels_and_file_names_appear_as_typed(odd_run, odd_names):
    page = Page(odd_run.report())
    assert all(printable(name) in page.text for name in [*odd_names, "<i>$.zip, image 1"])
    assert {"$x^$", "_under", "漢字", "a\\x1b[31m", "{label} & {{ x }}"} <= page.plot_texts
    assert "<script" not in odd_run.report() and "<i>" not in odd_run.report()
    assert "\x1b" not in odd_run.report() + str(odd_run)
    assert odd_run["test"]["most_confused"][0]["true"].replace("\x1b", "\\x1b") in str(odd_run)


def test_the_result_holds_the_confusion_matrix_and_the_model_does_not(odd_run):
    test = odd_run.test.data
    matrix = metrics.confusion_matrix(test.labels, odd_run.model.predict(test))
    assert json.loads(odd_run.to_json())["test"]["confusion"]["matrix"] == matrix.tolist()
    assert str(matrix[0].tolist()) in odd_run.to_json()
    assert "confusion" not in odd_run.model.manifest["validation"]


def test_overfitting_is_named(odd_run):
    assert "The model overfits" in odd_run.report()
    assert "Overfitting" in str(odd_run)

    def overfits(accuracy, low, high, images=1000):
        held = SimpleNamespace(score=Score(accuracy, (low, high), 0, 1000, 0, 1000))
        return replace(odd_run, training=Subset(images, 1), validation=held).overfits

    assert overfits(0.92, 0, 0.93)
    assert not overfits(0.99, 0, 0.995) and not overfits(0.9, 0, 1)
    # Of large images, only a few training images are tried, and all may be right by chance.
    assert not overfits(0.92, 0.91, 0.93, images=20)


def test_jupyter_shows_the_page_in_a_frame(odd_run):
    ((tag, attributes),) = Page(odd_run._repr_html_()).tags
    assert tag == "iframe"
    assert Page(attributes["srcdoc"]).text == Page(odd_run.report()).text


def test_one_class_against_the_rest_with_thresholds_that_the_test_set_did_not_choose(small):
    run = glyphlab.train(small, "knn", positive=4, verbose=False)
    task = run["test"]["one_against_rest"]
    fours, scores = run.test.truth == 0, run.test.probabilities[:, 0]
    assert task["roc_auc"] == pytest.approx(metrics.roc_auc_score(fours, scores))
    assert task["always_no"] == pytest.approx(1 - fours.mean())
    chosen = run["validation"]["one_against_rest"]["thresholds"]
    for cut, same in zip(task["thresholds"], chosen, strict=True):
        assert cut["threshold"] == same["threshold"]
        assert same[same["of"]] >= same["wanted"]
        assert cut["recall"] == metrics.recall_score(fours, scores >= cut["threshold"])
    assert f"area {task['roc_auc']:.4f}" in Page(run.report()).plot_texts


def test_the_command_on_the_page_repeats_the_run(small):
    command("train", small, "-m", "pca(9) | knn", "--seed", "3", "--out", "first")
    call = "glyphlab train small.npz -m 'pca(9) | knn' --seed 3"
    assert f"{call}\n" in Page(Path("first/report.html")).text
    command(*shlex.split(call)[1:], "--out", "second", "--no-report")
    first, second = (json.loads(Path(f, "result.json").read_text()) for f in ("first", "second"))
    assert first["test"] == second["test"]
    assert not Path("second/report.html").exists()
    assert first.keys() - second.keys() == {"training", "robustness"}


def test_the_page_needs_no_plotting_library(small):
    code = (
        "import sys, glyphlab; glyphlab.train('small.npz', 'knn', out='run');"
        "assert not {'matplotlib', 'sklearn', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Path("run/report.html").exists()


def test_evaluate_names_classes_as_the_model_does_and_saves_no_second_model(small, digits):
    model = glyphlab.train(small, "knn", class_names={4: "four", 9: "nine"}, verbose=False).model
    run = glyphlab.evaluate(model, (digits[2][:60], digits[3][:60]), out="run", verbose=False)
    assert not Path("run/model.onnx").exists()
    assert {"four", "nine", "(other labels)"} <= Page(Path("run/report.html")).plot_texts
    assert run["robustness"]["changes"][0]["accuracy"] == run["test"]["accuracy"]
    seen = glyphlab.evaluate(model, glyphlab.load_data(small).take(slice(9)), verbose=False)
    assert "No accuracy could be measured" in seen.report()


def test_training_images_give_no_robust_accuracy(digits):
    run = glyphlab.train((digits[0][:60], digits[1][:60]), "knn", verbose=False)
    assert "so no accuracy is given" in run.report()
    assert {change["accuracy"] for change in run["robustness"]["changes"]} == {None}


def test_a_comparison_leads_with_its_leaderboard(small):
    run = glyphlab.compare(small, ["knn(k=1)", "logistic"], folds=2, repeats=2, verbose=False)
    page, best = Page(run.report()), run["leaderboard"][0]
    assert page.sections[0] == "comparison" and "one-class-against-the-rest" in page.sections
    assert f"The best model gets {best['accuracy']:.2%}" in page.text
    assert {text.partition(":")[0] for text in page.plot_texts} >= {"knn(k=1)", "logistic"}


def test_a_search_plots_each_tuned_parameter(small):
    run = glyphlab.tune(small, "pca([5, 9]) | knn(k=[1, 3])", folds=2, verbose=False)
    assert {"pca.components", "knn.k"} <= Page(run.report()).plot_texts


def test_a_budget_lists_its_candidates_and_why_one_failed(small):
    run = glyphlab.train(small, "knn", verbose=False)
    rows = [{"recipe": "cnn", "error": "no memory"}, {"recipe": "knn", "accuracy": 0.5}]
    run = replace(run, selection=Budget(120, rows))
    text = " ".join(Page(run.report()).text.split())
    assert text.index("1. knn") < text.index("50.00%") < text.index("Failed: no memory")


def test_inspect_shows_what_is_wrong(digits):
    images, labels = digits[0][:40].copy(), np.arange(40) % 2
    images[1], images[5] = images[0], 0
    glyphlab.inspect((images, labels), images[10:14], out="run", verbose=False)
    page = Page(Path("run/report.html"))
    assert page.sections[:3] == ["findings", "data", "other-data"]
    for text in (
        "1 set of equal images with different labels",
        "1 blank image",
        "no fair test: 4 images",
    ):
        assert text in page.text


def test_many_classes_of_large_noisy_images_stay_under_3_mb():
    images = np.random.default_rng(0).integers(0, 256, (390, 64, 64), np.uint8)
    labels = np.arange(390) % 130
    run = glyphlab.train(
        (images, labels), "knn(k=1)", test=(images[:, ::-1], labels), predict=images, verbose=False
    )
    assert len(run.report().encode()) < 3e6
    assert "The 16 most confused of the 130 classes" in run.report()


def test_one_image_of_each_class_gets_a_page():
    images = np.array([[[0, 9]], [[200, 3]]], np.uint8)
    run = glyphlab.train((images, [0, 1]), "knn(k=1)", verbose=False)
    assert "No accuracy could be measured" in run.report()


def test_stopping_the_report_keeps_the_model_and_the_result(small, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pages, "render", interrupt)
    with pytest.raises(KeyboardInterrupt):
        glyphlab.train(small, "knn", out="run", verbose=False)
    assert {"model.onnx", "result.json"} <= {file.name for file in Path("run").iterdir()}


def test_near_copies_among_the_test_images_are_not_called_unseen(digits):
    x, y, x_test, y_test = digits
    copies = x[:40].copy()
    copies[:, 0, 0] = 1
    test = np.concatenate([copies, x_test[:60]]), np.append(y[:40], y_test[:60])
    run = glyphlab.train((x[:100], y[:100]), "knn(k=1)", test=test, verbose=False)
    fair = np.mean(run.model.predict(x_test[:60]) == y_test[:60])
    text = Page(run.report()).text
    assert "Near-copies of training images: 40 test images." in text
    assert f"Without them, the accuracy is {fair:.2%}" in text
    assert "unseen" not in text


def test_100_percent_is_not_claimed_for_less():
    assert [percent(share) for share in (1, 69_999 / 70_000, 0.5)] == [
        "100.00%",
        "99.999%",
        "50.00%",
    ]
    assert interval((0.99963, 1), 1) == "99.96% to 100.0%"


def test_a_threshold_near_1_keeps_its_digits(small):
    run = glyphlab.train(small, "knn", verbose=False)
    # Every 4 gets 1, and every 9 a few steps of float32 less.
    four = np.where(run.validation.truth == 0, 1, np.float32(0.9999994)).astype(np.float32)
    held = replace(run.validation, probabilities=np.column_stack([four, 1 - four]))
    run = replace(run, validation=held, positive="4")
    assert "90% precision0.9999997" in Page(run.report()).text


def test_the_advice_on_shifts_fits_the_size_of_the_images():
    labels = np.arange(400) % 2
    images = np.random.default_rng(0).integers(0, 120, (400, 56, 56), np.uint8)
    images[labels == 0, 26:30, 26:30] = images[labels == 1, 26:30, 30:34] = 255
    run = glyphlab.train((images, labels), "knn", verbose=False)
    assert "augment(knn, shift=4)" in Page(run.report()).text


def test_a_library_installed_under_another_name_has_its_version_listed(small, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", SimpleNamespace(__version__="0.1+gpu"))
    assert "optuna0.1+gpu" in Page(glyphlab.inspect(small, verbose=False).report()).text


def test_inspect_says_when_it_stopped_counting_faults():
    Path("bad.csv").write_text(
        "label,pixel0,pixel1,pixel2,pixel3\n" + "1,0,x,9,0\n2,1,2,3,4\n" * 1100
    )
    assert "1,000 faults or more" in glyphlab.inspect("bad.csv", verbose=False).report()


def test_a_faster_recipe_is_offered_only_beyond_noise(small):
    run = glyphlab.compare(small, ["knn(k=1)", "knn(k=3)"], folds=2, verbose=False)

    def offered(*seconds):
        rows = zip(run.selection.rows, seconds, strict=True)
        rows = [row | {"fit_seconds": time, "tied_with_best": True} for row, time in rows]
        return "trains faster" in replace(run, selection=replace(run.selection, rows=rows)).report()

    assert offered(8, 2)
    assert not offered(0.6, 0.1) and not offered(30, 20) and not offered(2, 8)


def test_repeats_count_the_mistakes_of_all_of_them(small):
    run = glyphlab.compare(small, ["knn(k=1)"], folds=2, repeats=3, verbose=False)
    saved = run.selection.out_of_fold
    wrong = saved["classes"][saved["probabilities"][0].argmax(axis=1)] != saved["labels"]
    text, first = Page(run.report()).text, wrong[saved["repeat"] == 0].sum()
    assert f"gets {1 - wrong.mean():.2%}" in text and f"wrong answers{wrong.sum()} of 450" in text
    assert f"{first} wrong of 150 validation images in the first repeat" in text
    assert f"In the first repeat, the best has {first} wrong of 150." in str(run)


def test_only_classes_with_mistakes_are_among_the_weakest(odd_run):
    truth = odd_run.test.truth
    said = np.where(np.arange(len(truth)) == np.argmax(truth == 1), 0, truth)
    run = replace(odd_run, test=replace(odd_run.test, probabilities=np.eye(6)[said]))
    named = set(re.findall("Class “(.*?)”:", Page(run.report()).text))
    assert named == {run.test.class_names[1]}


def test_every_image_has_its_origin(odd_run):
    page = odd_run.report().replace("<wbr>", "")
    for title, end in (
        ("The mean image of each", "Images by class"),
        ("<h4>contrast", "</section"),
    ):
        page = page[: page.index(title)] + page[page.index(end, page.index(title)) :]  # Not theirs.
    tiles = re.findall("<figure><img.*?</figure>", page)
    assert len(tiles) > 100
    assert all(re.search(r"<bdi>&lt;i&gt;\$.zip, <span>image \d+", tile) for tile in tiles)
    assert re.search(r"The example is &lt;i&gt;\$.zip, image \d+", page)


def test_colour_images_stay_in_colour():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    images = rng.integers(0, 60, (60, 16, 16, 3), np.uint8)
    images[np.arange(60), :, :, labels] += 150
    run = glyphlab.train((images, labels), "nzv | forest(3)", verbose=False)
    for page in (run.report(), glyphlab.inspect((images, labels), verbose=False).report()):
        means = re.findall('base64,(.*?)"', page.partition("The mean image of each class")[2])[:3]
        pictures = [np.asarray(Image.open(io.BytesIO(base64.b64decode(one)))) for one in means]
        assert [picture.mean(axis=(0, 1)).argmax() for picture in pictures] == [0, 1, 2]
    assert "Pixel importance" in run.report()
