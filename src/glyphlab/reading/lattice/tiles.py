"""Finding tiles, each as tall as the strip, on a plain or noisy background.

A background pixel is taken to be drawn from one distribution of greys, which is learned from each
strip, whatever its neighbours are. A tile's pixel is close to the one above it. The ratio of the
two likelihoods gives each column a score, and tiles go where they cover the highest sum.
"""

from functools import cache

import numpy as np
from PIL import Image

from glyphlab.errors import GlyphlabError
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.measures import bounds, runs
from glyphlab.reading.lattice.decoding import Edge, Lattice

MOST_TILES = 2000
_MARGIN = 5.0  # A place that fits worse than the best by more is not shown to the model.
_MOST_PLACES = 9  # For each tile.
_FLAT = -0.03  # For a pixel in an even patch, which a tile may have as well as a background.
_TILE_COST = 6.0
_FIRST_PAPER = -3.0
_DISTANCES = np.abs(np.arange(256) - np.arange(256)[:, None])
_BLUR = np.exp(-_DISTANCES / 8, dtype=np.float32) / 16


def holds_tiles(grey: np.ndarray, convention: Convention) -> bool:
    """Whether symbols with their own background were pasted on another."""
    if convention.kind != "strokes":
        return True
    if len(grey) != convention.size[0]:
        return False
    away = np.abs(grey[[0, -1]].astype(int) - convention.paper) > 24
    own = runs(~away.any(axis=0)[:, None])[2]
    return bool(own.max(initial=0) >= 0.7 * convention.size[1] and away.mean() > 0.05)


def find_tiles(strips: np.ndarray, convention: Convention) -> list[Lattice]:
    """A lattice for each of (n, height, width) strips."""
    h, w = convention.size
    if strips.shape[1] == h and strips.shape[2] >= w:
        _check_width(strips.shape[2], w)
        places = zip(strips, *_fit(strips, convention), strict=True)
        return [_lattice(*parts, w, (1.0, 0, h)) for parts in places]
    lattices = []
    for strip in strips:
        top, bottom = map(int, bounds(strip != strip[:, :1])[:2])
        width = max(round(strip.shape[1] * h / (bottom - top)), w)
        _check_width(width, w)
        picture = Image.fromarray(strip[top:bottom])
        smooth = np.asarray(picture.resize((width, h), Image.Resampling.HAMMING))
        # Averaging would smooth the background's noise until it looked like a tile.
        rough = np.asarray(picture.resize((width, h), Image.Resampling.NEAREST))
        gains, loss = _fit(rough[None], convention)
        place = strip.shape[1] / width, top, bottom - top
        lattices.append(_lattice(smooth, gains[0], loss[0], w, place))
    return lattices


def _check_width(width: int, tile: int) -> None:
    if width > MOST_TILES * tile:
        raise GlyphlabError(
            f"The strip has room for {width // tile:,} tiles, and the limit is {MOST_TILES:,}. "
            "Divide it."
        )


@cache
def _log_changes(paper: int | None) -> np.ndarray:
    """(256 * 256,) how likely each grey is below each other grey, in a tile with this paper."""
    scales = ((0.45, 2.5), (0.4, 12), (0.15, 50)) if paper is None else ((0.4, 5), (0.6, 50))
    table = sum(share * np.exp(-_DISTANCES / scale) / (2 * scale) for share, scale in scales)
    if paper is not None:
        is_paper = np.exp(-_DISTANCES[paper] * 2.0)
        stays = np.where(_DISTANCES[paper] <= 3, 0.85, 0.15)[:, None]
        table = (1 - stays) * (table + 1 / 256) / 2 + stays * is_paper / is_paper.sum()
    return np.log(table, dtype=np.float32).ravel()


