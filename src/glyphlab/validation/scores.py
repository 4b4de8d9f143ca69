"""Accuracy, its interval and the test of a difference, allowing for groups of related images."""

from dataclasses import dataclass

import numpy as np

from glyphlab.formatting import interval, percent
from glyphlab.validation.distributions import t_quantile
from glyphlab.validation.statistics import exact_interval

_DRAWS = 20_000


@dataclass(frozen=True)
class Score:
    """How well a model did on images that it had not seen.

    Attributes
    ----------
    accuracy_interval : the 95% interval
    groups : how many independent groups the images form
    """

    accuracy: float
    accuracy_interval: tuple[float, float]
    log_loss: float
    images: int
    errors: int
    groups: int

    @property
    def grouped(self) -> bool:
        """Whether enough of the images are related to be worth a remark."""
        return self.groups < 0.99 * self.images

    def describe(self) -> str:
        grouped = f" in {self.groups:,} groups" if self.groups < self.images else ""
        return (
            f"{percent(self.accuracy)}  (95% interval {interval(self.accuracy_interval)}; "
            f"{self.errors:,} wrong of {self.images:,} images{grouped})"
        )


def score(probabilities: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> Score:
    """Score (n, classes) probabilities. `truth` is the right column, or -1 if there is none."""
    right = probabilities.argmax(axis=1) == truth
    given = np.where(truth >= 0, probabilities[np.arange(len(truth)), truth], 0)
    return Score(
        accuracy=float(right.mean()),
        accuracy_interval=accuracy_interval(right, groups),
        log_loss=float(-np.log(np.maximum(given, 1e-15, dtype=float)).mean()),
        images=len(truth),
        errors=int((~right).sum()),
        groups=len(np.unique(groups)),
    )


def accuracy_interval(right: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval, on as many images as the groups are worth.

    This is Korn and Graubard's method for clustered samples. It is what resampling whole groups
    approximates, and unlike that it stays wide when there are few errors or none.
    """
    n = _effective_size(right, np.unique(groups, return_inverse=True)[1])
    return exact_interval(right.mean() * n, n)


def _effective_size(right: np.ndarray, groups: np.ndarray) -> float:
    sizes = np.bincount(groups)
    n, count, p = len(right), len(sizes), right.mean()
    if count in (1, n) or p in (0, 1):
        return n**2 / float(sizes @ sizes)  # Nothing shows that a group is worth more than one.
    surprises = np.bincount(groups, right - p)
    variance = count / (count - 1) * (surprises @ surprises) / n**2
    size = min(n, p * (1 - p) / variance) if variance else n
    few_groups = (t_quantile(n - 1, 0.975) / t_quantile(count - 1, 0.975)) ** 2
    return max(1.0, size * few_groups)


def paired_p_value(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> float:
    """The two-sided p-value for "both are equally accurate", from whether each answer was right.

    If they are, each group's lead is as likely to be the other model's, so signs are drawn for
    whole groups. With one image a group, this is the exact McNemar test.
    """
    leads = np.bincount(groups, first.astype(int) - second).astype(int)
    sizes, counts = np.unique(abs(leads), return_counts=True)
    kept = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(counts)))
    as_large = abs((2 * kept - counts) @ sizes) >= abs(leads.sum())
    return float((as_large.sum() + 1) / (_DRAWS + 1))
