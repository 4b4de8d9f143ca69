"""Rebuild the bundled models: python -m scripts.digits [FOLDER]

It needs the torch extra, MNIST, and the fonts that glyphlab/synthesis/fonts.py lists. It uses only
MNIST's training split, and takes about an hour and a half of one core. Its checkpoints go into
FOLDER, so that the same command goes on from where it was stopped.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import glyphlab
from glyphlab import progress
from glyphlab.model.rows import BUNDLED
from glyphlab.steps.networks.row_graph import detector_file
from scripts.digits import checkpoints, classifier, detector, rows

HELD_OUT = 5000  # Of MNIST's images. They set the calibration and the thresholds.


def main(folder):
    cv2.setNumThreads(1)  # On pictures this small, its threads would only fight PyTorch's.
    mnist = glyphlab.load_data("mnist")
    learned, held = mnist.take(np.s_[:-HELD_OUT]), mnist.take(np.s_[-HELD_OUT:])
    digits = classifier.by_digit(learned)

    weights = checkpoints.train(folder / "detector.npz", detector.loop, digits, detector.EPOCHS)
    (BUNDLED / "detector.onnx").write_bytes(detector_file(detector.ARCHITECTURE, weights))
    if not (singles := folder / "classifier.onnx").exists():
        singles.write_bytes(classifier.train(mnist, learned, held))
    weights = checkpoints.train(folder / "rows.npz", rows.loop, digits, rows.EPOCHS)
    content = rows.model_file(weights, classifier.by_digit(held), singles.read_bytes())
    (BUNDLED / "digits.onnx").write_bytes(content)
    progress.note(f"Wrote the models in {BUNDLED}")


if __name__ == "__main__":
    with progress.shown():
        main(Path(sys.argv[1] if sys.argv[1:] else "build/digits"))
