import itertools
from collections import defaultdict

import numpy as np
import pytest

from glyphlab.reading.lattice.decoding import Edge, Lattice, decode
from glyphlab.reading.scoring import differences, split_symbols


def every_reading(lattice, scores, place=0):
    if place == lattice.end:
        yield (), 0.0
    moves = [(step, (), 0) for step in lattice.skips]
    for (at, step), label in itertools.product(enumerate(lattice.symbols), range(scores.shape[1])):
        moves.append((step, (label,), scores[at, label]))
    for step, text, score in moves:
        if step.start == place:
            for rest, more in every_reading(lattice, scores, step.end):
                yield text + rest, step.prior + score + more


@pytest.mark.parametrize("length", [None, 2])
@pytest.mark.parametrize("seed", range(5))
def test_the_decoder_agrees_with_trying_every_path(seed, length):
    rng = np.random.default_rng(seed)
    spans = [(a, b) for a in range(4) for b in range(a + 1, min(a + 2, 4) + 1)]
    symbols = [Edge(a, b, -rng.exponential()) for a, b in spans]
    lattice = Lattice(4, symbols, skips=[Edge(a, a + 1, -3.0) for a in range(4)])
    scores = np.log(rng.dirichlet([0.5, 0.5], len(symbols)))
    shares = defaultdict(float)
    for text, score in every_reading(lattice, scores):
        shares[text] += np.exp(score) * (length in (None, len(text)))
    best = sorted(shares, key=shares.get, reverse=True)[:4]

    def texts(paths):
        return [tuple(label for _, label in path.symbols) for path in paths]

    paths = decode(lattice, scores, 100, length)[:4]
    assert texts(paths) == best
    assert [p.confidence for p in paths] == pytest.approx(
        [shares[t] / sum(shares.values()) for t in best]
    )
    assert texts(decode(lattice, scores, 1, length)) == best[:1]


def test_errors_are_counted_in_symbols():
    assert len(differences("kitten", "sitting")) == 3
    assert split_symbols("180019", ["00", "18"]) == ["18", "00", "19"]
    assert split_symbols("18 0\n3", ["0", "18"]) == ["18", "0", "\n", "3"]
