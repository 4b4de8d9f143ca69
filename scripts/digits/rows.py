"""Pretraining the row model on made-up rows."""

from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_network import STRIP, row_architecture
from glyphlab.steps.networks.transcribing import Transcribing
from glyphlab.synthesis import scenes
from glyphlab.synthesis.scenes import ALPHABET

ARCHITECTURE = row_architecture(len(ALPHABET))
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
