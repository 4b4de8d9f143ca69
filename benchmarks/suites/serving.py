"""`glyphlab serve` on loopback, and what its corrections teach."""

import io
import json
import re
import signal
import statistics
import subprocess
import tempfile
import time
import timeit
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import datasets
from benchmarks.harness import GLYPHLAB, Result, Row

FORM = {"content-type": "multipart/form-data; boundary=cut-here"}
JSON = {"content-type": "application/json"}


@contextmanager
def server(*arguments, command="serve", folder=None):
    """The command's process, and a function that opens a connection to it."""
    words = [GLYPHLAB, command, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        addresses = (re.search(r"http://\S+:(\d+)/", line) for line in process.stderr)
        port = int(next(filter(None, addresses))[1])
        with ThreadPoolExecutor(1) as drain:
            log = drain.submit(process.stderr.read)
            try:
                yield process, lambda: closing(HTTPConnection("127.0.0.1", port))
            finally:
                process.send_signal(signal.SIGINT)
        if "Traceback" in log.result():
            raise RuntimeError(log.result())


def png(image):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "PNG")
    return file.getvalue()


def form(path, *contents, **fields):
    part = b'--cut-here\r\nContent-Disposition: form-data; name="%b\r\n\r\n%b\r\n'
    body = b"".join(part % (b'files"; filename="a.png"', content) for content in contents)
    body += b"".join(part % (f'{k}"'.encode(), str(v).encode()) for k, v in fields.items())
    return "POST", path, body + b"--cut-here--\r\n", FORM


def ask(connection, request):
    connection.request(*request)
    response = connection.getresponse()
    return response.status, response.read()


def latency(seed):
    """Medians over one connection. A scan is 28x28 too, but is inverted and framed first."""
    scans = np.load(datasets.folder("cvl-digits") / "valid.npz")["images"][::14]
    kinds = {
        "/health": [("GET", "/health")] * 500,
        "MNIST picture": [form("/predict", png(x)) for x in datasets.load("mnist")[2][:500]],
        "scan": [form("/predict", png(x)) for x in scans],
    }
    times = {name: [] for name in kinds}
    with server() as (_, connect), connect() as connection:
        for requests in zip(*kinds.values(), strict=True):
            for name, request in zip(kinds, requests, strict=True):
                start = time.perf_counter()
                assert ask(connection, request)[0] == 200
                times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    medians["allowed"] = 2 * medians["/health"] + 0.003
    note = ", ".join(f"{name} {seconds * 1000:.2f} ms" for name, seconds in medians.items())
    return Result(medians["MNIST picture"], note=note)


