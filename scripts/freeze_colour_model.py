"""Write a small colour classifier with its answers into a new folder, for test_frozen.py.

Run it once for each new model format: python scripts/freeze_colour_model.py DIR
"""

import json
import sys
from pathlib import Path

import numpy as np

import glyphlab
from glyphlab.commands.demo import SAMPLE

INKS = {"red": (1, 0.2, 0.2), "blue": (0.3, 0.4, 1)}

folder = Path(sys.argv[1])
folder.mkdir(parents=True)  # Frozen files are never written again.
sample = glyphlab.load_data(SAMPLE)
sample = sample[sample.labels < 2][:72]
inks = np.resize(list(INKS), len(sample))
tints = np.array([INKS[ink] for ink in inks])
x = (sample.images[..., None] * tints[:, None, None]).astype(np.uint8)
y = [f"{ink} {digit}" for ink, digit in zip(inks, sample.labels, strict=True)]
model = glyphlab.train((x[:60], y[:60]), "pca(12) | svm", verbose=False).model
model.save(folder / "classifier.onnx")
# Some were trained on, one is green, and one is blank.
images = np.concatenate([x[58:], x[:1, ..., [1, 0, 2]], 0 * x[:1]])
np.savez_compressed(folder / "images.npz", images=images)
verdicts = model.judge(images)
expected = {
    "manifest": model.manifest,
    "labels": verdicts.labels.tolist(),
    "status": verdicts.status.tolist(),
    "was_trained_on": model.was_trained_on(images).tolist(),
    "probabilities": verdicts.probabilities.astype(float).round(6).tolist(),
    "familiarity": verdicts.familiarity.astype(float).round(6).tolist(),
}
lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
(folder / "classifier.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
