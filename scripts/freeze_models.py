"""Write small model files with their answers into a new folder, for tests/model/test_frozen.py.

Run it once for each new model format: python scripts/freeze_models.py tests/model/frozen/format-N
It writes the row models; freeze_colour_model.py writes the rest of what the newest format adds.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from PIL import Image

import glyphlab
from glyphlab import progress
from glyphlab.commands.demo import SAMPLE
from glyphlab.model.row_input import HEIGHT, input_size
from glyphlab.model.rows import Alphabet, Calibration
from glyphlab.steps.networks.layers import Architecture, Layer, block
from glyphlab.steps.networks.plan import Plan
from glyphlab.steps.networks.row_graph import row_model_file
from glyphlab.steps.networks.training import TICKS
from glyphlab.steps.networks.transcribing import Transcribing

DIGITS = tuple("0123456789")
WORDS = ("zero", "één", "два", "三", "+", "007", "שש", "=7", "eight", "<9>")
ALPHABETS = {
    "numbers": Alphabet(DIGITS, frozenset(DIGITS[:-1])),  # A 9 is seen, and not written.
    "words": Alphabet(WORDS, frozenset(WORDS), " ", right_to_left=True),
}
LAYERS = [
    block(12, (4, 4), (2, 2)),
    block(24, stride=(2, 2)),
    block(24, stride=(2, 1)),
    Layer(48, (HEIGHT // 8, 1), normalized=True, activation="relu"),
    *(block(48, (1, 3), dilation=(1, step), residual=True) for step in (1, 2)),
    Layer(11, (1, 1)),
]
ARCHITECTURE = Architecture((HEIGHT, 512, 3), LAYERS)


def examples(x, y, rng):
    while True:
        strip = np.hstack(x[at := rng.integers(len(x), size=rng.integers(1, 6))])
        yield np.dstack([cv2.resize(strip, input_size(*strip.shape)[::-1])] * 3), y[at] + 1


folder = Path(sys.argv[1])
folder.mkdir(parents=True)  # Frozen files are never written again.
sample = glyphlab.load_data(SAMPLE)
x, y = sample.images, sample.labels
strips = np.array([np.hstack(four) for four in sample.test.images[:48].reshape(12, 4, 28, 28)])
np.savez_compressed(folder / "images.npz", images=strips)
plan, stream = (
    Plan("muon", 0.008, 4, 10, schedule="linear"),
    examples(x, y, np.random.default_rng(0)),
)
with progress.task("Training", TICKS) as task:
    weights = (
        Transcribing(ARCHITECTURE, plan, stream, 100, torch.device("cpu")).finish(task).weights
    )
singles = glyphlab.train((x[:120], y[:120]), "quick(components=12)", verbose=False).model
for name, alphabet in ALPHABETS.items():
    carried = singles.classifier.file.content if name == "numbers" else b""
    rating, hashes = (Calibration(0.8, -0.3), 0.9), np.arange(3, dtype=np.uint64)
    content = row_model_file(ARCHITECTURE, weights, alphabet, *rating, {"seed": 0}, hashes, carried)
    (folder / f"{name}.onnx").write_bytes(content)
    model, session = glyphlab.Model(content), onnxruntime.InferenceSession(content)
    plain = [session.run(["text", "confidence"], {"picture": np.dstack([s] * 3)}) for s in strips]
    expected = {
        "manifest": model.manifest,
        "texts": [model.read(Image.fromarray(strip)).text for strip in strips],
        "greedy": [text.tobytes().decode() for text, _ in plain],
        "confidence": [round(float(confidence), 6) for _, confidence in plain],
        "first_labels": model.predict(strips[:, :, :28]).tolist() if carried else None,
    }
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
    (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
