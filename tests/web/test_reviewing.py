"""`glyphlab review` without a browser."""

import csv
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient

import glyphlab
from glyphlab.reviewing import proposers
from glyphlab.reviewing.decisions import Decision
from glyphlab.web.review_app import create_app


def confirm(review, labels):
    places = review.folder.places
    return review.decide(
        [Decision(places[f], None, text, "confirmed") for f, text in labels.items()]
    )


def files(pictures):
    return [picture.file for picture in pictures]


def trained(review):
    review.train()
    while review.training.running:
        time.sleep(0.05)
    assert not review.training.error
    return review.training.outcome


def test_disputes_come_first_and_then_the_least_sure(rows, reviewing, saved):
    truth = rows(6)
    Path("own/labels.csv").write_text(f"file,label\n0.png,{truth['0.png']}\n1.png,1\n2.png,\n")
    review = reviewing("digits")
    first, *middle, last = review.next(10, [])
    assert (first.file, first.kind, first.proposed) == ("1.png", "disputed", truth["1.png"])
    assert (last.file, last.kind) == ("0.png", "labelled")
    assert sorted(files(middle)) == ["2.png", "3.png", "4.png", "5.png"]
    assert middle == sorted(middle, key=lambda picture: picture.confidence)
    assert review.next(1, [1]) == middle[:1]

    review.decide([Decision(1, "1", "1", "confirmed"), Decision(3, None, None, "skipped")])
    confirm(review, {"2.png": ""})
    assert saved() == {"0.png": truth["0.png"], "1.png": "1", "2.png": ""}
    assert sorted(files(reviewing("digits").next(10, []))) == ["0.png", "4.png", "5.png"]


def test_a_screen_holds_one_class(symbols, reviewing, model):
    truth, review = symbols(40), reviewing("digits")
    assert not review.folder.rows
    screen = review.next(100, [])
    (label,) = {picture.proposed for picture in screen}
    said = model.predict([f"own/{file}" for file in truth]).astype(str)
    assert set(files(screen)) == {f for f, own in zip(truth, said, strict=True) if own == label}


def test_look_alikes_are_mostly_of_one_class(symbols, reviewing):
    truth, review, odd, screens = symbols(300), reviewing(), 0, 0
    while screen := files(review.next(100, [])):
        labels = [truth[file] for file in screen]
        odd, screens = odd + len(labels) - max(map(labels.count, labels)), screens + 1
        confirm(review, {file: truth[file] for file in screen})
    assert review.counts().labelled == 300
    assert screens + 2 * odd <= 90


def test_a_large_folder_is_clustered_in_pools(symbols, reviewing, monkeypatch):
    monkeypatch.setattr(proposers, "_POOL", 25)
    monkeypatch.setattr(proposers, "_FIRST_LOOK", 5)
    truth, review = symbols(60, of=[0, 1]), reviewing()
    assert review.counts().proposed == 60
    while screen := files(review.next(100, [])):
        confirm(review, dict.fromkeys(screen, label := truth[screen[0]]))
        assert {truth[file] for file in screen} == {label}
    assert review.counts().labelled == 60


def test_class_folders_go_into_the_list_so_that_it_hides_none(symbols, reviewing, saved):
    truth = symbols(6, of=[0, 1])
    for file, label in (truth | {"0.png": "1"}).items():
        Path("own", label).mkdir(exist_ok=True)
        Path("own", file).rename(f"own/{label}/{file}")
    before, review = sorted(Path("own").rglob("*.png")), reviewing("digits")
    assert (files(review.next(100, [])), saved()) == (["1/0.png"], {})
    review.decide([Decision(review.folder.places["1/0.png"], "1", "0", "confirmed")])
    data = glyphlab.load_data("own")
    assert {Path(f).name: str(y) for f, y in zip(data.ids, data.labels, strict=True)} == truth
    assert sorted(Path("own").rglob("*.png")) == before


