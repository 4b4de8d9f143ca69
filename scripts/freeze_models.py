"""Write small model files with their answers into a new folder, for tests/model/test_frozen.py.

Run it once for each new model format: python scripts/freeze_models.py tests/model/frozen/format-N
"""

import json
import sys
from pathlib import Path

import numpy as np

import glyphlab
from glyphlab.commands.demo import SAMPLE

WORDS = np.array(["zero", "één", "два", "三", "+", "007", "a b", "=7", "eight", "<9>"])
MEMBERS = "knn(k=3), nzv | pca(12) | svm, boosting(rounds=3, leaves=4), loops | sgd"
MODELS = {  # Recipe, the labels for the digits 0 to 9, and options.
    "quick": ("quick(components=12)", np.arange(10), {}),
    "forest": ("forest(trees=8)", WORDS, {}),
    "network": ("cnn(width=4, epochs=30)", np.arange(10) * 2, {"class_names": "letters"}),
    "ensemble": (
        f"stack(vote({MEMBERS}), deskew | mlp(8), folds=2)",
        np.arange(10),
        {"positive": 5},
    ),
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True)  # Frozen files are never written again.
sample = glyphlab.load_data(SAMPLE)
x, y = sample.images[:120], sample.labels[:120]
odd = [np.zeros((28, 28), np.uint8), np.random.default_rng(0).integers(0, 256, (28, 28), np.uint8)]
images = np.concatenate([x[:3], sample.test.images[:27], odd])
np.savez_compressed(folder / "images.npz", images=images)
for name, (recipe, labels, options) in MODELS.items():
    model = glyphlab.train((x, labels[y]), recipe, verbose=False, **options).model
    model.save(folder / f"{name}.onnx")
    verdicts = model.classifier.judge(images)
    expected = {
        "manifest": model.manifest,
        "labels": verdicts.labels.tolist(),
        "status": verdicts.status.tolist(),
        "was_trained_on": model.template.holds(images).tolist(),
        "familiarity": verdicts.familiarity.astype(float).round(6).tolist(),
        "probabilities": verdicts.probabilities.astype(float).round(6).tolist(),
    }
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
    (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
