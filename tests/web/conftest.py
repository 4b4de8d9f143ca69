import io
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from PIL import Image

import glyphlab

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
