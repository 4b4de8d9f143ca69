"""Changed copies of grey or colour images. Each keeps the images' type; edges are repeated."""

from functools import cache

import numpy as np
from onnxruntime import InferenceSession

from glyphlab import cores
from glyphlab.graph.builder import Graph
from glyphlab.graph.runner import open_session
from glyphlab.steps.transforms.resizing import resampling

_KNOTS = 4  # An elastic field is random at this many places a side, and smooth between them.


def shifted(images: np.ndarray, down: int, right: int) -> np.ndarray:
    h, w = images.shape[1:3]
    rows, columns = np.clip(np.arange(h) - down, 0, h - 1), np.clip(np.arange(w) - right, 0, w - 1)
    return images.take(rows, axis=1).take(columns, axis=2)


def warped(
    images: np.ndarray,
    rng: np.random.Generator,
    degrees: float | np.ndarray = 0,
    elastic: float = 0,
    zoom: float | np.ndarray = 1,
    shift: float | np.ndarray = 0,
) -> np.ndarray:
    """Turn anticlockwise and enlarge, by one amount or one an image, and then move and distort.

    `shift` is (2, n) pixels across and down, and `elastic` is a deviation in pixels.
    """
    n, h, w = images.shape[:3]
    angles = np.broadcast_to(np.radians(degrees, dtype=np.float32), n)[:, None, None]
    zooms = np.broadcast_to(np.float32(zoom), n)[:, None, None]
    knots = rng.standard_normal((2, n, _KNOTS, _KNOTS), np.float32) * np.float32(elastic)
    knots -= np.broadcast_to(np.float32(shift), (2, n))[..., None, None] / zooms
    down, across = (resampling(_KNOTS, side).astype(np.float32) for side in (h, w))
    y, x = (np.arange(side, dtype=np.float32) - (side - 1) / 2 for side in (h, w))
    out = np.empty_like(images)

    def warp(part: slice) -> None:
        cos, sin = np.cos(angles[part]) / zooms[part], np.sin(angles[part]) / zooms[part]
        shift_x, shift_y = down @ knots[:, part] @ across.T
        from_x, from_y = cos * x - sin * y[:, None] + shift_x, sin * x + cos * y[:, None] + shift_y
        grid = np.stack([from_x * (2 / w), from_y * (2 / h)], axis=-1)
        planes = np.moveaxis(images[part].reshape(len(grid), h, w, -1), 3, 1)
        feed = {"images": planes.astype(np.float32, order="C"), "grid": grid}
        result = np.moveaxis(_sampler().run(None, feed)[0], 1, 3).reshape(out[part].shape)
        out[part] = result.round() if images.dtype == np.uint8 else result

    list(cores.thread_map(warp, cores.slices(n, max(1, 100_000 // (h * w)))))
    return out


@cache
def _sampler() -> InferenceSession:
    g = Graph()
    images = g.input("images", np.float32, ("n", "channels", "h", "w"))
    grid = g.input("grid", np.float32, ("n", "h", "w", 2))
    g.output("out", g.op("GridSample", images, grid, padding_mode="border"))
    return open_session(g.serialize())
