"""Pretraining the row model on made-up rows."""

import numpy as np

from glyphlab.inference import Model
from glyphlab.model.rows import Alphabet, Calibration
from glyphlab.reading.ctc.calibration import fit_calibration
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_graph import row_model_file
from glyphlab.steps.networks.row_network import STRIP, row_architecture
from glyphlab.steps.networks.transcribing import Transcribing
from glyphlab.synthesis import rendering, scenes
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.scenes import ALPHABET
from glyphlab.validation.scores import accuracy_interval
from glyphlab.version import __version__

ARCHITECTURE = row_architecture(len(ALPHABET))
EPOCHS = 110  # Of about 25,000 rows.
THRESHOLD = 0.95
_HELD_ROWS = 4000
_POOL = 6000
_COLUMNS = {symbol: column for column, symbol in enumerate(ALPHABET, 1)}


def echoed(dice, items, size):
    """Each item twice, far apart and in other colours, since drawing takes a third of the time."""
    pool = []
    for picture, label in items:
        yield picture, label
        pool.append((picture, label))
        if len(pool) > size:
            picture, label = pool.pop(dice.randrange(len(pool)))
            picture = picture[..., dice.sample(range(3), 3)]
            yield 255 - picture if dice.chance(0.15) else picture, label


def loop(dice, mnist, epochs, begun, device):
    rows = echoed(dice, scenes.made_up(dice, mnist, STRIP), _POOL)
    examples = ((picture, [_COLUMNS[symbol] for symbol in text]) for picture, text in rows)
    plan = Plan("muon", 0.0075, 14, epochs, schedule="linear", weight_decay=0.01, begun=begun)
    return Transcribing(ARCHITECTURE, plan, examples, 500, device)


def model_file(weights, held_digits, classifier):
    """Calibrated on made-up rows of other dice and of other MNIST digits than it learned from."""
    alphabet = Alphabet(tuple(ALPHABET), frozenset(scenes.WRITTEN))
    facts = {
        "recipe": "rows, from made-up ones",
        "seed": 0,
        "looks_closer": True,
        "versions": {"glyphlab": __version__},
    }

    def packed(calibration, facts):
        hashes = np.empty(0, np.uint64)
        return row_model_file(
            ARCHITECTURE, weights, alphabet, calibration, THRESHOLD, facts, hashes, classifier
        )

    model, dice, outcomes = Model(packed(Calibration(), facts)), Dice(2**31), []
    while len(outcomes) < _HELD_ROWS:
        if alphabet.written.issuperset((scene := scenes.any_scene(dice, held_digits)).text):
            reading = model.read(rendering.render(dice, scene, as_seen=False))
            outcomes.append((reading.confidence, reading.text == scene.text))
    confidence, right = map(np.array, zip(*outcomes, strict=True))
    validation = {
        "accuracy": right.mean(),
        "accuracy_interval": accuracy_interval(right, np.arange(len(right))),
        "images": len(right),
        "method": "hold-out, on made-up rows",
    }
    return packed(fit_calibration(confidence, right), facts | {"validation": validation})