def test_classes_are_written_as_the_folder_writes_them(symbols, reviewing, digits):
    symbols(4, of=[0, 1])
    data, options = (digits[0][:200], digits[1][:200]), {"report": False, "verbose": False}
    model = glyphlab.train(data, "knn", class_names="letters", **options).model
    assert {own.proposed for own in reviewing(model).next(1, [1, 3])} == {"0"}
    Path("own/labels.csv").write_text("file,label\n0.png,A\n")
    review = reviewing(model)
    assert (review.next(1, [1, 3])[0].proposed, review.counts().disputed) == ("A", 0)
    assert "0" not in review.classes()


def test_undoing_everything_leaves_no_list(rows, reviewing):
    truth, review = rows(2), reviewing()
    confirm(review, {"0.png": "1"})
    assert glyphlab.read("digits", "own", verbose=False).score.pictures == 1
    review.decide([Decision(0, "1", None, "open")])
    assert not Path("own/labels.csv").exists()
    assert sorted(files(review.next(5, []))) == list(truth)


def test_unlabelled_pictures_are_still_predicted(symbols, reviewing):
    truth = symbols(3)
    confirm(reviewing("digits"), {"0.png": "0"})
    assert len(glyphlab.predict("digits", "own", verbose=False)) == len(truth)


def test_other_folders_are_no_labels(symbols, reviewing):
    for file, day in zip(symbols(2), ("monday", "tuesday"), strict=True):
        Path("own", day).mkdir()
        Path("own", file).rename(f"own/{day}/{file}")
    assert reviewing("digits").counts().labelled == 0
    assert reviewing(labels="none").counts().labelled == 0
    assert reviewing().counts().labelled == 2


def test_another_list_is_copied_with_its_columns(rows, reviewing):
    rows(3)
    Path("own/metadata.csv").write_text("file_name,text,writer\n0.png,007,me\n1.png,8,you\n")
    review = reviewing()
    assert review.folder.rows
    confirm(review, {"2.png": "9"})
    expected = "file,label,writer\n0.png,007,me\n1.png,8,you\n2.png,9,\n"
    assert Path("own/labels.csv").read_text() == expected


def test_two_reviews_and_a_spreadsheet_lose_nothing(symbols, reviewing, saved):
    truth, reviews = symbols(40), [reviewing(rows=True), reviewing(rows=True)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: confirm(reviews[at % 2], {f"{at}.png": "1"}), range(38)))
    with Path("own/labels.csv").open("a") as file:
        file.write("38.png,typed\n")
    (clash,) = confirm(reviews[0], {"38.png": "1", "39.png": "1"})
    assert (clash.file, clash.label) == ("38.png", "typed")
    assert saved() == dict.fromkeys(truth, "1") | {"38.png": "typed"}


def test_the_download_marks_what_is_confirmed(rows, reviewing):
    truth = rows(2)
    Path("own/broken.png").write_text("no picture")
    review = reviewing("digits")
    confirm(review, {"0.png": "=1+1"})
    assert (files(review.next(10, [])), review.counts().unreadable) == (["1.png"], 1)
    found = list(csv.DictReader(review.readings().splitlines()))
    assert [(row["file"], row["text"], row["confirmed"]) for row in found] == [
        ("0.png", "'=1+1", "yes"),
        ("1.png", truth["1.png"], "no"),
        ("broken.png", "", "no"),
    ]
    assert "is not a picture" in found[2]["reason"]


def test_training_on_rows_starts_from_the_model_and_learns_only_labels(rows, reviewing):
    truth, review = rows(12), reviewing("digits", seconds=1)
    confirm(review, dict(list(truth.items())[:10]))
    outcome = trained(review)
    result = json.loads(Path(outcome.folder, "result.json").read_text())
    assert (result["recipe"], result["data"]["images"]) == ("rows, from digits", 10)
    assert outcome.after == result["validation"]["accuracy"]
    assert outcome.before == result["validation"]["start"]["accuracy"]
    assert review.name == (outcome.folder if outcome.after > outcome.before else "digits")
    manifest = json.loads(Path(outcome.folder, "model.json").read_text())
    assert manifest == glyphlab.load_model(outcome.folder).manifest


