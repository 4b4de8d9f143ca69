"""Charts as HTML and SVG. Places are shares of the width, so text keeps its size on any screen."""

import math
from dataclasses import dataclass

import numpy as np

from glyphlab.report.charts.kinds import (
    BLUES,
    MASKED,
    Axis,
    Bars,
    Chart,
    Graph,
    Marks,
    Matrix,
    PixelMap,
    shaded,
)
from glyphlab.report.html.markup import Html, picture, scrolling, tag

_GRID = 1000  # A line's points are rounded to this many places a side.
_PIXELS_A_POINT = 4 / 3
_UPRIGHT, _TURNED = 3, 16  # Longer names stand on end above a matrix, and then give way to numbers.
_LARGEST_MAP = 256


def draw(chart: Chart) -> Html:
    match chart:
        case Graph():
            return _graph(chart)
        case Bars():
            return _bars(chart)
        case Matrix():
            return _matrix(chart)
        case PixelMap():
            return _pixel_map(chart)


@dataclass(frozen=True)
class Ruler:
    """An axis with its ends, which are logarithms on a logarithmic one."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def of(cls, axis: Axis, values: np.ndarray) -> "Ruler":
        ends = np.array(axis.ends or [*values, *(axis.ticks or ())], float)
        ends = ends[np.isfinite(ends)] if np.isfinite(ends).any() else np.arange(1.0, 3)
        low, high = (np.log10 if axis.scale == "log" else np.asarray)([ends.min(), ends.max()])
        margin = 0 if axis.ends else 0.06 * (high - low) or (0.01 if axis.scale == "share" else 0.5)
        return cls(axis, *axis.capped(low - margin, high + margin))

    def place(self, values: object) -> np.ndarray:
        """From 0 to 100."""
        values = (np.log10 if self.axis.scale == "log" else np.asarray)(np.asarray(values, float))
        return 100 * (values - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """Each one's place and text."""
        named = self.axis.ticks
        if named is None:
            named = {value: self.axis.write(value) for value in self._round_values(most)}
        places = zip(self.place(list(named)).tolist(), named.values(), strict=True)
        return [(place, text) for place, text in places if -0.01 <= place <= 100.01]

    def _round_values(self, most: int) -> list[float]:
        span, scale = self.high - self.low, self.axis.scale
        if scale == "log":
            powers = range(math.floor(self.low), math.ceil(self.high) + 1, math.ceil(span / most))
            return [
                m * 10.0**power for power in powers for m in ((1, 2, 5) if span < 2.2 else (1,))
            ]
        unit = 10.0 ** math.floor(math.log10(span / most))
        step = next(m * unit for m in (1, 2, 5, 10) if span / most <= m * unit)
        step = max(step, 1) if scale == "whole" else step
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [count * step for count in counts if scale != "share" or count * step < 1.0001]


def _graph(chart: Graph) -> Html:
    across = Ruler.of(chart.x, np.concatenate([[], *(np.ravel(m.x) for m in chart.marks)]))
    up = Ruler.of(chart.y, np.concatenate([[], *(np.ravel(m.y) for m in chart.marks)]))
    xs, ys = across.ticks(), up.ticks()
    rules = [f'<line x1="{x:.1f}%" x2="{x:.1f}%" y2="100%"/>' for x, _ in xs]
    rules += [f'<line y1="{100 - y:.1f}%" y2="{100 - y:.1f}%" x2="100%"/>' for y, _ in ys]
    marks = (_marks(m, across.place(m.x), 100 - up.place(m.y)) for m in chart.marks)
    area = tag(
        "div",
        tag("svg", tag("g", map(Html, rules), cls="rules"), marks, aria_hidden="true"),
        (tag("span", text, cls="up", style=f"bottom:{y:.1f}%") for y, text in ys),
        _ticks(xs),
        cls="area",
    )
    keys = [tag("li", _swatch(m), m.legend()) for m in chart.marks if m.legend()]
    titles = tag("p", chart.y.title), tag("p", chart.x.title, cls="under")
    return tag("div", titles[0], area, titles[1], keys and tag("ul", keys), cls="graph")


def _ticks(ticks: list[tuple[float, str]]) -> list[Html]:
    return [tag("span", text, cls="along", style=f"left:{x:.1f}%") for x, text in ticks]


def _marks(marks: Marks, x: np.ndarray, y: np.ndarray) -> Html:
    """`x` and `y` are percentages of the box."""
    sizes = np.broadcast_to(marks.size, len(x)) * _PIXELS_A_POINT
    parts: list[str] = []
    known = np.isfinite(x + y).reshape(len(x), -1 if len(x) else 1).all(axis=1)
    if marks.shape == "line":
        points = (np.column_stack([x, y])[known] * _GRID / 100).round().astype(int)
        points = points[np.diff(points, axis=0, prepend=-_GRID).any(axis=1)]
        line = {
            "points": " ".join(map(str, points.ravel().tolist())),
            "stroke_width": f"{sizes[0]:.1f}",
        }
        box = {"viewBox": f"0 0 {_GRID} {_GRID}", "preserveAspectRatio": "none"}
        parts.append(tag("svg", tag("polyline", **line), **box))
    else:
        parts += (
            _mark(marks.shape, *one) for one in zip(x[known], y[known], sizes[known], strict=True)
        )
    texts = (
        tag("text", text, x=f"{a:.1f}%", y=f"{b:.1f}%", dx="6", dy="-5")
        for text, a, b in zip(marks.texts, x, y, strict=False)
    )
    dashes, cls = " ".join(map(str, marks.dashes)), marks.shape + " faint" * marks.faint
    return tag("g", map(Html, parts), texts, color=marks.colour, stroke_dasharray=dashes, cls=cls)


