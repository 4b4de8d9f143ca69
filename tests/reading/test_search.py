"""The beam search, against sums over every path."""

import itertools
import re
from collections import Counter

import numpy as np
import pytest

from glyphlab import GlyphlabError
from glyphlab.model.rows import Alphabet
from glyphlab.reading.ctc.search import Decoder, align
from glyphlab.reading.patterns import Pattern
from glyphlab.reading.scoring import alignment, differences

ALPHABET = Alphabet(("1", "2", ".", "S"), frozenset("12."))


def frames_of(*columns):
    """Each frame as {symbol: probability}; the rest is blank."""
    frames = np.zeros((len(columns), 5), np.float32)
    for frame, shares in zip(frames, columns, strict=True):
        for symbol, share in shares.items():
            frame[ALPHABET.columns[symbol]] = share
        frame[0] = 1 - frame.sum()
    return frames + 1e-6


def best(frames, pattern=None, count=1):
    decoder = Decoder(ALPHABET, pattern and Pattern(pattern))
    return [(decoder.text(key), p) for key, p in decoder.best(decoder.frames(frames), count)]


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_are_sums_over_paths(seed):
    frames = np.random.default_rng(seed).dirichlet(np.ones(4), 5)
    sums = Counter()
    for path in itertools.product(range(4), repeat=5):
        text = "".join(" 12."[column] for column, _ in itertools.groupby(path)).replace(" ", "")
        sums[text] += frames[range(5), path].prod()
    found = best(np.pad(frames, ((0, 0), (0, 1))), count=400)
    assert [text for text, _ in found[:5]] == [text for text, _ in sums.most_common(5)]
    assert {text: dict(found).get(text, 0) for text in sums} == pytest.approx(sums, 1e-4, 1e-6)
    for pattern in (r"1+2", r"[12]{3}"):
        assert all(
            re.fullmatch(pattern, t) for t, _ in best(np.pad(frames, ((0, 0), (0, 1))), pattern, 5)
        )


@pytest.mark.parametrize(
    ("pattern", "text"),
    [(None, "1.1.2"), (r"\d+", "112"), (r"\d\.\d+", "1.12"), (r"\d\d\.\d", "11.2")],
)
def test_signs_that_a_pattern_does_not_allow_are_passed_over(pattern, text):
    assert best(frames_of(*({symbol: 0.999} for symbol in "1.1.2")), pattern)[0][0] == text


def test_a_passed_sign_costs_no_confidence_but_a_dropped_digit_does():
    frames = frames_of(*({symbol: 0.999} for symbol in "1.2"))
    assert best(frames, r"\d+")[0][1] > 0.99
    assert best(frames, r"\d")[0][1] < 0.05


def test_a_pattern_finds_a_faint_symbol():
    assert best(frames_of({"1": 0.99}, {"2": 1e-4}, {}, {"1": 0.99}), r"\d{3}")[0][0] == "121"


def test_letters_are_written_only_where_a_pattern_allows_them():
    frames = frames_of({"1": 1}, {"S": 0.999, "2": 0.001})
    assert [best(frames, p)[0][0] for p in (None, r"\d[A-Z]", r"\d\d")] == ["1?", "1S", "12"]


def test_peaks_rise():
    frames = frames_of({"1": 0.6}, {"1": 0.9}, {}, {"2": 0.9}, {"1": 0.5})
    assert align(frames, [1, 2, 1]) == [1, 3, 4]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(", "not a regular"),
        ("", "1 to 500"),
        (r"\d{5000}", "up to 1,000"),
        ("((a){90}){90}", "1,000"),
    ],
)
def test_bad_patterns(pattern, message):
    with pytest.raises(GlyphlabError, match=message):
        Pattern(pattern)


def test_alignment():
    assert alignment("1205", "125") == [("1", "1"), ("2", "2"), ("0", ""), ("5", "5")]
    assert differences("kitten", "sitting") == [("k", "s"), ("e", "i"), ("", "g")]