def test_a_better_classifier_proposes_and_still_disputes_what_it_learned(symbols, reviewing):
    truth, review = symbols(30, of=[0, 1]), reviewing("digits")
    swapped = {file: {"0": "1", "1": "0"}[label] for file, label in truth.items()}
    rows = [f"{file},{label}" for file, label in (swapped | {"0.png": "0"}).items()]
    Path("own/labels.csv").write_text("\n".join(["file,label", *rows[:26]]))
    outcome = trained(review)
    assert (outcome.before, outcome.after) == pytest.approx((1 / 26, 25 / 26))
    review.proposals.wait_for_all()
    assert files(review.next(100, [])) == ["0.png"]
    assert all(own.proposed == swapped[own.file] for own in review.next(100, [0]))


def test_stopped_training_leaves_nothing(symbols, reviewing):
    truth, review = symbols(10), reviewing(rows=True)
    confirm(review, truth)
    review.train()
    review.training.stop()
    assert review.training.error == "Training was stopped."
    assert not Path("glyphlab-runs").exists()


def test_requests_are_guarded_and_checked(symbols, reviewing, saved):
    symbols(2)
    Path("secret.png").write_bytes(Path("own/0.png").read_bytes())
    client = TestClient(create_app(reviewing("digits")), base_url="http://localhost:8000")
    own = client.get("/state").json()["folder"]

    def status(label="1", file="0.png", folder=own, **options):
        decisions = [{"file": file, "was": None, "label": label, "state": "confirmed"}]
        body = {"folder": folder, "decisions": decisions}
        return client.post("/decisions", json=body, **options).status_code

    assert status(headers={"origin": "http://localhost:3000"}) == 403
    assert client.get("/readings.csv", headers={"host": "other.example"}).status_code == 403
    assert client.get("/picture", params={"file": "../secret.png"}).status_code == 404
    assert (status(file="../secret.png"), status(folder="another")) == (404, 409)
    assert [status(label) for label in (" ", "\x00", "1" * 201)] == [422] * 3
    assert (saved(), status(" 1\n2 "), saved()) == ({}, 200, {"0.png": "1 2"})
    Path("own/labels.csv").chmod(0o444)
    assert status(file="1.png") == 507
    Path("own/labels.csv").chmod(0o644)
    assert (status(file="1.png"), saved()) == (200, {"0.png": "1 2", "1.png": "1"})


def test_a_decision_outlives_a_kill(rows, saved):
    rows(2)
    command = [sys.executable, "-m", "glyphlab", "review", "own", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx2.Client(base_url=address, trust_env=False, timeout=60) as web:
                decisions = [{"file": "1.png", "was": None, "label": "007", "state": "confirmed"}]
                body = {"folder": web.get("/state").json()["folder"], "decisions": decisions}
                assert web.post("/decisions", json=body).json() == []
        finally:
            process.kill()
    assert saved() == {"1.png": "007"}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((), "Name the folder"),
        (("digits",), "digits is not a folder"),
        (("own", "digits"), "Cannot read the model"),
        (("empty",), "holds no"),
        (("own", "--pattern", "1"), "--pattern is for a model"),
        (("own", "--budget", "soon"), "is not a time"),
    ],
)
def test_mistakes_in_the_call(command, rows, arguments, reason):
    rows(1)
    Path("empty").mkdir()
    status, _, error = command("review", *arguments, "--port", 0)
    assert status == 2
    assert reason in error


def test_a_models_answers_are_never_taken_for_labels(command, rows):
    rows(2)
    glyphlab.read("digits", "own", output="own/labels.csv", verbose=False)
    assert "holds a model's answers" in command("review", "own", "--port", 0)[2]
