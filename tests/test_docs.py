"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """`console` blocks, and `python` blocks that are whole programs."""
    blocks = re.findall(r"^```(console|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(kind, text) for kind, text in blocks if kind == "console" or text.startswith("import")]


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_examples_run(page, command, kaggle):
    for kind, text in examples(page):
        if kind == "python":
            exec(text, {})
        for line in re.findall(r"^\$ glyphlab (.*)", text, re.M):
            status, _, err = command(*shlex.split(line, comments=True))
            assert status == 0, f"{line}\n{err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "Run write_reference.py."
