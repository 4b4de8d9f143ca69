"""The page: one HTML file that holds all its pictures and runs no script."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from glyphlab.report import blocks as b
from glyphlab.report.charts.kinds import Bars, Matrix
from glyphlab.report.galleries import Tile
from glyphlab.report.html import charts
from glyphlab.report.html.markup import (
    Html,
    picture,
    scrolling,
    tag,
    verbatim,
)
from glyphlab.report.wording import pieces

_TILE, _ROW = (56, 56), (672, 112)  # The most pixels of a picture.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_HALF_A_PHONE = 20  # In letters.
_HALF_WIDTH = 12  # The classes, or the bars, of a chart that takes half a line.


def render(command: str, top: b.Opening, sections: Mapping[str, Iterable[b.Block]]) -> str:
    """Sections without blocks are left out."""
    drawn = {title: own for title, made in sections.items() if (own := list(map(_block, made)))}
    places = {title: title.lower().replace(" ", "-") for title in drawn}
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", verbatim(f"{top.headline} - glyphlab {command}")),
        tag("style", Html(files(__package__).joinpath("page.css").read_text("utf-8"))),
    )
    header = tag(
        "header",
        tag("p", f"glyphlab {command}", cls="brand"),
        tag("h1", top.headline),
        tag("p", top.subject, cls="subject"),
        _facts(top.figures, "figures"),
        _facts({q: map(_block, texts) for q, texts in top.answers.items() if texts}, "answers"),
        tag("nav", (tag("a", title, href=f"#{place}") for title, place in places.items())),
    )
    main = (tag("section", tag("h2", title), own, id=places[title]) for title, own in drawn.items())
    return (
        f"<!doctype html>\n{tag('html', head, tag('body', header, tag('main', main)), lang='en')}\n"
    )


def _block(block: b.Block) -> Html:
    return Html(f"{_draw(block)}\n")


def _draw(block: b.Block) -> Html:
    match block:
        case b.Heading(text, anchor):
            return tag("h3", text, id=anchor)
        case b.Text("", code):
            return tag("pre", verbatim(code))
        case b.Text(text, code):
            return tag("p", text, code and [" ", tag("code", verbatim(code))])
        case b.Link(text, name, target):
            return tag("p", text, " ", tag("a", name, href=target or name))
        case b.Items(texts):
            return tag("ul", (tag("li", text) for text in texts))
        case b.Facts(values):
            return _facts(values, "facts")
        case b.Table():
            return _table(block)
        case b.Gallery(tiles):
            return tag("div", map(_tile, tiles), cls="tiles", style=_tile_width(tiles))
        case b.Shelves(strips, paired):
            shelves = (
                tag("div", title and tag("h4", title), tag("div", map(_tile, tiles), cls="tiles"))
                for title, tiles in strips
            )
            width = _tile_width([tile for _, tiles in strips for tile in tiles])
            return tag("div", shelves, cls="shelves" + " paired" * paired, style=width)
        case b.Lines(lines):
            return tag("div", map(_line, lines), cls="lines")
        case b.Plots(plots):
            return tag("div", map(_plot, plots), cls="plots paired")
        case b.Folded(title, inner):
            return tag("details", tag("summary", title), map(_block, inner))
    raise TypeError(block)


def _facts(values: Mapping[str, object], cls: str) -> Html:
    rows = (tag("div", tag("dt", name), tag("dd", value)) for name, value in values.items())
    return tag("dl", rows, cls=cls)


def _table(table: b.Table) -> Html:
    (headings, *rows), lines = table.rows, []
    for place, (first, *rest) in enumerate(rows):
        cells = [tag("td", c if isinstance(c, str) else picture(c.image, _TILE)) for c in rest]
        if table.remarks or len(rest) + 1 < len(headings):
            cells[-1] = tag("td", rest[-1], cls="remark", colspan=len(headings) - len(rest))
        marked = "marked" * (place in table.marked)
        lines.append(tag("tr", tag("th", first, scope="row"), cells, cls=marked))
    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    kind = "dense" if len(headings) > 5 else "remarks" * table.remarks
    return scrolling(tag("table", head, tag("tbody", lines)), kind)


def _tile(tile: Tile) -> Html:
    file, comma, line = tile.source.rpartition(", ")
    source = [file, comma, tag("span", line)] if comma and line[-1:].isdigit() else tile.source
    texts = ("b", tile.caption), ("span", tile.detail), ("bdi", source)
    caption = tag("figcaption", (tag(name, text) for name, text in texts if text))
    return tag("figure", picture(tile.image, _TILE), caption)


def _tile_width(tiles: Sequence[Tile]) -> str:
    """Enough for the longest word of any caption, and for each text to take three lines or so."""
    texts = {text for tile in tiles for text in (tile.caption, tile.detail, tile.source)}
    needs = [len(piece) for text in texts for word in text.split() for piece in pieces(word)]
    needs += [min(len(text) // 3, _HALF_A_PHONE) for text in texts]
    return f"--letters:{max(needs, default=0)}"


def _line(line: b.Line) -> Html:
    def text(title: str, side: int, mark: str, after: str = "") -> Html:
        symbols = (p[side] if p[0] == p[1] else tag(mark, p[side] or " ") for p in line.symbols)
        return tag("p", tag("span", title), tag("b", map(_as_symbol, symbols), dir="auto"), after)

    read = line.confidence and text("Read", 0, "mark", f" {line.confidence} sure")
    remark = line.remark and tag("p", line.remark)
    caption = tag("figcaption", text("Label", 1, "ins"), read, remark, tag("bdi", line.source))
    return tag("figure", picture(line.picture, _ROW), caption)


def _as_symbol(symbol: str) -> Html:
    return symbol if isinstance(symbol, Html) else verbatim(symbol)


def _plot(plot: b.Plot) -> Html:
    chart, wide = plot.chart, False
    if isinstance(chart, Matrix):
        wide = len(chart.names) + max(map(len, chart.names)) // 5 > _HALF_WIDTH
    elif isinstance(chart, Bars):
        wide = len(chart.bars) > _HALF_WIDTH
    caption = tag("figcaption", tag("h4", plot.title), plot.caption)
    return tag("figure", caption, charts.draw(chart), cls="wide" * wide)
