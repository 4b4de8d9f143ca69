"""What the five scripts share: their command line, Kaggle's split, and the table of figures."""

import argparse
from pathlib import Path

from matplotlib import pyplot

import glyphlab


class Study:
    def __init__(self, name, description, data="mnist", strips=False):
        formatter = argparse.ArgumentDefaultsHelpFormatter
        parser = argparse.ArgumentParser(description=description, formatter_class=formatter)
        parser.add_argument("data", nargs="?", default=data, help="training and test splits")
        parser.add_argument("--small", action="store_true", help="short searches, small models")
        parser.add_argument("--budget", default="2m", help="the time for glyphlab's best model")
        parser.add_argument("--out", type=Path, default=f"glyphlab-runs/{name}", help="for plots")
        if strips:
            parser.add_argument("--strips", help="a folder of strips that are named by their texts")
        self.options = parser.parse_args()
        self.out = self.options.out
        self.out.mkdir(parents=True, exist_ok=True)
        self._rows = []

    def size(self, full, small):
        return small if self.options.small else full

    def data(self, **reading):
        """The training split and the test split."""
        try:
            data = glyphlab.load_data(self.options.data, **reading)
        except glyphlab.GlyphlabError as error:
            raise SystemExit(error) from None
        if data.test is None or data.test.labels is None:
            raise SystemExit(f"{self.options.data} needs a test split with labels.")
        return data.take(slice(None)), data.test

    def kaggle(self):
        """For MNIST, 42,000 and 28,000 images: a stand-in for the Digit Recognizer's files."""
        return glyphlab.split(list(self.data()), 0.6, groups="none")

    def plot(self, name, ax):
        ax.figure.suptitle(name.replace("-", " ").capitalize())
        ax.figure.savefig(self.out / f"{name}.png", dpi=120)
        pyplot.close(ax.figure)

    def row(self, title, published, ours, seconds=None):
        """A float is an accuracy."""
        ours = f"{ours:.2%}" if isinstance(ours, float) else str(ours)
        self._rows.append((title, published, ours, "" if seconds is None else f"{seconds:.1f} s"))

    def scored(self, title, published, run):
        """A row for the run's test accuracy."""
        self.row(title, published, run["test"]["accuracy"], run["seconds"])
        return run

    def on_training_images(self, title, published, run):
        seen = glyphlab.evaluate(run.model, run.data)["test"]["seen_in_training"]
        self.row(title, published, seen["accuracy"])

    def best(self, train, test):
        """Rows for what glyphlab does by itself. The result is the run with a budget."""
        self.scored("glyphlab: quick", "", glyphlab.train(train, test=test))
        budget = self.options.budget
        run = glyphlab.train(train, test=test, budget=budget)
        return self.scored(f"glyphlab: a budget of {budget}", "", run)

    def finish(self):
        rows = [("", "Published", "glyphlab", "Time"), *self._rows]
        a, b, c, d = (max(map(len, column)) for column in zip(*rows, strict=True))
        print(*(f"{w:<{a}}  {x:>{b}}  {y:>{c}}  {z:>{d}}" for w, x, y, z in rows), sep="\n")
        if self.options.small:
            print("With --small, the models are smaller than the study's: do not compare them.")
        print(f"The files are in {self.out}")
