"""The compiled loops that grow a classification tree on bytes.

Nothing is sorted. A node's rows stay in the order of their classes, and each row is compared with
a block of thresholds at once, which the compiler turns into vector instructions.
"""

import numpy as np

from glyphlab.steps.classifiers.trees.searching import highest, partition
from glyphlab.steps.jit import compiled

_WIDE, _DEEP = 32, 4  # A block has so many features, and so many thresholds for each.
_BLOCK = _WIDE * _DEEP
_FEW_ROWS = 700  # So many whole rows stay in the cache while their subtree is grown.
_LIGHTEST = 1e-12  # Of a node's weight. Squares of less would be subnormal, which is slow.
_ZERO = np.float32(0)


@compiled()
def grow(
    columns: np.ndarray,
    by_row: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    class_count: int,
    limits: tuple[int, int, int, int, int],
    seed: int,
    splits: np.ndarray,
    gains: np.ndarray,
    leaves: np.ndarray,
) -> tuple[int, int]:
    """Grow one tree by Gini impurity, and return its root and how many splits it has.

    `columns` is (d, all rows) bytes, and `by_row` its transpose. `rows` are those to use, in the
    order of their classes `y[rows]`, and are reordered. `limits` is (depth, features tried,
    thresholds tried, smallest leaf, smallest split).

    Each split fills a row of `splits` with its feature, threshold and two children, and adds to
    its feature's `gains`. `leaves[row]` becomes the row's class if its leaf is pure, else a number
    of that leaf from `class_count` up. A child is a split's number, or the complement of a leaf's.
    """
    most_depth, tries, levels, least_leaf, least_split = limits
    n, d = len(rows), len(columns)
    features, spare = np.arange(d).astype(np.uint32), rows.copy()
    values, ranges = np.zeros((n, _WIDE), np.uint8), np.zeros(2 * _WIDE, np.int32)
    shares, ones = np.empty(n, np.float32), np.ones(n, np.float32)
    ends, totals = np.empty(class_count + 1, np.int64), np.empty(class_count, np.float32)
    thresholds, sums = np.zeros(_BLOCK, np.int32), np.zeros(6 * _BLOCK, np.float32)
    state = np.uint64(seed)
    root, split_count, leaf_count = 0, 0, class_count
    waiting = [(0, n, 0, -1, 0)]
    while waiting:
        start, stop, depth, parent, side = waiting.pop()
        size, here = stop - start, rows[start:stop]
        pure = y[here[0]] == y[here[size - 1]]
        best, best_feature, best_threshold, total, before = _ZERO, -1, 0, 0.0, 0.0
        if not pure and depth < most_depth and size >= max(least_split, 2 * least_leaf):
            total, before, classes = _weigh_classes(here, y, weights, shares, ends, totals)
            drawn, varied = 0, False
            while drawn < d and (drawn < tries or not varied):
                width = min(_WIDE, d - drawn, tries - drawn % tries)
                for i in range(drawn, drawn + width):
                    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                    pick = i + ((np.int64(state >> np.uint64(33)) * (d - i)) >> 31)
                    features[pick], features[i] = features[i], features[pick]
                tried = features[drawn : drawn + width]
                _gather(columns, by_row, here, tried, values)
                drawn, varied = drawn + width, _find_ranges(values, size, width, ranges) or varied
                offset = np.float32(np.int64(state >> np.uint64(44)) / 2**20)
                for first in range(0, levels if varied else 0, _DEEP):
                    _spread(ranges, first, levels, offset, thresholds)
                    _score(values, shares, ends, totals, classes, thresholds, width, sums)
                    if least_leaf > 1:
                        _rule_out(values, ones, size, least_leaf, thresholds, width, sums)
                    place = highest(sums, _BLOCK, _BLOCK)
                    if sums[_BLOCK + place] > best:
                        best, best_threshold = sums[_BLOCK + place], thresholds[place]
                        best_feature = tried[place % _WIDE]

        if best_feature < 0:
            node = ~(int(np.int64(y[here[0]])) if pure else leaf_count)
            leaf_count += not pure
            for i in range(size):
                leaves[here[i]] = ~node
        else:
            node = split_count
            split_count += 1
            column = columns[best_feature] if size > _FEW_ROWS else by_row[:, best_feature]
            low, middle = partition(column, best_threshold, here, spare)
            splits[node, 0], splits[node, 1] = best_feature, middle
            gains[best_feature] += max(0.0, float(best) - before) * total
            waiting.append((start + low, stop, depth + 1, node, 3))
            waiting.append((start, start + low, depth + 1, node, 2))
        if parent < 0:
            root = node
        else:
            splits[parent, side] = node
    return root, split_count


