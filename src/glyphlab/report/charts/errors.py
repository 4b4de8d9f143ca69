"""Matrices of mistakes. `most` keeps that many of the most confused classes."""

import numpy as np

from glyphlab.report.charts.kinds import Matrix
from glyphlab.validation.statistics import ConfusionStatistics


def confusion_matrix(found: ConfusionStatistics, most: int | None = None) -> Matrix:
    names, counts = _chosen(found, found.matrix, most)
    texts = {(row, column): str(counts[row, column]) for row, column in _filled(counts)}
    np.fill_diagonal(counts, 0)
    return Matrix(names, counts, "Images", texts)


def error_rates(found: ConfusionStatistics, most: int | None = None) -> Matrix:
    names, rates = _chosen(found, 100 * found.error_rates, most)
    texts = {(row, column): _percentage(rates[row, column]) for row, column in _filled(rates)}
    return Matrix(names, rates, "% of the true class", texts)


def _chosen(
    found: ConfusionStatistics, values: np.ndarray, most: int | None
) -> tuple[list[str], np.ndarray]:
    """The classes of the commonest mistakes, in their own order."""
    shown = list(range(len(found.labels)))
    if most is not None:
        confused = [place for pair in found.most_confused(most**2) for place in pair]
        shown = sorted(list(dict.fromkeys([*confused, *shown]))[:most])
    return [found.labels[place] for place in shown], values[np.ix_(shown, shown)]


def _filled(values: np.ndarray) -> list[list[int]]:
    return np.argwhere(values).tolist()


def _percentage(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.05 else "<.1"
