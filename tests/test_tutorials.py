"""The README and each tutorial run as they stand, on the samples, and print what they show."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import openpyxl
import pytest

import glyphlab
from glyphlab.commands.demo import SAMPLE, write_samples
from glyphlab.training.rows.fitting import Effort

ROOT = Path(__file__).parent.parent
TUTORIALS = ROOT / "docs" / "tutorials"
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
ADDRESS = "http://127.0.0.1:8000/"


class Terminal:
    """Types a page's commands. Unless it serves, glyphlab runs in this process, for speed."""

    def __init__(self, command, capsys, monkeypatch, servers):
        self._command, self._capsys, self._monkeypatch = command, capsys, monkeypatch
        self._servers, self._address = servers, ADDRESS

    def follow(self, page):
        """All that was printed. A line under a command must be, where `...` stands for anything."""
        printed = ""
        text = page.read_text("utf-8")
        for kind, block in re.findall(r"^```(console|python)\n(.*?)^```", text, re.M | re.S):
            if kind == "python":
                exec(block, {})
                printed += self._capsys.readouterr().out
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                printed += (output := self._type(line))
                for expected in shown.splitlines():
                    form = ".*".join(map(re.escape, expected.split("...")))
                    assert re.search(f"^{form}$", output, re.M), f"$ {line}\n{output}"
        return printed

    def _type(self, line):
        match shlex.split(line, comments=True):
            case ["make", "demo"]:  # All that is installed already.
                recipe = re.search(
                    r"^demo:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.M
                )
                return self._type(recipe[1])
            case [".", ".venv/bin/activate"]:
                pass
            case ["pip", "install", "-e", extras]:
                assert set(re.findall(r"\w+", extras)) <= set(EXTRAS)
            case ["cd", folder]:
                self._monkeypatch.chdir(folder)
            case ["glyphlab", "serve" | "review", *_] as words:
                return self._serve(words)
            case ["glyphlab", *words]:
                status, out, err = self._command(*words)
                assert status == 0, f"$ {line}\n{err}"
                return err + out
            case words:
                words = [sys.executable if word == "python" else word for word in words]
                words = [word.replace(ADDRESS, self._address) for word in words]
                return subprocess.check_output(words, text=True)
        return ""

    def _serve(self, words):
        call = [sys.executable, "-m", *words, "--port", "0"]
        server = subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self._servers.enter_context(server)
        self._servers.callback(server.kill)
        printed = ""
        for line in server.stdout:
            printed += line
            if found := re.search(r"http://127\.0\.0\.1:\d+/", line):
                self._address = found[0]
                with urllib.request.urlopen(self._address) as page:
                    assert b"<title>" in page.read()
                break
        return printed.replace(self._address, ADDRESS)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    write_samples(glyphlab.load_data(SAMPLE), folder := tmp_path_factory.mktemp("samples"))
    return folder


@pytest.fixture
def terminal(command, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as servers:
        yield Terminal(command, capsys, monkeypatch, servers)


@pytest.fixture
def follow(terminal, samples):
    shutil.copytree(samples, "samples", copy_function=os.link)
    return lambda name: terminal.follow(TUTORIALS / f"{name}.md")


def accuracy(run, part):
    return json.loads(Path(run, "result.json").read_text("utf-8"))[part]["accuracy"]


def test_every_tutorial_is_run_and_listed():
    for page in TUTORIALS.iterdir():
        assert f"test_{page.stem}" in globals()
        assert f"(docs/tutorials/{page.name})" in (ROOT / "README.md").read_text("utf-8")


def test_the_readme(terminal):
    Path("samples").mkdir()
    Path("samples/README.txt").write_text("Mine")
    printed = terminal.follow(ROOT / "README.md")
    assert re.search(r"written  (1250.75 .*)\n  read     \1", printed)
    assert "[7 2 1 0 4]\n1250.75\n" in printed
    assert Path("samples/README.txt").read_text() == "Mine"


def test_kaggle(follow, digits):
    follow("kaggle")
    for name in ("run/predictions.csv", "submission.csv"):
        labels = [int(line.split(",")[1]) for line in Path(name).read_text().splitlines()[1:]]
        assert (labels == digits[3]).mean() > 0.97


def test_alphabet(follow):
    follow("alphabet")
    assert accuracy("run", "validation") > 0.95
    assert Path("letters/ann.seen.png").exists()


def test_meters(follow, monkeypatch):
    monkeypatch.setattr(Effort, "usual", lambda items: Effort(40))  # A fifteenth of the steps.
    before, after = map(float, re.findall(r"Exact match +([\d.]+)%", follow("meters")))
    assert before < 60 and after > 80


def test_table(follow):
    assert "30.5 mm in 8 days" in follow("table")
    assert openpyxl.load_workbook("log.xlsx").active["C2"].value == 1014
    assert Path("seen/page.jpg.seen.png").exists()


def test_colour(follow):
    follow("colour")
    assert accuracy("run", "test") > 0.9


def test_deploying(follow):
    printed = follow("deploying")
    assert "7 ok\n382.50 ok\n" in printed
    assert re.search(r"382\.50 0\.9\d*\n$", printed)
