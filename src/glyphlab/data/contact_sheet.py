"""A few images of each class, as HTML for a notebook."""

from html import escape

import numpy as np

from glyphlab.imaging.encode import data_url, shrunk

_CLASSES, _EACH, _SIDE = 20, 12, 56


def contact_sheet(images: np.ndarray, labels: np.ndarray | None, names: dict) -> str:
    """A table with a row for each class. `names` holds display names, by label."""
    kinds, codes = np.unique([""] * len(images) if labels is None else labels, return_inverse=True)
    lines = []
    for code, label in enumerate(kinds[:_CLASSES].tolist()):
        rows = np.flatnonzero(codes == code)
        count = min(len(rows), _EACH * (4 if labels is None else 1))
        shown = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
        tiles = "".join(_tile(images[at], at) for at in shown)
        lines.append(
            f"<tr><th>{escape(names.get(label, str(label)))}</th><td>{len(rows):,}</td>"
            f'<td style="text-align:left">{tiles}</td></tr>'
        )
    more = f"<p>and {len(kinds) - _CLASSES:,} more classes</p>" * (len(kinds) > _CLASSES)
    return f"<table>{''.join(lines)}</table>{more}"


def _tile(image: np.ndarray, at: int) -> str:
    source = data_url(shrunk(image, (4 * _SIDE, _SIDE)))
    style = f"display:inline;height:{_SIDE}px;margin:1px;image-rendering:pixelated"
    return f'<img src="{source}" alt="[{at}]" title="[{at}]" style="{style}">'
