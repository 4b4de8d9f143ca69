"""Rebuild the bundled model: python -m scripts.digits

It needs the torch extra, MNIST, and the fonts that glyphs.py lists. It uses only MNIST's training
split, and takes about twelve minutes of processor time.
"""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import onnx
from scipy.special import softmax

import glyphlab
from glyphlab import progress
from glyphlab.data.analysis.duplicates import image_hashes
from glyphlab.imaging.convention import Convention
from glyphlab.inference import BUNDLED
from glyphlab.model.container import pack
from glyphlab.model.familiarity import STRANGERS
from glyphlab.training.assemble import assemble
from glyphlab.validation.answers import Answers
from glyphlab.validation.calibration import fit_inverse_temperature
from glyphlab.validation.scores import score
from scripts.digits.material import NO_DIGIT, proposals, singles

RECIPE = "cnn(epochs=8, augment=1, views=1)"
SINGLES, ROWS = 100_000, 6_000
HELD_OUT = 1 / 12


def material(images, labels, convention, share, seed):
    """These MNIST images, and synthetic ones that draw on no others."""
    rng = np.random.default_rng(seed)
    by_digit = [images[labels == digit] for digit in range(10)]
    made = [
        *singles(rng, by_digit, convention, round(SINGLES * share)),
        *proposals(rng, by_digit, convention, round(ROWS * share)),
    ]
    new_images, new_labels = zip(*made, strict=True)
    return np.concatenate([images, new_images]), np.concatenate([labels, new_labels])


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
    return pack(_halved(model), manifest, image_hashes(mnist.images))


def _halved(trained):
    """The graph with its large weights stored as float16. It still computes in float32."""
    with tempfile.TemporaryDirectory() as folder:
        trained.save(path := Path(folder) / "model.onnx")
        model = onnx.load(path)
    del model.metadata_props[:]
    for tensor in model.graph.initializer:
        weights, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if weights.dtype == np.float32 and weights.size > 10_000:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.astype(np.float16), f"{name}_16"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()


def main():
    mnist = glyphlab.load_data("mnist")
    convention = Convention.of(mnist.images)
    first_held = round(len(mnist) * (1 - HELD_OUT))
    progress.note("Drawing digits and rows")
    parts = mnist.take(np.s_[:first_held]), mnist.take(np.s_[first_held:])
    training, held = (
        material(part.images, part.labels, convention, len(part) / len(mnist), seed)
        for seed, part in enumerate(parts)
    )
    progress.note(f"Training {RECIPE} on {len(training[0]):,} images")
    network = glyphlab.make(RECIPE).fit(*training)
    BUNDLED["digits"].write_bytes(build(mnist, convention, network, training, held))
    progress.note(f"Wrote {BUNDLED['digits']}")


if __name__ == "__main__":
    with progress.shown():
        main()
