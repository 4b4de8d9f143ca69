import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import glyphlab
from glyphlab.cli import COMMANDS

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a Linux shell")
GLYPHLAB = f"'{sys.executable}' -m glyphlab"


def shell(line, **environment):
    return subprocess.run(line, shell=True, capture_output=True, env=os.environ | environment)


@pytest.fixture
def greek(digits):
    x, y = digits[0][:60], np.array(["πέντε", "七"])[digits[1][:60] % 2]
    glyphlab.train((x, y), "knn(1)", out="run", report=False)
    np.save("images.npy", x)
    return y.tolist()


def test_redirected_labels_are_utf_8_in_any_locale(greek):
    done = shell(f"{GLYPHLAB} predict run images.npy", PYTHONIOENCODING="cp1252")
    assert [line.split(",")[1] for line in done.stdout.decode().split()[1:]] == greek


def test_notes_stay_out_of_the_table_when_stderr_is_closed(greek):
    assert len(shell(f"{GLYPHLAB} predict run images.npy 2>&-").stdout.splitlines()) == 61


@pytest.mark.parametrize(
    ("line", "cause"),
    [("cache >/dev/full", "No space"), ("--help >/dev/full", "No space"), ("cache >&-", "closed")],
)
def test_output_that_cannot_be_written_gets_one_message(line, cause):
    done = shell(f"{GLYPHLAB} {line}")
    (message,) = done.stderr.decode().splitlines()
    assert done.returncode == 2 and message.startswith("Error: ") and cause in message


def test_a_reader_that_has_left_gets_no_complaint():
    ours, theirs = os.pipe()
    os.close(ours)
    line = [sys.executable, "-m", "glyphlab", "cache"]
    done = subprocess.run(line, stdout=theirs, stderr=subprocess.PIPE)
    os.close(theirs)
    assert (done.returncode, done.stderr) == (1, b"")


def test_the_help_lists_every_command_without_importing_any():
    done = shell(f"{GLYPHLAB} --help", PYTHONPROFILEIMPORTTIME="1")
    assert all(f"\n  {name} " in done.stdout.decode() for name in COMMANDS)
    assert b"Train a model and measure" in done.stdout
    assert b"click" in done.stderr and b"numpy" not in done.stderr
