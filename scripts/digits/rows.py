"""Pretraining the row model on made-up rows."""

import string

import numpy as np

from glyphlab.model.row_input import OTHER, PAGE
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_network import row_architecture
from glyphlab.steps.networks.transcribing import Transcribing
from glyphlab.synthesis import scenes, texts

WRITTEN = string.digits + texts.SIGNS + " "
ALPHABET = WRITTEN + string.ascii_uppercase + string.ascii_lowercase + OTHER + PAGE
ARCHITECTURE = row_architecture(len(ALPHABET))
STRIP = 512
_POOL = 6000
_COLUMNS = {symbol: column for column, symbol in enumerate(ALPHABET, 1)}


def made_up(dice, mnist):
    """Endless pictures, with their texts."""
    while True:
        scene = scenes.any_scene(dice, mnist)
        if (picture := scenes.render(dice, scene)).shape[1] <= STRIP:
            yield picture, "".join(s if s in _COLUMNS else OTHER for s in scene.text)


def echoed(dice, items, size):
    """Each item twice, far apart, the second time in other colours: drawing takes a third of the time."""
    pool = []
    for picture, label in items:
        yield picture, label
        pool.append((picture, label))
        if len(pool) > size:
            picture, label = pool.pop(dice.randrange(len(pool)))
            picture = picture[..., dice.sample(range(3), 3)]
            yield 255 - picture if dice.chance(0.15) else picture, label


def loop(dice, mnist, epochs, begun, device):
    rows = echoed(dice, made_up(dice, mnist), _POOL)
    examples = ((picture, [_COLUMNS[symbol] for symbol in text]) for picture, text in rows)
    plan = Plan("muon", 0.016, 14, epochs, schedule="linear", weight_decay=0.01, begun=begun)
    return Transcribing(ARCHITECTURE, plan, examples, STRIP, 500, device, np.random.default_rng(0))