def _fit(strips: np.ndarray, convention: Convention) -> tuple[np.ndarray, np.ndarray]:
    """For a tile at each place: its gain, and how far the best row with it falls short."""
    (n, h, width), w = strips.shape, convention.size[1]
    paper = None if convention.kind == "photos" else convention.paper
    as_tile = _log_changes(paper).take(strips[:, :-1] * np.uint16(256) + strips[:, 1:])
    same = strips[:, 1:] == strips[:, :-1]
    flat = np.zeros(same.shape, bool)
    if paper is None:
        flat[:, 1:] = same[:, 1:] & same[:, :-1]
    greys = strips[:, 1:] + 256 * np.arange(n)[:, None, None]
    background = np.ones((n, width), bool)
    for first in (True, False):
        shares = _log_shares(greys, background)
        if first and paper is not None:  # As yet they count the tiles' own paper as background.
            shares[_has_other_background(strips, paper), paper] = _FIRST_PAPER
        ratios = as_tile - shares.take(greys)
        np.copyto(ratios, _FLAT, where=flat)
        # Neighbouring pixels are no independent evidence, so a column counts as four of them.
        sums = np.pad(ratios.sum(axis=1) * (4 / h), ((0, 0), (1, 0))).cumsum(axis=1, dtype=float)
        gains = sums[:, w:] - sums[:, :-w] - _TILE_COST
        before, after = _best_sums(gains, w), _best_sums(gains[:, ::-1], w)[:, ::-1]
        loss = before[:, -1:] - (before[:, :-w] + gains + after[:, w:])
        starts = np.pad(loss < 1e-6, ((0, 0), (w, w - 1))).cumsum(axis=1)
        background = starts[:, w:] == starts[:, :-w]
    return gains, loss


def _has_other_background(strips: np.ndarray, paper: int) -> np.ndarray:
    """(n,) whether many columns have no paper at their ends, as a tile's columns would."""
    ends = strips[:, [0, 1, -2, -1]]
    return (ends != paper).all(axis=1).mean(axis=1) > 0.12


def _log_shares(greys: np.ndarray, background: np.ndarray) -> np.ndarray:
    """(n, 256) how common each grey is in each strip's background columns."""
    chosen = greys.transpose(0, 2, 1)[background].ravel()
    counts = np.bincount(chosen, minlength=256 * len(greys)).reshape(-1, 256).astype(np.float32)
    # A grey seen a few times says as much about its neighbours; one seen often speaks for itself.
    rare = np.minimum(counts, 4)
    counts += rare @ _BLUR - rare + 0.05
    return np.log(counts / counts.sum(axis=1, keepdims=True))


def _best_sums(gains: np.ndarray, w: int) -> np.ndarray:
    """(n, width + 1) the most that tiles can gain left of each column without overlapping."""
    best = np.zeros((len(gains), gains.shape[1] + w))
    for start in range(0, gains.shape[1], w):
        part = gains[:, start : start + w]
        stop = start + part.shape[1]
        ending = np.maximum(best[:, start:stop] + part, best[:, start + w - 1, None])
        best[:, start + w : stop + w] = np.maximum.accumulate(ending, axis=1)
    return best


def _lattice(
    strip: np.ndarray, gains: np.ndarray, loss: np.ndarray, w: int, place: tuple[float, int, int]
) -> Lattice:
    scale, top, height = place
    near = np.flatnonzero(loss < _MARGIN).tolist()
    if len(near) > _MOST_PLACES:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(loss, w // 2, "edge"), w)
        near = [x for x in near if (around[x] < loss[x] - 1e-6).sum() < _MOST_PLACES]
    places = {x: at for at, x in enumerate(sorted({*near, *(x + w for x in near)}))}
    boxes = [(round(x * scale), top, round(w * scale), height) for x in near]
    return Lattice(
        end=max(len(places) - 1, 0),
        symbols=[
            Edge(places[x], places[x + w], float(gains[x]), box)
            for x, box in zip(near, boxes, strict=True)
        ],
        images=[strip[:, x : x + w] for x in near],
        skips=[Edge(at, at + 1, 0.0) for at in range(len(places) - 1)],
    )
