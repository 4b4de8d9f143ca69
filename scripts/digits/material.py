"""The training images: single digits, and what the finder proposes in rows of digits."""

import numpy as np
from scipy import ndimage

from glyphlab.imaging.framing import frame
from glyphlab.reading.lattice.handwriting import propose
from scripts.digits.glyphs import Writer
from scripts.digits.scenes import compose, photograph

NO_DIGIT = 10
_WRONG_PROPOSALS_KEPT = 0.22


def singles(rng, mnist, convention, count):
    """Digits by many hands. Some are blurred, and some have a gap where the pen failed."""
    for _ in range(count):
        writer = Writer(rng, mnist, rng.uniform(20, 44), shares=[0.2, 0.7, 0.1])
        label = NO_DIGIT if rng.random() < 0.05 else int(rng.integers(10))
        ink = writer.write_no_digit() if label == NO_DIGIT else writer.write(label)
        if rng.random() < 0.3:
            ink = ndimage.gaussian_filter(np.pad(ink, 2), rng.uniform(0.5, 1.2))
            ink = np.clip((ink / ink.max() - 0.25) / 0.5, 0, 1)
        if rng.random() < 0.2:
            y, x = np.ogrid[: len(ink), : ink.shape[1]]
            spot = np.hypot(y - rng.uniform(0, len(ink)), x - rng.uniform(0, ink.shape[1]))
            ink = ink * np.clip(spot - 0.1 * len(ink), 0, 1).astype(np.float32)
        yield frame(ink, convention), label


def proposals(rng, mnist, convention, rows):
    """Each proposal is labelled by whose ink it holds. Borderline ones are left out."""
    for _ in range(rows):
        writer = Writer(rng, mnist, rng.uniform(22, 44), shares=[0.5, 0.45, 0.05])
        scene = compose(writer, rng.integers(2, 7), crowding=rng.uniform(0.3, 1.1))
        own = scene.inks > 0.4
        near = ndimage.maximum_filter(own, (1, 3, 3))
        for run in propose(photograph(scene.ink, rng))[1]:
            place = np.s_[:, run.top : run.bottom, run.left : run.right]
            covered = ndimage.maximum_filter(run.ink > 0.2, 3)
            found = (own[place] & covered).sum(axis=(1, 2)) / own.sum(axis=(1, 2)).clip(1)
            purity = (near[place] * run.ink).sum(axis=(1, 2)) / run.mass
            best = int(np.argmax(found * purity))
            if found[best] > 0.86 and purity[best] > 0.83:
                yield frame(run.ink, convention), scene.digits[best]
            elif (
                (found[best] < 0.6 or purity[best] < 0.68)
                and rng.random() < _WRONG_PROPOSALS_KEPT
                and not _is_upright_stroke(run.ink)
            ):
                yield frame(run.ink, convention), NO_DIGIT


def _is_upright_stroke(ink):
    """Cut from a 4 or a 9, it still looks like a 1. Only the digit's rest can say otherwise."""
    points = np.argwhere(ink > 0.3)
    if len(points) < 3:
        return False
    (across, along), axes = np.linalg.eigh(np.cov(points.T))
    return across < 0.035 * along and abs(axes[0, 1]) > 0.7
