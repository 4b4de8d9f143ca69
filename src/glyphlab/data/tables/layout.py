"""Which columns of a table are pixels, and what shape they make: by names, then by content."""

import math
import re
from collections import Counter, defaultdict
from typing import NoReturn

import numpy as np

from glyphlab.data.context import LoadContext
from glyphlab.data.names import GROUPS, IDS, LABELS, bare, position, unnamed
from glyphlab.data.tables.table import Table
from glyphlab.errors import GlyphlabError, did_you_mean
from glyphlab.imaging.spec import MOST_SPARE, ImageSpec, row_spec
from glyphlab.wording import counted, listed

_SAMPLE_ROWS = 1000


def chosen_label(
    source: str, names: list[str] | None, width: int, context: LoadContext
) -> int | None:
    """The column that --label-column names."""
    choice = context.options.label_column
    if choice is None or not context.wants_labels:
        return None
    if (found := position(names, choice)) is not None:
        return found
    if context.labels_apart:
        return None
    titled = [i for i in range(width) if not names or not unnamed(names[i])]
    if choice in ("first", "last") and titled:
        return titled[0 if choice == "first" else -1]
    if choice.isdecimal() and 1 <= int(choice) <= width:
        return int(choice) - 1
    if context.borrowed:
        return None
    raise GlyphlabError(
        f"{source} has no column {choice}.{did_you_mean(choice, names or ())} "
        "--label-column takes a column's name or number, first, last or none."
    )


def find_pixels(table: Table, context: LoadContext) -> tuple[list[int], ImageSpec, int | None]:
    """The pixel columns in reading order, their shape, and the label column if one was chosen."""
    names = table.names or []
    label = chosen_label(table.source, table.names, table.width, context)
    group = position(names, context.options.group_column)
    known = {i for i, n in enumerate(names) if unnamed(n) or bare(n) in LABELS + IDS + GROUPS}
    columns = [i for i in range(table.width) if i not in known and i != group]
    series, grid = _series(table, columns) if names else ([], None)
    called_pixels = bool(grid or (series and names[series[0]].casefold().startswith(("pix", "px"))))
    columns = series or columns
    if not called_pixels:
        columns = _without_text_ends(table, columns)
    if label in columns:
        if context.expect and len(columns) / math.prod(context.specs[0].size) in (1, 3):
            label = None  # Every column is needed as a pixel: these images are unlabelled.
        else:
            columns.remove(label)
    labelled = label is not None or any(bare(name) in LABELS for name in names)
    spec = row_spec(len(columns), grid, *context.specs, spare=0 if called_pixels else MOST_SPARE)
    if not spec or grid not in (None, spec):
        _refuse_shape(table, len(columns), context)
    spare = len(columns) - spec.values
    if not (spare or labelled or called_pixels or context.options.size):
        _check_ends_are_pixels(table, columns)
    for left in range(spare, 0, -1):
        labelled = _drop_an_end(table, columns, left, labelled, context)
    return columns, spec, label


