"""The table of steps: each name's class and default search space."""

import inspect
import re
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Annotated, Any

from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.options import Option
from glyphlab.steps.base import Classifier, Step


@dataclass(frozen=True)
class Entry:
    """`home` is its class in `glyphlab.steps`, and `space` lists the values worth searching."""

    home: str
    space: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def estimator(self) -> type[Step]:
        """Imported on first use, so that no recipe waits for another step's libraries."""
        return resolve_name(f"glyphlab.steps.{self.home}")

    @property
    def defaults(self) -> dict[str, Any]:
        """Every parameter, in the order in which a recipe may give them without names."""
        return {name: p.default for name, p in inspect.signature(self.estimator).parameters.items()}


STEPS = {
    "nzv": Entry("transforms.nzv:NearZeroVariance", {"ratio": [19, 99]}),
    "contrast": Entry("transforms.values:Contrast", {"power": [0.33, 0.5, 1, 3]}),
    "standardize": Entry("transforms.values:Standardize"),
    "minmax": Entry("transforms.values:MinMax"),
    "deskew": Entry("transforms.moments:Deskew"),
    "loops": Entry("transforms.loops:Loops", {"threshold": [0.25, 0.4, 0.55]}),
    "moments": Entry("transforms.moments:Moments", {"spread": [4.0, 4.4, 4.8]}),
    "gradients": Entry(
        "transforms.gradients:Gradients", {"grid": [5, 7, 9], "directions": [8, 16]}
    ),
    "tints": Entry("transforms.tints:Tints", {"grid": [3, 6]}),
    "patches": Entry("transforms.patches:Patches", {"count": [64, 128, 256]}),
    "pca": Entry("transforms.pca:PCA", {"components": [0.8, 0.85, 0.9, 0.95]}),
    "quick": Entry("classifiers.quick:Quick", {"components": [96, 192, 384], "C": [2, 8, 32]}),
    "svm": Entry("classifiers.svm.estimator:SVM", {"C": [1, 2, 5, 10, 30]}),
    "knn": Entry(
        "classifiers.knn:KNN", {"k": [1, 3, 5, 7, 9, 15], "weights": ["uniform", "distance"]}
    ),
    "sgd": Entry(
        "classifiers.linear.sgd:SGD", {"alpha": [1e-6, 1e-5, 1e-4], "strategy": ["ova", "ovo"]}
    ),
    "logistic": Entry("classifiers.linear.logistic:Logistic", {"C": [1e-6, 1e-4, 1e-2, 1, 100]}),
    "forest": Entry(
        "classifiers.trees.forest:Forest",
        {"features": ["log2", "sqrt", 0.1], "bootstrap": [True, False]},
    ),
    "bagging": Entry("classifiers.trees.forest:Bagging", {"min_leaf": [1, 3, 9]}),
    "adaboost": Entry(
        "classifiers.trees.adaboost:AdaBoost", {"depth": [8, 12, 16], "rate": [0.1, 0.3, 1.0]}
    ),
    "boosting": Entry(
        "classifiers.trees.boosting:Boosting", {"leaves": [15, 31, 63], "rate": [0.15, 0.3]}
    ),
    "mlp": Entry("networks.mlp:MLP", {"dropout": [0, 0.2, 0.4], "learning_rate": [0.005, 0.02]}),
    "lenet": Entry("networks.lenet:LeNet", {"learning_rate": [0.01, 0.05]}),
    "cnn": Entry("networks.cnn:CNN", {"width": [16, 32], "augment": [0.3, 0.6, 1.0]}),
    "vote": Entry("ensembles:Vote", {"voting": ["hard", "soft"]}),
    "stack": Entry("ensembles:Stack"),
    "augment": Entry("augment:Augment", {"shift": [0, 1], "rotate": [0, 10]}),
}


def find(name: str) -> Entry:
    if name not in STEPS:
        raise GlyphlabError(
            f"There is no step called {name}.{did_you_mean(name, STEPS)} "
            f"The steps are {', '.join(STEPS)}."
        )
    return STEPS[name]


def models(
    name: Annotated[
        str | None, Option("Explain this step's parameters.", "[STEP]", argument=True)
    ] = None,
) -> dict[str, dict[str, Any]]:
    """List the steps of recipes, with their parameters."""
    return {n: _describe(find(n)) for n in ([name] if name else STEPS)}


def _describe(entry: Entry) -> dict[str, Any]:
    doc = inspect.getdoc(entry.estimator) or ""
    meanings = {
        name: " ".join(text.split())
        for names, text in re.findall(r"^([\w, ]+) : (.+(?:\n .+)*)", doc, re.MULTILINE)
        for name in names.split(", ")
    }
    return {
        "kind": "classifier" if issubclass(entry.estimator, Classifier) else "transform",
        "summary": doc.partition("\n")[0],
        "takes": entry.estimator.takes,
        "parameters": {
            name: {
                "default": default,
                "meaning": meanings.get(name, ""),
                "allowed": entry.estimator.rules[name].text,
            }
            for name, default in entry.defaults.items()
        },
        "search_space": entry.space,
    }
