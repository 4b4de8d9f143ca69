"""The report's pictures in Matplotlib. Each function draws on `ax`, or new axes, and returns them.

`answers` is a run's `validation` or `test`, and `data` is anything that `load_data` reads. A
`source` of curves is answers with the `label` of the positive class, or what `threshold_curves`
returns. A dict of those by name, such as `candidates`, draws them together.
"""

from typing import Any

from matplotlib.axes import Axes

from glyphlab.data.load import load_data
from glyphlab.errors import GlyphlabError
from glyphlab.inference import Model
from glyphlab.report import galleries
from glyphlab.report.charts import curves, errors, models
from glyphlab.report.charts import data as of_data
from glyphlab.report.charts.models import Rows
from glyphlab.report.plots.charts import draw
from glyphlab.report.plots.tiles import draw_strips, draw_tiles
from glyphlab.validation.answers import Answers
from glyphlab.validation.confidence import ProbabilityStatistics, probability_statistics
from glyphlab.validation.mistakes import column_of
from glyphlab.validation.mistakes import suspect_labels as rank_suspects
from glyphlab.validation.statistics import ConfusionStatistics, confusion_statistics

__all__ = [
    "accuracy_against_time",
    "class_means",
    "class_shares",
    "confident_mistakes",
    "confused_pairs",
    "confusion_matrix",
    "coverage",
    "error_rates",
    "examples",
    "history",
    "leaderboard",
    "network",
    "pixel_importance",
    "pixel_variance",
    "precision_recall",
    "predictions",
    "reliability",
    "roc",
    "samples",
    "score_against",
    "suspect_labels",
    "thresholds",
    "transforms",
]


def samples(data: Any, count: int = 36, *, ax: Axes | None = None) -> Axes:
    """Random images with their labels."""
    return draw_tiles(galleries.samples(load_data(data), count), ax)


def class_means(data: Any, *, ax: Axes | None = None) -> Axes:
    """The mean image of each class."""
    return draw_tiles(galleries.class_means(load_data(data)), ax)


def class_shares(data: Any, *, ax: Axes | None = None) -> Axes:
    """Each class's share of the images."""
    return draw(of_data.class_shares(load_data(data)), ax)


def pixel_variance(data: Any, kept: Any = None, *, ax: Axes | None = None) -> Axes:
    """How much each pixel varies, with the pixels that `nzv` drops, or that (h, w) `kept` lacks."""
    return draw(of_data.pixel_variance(load_data(data), kept), ax)


def transforms(estimator: Any, data: Any, count: int = 8, *, ax: Axes | None = None) -> Axes:
    """Random images, before and after each image transform of a fitted estimator."""
    return draw_strips(galleries.transforms(estimator, load_data(data), count), ax)


def predictions(model: Model, data: Any, count: int = 36, *, ax: Axes | None = None) -> Axes:
    """The first images, with the model's answers."""
    first = load_data(data, like=model.template).take(slice(count))
    probabilities, rows = model.predict_proba(first), range(len(first))
    return draw_tiles(galleries.predictions(first, probabilities, model.class_names, rows), ax)


def confusion_matrix(source: Any, *, most: int | None = None, ax: Axes | None = None) -> Axes:
    """Counts, from answers, statistics or a matrix. `most` keeps the most confused classes."""
    return draw(errors.confusion_matrix(_confusion(source), most), ax)


def error_rates(source: Any, *, most: int | None = None, ax: Axes | None = None) -> Axes:
    """The percentage of each true class that is taken for each other, with a blank diagonal."""
    return draw(errors.error_rates(_confusion(source), most), ax)


def confused_pairs(
    answers: Answers, pairs: int = 5, count: int = 8, *, ax: Axes | None = None
) -> Axes:
    """Images of the commonest mistakes."""
    return draw_strips(galleries.confused_pairs(_checked(answers), pairs, count), ax)


def examples(answers: Answers, label: object, count: int = 8, *, ax: Axes | None = None) -> Axes:
    """Wrongly and rightly answered images of the class `label`."""
    return draw_strips(galleries.examples(answers, column_of(_checked(answers), label), count), ax)


def confident_mistakes(answers: Answers, count: int = 24, *, ax: Axes | None = None) -> Axes:
    """The wrong answers of highest probability."""
    return draw_tiles(galleries.confident_mistakes(_checked(answers), count), ax)


def suspect_labels(answers: Answers, count: int = 24, *, ax: Axes | None = None) -> Axes:
    """The images whose labels are likeliest to be wrong."""
    places = rank_suspects(_checked(answers)).places[:count]
    return draw_tiles(galleries.answered(answers, places), ax)


def roc(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Recall against the false positive rate, with the area."""
    return draw(curves.roc(source, label), ax)


def precision_recall(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Precision against recall, with the area, which is the average precision."""
    return draw(curves.precision_recall(source, label), ax)


def thresholds(source: Any, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Precision and recall against the threshold, for one model."""
    return draw(curves.thresholds(source, label), ax)


def reliability(answers: Answers, *, ax: Axes | None = None) -> Axes:
    """Accuracy against confidence, in 15 bins, with 95% intervals for independent images."""
    return draw(curves.reliability(_confidence(answers)), ax)


def coverage(answers: Answers, *, ax: Axes | None = None) -> Axes:
    """Accuracy against the share of images answered, when the least sure are set aside."""
    return draw(curves.coverage(_confidence(answers)), ax)


def history(epochs: Rows, measure: str = "loss", *, ax: Axes | None = None) -> Axes:
    """A network's "loss" or "accuracy" by epoch, from `run["model"]["history"]`."""
    return draw(models.history(epochs, measure), ax)


def network(estimator: Any, units: int = 12, *, ax: Axes | None = None) -> Axes:
    """A fitted `mlp` as a diagram, with the `units` most strongly connected units of each layer.

    Blue weights are positive and orange ones negative; larger ones are thicker.
    """
    return draw(models.network(estimator, units), ax)


def pixel_importance(estimator: Any, *, ax: Axes | None = None) -> Axes:
    """How much a fitted tree model relies on each pixel."""
    return draw(models.pixel_importance(estimator), ax)


def score_against(trials: Rows, parameter: str, *, ax: Axes | None = None) -> Axes:
    """The accuracy of each of `run["trials"]` against a parameter such as "knn.k"."""
    return draw(models.score_against(trials, parameter), ax)


def leaderboard(rows: Rows, *, ax: Axes | None = None) -> Axes:
    """The accuracy of each of `run["leaderboard"]`, with its interval."""
    return draw(models.leaderboard(rows), ax)


def accuracy_against_time(rows: Rows, *, ax: Axes | None = None) -> Axes:
    """Each of `run["leaderboard"]` by its training time, numbered by its rank."""
    return draw(models.accuracy_against_time(rows), ax)


def _checked(answers: Any) -> Answers:
    if not isinstance(answers, Answers):
        raise GlyphlabError(
            f"This plot needs a run's validation or test answers, not {type(answers).__name__}. "
            "Give run.validation, or run.test if the run had test images."
        )
    return answers


def _confusion(source: Any) -> ConfusionStatistics:
    if isinstance(source, ConfusionStatistics):
        return source
    return confusion_statistics(_checked(source) if source is None else source)


def _confidence(answers: Answers) -> ProbabilityStatistics:
    return probability_statistics(_checked(answers).probabilities, answers.truth)
