"""The statistics of a confusion matrix, as R's caret defines them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from glyphlab.errors import GlyphlabError
from glyphlab.formatting import decimal, p_value, table
from glyphlab.progress import printable
from glyphlab.validation.answers import Answers
from glyphlab.validation.distributions import beta_cdf, beta_quantile, chi_square_tail

_UNKNOWN = "(other labels)"
PER_CLASS = {
    "precision": "Precision",
    "sensitivity": "Recall",
    "f1": "F1",
    "specificity": "Specificity",
    "neg_pred_value": "Negative predictive value",
    "prevalence": "Prevalence",
    "detection_rate": "Detection rate",
    "detection_prevalence": "Detection prevalence",
    "balanced_accuracy": "Balanced accuracy",
}


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionStatistics:
    """What `confusion_statistics` returns. An undefined value is NaN, and None in `to_dict`.

    Attributes
    ----------
    matrix : (k, k) counts; rows are true classes and columns are predicted ones
    accuracy_interval : the exact (Clopper-Pearson) 95% interval, for independent images
    no_information_rate : the share of the largest true class
    accuracy_p : the one-sided exact binomial p-value of the accuracy against that rate
    kappa : Cohen's, unweighted
    mcnemar_p : Bowker's test of symmetry; undefined if some pair is never confused
    macro_precision, macro_recall, macro_f1 : means over the classes for which they are defined
    support, sensitivity, ... : (k,) each class against the rest
    """

    labels: list[str]
    matrix: np.ndarray
    accuracy: float
    accuracy_interval: tuple[float, float]
    no_information_rate: float
    accuracy_p: float
    kappa: float
    mcnemar_p: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    support: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray
    pos_pred_value: np.ndarray
    neg_pred_value: np.ndarray
    prevalence: np.ndarray
    detection_rate: np.ndarray
    detection_prevalence: np.ndarray
    balanced_accuracy: np.ndarray
    f1: np.ndarray

    @property
    def precision(self) -> np.ndarray:
        return self.pos_pred_value

    @property
    def recall(self) -> np.ndarray:
        return self.sensitivity

    @property
    def error_rates(self) -> np.ndarray:
        """(k, k) the share of each true class that goes to each other class; 0 on the diagonal."""
        rates = self.matrix / np.maximum(self.support, 1)[:, None]
        np.fill_diagonal(rates, 0)
        return rates

    def most_confused(self, count: int) -> list[tuple[int, int]]:
        """The (true, predicted) places of the commonest mistakes."""
        true, predicted = np.nonzero(self.error_rates)
        order = np.argsort(-self.matrix[true, predicted], kind="stable")[:count]
        return list(zip(true[order].tolist(), predicted[order].tolist(), strict=True))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        names = [*(field.name for field in fields(self)), "precision", "recall"]
        return {name: plain(getattr(self, name)) for name in names}

    def overall(self) -> dict[str, str]:
        """The figures for all classes together, as text."""
        return {
            "Accuracy": decimal(self.accuracy),
            "95% interval": " to ".join(map(decimal, self.accuracy_interval)),
            "No-information rate": decimal(self.no_information_rate),
            "P-value against it": p_value(self.accuracy_p),
            "Kappa": decimal(self.kappa),
            "McNemar-Bowker p-value": p_value(self.mcnemar_p),
            "Mean precision": decimal(self.macro_precision),
            "Mean recall": decimal(self.macro_recall),
            "Mean F1": decimal(self.macro_f1),
        }

    def by_class(self) -> list[list[str]]:
        """A table as text: the headings, and a row for each class."""
        columns = [map(decimal, getattr(self, name)) for name in PER_CLASS]
        rows = zip(self.labels, (f"{n:,}" for n in self.support), *columns, strict=True)
        return [["Class", "Images", *PER_CLASS.values()], *map(list, rows)]

    def __repr__(self) -> str:
        overall = table(list(self.overall().items()), left=0)
        return printable(f"{overall}\n\n{table(self.by_class(), left=None)}")


def confusion_statistics(matrix: Any, labels: Sequence[Any] | None = None) -> ConfusionStatistics:
    """The statistics of (k, k) counts whose rows are true classes, as in scikit-learn.

    caret's tables have predictions in their rows, so transpose those. `labels` names the classes.
    A run's `validation`, `test` or one of its `candidates` may stand for the matrix. Labels that
    the model does not know then share one last class, which is never predicted.
    """
    if isinstance(matrix, Answers):
        known = matrix.class_names + [_UNKNOWN] * bool((matrix.truth < 0).any())
        k, labels = len(known), known if labels is None else labels
        cells = matrix.truth % k * k + matrix.probabilities.argmax(axis=1)
        matrix = np.bincount(cells, minlength=k * k).reshape(k, k)
    counts = _counts(matrix)
    names = [str(label) for label in (range(len(counts)) if labels is None else labels)]
    if len(names) != len(counts):
        raise GlyphlabError(f"The matrix has {len(counts)} classes, but {len(names)} labels.")
    n, hits = counts.sum(), counts.diagonal()
    true, predicted = counts.sum(axis=1), counts.sum(axis=0)
    rejected = n - true - predicted + hits
    right, largest = hits.sum(), true.max() / n
    chance = (true / n) @ (predicted / n)
    recall, specificity = ratio(hits, true), ratio(rejected, n - true)
    precision, f1 = ratio(hits, predicted), ratio(2 * hits, true + predicted)
    return ConfusionStatistics(
        labels=names,
        matrix=counts,
        accuracy=float(right / n),
        accuracy_interval=exact_interval(right, n),
        no_information_rate=float(largest),
        accuracy_p=beta_cdf(int(right), int(n - right + 1), float(largest)) if right else 1.0,
        kappa=float(ratio(right / n - chance, 1 - chance)),
        mcnemar_p=_symmetry_p(counts),
        macro_precision=float(np.nanmean(precision)),
        macro_recall=float(np.nanmean(recall)),
        macro_f1=float(np.nanmean(f1)),
        support=true,
        sensitivity=recall,
        specificity=specificity,
        pos_pred_value=precision,
        neg_pred_value=ratio(rejected, n - predicted),
        prevalence=true / n,
        detection_rate=hits / n,
        detection_prevalence=predicted / n,
        balanced_accuracy=(recall + specificity) / 2,
        f1=f1,
    )


def exact_interval(hits: float, n: float) -> tuple[float, float]:
    """The Clopper-Pearson 95% interval of a share."""
    hits, n = float(hits), float(n)
    low = beta_quantile(hits, n - hits + 1, 0.025) if hits > 0 else 0.0
    high = beta_quantile(hits + 1, n - hits, 0.975) if hits < n else 1.0
    return low, high


def ratio(part: Any, whole: Any) -> np.ndarray:
    """`part / whole`, which is NaN where `whole` is 0."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=np.not_equal(whole, 0))


