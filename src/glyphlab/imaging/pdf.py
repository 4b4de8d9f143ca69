"""The pages of a PDF file as pictures."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from PIL import Image

from glyphlab.errors import GlyphlabError, require

MOST_PAGES = 1000
_DRAWN_SCALE = 200 / 72  # Pixels to a point, for text and drawings.
_MOST_PIXELS = 40_000_000
_PDFIUM = Lock()  # It must never run on two threads, not even for two documents.


def count_pages(content: bytes, name: str) -> int:
    with _opened(content, name) as document:
        return len(document)


def render_page(content: bytes, name: str, number: int) -> Image.Image:
    """A page, from 0, as a viewer shows it. A scan keeps its own resolution."""
    with _opened(content, name) as document:
        document.init_forms()  # Or what was typed into a form would be left out.
        page = document[number]
        area = max(math.prod(page.get_size()), 1)
        scale = max((_scale(part) for part in page.get_objects(max_depth=1)), default=1)
        # The size is rounded up, and one pixel too many would blur a scan.
        bitmap = page.render(min(scale, math.sqrt(_MOST_PIXELS / area)) * (1 - 1e-5))
        picture = bitmap.to_pil().copy()
        bitmap.close()
        return picture


def _scale(part: Any) -> float:
    if not hasattr(part, "get_px_size"):
        return _DRAWN_SCALE
    left, bottom, right, top = part.get_bounds()
    return math.sqrt(math.prod(part.get_px_size()) / max((right - left) * (top - bottom), 1))


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Any]:
    pdfium = require("pypdfium2", "pdf", f"Opening {name}")
    try:
        with _PDFIUM, pdfium.PdfDocument(content) as document:
            if len(document) > MOST_PAGES:
                raise GlyphlabError(
                    f"{name} has {len(document):,} pages, and the limit is {MOST_PAGES:,}. "
                    "Divide it."
                )
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise GlyphlabError(f"{name} has a password. Save a copy without one.") from error
        raise GlyphlabError(f"Cannot open {name}: it is damaged or cut short.") from error
