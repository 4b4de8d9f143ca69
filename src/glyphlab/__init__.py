"""Labelled small pictures in; an accurate, honestly measured, portable model out."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from glyphlab.errors import GlyphlabError
from glyphlab.version import __version__

if TYPE_CHECKING:
    from glyphlab import plots
    from glyphlab.commands.cache_info import cache_info
    from glyphlab.commands.compare import compare
    from glyphlab.commands.cut import cut
    from glyphlab.commands.demo import demo
    from glyphlab.commands.evaluate import evaluate
    from glyphlab.commands.inspect import inspect
    from glyphlab.commands.predict import predict
    from glyphlab.commands.read import read
    from glyphlab.commands.split import split
    from glyphlab.commands.train import train
    from glyphlab.commands.tune import tune
    from glyphlab.data.dataset import Dataset
    from glyphlab.data.load import load_data
    from glyphlab.inference import Model, load_model, prepare
    from glyphlab.recipes.build import make
    from glyphlab.recipes.table import models
    from glyphlab.results.runs import Run
    from glyphlab.validation.confidence import probability_statistics
    from glyphlab.validation.mistakes import suspect_labels
    from glyphlab.validation.statistics import confusion_statistics
    from glyphlab.validation.thresholds import threshold_curves
    from glyphlab.web.server import review, serve

# ONNX Runtime reports to Microsoft unless this is set as it loads. Child processes inherit it.
if "ORT_DISABLE_TELEMETRY" not in os.environ:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if "onnxruntime" in sys.modules:
        sys.modules["onnxruntime"].disable_telemetry_events()

# Imported on first use, so that predicting never waits for the training libraries.
_HOMES = {
    "Dataset": "data.dataset",
    "Model": "inference",
    "Run": "results.runs",
    "cache_info": "commands.cache_info",
    "compare": "commands.compare",
    "confusion_statistics": "validation.statistics",
    "cut": "commands.cut",
    "demo": "commands.demo",
    "evaluate": "commands.evaluate",
    "inspect": "commands.inspect",
    "load_data": "data.load",
    "load_model": "inference",
    "make": "recipes.build",
    "models": "recipes.table",
    "predict": "commands.predict",
    "prepare": "inference",
    "read": "commands.read",
    "probability_statistics": "validation.confidence",
    "review": "web.server",
    "serve": "web.server",
    "split": "commands.split",
    "suspect_labels": "validation.mistakes",
    "threshold_curves": "validation.thresholds",
    "train": "commands.train",
    "tune": "commands.tune",
}

__all__ = [
    "Dataset",
    "GlyphlabError",
    "Model",
    "Run",
    "__version__",
    "cache_info",
    "compare",
    "confusion_statistics",
    "cut",
    "demo",
    "evaluate",
    "inspect",
    "load_data",
    "load_model",
    "make",
    "models",
    "plots",
    "predict",
    "prepare",
    "probability_statistics",
    "read",
    "review",
    "serve",
    "split",
    "suspect_labels",
    "threshold_curves",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("glyphlab.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'glyphlab' has no attribute {name!r}")
    return getattr(import_module(f"glyphlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
