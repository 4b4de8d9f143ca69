"""Headless Chromium and Firefox, and servers for them to visit."""

import os
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

webdriver = pytest.importorskip("selenium.webdriver")

from selenium.webdriver.common.actions.action_builder import ActionBuilder  # noqa: E402
from selenium.webdriver.common.actions.pointer_input import PointerInput  # noqa: E402

DESKTOP = 1280, 800
CHROMIUM_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def _program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"needs {names[0]} on the PATH")
    return found


def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*CHROMIUM_FLAGS, *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr", "firefox"), True
    options.add_argument("--headless")
    options.set_preference("dom.w3c_touch_events.enabled", 1)
    for allowed in ("ui.primaryPointerCapabilities", "ui.allPointerCapabilities"):
        options.set_preference(allowed, 6)  # A mouse, which a headless Firefox does not find.
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    """What the tests do to a page, the same in both browsers. Elements are named by selectors."""

    def __init__(self, driver):
        self.driver, self.faults, self._size = driver, [], None
        driver.script.add_javascript_error_handler(lambda error: self.faults.append(error.text))

    def open(self, address, size=DESKTOP, touch=False):
        driver, viewport = self.driver, {"width": size[0], "height": size[1]}
        if driver.name == "chrome":
            driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
        driver.get(address)
        if size != self._size:
            tab = driver.current_window_handle
            driver.browsing_context.set_viewport(context=tab, viewport=viewport)
            driver.refresh()
        self._size, self._touch = size, touch
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector, name="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e[arguments[1]])"
        return self.run(script, selector, name)

    def one(self, selector, name="textContent"):
        return next(iter(self.all(selector, name)), None)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def until(self, condition, seconds=60):
        """What `condition` gives, as soon as that is true."""
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline and not self.faults, self.one("body", "innerText")
            time.sleep(0.02)
        return found

    def expect(self, selector, part, name="textContent"):
        self.until(lambda: part in (self.one(selector, name) or ""))

    def press(self, *keys):
        webdriver.ActionChains(self.driver, 0).send_keys(*keys).perform()

    def trace(self, *strokes):
        """Put the mouse or a finger down at each stroke's first point, and lift it at its last."""
        kind = "touch" if self._touch else "mouse"
        actions = ActionBuilder(self.driver, PointerInput(kind, kind), duration=0)
        for first, *rest in strokes:
            actions.pointer_action.move_to_location(*map(round, first)).pointer_down()
            for point in rest:
                actions.pointer_action.move_to_location(*map(round, point))
            actions.pointer_action.pointer_up()
        actions.perform()

    def box(self, selector):
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return self.run(script, selector)

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, selector):
        self.run("document.querySelector(arguments[0]).scrollIntoView({block:'nearest'})", selector)
        self.trace([self.middle(selector)])

    def in_view(self, *selectors):
        """Whether all of each is on the screen, in a page that is no wider than that."""
        width, height = self._size
        boxes = list(map(self.box, selectors))
        return self.one("html", "scrollWidth") <= width and all(
            b["width"]
            and min(b["x"], b["y"]) >= 0
            and b["right"] <= width
            and b["bottom"] <= height
            for b in boxes
        )


@pytest.fixture(scope="session", params=[_chromium, _firefox], ids=["chromium", "firefox"])
def browser(request):
    with request.param() as driver:
        yield Page(driver)


@pytest.fixture
def page(browser, host):
    """A page may raise no error, and load nothing from any other server."""
    yield browser
    loaded = browser.run("return performance.getEntriesByType('resource').map((e) => e.name)")
    servers = {urlsplit(url).hostname for url in loaded} - {None, "127.0.0.1"}
    browser.run("if (location.host) sessionStorage.clear()")
    browser.driver.get("about:blank")
    faults, browser.faults[:] = [*browser.faults], []
    assert not faults
    assert not servers


@pytest.fixture
def host():
    """Serves an application from a thread, and gives its address. Another takes its place there."""
    import uvicorn

    from glyphlab.web.server import _listen

    @contextmanager
    def running(app, port):
        with _listen("127.0.0.1", port) as listener:
            server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            yield listener.getsockname()[1]
            server.should_exit = True
            thread.join()

    ports, stacks = {}, {}

    def serve(app, site="main"):
        stacks.setdefault(site, ExitStack()).close()
        if app:
            ports[site] = stacks[site].enter_context(running(app, ports.get(site, 0)))
        return f"http://127.0.0.1:{ports[site]}/"

    yield serve
    for stack in stacks.values():
        stack.close()
