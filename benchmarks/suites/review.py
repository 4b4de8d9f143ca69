"""`glyphlab review` and teaching, with the true labels in a person's place.

These send the requests that the pages send. The pages' own tests show that a key does what it is
counted for here.
"""

import base64
import csv
import json
import os
import re
import shutil
import statistics
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from PIL import Image

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row, time_command
from benchmarks.suites.serving import JSON, ask, form, server

SCREEN = 50  # Symbols, in a window of 1280x800.
LARGE = 50_000


class Page:
    def __init__(self, connection):
        self.connection = connection
        self.folder = self.state()["folder"]

    def call(self, method, path, values=None):
        status, body = ask(self.connection, (method, path, values and json.dumps(values), JSON))
        assert status < 300, body
        return body

    def state(self):
        return json.loads(self.call("GET", "/state"))

    def next(self, count):
        return json.loads(self.call("POST", "/next", {"count": count}))

    def confirm(self, pictures, labels):
        decisions = [
            {"file": own["file"], "was": own["label"], "label": label, "state": "confirmed"}
            for own, label in zip(pictures, labels, strict=True)
        ]
        self.call("POST", "/decisions", {"folder": self.folder, "decisions": decisions})

    def wait_for(self, condition):
        while not condition(state := self.state()):
            time.sleep(0.2)
        return state

    def wait_for_proposals(self):
        self.wait_for(lambda state: state["counts"]["proposed"] == state["counts"]["pictures"])


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as name:
        (own := Path(name) / "own").mkdir()
        yield own


@contextmanager
def reviewing(own, *arguments):
    with (
        server(*arguments, own, command="review", folder=own.parent) as (_, connect),
        connect() as connection,
    ):
        yield Page(connection)


def labels_in(path, column="label"):
    with path.open() as file:
        return {row["file"]: row[column] for row in csv.DictReader(file)}


def keys(model, seed):
    """300 of MNIST's test images. The clustering was chosen on its training images.

    An odd picture costs a click, each label among the odd ones a key, and the rest one key.
    """
    *_, images, labels = datasets.load("mnist")
    chosen, pressed = np.random.default_rng(seed).choice(len(images), 300, replace=False), 0
    truth = {f"{number}.png": str(labels[at]) for number, at in enumerate(chosen)}
    with scratch() as own:
        for file, at in zip(truth, chosen, strict=True):
            Image.fromarray(images[at]).save(own / file)
        start = time.perf_counter()
        with reviewing(own, *model) as page:
            page.wait_for_proposals()
            while screen := page.next(SCREEN):
                counts = Counter(right := [truth[picture["file"]] for picture in screen])
                pressed += len(counts) + len(screen) - max(counts.values())
                page.confirm(screen, right)
        seconds, saved = time.perf_counter() - start, labels_in(own / "labels.csv")
    right = np.mean([saved.get(file) == label for file, label in truth.items()])
    return Result(seconds, right, f"seed {seed}: {pressed} keys")


def large(model, rows, labelled, seed):
    *_, images, labels = datasets.load("mnist")
    with scratch() as own:
        for at in range(500):
            image = np.hstack(images[at : at + 5]) if rows else images[at]
            Image.fromarray(image).save(own / f"{at}.png")
        for at in range(500, LARGE):
            os.link(own / f"{at % 500}.png", own / f"{at}.png")
        if labelled:
            texts = ["".join(map(str, labels[at : at + 1 + 4 * rows])) for at in range(500)]
            lines = (f"{at}.png,{texts[at % 500]}\n" for at in range(LARGE))
            (own / "labels.csv").write_text("file,label\n" + "".join(lines))
        return timed(own, model, rows)


def timed(own, model, rows):
    """From starting the command until the first screen's pictures have come; then 100 decisions.

    Those are made while the model still works through the folder.
    """
    start, times = time.perf_counter(), []
    with reviewing(own, *model) as page:
        for picture in page.next(1 if rows else SCREEN):
            page.call("GET", "/picture?" + urlencode({"file": picture["file"]}))
        first = time.perf_counter() - start
        while len(times) < 100:
            if screen := page.next(1 if rows else 5):
                start = time.perf_counter()
                page.confirm(screen, ["x"] * len(screen))
                times.append(1000 * (time.perf_counter() - start))
    note = f"a decision: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    return Result(first, note=note)


def budget():
    """$GLYPHLAB_BUDGET shortens training, for trying these rows out."""
    return ["--budget", given] if (given := os.environ.get("GLYPHLAB_BUDGET")) else []