def _refuse_shape(table: Table, count: int, context: LoadContext) -> NoReturn:
    found = f"{table.source} has {counted(count, 'column')} of pixels"
    if count < 4:
        raise GlyphlabError(f"{found}. Expected one image a row, and one column for each pixel.")
    problem = "which is not a square number"
    if context.specs:
        problem = f"but {context.specs[0]} images have {context.specs[0].values}"
    side = math.isqrt(count // 3)
    colour = f", which for square colour images is {side}x{side}x3" * (
        side > 1 and count - 3 * side**2 <= MOST_SPARE
    )
    raise GlyphlabError(
        f"{found}, {problem}. Look for missing, empty or extra columns, or give the images' shape "
        f"with --size HxW{colour}."
    )


def _series(table: Table, columns: list[int]) -> tuple[list[int], ImageSpec | None]:
    """The columns named alike but for numbers (`pixel7`, `3x12`), sorted; and their grid."""
    assert table.names
    families: dict[tuple[str, ...], list[tuple[tuple[int, ...], int]]] = defaultdict(list)
    for column in columns:
        parts = re.split(r"([0-9]{1,9})", table.names[column].casefold())
        if len(parts) in (3, 5):
            families[tuple(parts[::2])].append((tuple(map(int, parts[1::2])), column))
    members = max(families.values(), key=len, default=[])
    if len(members) < 4 or len(members) <= len(columns) / 2:
        return [], None
    counts = Counter(numbers for numbers, _ in members)
    if twice := [table.names[column] for numbers, column in members if counts[numbers] > 1]:
        raise GlyphlabError(f"{table.source} has several columns called {twice[0]}. Keep one.")
    if list(counts) == sorted(counts, key=lambda numbers: numbers[::-1]):
        members = [(numbers[::-1], column) for numbers, column in members]  # x0y0, x1y0, ...
    members.sort()
    axes = [sorted(set(axis)) for axis in zip(*(numbers for numbers, _ in members), strict=True)]
    if len(axes) == 2:
        return [column for _, column in members], ImageSpec(*map(len, axes))
    if gaps := [members[i][1] for i in np.flatnonzero(np.diff(axes[0]) > 1)]:
        raise GlyphlabError(
            f"{table.source} lacks pixel columns after {listed(table.names[i] for i in gaps)}. "
            "Expected a column for every pixel."
        )
    return [column for _, column in members], None


def _without_text_ends(table: Table, columns: list[int]) -> list[int]:
    """`columns` less those at either end that hold mostly words, or nothing."""
    ends = sorted({*columns[:8], *columns[-8:]})
    if not ends:
        return []
    values = table.sample(ends, 50)
    words = {c for c, v in zip(ends, values.T, strict=True) if 2 * np.isnan(v).sum() > len(v)}
    numeric = [at for at, column in enumerate(columns) if column not in words]
    return columns[numeric[0] : numeric[-1] + 1] if numeric else []


def _drop_an_end(
    table: Table, columns: list[int], spare: int, labelled: bool, context: LoadContext
) -> bool:
    """Remove the end of `columns` that is an id or the label. Say if the label is now out."""
    for rows in (_SAMPLE_ROWS, math.inf):  # In a sorted file, the first rows may all be of class 0.
        values = table.sample(columns[:3] + columns[:-4:-1], rows)
        if (labelled or spare > 1) and len(np.unique(values[:, 0])) == len(values):
            del columns[0]
            return labelled
        if labelled:
            _refuse_shape(table, len(columns), context)
        first, last = _oddness(values[:, :3]), _oddness(values[:, 3:])
        flat = np.ptp(values[:, 1:]) == 0 or np.ptp(values[:, [0, 1, 2, 4, 5]]) == 0
        if abs(first - last) > (0 if flat else 0.25):
            del columns[0 if first > last else -1]
            return True
    raise GlyphlabError(
        f"{table.source} has {len(columns)} columns of numbers, and neither the first nor the last "
        "stands out as the label. Say which it is with --label-column first or --label-column "
        "last; if all are pixels, give their shape with --size HxW."
    )


def _check_ends_are_pixels(table: Table, columns: list[int]) -> None:
    """A label and one pixel too few also make a square number of columns."""
    values = table.sample(columns[:3] + columns[:-4:-1], _SAMPLE_ROWS)
    for end, three in (("first", values[:, :3]), ("last", values[:, 3:])):
        if len(values) >= 10 and len(np.unique(three[:, 0])) > 1 and _oddness(three) > 0.6:
            raise GlyphlabError(
                f"{table.source} has {len(columns)} columns of numbers, but the {end} looks like a "
                "label, which leaves one pixel too few. Look for a missing or empty column; if all "
                "are pixels, confirm their shape with --size HxW."
            )


def _oddness(values: np.ndarray) -> float:
    """From 0 to 1: how much less the first column resembles the second than the second the third.

    Neighbouring pixels have nearly the same distribution, whatever the images show.
    """
    ordered = np.sort(np.nan_to_num(values), axis=0)
    sums = np.abs(ordered[:, 1:]) + np.abs(ordered[:, :-1])
    gaps = (np.abs(np.diff(ordered)) / np.maximum(sums, 1e-9)).mean(axis=0)
    return max(0.0, float(gaps[0] - gaps[1]))