@compiled(error_model="numpy")
def _weigh_classes(
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    ends: np.ndarray,
    totals: np.ndarray,
) -> tuple[float, float, int]:
    """A node's weight, purity and number of classes.

    Fills in each row's share of the weight, and where each class ends and what share it has.
    """
    total = 0.0
    for i in range(len(rows)):
        total += weights[rows[i]]
    classes, purity, share, ends[0] = 0, 0.0, _ZERO, 0
    for i in range(len(rows)):
        shares[i] = max(weights[rows[i]] / total, _LIGHTEST)
        share += shares[i]
        if i + 1 == len(rows) or y[rows[i + 1]] != y[rows[i]]:
            totals[classes], ends[classes + 1] = share, i + 1
            classes, purity, share = classes + 1, purity + share * share, _ZERO
    return total, purity, classes


@compiled()
def _gather(
    columns: np.ndarray,
    by_row: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
) -> None:
    """Copy the `features` of `rows` to `values`."""
    if len(rows) <= _FEW_ROWS:
        for i in range(len(rows)):
            row = rows[i]
            for j in range(len(features)):
                values[i, j] = by_row[row, features[j]]
        return
    for start in range(0, len(rows), _FEW_ROWS):
        for j in range(len(features)):
            feature = features[j]
            for i in range(np.uint64(start), np.uint64(min(start + _FEW_ROWS, len(rows)))):
                values[i, j] = columns[feature, rows[i]]


@compiled()
def _find_ranges(values: np.ndarray, size: int, width: int, ranges: np.ndarray) -> bool:
    """Fill `ranges` with the features' lowest values, then their highest. True if any differ."""
    for j in range(_WIDE):
        ranges[j], ranges[_WIDE + j] = 255, 0
    for i in range(size):
        for j in range(_padded(width)):
            value = np.int32(values[i, j])
            ranges[j], ranges[_WIDE + j] = min(ranges[j], value), max(ranges[_WIDE + j], value)
    varied = False
    for j in range(_WIDE):
        ranges[j] = ranges[j] if j < width else 255  # No byte passes that threshold.
        varied |= ranges[_WIDE + j] > ranges[j]
    return varied


@compiled()
def _padded(width: int) -> int:
    """Whole vectors of eight need no slow loop for the rest."""
    return (width + 7) // 8 * 8


@compiled(error_model="numpy")
def _spread(
    ranges: np.ndarray, first: int, levels: int, offset: float, thresholds: np.ndarray
) -> None:
    """The thresholds from `first` on, of `levels` at even steps over each range."""
    for t in range(_DEEP):
        share = np.float32(min((min(first + t, levels - 1) + offset) / levels, 0.999))
        for j in range(len(ranges) // 2):
            span = np.float32(np.int32(max(ranges[_WIDE + j] - ranges[j], 0)))
            thresholds[t * _WIDE + j] = ranges[j] + np.int32(span * share)


@compiled()
def _add_above(
    values: np.ndarray,
    shares: np.ndarray,
    start: int,
    stop: int,
    thresholds: np.ndarray,
    width: int,
    sums: np.ndarray,
) -> None:
    """To the first block of `sums`, add the shares of the rows above each threshold."""
    for i in range(np.uint64(start), np.uint64(stop)):
        share = shares[i]
        for j in range(_padded(width)):
            value = np.int32(values[i, j])
            for t in range(_DEEP):
                sums[t * _WIDE + j] += share if value > thresholds[t * _WIDE + j] else _ZERO


@compiled(error_model="numpy")
def _score(
    values: np.ndarray,
    shares: np.ndarray,
    ends: np.ndarray,
    totals: np.ndarray,
    classes: int,
    thresholds: np.ndarray,
    width: int,
    sums: np.ndarray,
) -> None:
    """The second block of `sums` becomes the purity after each split; 0 where none is made."""
    for i in range(5 * _BLOCK):
        sums[i] = 0
    for c in range(classes):
        _add_above(values, shares, ends[c], ends[c + 1], thresholds, width, sums)
        total = totals[c]
        for i in range(_BLOCK):
            right, sums[i] = sums[i], 0
            left = total - right
            sums[_BLOCK + i] += left
            sums[2 * _BLOCK + i] += left * left
            sums[3 * _BLOCK + i] += right
            sums[4 * _BLOCK + i] += right * right
    for i in range(_BLOCK):
        left, right = sums[_BLOCK + i], sums[3 * _BLOCK + i]
        purity = sums[2 * _BLOCK + i] / max(left, np.float32(_LIGHTEST))
        purity += sums[4 * _BLOCK + i] / max(right, np.float32(_LIGHTEST))
        sums[_BLOCK + i] = purity if right > 0 else _ZERO


@compiled()
def _rule_out(
    values: np.ndarray,
    ones: np.ndarray,
    size: int,
    least: int,
    thresholds: np.ndarray,
    width: int,
    sums: np.ndarray,
) -> None:
    """Set the purity to 0 where a side would have fewer than `least` rows."""
    _add_above(values, ones, 0, size, thresholds, width, sums)
    fewest, most = np.float32(least), np.float32(size - least)
    for i in range(_BLOCK):
        sums[_BLOCK + i] *= np.float32((sums[i] >= fewest) & (sums[i] <= most))
