"""Training the classifier of single digits, on MNIST and on made-up symbols."""

from dataclasses import asdict, replace

import cv2
import numpy as np
import onnx
from scipy.special import softmax

import glyphlab
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.imaging.convention import Convention
from glyphlab.imaging.framing import frame
from glyphlab.model.container import pack
from glyphlab.model.familiarity import STRANGERS
from glyphlab.steps.networks.row_graph import halved
from glyphlab.synthesis import fonts, printing, texts
from glyphlab.synthesis.dice import Dice
from glyphlab.synthesis.handwriting import Hand, scribble
from glyphlab.training.assemble import assemble
from glyphlab.validation.answers import Answers
from glyphlab.validation.calibration import fit_inverse_temperature
from glyphlab.validation.scores import score

RECIPE = "cnn(epochs=8, augment=1, views=1)"
NO_DIGIT = 10
MADE_UP = 1.5  # Images for each of MNIST's.
_STRANGERS = "AEFHKMNRVWXkmwx#$%&=+*<>?"


def by_digit(mnist):
    return [mnist.images[mnist.labels == digit] for digit in range(10)]


def single(dice, digits):
    """A symbol's ink from 0 to 1, and its class."""
    text = texts.digits(dice, 1, 1)
    kind = dice.weighted({"hand": 80, "print": 10, "segments": 2, "other": 8})
    if kind == "hand":
        ink = Hand(dice, digits).write(text).ink
    elif kind == "segments":
        ink = printing.segments(dice, text).ink
    elif kind == "print":
        ink = printing.typeset(dice, text, fonts.choose(dice, dice.choice(["print", "signs"]))).ink
    elif dice.chance(0.3):
        ink = scribble(dice, dice.uniform(2, 5)).ink
    else:
        ink = (
            Hand(dice, digits)
            .write(dice.choice([dice.choice(_STRANGERS), texts.digits(dice, 2, 3)]))
            .ink
        )
    ink = np.pad(ink, 2) / np.float32(255)
    if dice.chance(0.3):
        ink = cv2.GaussianBlur(ink, (0, 0), dice.uniform(0.5, 1.5))
        ink = np.clip((ink / ink.max() - 0.25) / 0.5, 0, 1)
    if dice.chance(0.15):  # The pen failed.
        y, x = dice.choice(np.argwhere(ink > ink.max() / 2)).tolist()
        cv2.circle(ink, (x, y), dice.randint(2, 4), 0, -1)
    return ink, NO_DIGIT if kind == "other" else int(text)


def material(mnist, convention, seed):
    """These MNIST images, and made-up ones that draw on no others."""
    dice, digits = Dice(seed), by_digit(mnist)
    made = (single(dice, digits) for _ in range(round(MADE_UP * len(mnist))))
    images, labels = zip(*((frame(ink, convention), label) for ink, label in made), strict=True)
    return np.concatenate([mnist.images, images]), np.concatenate([mnist.labels, labels])


def train(mnist, learned, held):
    """The classifier's file. `learned` and `held` are the parts of `mnist`."""
    convention = Convention.of(mnist.images)
    training, held = material(learned, convention, 0), material(held, convention, 1)
    return build(mnist, convention, glyphlab.make(RECIPE).fit(*training), training, held)


def build(mnist, convention, network, training, held):
    """The model file of a fitted network. `held` calibrates it and sets its thresholds."""
    scores = network.class_scores(held[0])
    inverse_temperature = fit_inverse_temperature(scores, held[1])
    images, labels = (np.concatenate(pair) for pair in zip(held, training, strict=True))
    digits = labels != NO_DIGIT
    data = glyphlab.Dataset(images[digits], labels[digits])
    scores = scores[held[1] != NO_DIGIT, :NO_DIGIT]
    rows = np.arange(len(scores))
    shares = softmax(scores.astype(float) * inverse_temperature, axis=1)
    answers = Answers(data, rows, np.arange(10), shares, data.labels[rows], rows)
    validation = asdict(score(shares, answers.truth, rows)) | {"method": "hold-out"}
    facts = {"recipe": RECIPE, "seed": 0, "positive": None, "validation": validation}
    data = replace(data, convention=convention)
    model = assemble(network, data, inverse_temperature, answers, rejects=True, **facts)
    return finish(model, mnist, data.images[rows])


def finish(model, mnist, held_digits):
    """The bytes to ship."""
    # The class for what is no digit lowers familiarity, so the threshold is set anew.
    familiarity = model.classifier.judge(held_digits).familiarity
    lowest = round(float(np.quantile(familiarity, STRANGERS)), 4)
    manifest = model.manifest | {
        "thresholds": asdict(replace(model.thresholds, familiarity=lowest))
    }
    # No one can hold a synthetic image, so only MNIST's hashes are worth their room.
    graph = onnx.load_from_string(model.classifier.file.content)
    del graph.metadata_props[:]
    return pack(halved(graph.SerializeToString()), manifest, image_hashes(mnist.images))
