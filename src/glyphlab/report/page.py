"""The page: one HTML file that holds all its pictures and runs no script."""

import base64
import io
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image

from glyphlab.progress import printable
from glyphlab.report.blocks import Block, Opening, Plot
from glyphlab.report.sections import record
from glyphlab.report.wording import left_to_right
from glyphlab.results.runs import Run

_THUMBNAIL = 56  # The longest side, in pixels. It bounds the file's size.
_STYLE = {
    "svg.fonttype": "none",  # The browser draws the text, in any script for which it has a font.
    "svg.hashsalt": "glyphlab",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#98a2b3",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef2",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.edgecolor": "none",
}


def render(run: Run, top: Opening, sections: Mapping[str, Iterable[Block]]) -> str:
    """Sections without blocks are left out. Every page ends with the run's notes and provenance."""
    sections = {**sections, "Notes": record.notes(run), "Reproduce": record.reproduce(run)}
    sections = {title: blocks for title, made in sections.items() if (blocks := list(made))}
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return _template().render(command=run.command, top=top, sections=sections)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("glyphlab.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "code": _code,
        "png": _png,
        "jpeg": _jpeg,
        "svg": _svg,
        "kind": lambda block: type(block).__name__,
    }
    return environment.get_template("page.html")


def _visible(value: Any) -> Any:
    return value if isinstance(value, Markup) else left_to_right(printable(value))


def _code(text: str) -> Markup:
    """Without marks of direction, which would be copied into the shell with it."""
    return Markup.escape(printable(text))


def _png(pixels: np.ndarray) -> Markup:
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((_THUMBNAIL, _THUMBNAIL))
    image.save(file, "png")
    return _address("png", file)


def _jpeg(pixels: np.ndarray) -> Markup:
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((12 * _THUMBNAIL, 2 * _THUMBNAIL))
    image.save(file, "jpeg", quality=85)
    return _address("jpeg", file)


def _svg(plot: Plot) -> Markup:
    figure, file = Figure(plot.size, layout="constrained"), io.BytesIO()
    plot.draw(ax=figure.add_subplot())
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return _address("svg+xml", file)


def _address(kind: str, file: io.BytesIO) -> Markup:
    return Markup(f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}")