def meters(seed):
    """The 100 that are shown first of the unlabelled training part, and one Train."""
    import glyphlab

    source = datasets.folder("water-meters")
    truth, test = (labels_in(source / part / "labels.csv") for part in ("train", "test"))
    with scratch() as own:
        for file in truth:
            shutil.copy(source / "train" / file, own)
        with reviewing(own, *budget(), "digits") as page:
            page.wait_for_proposals()
            typed = 0
            for _ in range(100):
                (picture,) = page.next(1)
                typed += picture["proposed"] != truth[picture["file"]]
                page.confirm([picture], [truth[picture["file"]]])
            start = time.perf_counter()
            page.call("POST", "/training")
            training = page.wait_for(lambda state: not state["training"]["running"])["training"]
            seconds = time.perf_counter() - start
        assert not training["error"], training["error"]
        outcome, paths = training["outcome"], [source / "test" / file for file in test]
        before, after = (
            [reading.text for reading in glyphlab.load_model(model).read(paths)]
            for model in ("digits", own.parent / outcome["folder"])
        )
    exact = [np.mean(np.array(texts) == list(test.values())) for texts in (before, after)]
    accepted = labels_in(source.with_name("water-meters-accepted.csv"), "accepted")
    pairs = zip(after, test, strict=True)
    lenient = np.mean([text in re.findall(r"\d+", accepted[file]) for text, file in pairs])
    note = (
        f"digits {exact[0]:.1%}; {lenient:.1%} with either reading of a turning wheel; {typed} "
        f"typed; the page showed {outcome['before']:.0%}, then {outcome['after']:.0%}"
    )
    return Result(seconds, exact[1], note)


def digits_read(model, name):
    """The share of a set whose digits are all read rightly. Its labels have no other signs."""
    truth = labels_in(datasets.folder(name) / "labels.csv")
    readings = model.read([datasets.folder(name) / file for file in truth])
    only = partial(re.sub, r"\D", "")
    pairs = zip(readings, truth.values(), strict=True)
    return np.mean([only(reading.text) == only(text) for reading, text in pairs])


def teaching(as_rows, seed):
    """The 20 of `drawn-digits` that `digits` reads worst are corrected, as rows or as symbols."""
    import glyphlab

    digits = glyphlab.load_model("digits")
    paths = sorted(datasets.folder("drawn-digits").glob("*/*.*"))
    pairs = zip(digits.read(paths), paths, strict=True)
    belief = [own.confidence * (1 if own.text == path.parent.name else -1) for own, path in pairs]
    worst = [paths[at] for at in np.argsort(belief)[:20]]
    with scratch() as own:
        with server("--collect", own) as (_, connect), connect() as connection:
            for path in worst:
                content, field = path.read_bytes(), "text" if as_rows else "label"
                if as_rows:
                    answer = json.loads(ask(connection, form("/read?show=true", content))[1])
                    image = answer["readings"][0]["lines"][0]["image"]
                    content = base64.b64decode(image.partition(",")[2])
                request = form("/corrections", content, **{field: path.parent.name})
                assert ask(connection, request)[0] == 201
        run, options = own.parent / "run", ["--from", "digits", "--seed", seed, *budget()]
        seconds = time_command(GLYPHLAB, "train", own, "--out", run, *options)
        models = digits, glyphlab.load_model(run)
    scores = {
        name: [digits_read(model, name) for model in models]
        for name in ("cheque-amounts", "number-photos")
    }
    scores["the 20"] = [
        np.mean([model.read(path).text == path.parent.name for path in worst]) for model in models
    ]
    note = "; ".join(f"{name} {was:.1%}, then {now:.1%}" for name, (was, now) in scores.items())
    return Result(seconds, scores["cheque-amounts"][1], note)


KEYS, QUICK = "99% right in at most 90 keys", "a first screen in 2 s, a decision in 50 ms"
KEEPS = "cheque-amounts and number-photos lose at most one point"
ROWS = [
    Row("review-keys", partial(keys, []), target=KEYS, runs=5),
    Row("review-keys-digits", partial(keys, ["digits"]), target=KEYS, runs=5),
    Row("review-large-rows", partial(large, ["digits"], True, False), target=QUICK),
    Row("review-large-symbols", partial(large, ["digits"], False, False), target=QUICK),
    Row("review-large-labelled", partial(large, ["digits"], True, True), target=QUICK),
    Row("review-large-no-model", partial(large, [], False, False), target=QUICK),
    Row("review-meters", meters, target="88% of the test part"),
    Row("review-teaching", partial(teaching, True), target=KEEPS),
    Row("review-teaching-symbols", partial(teaching, False), target=KEEPS),
]
