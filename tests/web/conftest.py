import csv
import io
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import glyphlab
from glyphlab import cores

pytest.importorskip("fastapi")


@pytest.fixture(scope="session")
def model():
    return glyphlab.load_model("digits")


@pytest.fixture(scope="session")
def connect(model):
    """A client of a new application."""
    from fastapi.testclient import TestClient

    from glyphlab.web.app import create_app

    def client(served=model, **options):
        return TestClient(create_app(served, **options), base_url="http://localhost:8000")

    return client


@pytest.fixture(scope="session")
def client(connect):
    return connect()


@pytest.fixture(scope="session")
def upload():
    """The `files` argument of a request, from arrays and bytes."""

    def encoded(picture):
        if isinstance(picture, bytes):
            return picture
        file = io.BytesIO()
        Image.fromarray(picture).save(file, "PNG")
        return file.getvalue()

    return lambda *all_: [("files", (f"{at}.png", encoded(p))) for at, p in enumerate(all_)]


@pytest.fixture(scope="session")
def awkward_model(digits):
    """Its labels would be markup in a page, and paths or one another's twins as folders."""
    x, y, *_ = digits
    labels = ["<img src=x>", "../up", "/", "a", "A", ".", "test", "007", "nul", "plain"]
    data = x[:200], [labels[digit] for digit in y[:200]]
    return glyphlab.train(data, "knn", report=False, verbose=False).model


@pytest.fixture(scope="session")
def serving():
    """Runs the command on a free port, and gives its address. It must stop cleanly on Ctrl-C."""

    @contextmanager
    def run(*arguments):
        command = [sys.executable, "-m", "glyphlab", "serve", *map(str, arguments), "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                first = process.stderr.readline()
                address = re.search(r"http://\S+", first)
                assert address, first + process.stderr.read()
                yield address[0]
            finally:
                process.send_signal(signal.SIGINT)
                log = process.stderr.read()
        assert process.returncode == 0
        assert "Traceback" not in log

    return run


@pytest.fixture
def symbols(digits):
    """Writes so many pictures of digits into the folder own, and gives their labels."""

    def write(count, of=range(10)):
        Path("own").mkdir(exist_ok=True)
        each = [np.flatnonzero(digits[3] == digit)[: count // len(of) + 1] for digit in of]
        chosen = np.ravel(each, "F")[:count]
        for number, at in enumerate(chosen):
            Image.fromarray(digits[2][at]).save(f"own/{number}.png")
        return {f"{number}.png": str(digits[3][at]) for number, at in enumerate(chosen)}

    return write


@pytest.fixture
def rows():
    """The same for printed numbers, which any reader gets right."""

    def write(count):
        Path("own").mkdir(exist_ok=True)
        texts = {f"{number}.png": str(2345 + 1111 * number) for number in range(count)}
        for file, text in texts.items():
            picture = Image.new("L", (130, 44), 255)
            ImageDraw.Draw(picture).text((65, 22), text, 0, ImageFont.load_default(32), "mm")
            picture.save(f"own/{file}")
        return texts

    return write


@pytest.fixture
def saved():
    """What own/labels.csv holds."""

    def read():
        lines = Path("own/labels.csv").read_text() if Path("own/labels.csv").exists() else ""
        return {row["file"]: row["label"] for row in csv.DictReader(lines.splitlines())}

    return read


@pytest.fixture
def reviewing():
    """Opens a review of the folder own, once the model has seen all of it."""
    from glyphlab.reviewing.folder import Folder
    from glyphlab.reviewing.session import Review, Settings

    def start(source=None, rows=None, labels=None, **settings):
        model = source and glyphlab.load_model(source)
        folder = Folder.open("own", model, rows, labels)
        reviews.enter_context(cores.limit(1))
        review = reviews.enter_context(closing(Review(folder, model, Settings(source, **settings))))
        review.proposals.wait_for_all()
        return review

    with ExitStack() as reviews:
        yield start
