"""The page of `glyphlab serve`."""

import base64
import io
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from selenium.webdriver import Keys

import glyphlab
from glyphlab.web.answers import Answerer
from glyphlab.web.app import create_app

# Strokes, in the pad's own 720x440 pixels.
SEVEN = [[(280, 110), (420, 110), (330, 340)]]
FOUR = [[(230, 110), (160, 250), (320, 250)], [(280, 120), (275, 340)]]
TWO = [[(400, 160), (430, 115), (490, 110), (520, 160), (490, 230), (400, 335), (545, 335)]]
POINT = [[(355, 333)]]
ONE = [[(620, 110), (618, 340)]]


def visit(page, address, *size, **options):
    page.open(address, *size, **options).until(lambda: page.one("#about"))


def draw(page, strokes):
    box = page.box("#pad")
    corner = np.array([box["x"], box["y"]])
    page.trace(*(np.multiply(s, box["width"] / 720) + corner for s in strokes))


def reads(page, text):
    page.until(
        lambda: page.one("#answer", "ariaBusy") == "false" and page.one("#reading", "value") == text
    )


def drawn(strokes, ink="black", kind="PNG", paper=0, **options):
    picture, file = Image.new("RGB" if paper else "RGBA", (720, 440), paper), io.BytesIO()
    for stroke in strokes:
        ImageDraw.Draw(picture).line(stroke, ink, 12, "curve")
    if "exif" in options:  # As a camera on its side stores it.
        picture = picture.transpose(Image.ROTATE_90)
    picture.save(file, kind, **options)
    return file.getvalue()


def drop(page, *files, how="drop"):
    script = """const [how, files] = arguments, data = new DataTransfer();
        for (const [name, text] of files) {
            data.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
        }
        const event = new Event(how, {cancelable: true});
        document.dispatchEvent(Object.assign(event, {dataTransfer: data, clipboardData: data}));"""
    page.run(script, how, [(name, base64.b64encode(content).decode()) for name, content in files])


def test_draw_correct_and_take_back(page, host):
    visit(page, host(create_app(collect="kept")))
    assert page.one("#name") == "digits"
    draw(page, FOUR + TWO + POINT)
    reads(page, "4.2")
    page.click("#undo")
    reads(page, "42")
    lefts = page.run("return [...boxes.children].map((box) => box.x.baseVal.value)")
    assert lefts == pytest.approx([153, 393], abs=10)

    page.click("button[value='9']")
    reads(page, "92")
    (text,) = Path("kept").glob("*.gt.txt")
    assert (text.read_text(), page.one("#collected")) == ("92\n", "1 correction saved.")
    draw(page, ONE)
    reads(page, "921")
    assert page.all("#corrections bdi") == ["92"]

    page.find("#reading").send_keys(Keys.END, *Keys.BACKSPACE * 2, " 2/1", Keys.ENTER)
    page.expect("#collected", "2 corrections")
    assert (page.one("#reading", "value"), page.all("#corrections bdi")) == (
        "9 2/1",
        ["9 2/1", "92"],
    )
    page.run("for (const b of corrections.querySelectorAll('button')) b.click(), b.click()")
    reads(page, "421")
    page.expect("#collected", "0 corrections")
    assert (page.one("#error"), list(Path("kept").iterdir())) == ("", [])


def test_the_keyboard_alone_draws_and_copies(page, host):
    visit(page, host(create_app()))
    page.press(
        Keys.TAB, " ", *Keys.RIGHT * 6, *[Keys.DOWN, Keys.DOWN, Keys.LEFT] * 2, *Keys.DOWN * 6
    )
    page.press(" ")
    page.until(lambda: page.one("#reading", "value"))
    text = page.until(lambda: page.one("#answer", "ariaBusy") == "false" and page.one("#spoken"))
    selected = "t.value.slice(t.selectionStart, t.selectionEnd)"
    page.run(f"addEventListener('copy', ({{target: t}}) => (window.copied = {selected}))")
    page.press(*Keys.TAB * 6, Keys.ENTER)
    assert (page.one("#copy"), page.run("return copied")) == ("Copied", text)
    page.find("#pad").send_keys(Keys.ESCAPE)
    reads(page, "")


@pytest.mark.parametrize("size", [(360, 640), (740, 340)], ids=["upright", "sideways"])
def test_a_finger_draws_on_a_phone(page, host, size):
    visit(page, host(create_app()), size, touch=True)
    draw(page, SEVEN)
    reads(page, "7")
    assert page.in_view("#pad", "#clear", "#reading", "#copy", "#status")
    box = page.box("#pad")
    flick = [(box["x"] + step, box["y"] + step) for step in (20, 60, 120)]
    page.trace(flick, [page.middle("#clear")])
    reads(page, "")
    assert not page.one("#hint", "hidden")


def test_pictures_and_what_is_no_picture(page, host):
    visit(page, host(create_app()))
    draw(page, SEVEN)
    reads(page, "7")
    drop(page, ("<b>.txt", b"no picture"))
    page.expect("#error", "<b>.txt is not a picture")
    page.run("DataTransferItem.prototype.webkitGetAsEntry = () => ({isDirectory: !window.done})")
    drop(page, ("photos", b""))
    page.expect("#error", "That is a folder")
    page.run("window.done = true")
    reads(page, "7")

    drop(page, *[("a.png", drawn(TWO, "white"))] * 3)
    reads(page, "2")
    page.expect("#notice", "first of 3 files")
    drop(page, ("a.tif", drawn(FOUR, kind="TIFF")), how="paste")
    reads(page, "4")
    exif = Image.Exif()
    exif[274] = 6
    Path("turned.webp").write_bytes(drawn(FOUR + TWO, kind="WEBP", paper="white", exif=exif))
    page.run("file.hidden = false")
    page.find("#file").send_keys(str(Path("turned.webp").resolve()))
    reads(page, "42")
    shown = "const own = new Image(); own.src = picture.href.baseVal; return own.decode()"
    assert page.run(f"{shown}.then(() => [own.width, own.height])") == [720, 440]
    page.click("#clear")
    reads(page, "7")


