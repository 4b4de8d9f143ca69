"""The page, in headless Chromium."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

# Strokes, in the pad's own 720x440 pixels.
SEVEN = [[(280, 110), (420, 110), (330, 340)]]
FOUR = [[(230, 110), (160, 250), (320, 250)], [(280, 120), (275, 340)]]
TWO = [[(400, 160), (430, 115), (490, 110), (520, 160), (490, 230), (400, 335), (545, 335)]]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


@pytest.fixture(scope="module")
def address(serving, kept):
    with serving("--collect", kept) as address:
        yield address


@pytest.fixture
def visit(browser, address):
    """Opens the page. It may raise no error, and ask nothing of any other server."""
    pages, faults = [], []

    def open_page(address=address, **device):
        pages.append(page := browser.new_page(**device))
        own = address, f"blob:{address}", "data:"
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(address)
        expect(page.locator("#about")).to_contain_text("10 classes")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def on_screen(page, stroke):
    box = page.locator("#pad").bounding_box()
    return (np.multiply(stroke, box["width"] / 720) + np.array([box["x"], box["y"]])).tolist()


def draw(page, strokes, lift=True):
    for stroke in strokes:
        first, *rest = on_screen(page, stroke)
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point, steps=2)
        if lift:
            page.mouse.up()


def reading(page):
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "false")
    return page.locator("#reading").inner_text()


def transparent(strokes, ink):
    picture, file = Image.new("RGBA", (720, 440)), io.BytesIO()
    for stroke in strokes:
        ImageDraw.Draw(picture).line(stroke, ink, 12, "curve")
    picture.save(file, "PNG")
    return file.getvalue()


def choose(page, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a picture").click()
    chooser.value.set_files({"name": "<b>.png", "mimeType": "image/png", "buffer": content})


def test_draw_upload_and_correct(visit, kept):
    page = visit()
    draw(page, SEVEN, lift=False)
    assert reading(page) == "7"  # While the pen is still down.
    page.mouse.up()
    expect(page.locator("#status")).to_have_text("ok")
    expect(page.locator(".top li")).to_have_count(3)
    expect(page.locator(".top bdi").first).to_have_text("7")
    expect(page.get_by_alt_text("What the model saw")).to_have_js_property("naturalWidth", 28)

    page.get_by_role("button", name="Clear").click()
    assert reading(page) == ""
    draw(page, FOUR + TWO)
    assert reading(page) == "42"
    lefts = [int(box.get_attribute("x")) for box in page.locator("#boxes rect").all()]
    assert lefts == pytest.approx([153, 393], abs=6)
    page.get_by_role("button", name="Undo stroke").click()
    assert reading(page) == "4"

    choose(page, transparent(TWO, "white"))
    expect(page.locator("#reading")).to_have_text("2")
    choose(page, transparent(SEVEN, "black"))
    expect(page.locator("#reading")).to_have_text("7")

    assert reading(page) == "7"
    page.get_by_role("button", name="1", exact=True).click()
    expect(page.locator(".saved")).to_have_text("Saved as 1.")
    expect(page.locator("#collected")).to_have_text("1 correction saved.")
    (saved,) = kept.rglob("*.png")
    shown = page.get_by_alt_text("What the model saw").get_attribute("src")
    assert (saved.parent.name, saved.read_bytes()) == ("1", base64.b64decode(shown.split(",")[1]))
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#collected")).to_have_text("0 corrections saved.")
    assert not saved.exists()


def test_the_keyboard_alone_draws(visit):
    page = visit()
    for key in ["Tab", "Space", *["ArrowRight"] * 6, *["ArrowDown"] * 10, "Space", "ArrowLeft"]:
        page.keyboard.press(key)
    assert reading(page) == "7"
    page.keyboard.press("Escape")
    assert reading(page) == ""


def test_a_finger_draws_on_a_phone(visit):
    page = visit(viewport={"width": 340, "height": 640}, has_touch=True, is_mobile=True)
    screen = page.context.new_cdp_session(page)
    for at, (x, y) in enumerate(on_screen(page, SEVEN[0])):
        touch = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        screen.send("Input.dispatchTouchEvent", touch)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#reading")).to_have_text("7")
    expect(page.get_by_role("button", name="Take a photo")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_drop_paste_and_a_bad_file(visit):
    page = visit()
    send = """([kind, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "a.png", {type: "image/png"}));
        document.dispatchEvent(kind === "drop" ? new DragEvent(kind, {dataTransfer: data})
            : new ClipboardEvent(kind, {clipboardData: data}));
    }"""
    for kind, strokes, text in (("drop", FOUR + TWO, "42"), ("paste", SEVEN, "7")):
        page.evaluate(send, [kind, list(transparent(strokes, "black"))])
        assert reading(page) == text
    choose(page, b"no picture")
    expect(page.get_by_role("alert")).to_contain_text("<b>.png is not a picture")
    assert reading(page) == ""


def test_labels_stay_text(visit, serving, awkward_model):
    awkward_model.save("awkward.onnx")
    with serving("awkward.onnx", "--collect", "kept") as address:
        page = visit(address)
        page.get_by_label("It is one symbol").check()
        draw(page, FOUR + TWO)
        assert reading(page) in awkward_model.classes
        page.get_by_role("button", name="<img src=x>").click()
        expect(page.locator(".saved")).to_have_text("Saved as <img src=x>.")
        expect(page.locator("img")).to_have_count(1)