def photo_of(images, rng):
    """A 12-megapixel JPEG of the images in a row, as dark ink on grainy paper."""
    row = Image.fromarray(np.hstack(images)).resize((3600, 3600 // len(images)), Image.BICUBIC)
    ink = Image.new("L", (4000, 3000))
    ink.paste(row, (200, 1300))
    paper = 210 - 0.7 * np.asarray(ink) + rng.normal(0, 4, (3000, 4000))
    file = io.BytesIO()
    Image.fromarray(paper.astype(np.uint8)).convert("RGB").save(file, "JPEG", quality=90)
    return file.getvalue()


def large(seed):
    """The most images that one request may hold, and a photo. Medians of five, beside Python's."""
    import glyphlab
    from glyphlab.web.uploads import LIMITS

    model, x = glyphlab.load_model("digits"), datasets.load("mnist")[2]
    rows = json.dumps(x[: LIMITS["images in JSON"]].reshape(-1, 784).tolist())
    pictures = [png(255 - image.repeat(8, 0).repeat(8, 1)) for image in x[: LIMITS["pictures"]]]
    photo = photo_of(x[:10], np.random.default_rng(seed))
    jobs = {  # The request, and the same work in Python.
        f"{LIMITS['images in JSON']:,} images as JSON": (
            ("POST", "/predict", rows, JSON),
            lambda: model.predict(np.array(json.loads(rows))).tolist(),
        ),
        f"{len(pictures)} pictures": (
            form("/predict", *pictures),
            lambda: model.predict(pictures).tolist(),
        ),
        "a 12-megapixel photo": (form("/read", photo), lambda: [model.read(photo).text]),
    }
    notes, total = [], 0
    with server() as (_, connect), connect() as connection:
        for name, (request, in_python) in jobs.items():
            (answers,) = json.loads(ask(connection, request)[1]).values()
            assert [answer.get("text", answer.get("label")) for answer in answers] == in_python()
            http, python = (
                statistics.median(timeit.repeat(work, number=1))
                for work in (partial(ask, connection, request), in_python)
            )
            notes.append(f"{name} {http * 1000:.0f} ms, in Python {python * 1000:.0f} ms")
            total += http
    return Result(total, note="; ".join(notes))


def mixed_requests(count, rng):
    """(request, whether it is sound). Every tenth is not."""
    images = datasets.load("mnist")[2]
    for at in range(count):
        image = images[rng.integers(len(images))]
        picture, pixels = png(image), json.dumps({"images": [image.ravel().tolist()]})
        if at % 10 == 9:
            choices = [
                form("/predict", picture[: rng.integers(len(picture) // 2)]),
                form("/read", rng.bytes(500)),
                form("/read?guesses=many", picture),
                form("/predict", b"P5 20000 20000 255 "),
                ("POST", "/predict", rng.bytes(500), FORM),
                ("POST", "/predict", pixels[: rng.integers(len(pixels))], JSON),
                ("POST", "/predict", json.dumps([[0] * rng.integers(700)]), JSON),
                ("POST", "/read", picture, {"content-type": "image/png"}),
            ]
        else:
            choices = [form("/predict", picture)] * 6 + [("POST", "/predict", pixels, JSON)] * 2
            choices.append(form("/read", png(255 - np.hstack(rng.choice(images, 2)))))
        yield choices[rng.integers(len(choices))], at % 10 != 9


def load(seed):
    """10,000 requests, three times over, so that a leak can be told from buffers that fill once."""
    import psutil

    requests = list(mixed_requests(10_000, np.random.default_rng(seed)))
    statuses, memory = Counter(), []
    with server() as (process, connect), ThreadPoolExecutor(32) as clients:

        def client(share):
            with connect() as connection:
                return [(ask(connection, request)[0], sound) for request, sound in share]

        start = time.perf_counter()
        for half in (requests[:5000], requests[5000:]) * 3:
            for answers in clients.map(client, (half[at::32] for at in range(32))):
                statuses.update(answers)
            memory.append(psutil.Process(process.pid).memory_info().rss / 1e6)
        seconds = (time.perf_counter() - start) / 3
    right = sum(n for (code, sound), n in statuses.items() if code // 100 == (2 if sound else 4))
    broken = sum(n for (code, _), n in statuses.items() if code >= 500)
    note = f"{broken} 5xx; MB after every 5,000: {', '.join(f'{mb:.1f}' for mb in memory)}"
    return Result(seconds, right / statuses.total(), note)


def corrections(seed):
    """Half of the writers teach: for each digit, the ten that the MNIST model gets most wrong.

    The settings in steps/emphasis.py were chosen on that half alone. The other half is scored.
    """
    import glyphlab

    x, y, x_test, y_test = datasets.load("mnist")
    cvl = np.load(datasets.folder("cvl-digits") / "valid.npz")
    images, labels = cvl["images"], cvl["labels"]
    teaches = np.isin(cvl["writers"], np.unique(cvl["writers"])[::2])

    def train(*more):
        data = glyphlab.load_data((x, y), *more)
        return glyphlab.train(data, seed=seed, report=False, verbose=False).model

    before = train()
    seen = before.judge(images)
    belief = np.where(teaches, seen.probabilities[np.arange(len(labels)), labels], np.inf)
    chosen = [np.argsort(np.where(labels == digit, belief, np.inf))[:10] for digit in range(10)]
    with tempfile.TemporaryDirectory() as name:
        saved, kept = Path(name) / "model.onnx", Path(name) / "kept"
        before.save(saved)
        with server(saved, "--collect", kept) as (_, connect), connect() as connection:
            for at in np.concatenate(chosen):
                assert (
                    ask(connection, form("/corrections", png(images[at]), label=labels[at]))[0]
                    == 201
                )
        start = time.perf_counter()
        after = train(kept)
        seconds = time.perf_counter() - start
    others, truth = seen.images[~teaches], labels[~teaches]
    was, now = (int(np.sum(m.classifier.judge(others).labels != truth)) for m in (before, after))
    own = [int(np.sum(model.predict(x_test) != y_test)) for model in (before, after)]
    note = (
        f"{was} errors, then {now}, of {len(truth):,}: {1 - now / was:.1%} fewer; "
        f"on MNIST's test images {own[0]}, then {own[1]}"
    )
    return Result(seconds, 1 - now / len(truth), note)


ROWS = [
    Row("serve-latency", latency, target="twice GET /health plus 3 ms"),
    Row("serve-large", large, target="each within twice the time in Python"),
    Row("serve-load", load, target="no 5xx, no growth in memory"),
    Row("serve-corrections", corrections, target="a third fewer errors on other writers"),
]
