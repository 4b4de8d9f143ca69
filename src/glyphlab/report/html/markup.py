"""Writing HTML in which users' text stays text."""

from html import escape
from typing import Any

import numpy as np

from glyphlab.imaging.encode import data_url, shrunk
from glyphlab.progress import printable
from glyphlab.report.wording import left_to_right, pieces

_NAMES, _VOID = {"cls": "class"}, ("img", "meta")


class Html(str):
    """Markup, which is not escaped again."""

    __slots__ = ()


def tag(name: str, /, *content: Any, **attributes: Any) -> Html:
    """`content` is text, Html, or lists of those. `cls` is the class; empty ones are left out."""
    given = "".join(
        f' {_NAMES.get(key, key).replace("_", "-")}="{escape(printable(value))}"'
        for key, value in attributes.items()
        if value not in (None, "") or key == "alt"
    )
    return Html(f"<{name}{given}>" + ("" if name in _VOID else f"{joined(content)}</{name}>"))


def joined(content: Any) -> Html:
    if isinstance(content, Html):
        return content
    if not isinstance(content, str):
        return Html("".join(map(joined, filter(None, content))))
    text = left_to_right(printable(content))
    words = ("<wbr>".join(escape(p, quote=False) for p in pieces(w)) for w in text.split(" "))
    return Html(" ".join(words))


def verbatim(text: str) -> Html:
    """Without marks of direction, which would be copied into the shell with it."""
    return Html(escape(printable(text)))


def picture(pixels: np.ndarray, most: tuple[int, int], exact: bool = False) -> Html:
    """An image of at most this (width, height), which bounds the page's size. So does JPEG."""
    source = data_url(shrunk(pixels, most), "png" if exact or pixels.ndim == 2 else "jpeg")
    return Html(f'<img src="{source}" alt="">')


def scrolling(content: Html, cls: str = "") -> Html:
    """A box that scrolls if its content is too wide, and then says so."""
    cue = tag(
        "p", "Scroll sideways for the rest \N{RIGHTWARDS ARROW}", cls="cue", aria_hidden="true"
    )
    return tag("div", tag("div", cue, content), cls=f"scroll {cls}".strip(), tabindex="0")