def test_lines_and_tables(page, host):
    picture, file = Image.new("L", (520, 400), 255), io.BytesIO()
    pen, texts = (
        ImageDraw.Draw(picture),
        [["12", "345", "6"], ["78", "90", "21"], ["5", "43", "87"]],
    )
    for row, column in np.ndindex(3, 3):
        left, top = 35 + 150 * column, 50 + 100 * row
        pen.rectangle((left, top, left + 150, top + 100), outline=0, width=2)
        pen.text((left + 75, top + 50), texts[row][column], 0, ImageFont.load_default(48), "mm")
    picture.save(file, "PNG")
    visit(page, host(create_app()))
    draw(page, np.array(FOUR[:1]) // 2)
    draw(page, [np.array(stroke) // 2 for stroke in FOUR[1:] + TWO])
    draw(page, [np.array(stroke) // 2 + (0, 220) for stroke in FOUR + TWO])
    reads(page, "42\n42")
    assert page.one("#reading", "rows") == 2

    page.find("#mode").send_keys("a t")
    drop(page, ("table.png", file.getvalue()))
    reads(page, "\n".join(map("\t".join, texts)))
    assert page.all("td") == np.ravel(texts).tolist()
    assert page.one("#tables a", "href").endswith("5%2C43%2C87%0A")


def test_a_slow_answer_fades_the_last(page, host, monkeypatch):
    visit(page, host(create_app()))
    draw(page, FOUR)
    reads(page, "4")
    go, read = threading.Event(), Answerer.read
    monkeypatch.setattr(Answerer, "read", lambda *given: go.wait(60) and read(*given))
    draw(page, TWO)
    page.until(
        lambda: page.run("return getComputedStyle(answer, '::after').visibility") != "hidden"
    )
    go.set()
    reads(page, "42")


def test_the_page_follows_the_server_and_labels_stay_text(page, host, awkward_model):
    visit(page, host(create_app()))
    draw(page, SEVEN)
    reads(page, "7")
    host(None)
    page.expect("#error", "does not answer")
    awkward_model.save("awkward.onnx")
    host(create_app("awkward.onnx", collect="kept"))
    page.until(lambda: page.one("#reading", "value") in awkward_model.classes)
    assert (page.one("#name"), page.one("#error")) == ("awkward.onnx", "")
    page.click("button[value='<img src=x>']")
    reads(page, "<img src=x>")
    assert (page.all("#corrections bdi"), len(page.all("img"))) == (["<img src=x>"], 2)
    assert glyphlab.load_data("kept").labels.tolist() == ["<img src=x>"]


@pytest.fixture(scope="module")
def photos():
    """A model of two kinds of stripes that fill the frame, and an image of each."""
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    down, across = np.mgrid[:28, :28]
    phase = 0.5 * (down + across * (2 * y - 1)[:, None, None]) + rng.uniform(0, 1, (120, 1, 1))
    x = (120 + 60 * np.sin(phase) + rng.normal(0, 4, phase.shape)).astype(np.uint8)
    labels = np.array(["A", "B"])[y]
    return glyphlab.train((x, labels), "gradients | knn", report=False, verbose=False).model, x[:2]


def test_a_model_of_photos_says_what_it_expects_and_reads_strips(page, host, photos, upload):
    model, (a, b) = photos
    visit(page, host(create_app(model)))
    assert page.one("#pad", "hidden")
    assert "a close photo" in page.one("#hint")
    assert "It knows A, B" in page.one("#hint")
    strip = np.hstack([np.pad(tile, ((0, 0), (9, 9)), constant_values=200) for tile in (b, a, b)])
    for picture, text in ((strip, "BAB"), (a, "A")):
        drop(page, upload(picture)[0][1])
        reads(page, text)


def test_a_colour_model_sees_and_shows_colour(page, host, hue_run, discs, upload):
    visit(page, host(create_app(hue_run.model)))
    assert "24\N{MULTIPLICATION SIGN}24 pixels in colour" in page.one("#about")
    red, blue = discs(2, 90)[0]
    for picture, text in ((blue, "blue"), (np.hstack([red, blue, red]), "red blue red")):
        drop(page, upload(picture)[0][1])
        reads(page, text)


def test_ones_own_site_may_call_the_api_once_it_is_allowed(page, host):
    from starlette.responses import HTMLResponse

    async def own_site(scope, receive, send):
        if scope["type"] == "http":
            await HTMLResponse("<!doctype html><title>Mine</title>")(scope, receive, send)

    site = host(own_site, "own")
    script = """const headers = {"content-type": "application/json"};
        const body = JSON.stringify(Array(784).fill(0));
        return fetch(arguments[0] + "predict", {method: "POST", headers, body})
            .then((response) => response.json())
            .then(({predictions}) => predictions[0].status, () => "closed");"""
    page.open(site)
    assert page.run(script, host(create_app())) == "closed"
    assert page.run(script, host(create_app(origins=[site]))) == "blank"
    page.faults[:] = [fault for fault in page.faults if "Cross-Origin Request Blocked" not in fault]
