"""Strips of hand signs, laid out as the samples of study 3 are."""

import numpy as np

LEFT_EDGES = [(5, 20), (42, 55), (78, 92), (111, 128), (150, 162)]


def compose_strips(images, labels, count, seed):
    """(count, 28, 200) strips and their texts: 1 to 5 images on grey with 30% noise."""
    rng = np.random.default_rng(seed)
    strips = np.full((count, 28, 200), 200, np.uint8)
    noisy = rng.random(strips.shape, np.float32) < 0.3
    strips[noisy] = rng.integers(0, 251, noisy.sum(), np.uint8)
    texts = []
    for strip in strips:
        free, text = 0, ""
        for slot in np.sort(rng.choice(5, rng.integers(1, 6), replace=False)):
            low, high = LEFT_EDGES[slot]
            left, at = rng.integers(max(low, free), high + 1), rng.integers(len(images))
            strip[:, left : left + 28] = images[at]
            free, text = left + 29, f"{text}{labels[at]:02d}"
        texts.append(text)
    return strips, texts
