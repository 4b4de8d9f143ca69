"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import glyphlab
from glyphlab.training.rows.fitting import Effort

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TOPICS = [page for page in PAGES if page.parent.name == "docs"]  # test_tutorials.py runs the rest.


def examples(page):
    """`console` blocks, and `python` blocks that are whole programs."""
    blocks = re.findall(r"^```(console|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(kind, text) for kind, text in blocks if kind == "console" or text.startswith("import")]


@pytest.fixture
def readers_files(page, kaggle, digits, pages, monkeypatch):
    """The files that the examples take for granted."""
    x, y = digits[0][:100], digits[1][:100]
    if page.name != "training.md":  # That page makes its own.
        glyphlab.train((x, y), "knn", out="run", report=False).model.save("model.onnx")
    Path("mnist").mkdir()  # A folder of this name is used instead of a download.
    np.savez("mnist/train.npz", images=x, labels=y)
    np.save("images.npy", x)
    np.save("strips.npy", np.concatenate([x[:3], x[3:6]], axis=2))
    singles = ["my-seven.jpg", "one.jpg", "two.png", "photos/a.png"]
    for folder in ("my-symbols", "my-digits", "mine"):
        singles += [f"{folder}/{y[i]}/{i}.png" for i in range(12)]
    pictures = {name: digits[2][i] for i, name in enumerate(singles)}
    pictures |= dict.fromkeys(["photo.jpg", "form.png"], np.hstack(x[:6]))
    for folder, start in (("meters", 0), ("more", 20)):
        for at in range(start, start + 18, 3):
            pictures[f"{folder}/{''.join(map(str, y[at : at + 3]))}.png"] = np.hstack(
                x[at : at + 3]
            )
    for name, image in pictures.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - image.repeat(3, 0).repeat(3, 1)).save(name)
    if page.name == "tables.md":
        Path("sheets").mkdir()
        for seed, name in enumerate(["page.jpg", "sheets/ann.png", "sheets/bo.png"]):
            rows = [[str(row)] * (3 + seed) for row in range(10)]
            Image.fromarray(pages.draw(rows, size=20 + seed)).save(name)
    monkeypatch.setattr(Effort, "usual", lambda items: Effort(2))
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)


@pytest.mark.parametrize("page", [p for p in TOPICS if examples(p)], ids=lambda page: page.name)
def test_examples_run(page, command, readers_files):
    for kind, text in examples(page):
        if kind == "python":
            exec(text, {})
        for line in re.findall(r"^\$ glyphlab (.*)", text, re.M):
            words = shlex.split(line, comments=True)
            status, _, err = command(*words, *(["--port=0"] * (words[0] in ("serve", "review"))))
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