def plain(value: Any) -> Any:
    """A number or an array as JSON takes it, with None for NaN."""
    array = np.asarray(value)
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), np.array(None), array)
    return array.tolist()


def _counts(matrix: Any) -> np.ndarray:
    expected = "A confusion matrix is a square table of counts for two or more classes"
    try:
        values = np.asarray(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise GlyphlabError(f"{expected}, but this is not a table of numbers.") from error
    if values.ndim != 2 or not 2 <= len(values) == values.shape[1]:
        raise GlyphlabError(f"{expected}, but this has the shape {values.shape}.")
    if (bad := ~((values >= 0) & (values < 2**53) & (values == values.round()))).any():
        raise GlyphlabError(f"{expected}, but this holds {values[bad][0]:g}.")
    if not values.any():
        raise GlyphlabError(f"{expected}, but every count here is 0.")
    return values.astype(np.int64)


def _symmetry_p(counts: np.ndarray) -> float:
    """As R's mcnemar.test, which corrects for continuity when there are two classes."""
    upper = np.triu_indices(len(counts), 1)
    one_way, other_way = counts[upper].astype(float), counts.T[upper]
    gaps = np.abs(one_way - other_way)
    if len(counts) == 2 and gaps.any():
        gaps -= 1
    return chi_square_tail(len(gaps), float(ratio(gaps**2, one_way + other_way).sum()))
