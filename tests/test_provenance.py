import shutil
import subprocess
from pathlib import Path
from typing import Unpack

import numpy as np
import pytest

import glyphlab
from glyphlab import options, provenance


@options.command
def train(data, model=None, *, seed=0, out=None, **loading: Unpack[options.Loading]):
    return provenance.current()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_reads_the_command_back_as_it_was_typed():
    words = ["train", "it's $(here) `x`.csv", "-m", "nzv | svm(C=5)", "tab\t\x1b\\'é\udcff", ""]
    with provenance.typed([*words[:2], "--out", "run", *words[2:], "--out=other"]):
        command = provenance.current()
    assert command.isprintable()
    script = "glyphlab() { printf '%s\\0' \"$@\"; }; " + command
    echoed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert echoed.decode(errors="surrogateescape").split("\0")[:-1] == words


def test_a_python_call_is_written_as_python():
    code = train(Path("it's.csv"), ["a", "b"], seed=np.int64(3), out="run", class_names={1: "x"})
    assert code.splitlines()[-1] == (
        "run = glyphlab.train(\"it's.csv\", ['a', 'b'], seed=3, class_names={1: 'x'})"
    )
    assert provenance.current() == ""


def test_values_in_memory_stand_as_variables():
    assert train(np.zeros((5, 2, 2)), labels=list(range(500))).splitlines()[2:] == [
        "# data: the ndarray of shape (5, 2, 2) that was given",
        "# labels: the list that was given",
        "run = glyphlab.train(data, labels=labels)",
    ]


def test_the_outermost_call_counts():
    with provenance.typed(["demo"]):
        assert train("x") == "glyphlab demo"


@pytest.mark.parametrize("name", ["demo", "train", "compare", "tune", "evaluate", "inspect"])
def test_every_command_with_a_report_is_recorded(name):
    assert getattr(glyphlab, name).__code__ is train.__code__
