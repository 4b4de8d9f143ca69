"""Loops that are compiled once, and then loaded as machine code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from glyphlab.steps import jit

LOOP = """
from glyphlab.steps.jit import standalone

@standalone()
def scaled(value: float) -> float:
    return value * 2

@standalone()
def total(table, offset: float) -> float:
    for row in table:
        offset += scaled(row[-1])
    return offset
"""
USE = """import sys, numpy, loop
print(loop.total(numpy.arange(6.0).reshape(2, 3), 0.5), "numba" in sys.modules)"""


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("compiled").absolute()))


def test_a_later_run_loads_the_code_without_numba_unless_it_is_stale_or_damaged():
    def run():
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", USE], text=True, env=env).strip()

    Path("loop.py").write_text(LOOP)
    assert [run(), run()] == ["14.5 True", "14.5 False"]
    (stored,) = Path("compiled").iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert run() == "14.5 True"
    Path("loop.py").write_text(LOOP.replace("* 2", "* 3"))
    assert run() == "21.5 True"


def fill(out, value, wanted) -> None:
    for i in range(len(out)):
        out[i] = value if wanted else 0


def test_each_type_and_each_processor_has_its_own_code(monkeypatch):
    loop, wide, narrow = jit.standalone()(fill), np.ones(5), np.ones(5, np.uint8)
    assert loop(wide, 2.5, True) is None
    loop(narrow[1:3], np.uint8(200), True)
    assert (wide.tolist(), narrow.tolist()) == ([2.5] * 5, [1, 200, 200, 1, 1])
    assert len(list(Path("compiled").iterdir())) == 2

    this = jit._this_machine
    monkeypatch.setattr(jit, "_this_machine", lambda: (this()[0], ("another",)))
    jit.standalone()(fill)(wide, 2.5, False)
    assert wide.tolist() == [0] * 5
    assert len(list(Path("compiled").iterdir())) == 3


def test_what_would_crash_the_process_is_refused():
    def positive(value) -> bool:
        if value < 0:
            raise ValueError
        return value > 0

    with pytest.raises(TypeError, match="positive is not standalone"):
        jit.standalone()(positive)(1)
    with pytest.raises(TypeError, match="C-contiguous"):
        jit.standalone()(fill)(np.ones(6)[::2], 1.0, True)
