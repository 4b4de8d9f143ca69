"""examples/browser, which runs a row model with no glyphlab behind it."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from starlette.staticfiles import StaticFiles

EXAMPLE = Path(__file__).parents[3] / "examples" / "browser"


@pytest.fixture
def read_in_page(page, host, model):
    if not (EXAMPLE / "node_modules").exists():
        pytest.skip("needs npm install in examples/browser")
    Path("site").mkdir()
    model.save("site/model.onnx")
    Path("site/model.json").write_text(json.dumps(model.rows.file.manifest))
    files = StaticFiles(directory="site", html=True)
    files.all_directories.append(EXAMPLE)
    page.open(host(files)).expect("#status", "Ready")

    def read(path):
        page.find("#file").send_keys(str(path.resolve()))
        page.expect("#status", f"{path.name}: confidence")
        return page.one("#text", "value")

    return read


def test_it_gives_the_text_of_read(read_in_page, page, model, digits):
    ink = np.pad(np.hstack(digits[2][:3]), 4)
    Image.fromarray(255 - ink).save("grey.jpg")
    Image.fromarray(np.dstack([0 * ink] * 3 + [ink])).save("transparent.png")
    for path in map(Path, ("grey.jpg", "transparent.png")):
        assert read_in_page(path) == model.read(path).text == "721"
    Path("notes.png").write_text("no picture")
    page.find("#file").send_keys(str(Path("notes.png").resolve()))
    page.expect("#status", "notes.png could not be read")


def test_where_it_is_sure_of_a_real_crop_it_agrees_with_read(full_data, read_in_page, page, model):
    folders = [full_data(name) / "train" for name in ("water-meters", "cheques-b", "multimeters")]
    sure = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*.jpg"))[:4]):
        if (text := read_in_page(path)) and "Check" not in page.one("#status"):
            sure[path] = text
    assert len(sure) >= 3
    assert sure == {path: model.read(path).text for path in sure}
