"""A model of single symbols, run on images that already follow its convention."""

from functools import cached_property

import numpy as np

from glyphlab.graph.runner import Runner
from glyphlab.imaging.convention import Convention
from glyphlab.model.file import ModelFile
from glyphlab.model.status import Thresholds, Verdicts


class Classifier:
    def __init__(self, file: ModelFile) -> None:
        self.file, manifest = file, file.manifest
        self.classes = np.array(manifest["classes"])
        self.class_names: list[str] = manifest["class_names"]
        self.convention = Convention.from_dict(manifest["convention"])
        self.thresholds = Thresholds.from_dict(manifest["thresholds"])

    def probabilities(self, images: np.ndarray) -> np.ndarray:
        return self._runner.run(images, ["probabilities"])[0]

    def judge(self, images: np.ndarray) -> Verdicts:
        probabilities, familiarity = self._runner.run(images, ["probabilities", "familiarity"])
        labels, confidence = self.classes[probabilities.argmax(axis=1)], probabilities.max(axis=1)
        status = self.thresholds.judge(images, confidence, familiarity)
        return Verdicts(labels, confidence, status, probabilities, familiarity, images)

    @cached_property
    def _runner(self) -> Runner:
        with self.file.opening():
            return Runner(self.file.content, self.file.manifest["batch"])
