"""Made-up alphabets of any size, unlike the data that glyphlab's recipes were chosen on."""

import numpy as np

_AT_ONCE = 500


def draw(kind, count, side, classes, seed):
    """(count, side, side[, 3]) bytes and labels. Another seed draws the same alphabet anew."""
    rng = np.random.default_rng([seed, 1])
    labels = rng.permutation(np.arange(count) % classes)
    images = np.empty((count, side, side, *[3] * (kind == "colours")), np.uint8)
    at_once = max(1, min(_AT_ONCE, _AT_ONCE * 64**2 // side**2))
    for start in range(0, count, at_once):
        some = KINDS[kind](labels[start : start + at_once], side, classes, rng)
        images[start : start + at_once] = some.clip(0, 1) * 255
    return images, labels


def strokes(labels, side, classes, rng):
    """Light on black: three curves for each class, drawn by an unsteady hand."""
    n = len(labels)
    shapes = np.random.default_rng(0).uniform(-0.33, 0.33, (classes, 3, 4, 2))
    knots = shapes[labels] + rng.normal(0, 0.075, (n, 3, 4, 2))
    knots = knots @ (np.eye(2) + rng.normal(0, 0.12, (n, 1, 2, 2))) + 0.5
    t = np.linspace(0, 1, 20)[:, None]
    bezier = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    points = (bezier @ knots).reshape(n, -1, 2, 1).astype(np.float32)
    pen = (rng.uniform(0.018, 0.032, (n, 1, 1, 1)) + 0.15 / side).astype(np.float32)
    pixels = (np.arange(side, dtype=np.float32) + 0.5) / side
    blots = np.exp(-0.5 * np.minimum(((points - pixels) / pen) ** 2, 50))
    return 0.8 * blots[:, :, 0].transpose(0, 2, 1) @ blots[:, :, 1] - 0.05


def textures(labels, side, classes, rng):
    """Filling the frame: two waves for each class, at any phase, under strong noise."""
    n = len(labels)
    waves = np.random.default_rng(0).uniform(-2.5, 2.5, (classes, 2, 2))[labels]
    waves = (waves + rng.normal(0, 0.3, waves.shape)).astype(np.float32)
    turn = np.linspace(0, 2 * np.pi, side, dtype=np.float32)
    angles = waves[..., :1, None] * turn[:, None] + waves[..., 1:, None] * turn
    phases = rng.uniform(0, 2 * np.pi, (n, 2, 1, 1)).astype(np.float32)
    noise = rng.standard_normal((n, side, side), np.float32)
    return 0.5 + 0.15 * np.sin(angles + phases).sum(axis=1) + 0.1 * noise


def colours(labels, side, classes, rng):
    """Like photos: strokes on a wavy ground of any colour. Each shape comes in two paints."""
    n, shapes = len(labels), -(-classes // 2)
    paints = np.random.default_rng(0).uniform(0, 1, (classes, 3))[labels]
    paint, tint = (paints + rng.normal(0, 0.08, (n, 3)))[:, None, None], rng.random((n, 1, 1, 3))
    ground = textures(rng.integers(50, size=n), side, 50, rng)[..., None] * (0.4 + 0.8 * tint)
    cover = (2 * strokes(labels // 2, side, shapes, rng)).clip(0, 1)[..., None]
    return (ground + cover * (paint - ground)) * rng.uniform(0.6, 1.1, (n, 1, 1, 1))


KINDS = {"strokes": strokes, "textures": textures, "colours": colours}