def _mark(shape: str, x: np.ndarray, y: np.ndarray, size: float) -> str:
    if shape != "segments":
        return f'<circle cx="{x:.1f}%" cy="{y:.1f}%" r="{size / 2:.1f}"/>'
    ends = f'x1="{x[0]:.1f}%" y1="{y[0]:.1f}%" x2="{x[1]:.1f}%" y2="{y[1]:.1f}%"'
    return f'<line {ends} stroke-width="{size:.1f}"/>'


def _swatch(marks: Marks) -> Html:
    x = np.array([0.0, 100] if marks.shape == "line" else [50.0])
    size = min(np.max(marks.size), 9 if marks.shape == "rings" else 6)
    like = Marks(marks.shape, x, x, marks.colour, size=size, dashes=marks.dashes)
    return tag("svg", _marks(like, x, np.full(len(x), 50.0)), aria_hidden="true")


def _bars(chart: Bars) -> Html:
    spans = np.array([bar.interval or (0, bar.value) for bar in chart.bars], float)
    dotted = any(bar.interval for bar in chart.bars)
    ruler = Ruler.of(chart.axis, spans.ravel()) if dotted else Ruler(chart.axis, 0, spans.max())
    rows = []
    for bar, (low, high) in zip(chart.bars, ruler.place(spans).tolist(), strict=True):
        marks = [tag("i", style=f"left:{low:.1f}%;width:{high - low:.1f}%")]
        marks += [tag("b", style=f"left:{ruler.place(bar.value):.1f}%")] * dotted
        track = tag("dd", marks, cls="track", style=f"color:{bar.colour}")
        rows.append(tag("div", tag("dt", bar.name), track, tag("dd", bar.text)))
    names, texts = (max(len(getattr(bar, key)) for bar in chart.bars) for key in ("name", "text"))
    widths = f"--names:min({names + 1}ch,50%);--figures:{texts + 1}ch"
    if not dotted:
        return tag("dl", rows, cls="bars", style=widths)
    scale = tag("div", tag("dt"), tag("dd", _ticks(ruler.ticks(4)), cls="track scale"), tag("dd"))
    bars = tag("dl", rows, scale, cls="bars dotted", style=widths)
    return tag("div", bars, tag("p", chart.axis.title, cls="under"))


def _matrix(chart: Matrix) -> Html:
    names, colours = chart.names, chart.colours()
    cells = [["<td></td>"] * len(names) for _ in names]
    for (row, column), text in chart.texts.items():
        style = f"background:#{colours[row, column].tobytes().hex()}"
        style += ";color:#fff" * chart.is_dark(row, column)
        title = None if row == column else f"{names[row]} taken for {names[column]}"
        cells[row][column] = tag("td", text, style=style, title=title)
    numbered = max(map(len, names)) > _TURNED
    keys = [str(place) for place in range(1, len(names) + 1)] if numbered else names
    head = (
        tag("th", tag("span", key, cls="turned" * (len(key) > _UPRIGHT)), scope="col", title=name)
        for key, name in zip(keys, names, strict=True)
    )
    rows = (
        tag("tr", tag("th", tag("span", name), numbered and tag("b", key), scope="row"), Html(own))
        for key, name, own in zip(keys, names, map("".join, cells), strict=True)
    )
    # The cells' width in ems, by which print makes them fit the page.
    ems = len(names) * max(2, 0.64 * max(map(len, chart.texts.values()), default=0) + 0.35)
    parts = tag("thead", tag("tr", tag("td"), head)), tag("tbody", rows)
    table = tag("table", parts, style=f"--ems:{ems + min(max(map(len, names)), _TURNED):.0f}")
    return scrolling(table, "matrix")


def _pixel_map(chart: PixelMap) -> Html:
    pixels, keys = shaded(BLUES, chart.values / chart.top), []
    ramp = tag("i", style=f"background:linear-gradient(90deg,{','.join(BLUES)})")
    keys.append(tag("li", f"{chart.meaning}: 0", ramp, f"{chart.top:.3g}"))
    if chart.mask is not None:
        pixels[chart.mask] = shaded([MASKED], np.zeros(1))
        keys.append(tag("li", tag("i", style=f"background:{MASKED};width:1em"), chart.masked))
    return tag("div", picture(pixels, (_LARGEST_MAP,) * 2, exact=True), tag("ul", keys), cls="map")
