"""The compiled loops that add one tree to a boosted model, by Newton's method on the log loss.

A row's gradient and curvature are rounded and packed into one integer. So a histogram takes one
addition for both, and one child's histogram is exactly its parent's less the other's.
"""

import numpy as np

from glyphlab.steps.classifiers.trees.searching import highest, partition
from glyphlab.steps.jit import compiled

MOST_STEP = 4.0  # Rare classes would otherwise make the first steps overshoot.
_LEAST_CURVATURE = 1e-3
_UNITS = 2.0**29  # In all rows' gradients. Their curvatures, at most twice that, fit 31 bits.
_TILE = 512


@compiled(fastmath=True, error_model="numpy")
def draw(
    p: np.ndarray,
    y: np.ndarray,
    own: int,
    weights: np.ndarray,
    damping: float,
    sample: float,
    offset: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """All rows' gradients and curvatures for the class `own`; those drawn, packed; and the unit.

    A row's chance follows its gradient, so that at most about `sample` are drawn, and it then
    counts for all that it stands for. Rows that are well fitted are thus mostly passed over.
    """
    n, total = len(p), 1e-30
    gradients, curvatures = np.empty(n, np.float32), np.empty(n, np.float32)
    for i in range(n):
        gradients[i] = (p[i] - np.float32(y[i] == own)) * weights[i]
        curvatures[i] = np.float32(damping) * p[i] * (np.float32(1) - p[i]) * weights[i]
        total += abs(gradients[i])
    # Systematic sampling: a row is drawn when the running sum of chances passes a whole number.
    rows, count = np.empty(n, np.uint32), np.uint64(0)
    running, sure = np.int64(offset * 2**24), total / sample
    for i in range(n):
        running += np.int64(min(abs(gradients[i]) / sure, 1.0) * 2**24)
        rows[count] = i
        count, running = count + np.uint64(running >> 24), running & (2**24 - 1)
    packed, total = np.empty(count, np.int64), 1e-30
    for row in rows[:count]:
        total += max(abs(gradients[row]), sure)
    for i, row in enumerate(rows[:count]):
        scale = max(1.0, sure / abs(gradients[row])) * _UNITS / total
        packed[i] = np.int64(gradients[row] * scale) * 2**32 + np.int64(curvatures[row] * scale)
    return gradients, curvatures, rows[:count], packed, total / _UNITS


@compiled(error_model="numpy")
def grow(
    columns: np.ndarray,
    features: np.ndarray,
    drawn: np.ndarray,
    packed: np.ndarray,
    unit: float,
    limits: tuple[int, int, int, int],
    l2: float,
    allowed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a tree on the `drawn` rows, always splitting the leaf that gains most.

    `limits` is (leaves, depth, smallest leaf, bins). Unless `allowed` is empty, each search for a
    split tries only the bins in its next row, one for each of `features`.

    Returns each split's (leaf, feature, bin) and gain. Split s moves the rows of that leaf that
    lie above that bin to the new leaf s + 1.
    """
    most_leaves, most_depth, least_leaf, bins = limits
    n, width = len(drawn), len(features)
    most_leaves = min(most_leaves, 1 + 2 * n // least_leaf)
    values = np.empty((n, width), np.uint8)
    for start in range(0, n, _TILE):
        for j in range(width):
            feature = features[j]
            for i in range(np.uint64(start), np.uint64(min(start + _TILE, n))):
                values[i, j] = columns[feature, drawn[i]]

    rows, spare = np.arange(n).astype(np.uint32), np.empty(n, np.uint32)
    histograms = np.empty((most_leaves, bins * width), np.int64)
    starts, sizes, depths, slots, cells = np.zeros((5, most_leaves), np.int64)
    best, gains = np.zeros(most_leaves, np.float32), np.empty(bins * width, np.float32)
    splits, split_gains = np.empty((most_leaves, 3), np.int64), np.empty(most_leaves)
    sizes[0], leaf, new = n, 0, 0
    _count(values, packed, rows, histograms[0])
    while new + 1 < most_leaves:
        for side in range(1 + (new > 0)):
            one = new if side else leaf
            best[one] = 0
            if depths[one] < most_depth and sizes[one] >= 2 * least_leaf:
                share = (least_leaf - 0.5) / sizes[one]
                _score(histograms[slots[one]], width, unit, l2, share, gains)
                for j in range(width if len(allowed) else 0):
                    for b in range(bins):
                        gains[b * width + j] *= b == allowed[(2 * new + side) % len(allowed), j]
                cells[one] = highest(gains, 0, len(gains))
                best[one] = gains[cells[one]]
        leaf = highest(best, 0, new + 1)
        if best[leaf] <= 0:
            break
        last_bin, j = divmod(cells[leaf], width)
        splits[new, 0], splits[new, 1], splits[new, 2] = leaf, features[j], last_bin
        split_gains[new] = best[leaf]
        new += 1

        here = rows[starts[leaf] : starts[leaf] + sizes[leaf]]
        low = partition(values[:, j], last_bin, here, spare)[0]
        starts[new], sizes[new], sizes[leaf] = starts[leaf] + low, len(here) - low, low
        depths[leaf] = depths[new] = depths[leaf] + 1
        small, large = (leaf, new) if 2 * low < len(here) else (new, leaf)
        slots[large], slots[small] = slots[leaf], new
        _count(values, packed, rows[starts[small] : starts[small] + sizes[small]], histograms[new])
        whole, part = histograms[slots[large]], histograms[new]
        for i in range(len(whole)):
            whole[i] -= part[i]
    return splits[:new], split_gains[:new]


@compiled()
def _count(values: np.ndarray, packed: np.ndarray, rows: np.ndarray, histogram: np.ndarray) -> None:
    """Fill the flat (bins, features) `histogram` with the sums of the rows up to each bin."""
    width = np.uint64(values.shape[1])
    for i in range(len(histogram)):
        histogram[i] = 0
    for i in range(len(rows)):
        row, both = rows[i], packed[rows[i]]
        for j in range(width):
            histogram[values[row, j] * width + j] += both
    for start in range(0, len(histogram) - values.shape[1], values.shape[1]):
        before, after = histogram[start:], histogram[start + values.shape[1] :]
        for j in range(width):
            after[j] += before[j]


@compiled(error_model="numpy")
def _score(
    histogram: np.ndarray, width: int, unit: float, l2: float, share: float, gains: np.ndarray
) -> None:
    """Each split's gain; 0 where a side would have less than `share` of the curvature."""
    whole, scale, penalty = histogram[len(histogram) - width], np.float32(unit), np.float32(l2)
    least = np.int32(min(max(share * np.int32(whole), _LEAST_CURVATURE / unit, 1), 2**31 - 1))
    before = _gain(whole, scale, penalty)
    for i in range(len(histogram)):
        left, right = histogram[i], whole - histogram[i]
        gain = _gain(left, scale, penalty) + _gain(right, scale, penalty) - before
        good = (min(np.int32(left), np.int32(right)) >= least) & (gain > 0)
        gains[i] = gain if good else np.float32(0)


@compiled(error_model="numpy", inline="always")
def _gain(both: int, unit: float, l2: float) -> np.float32:
    """Twice the fall in loss from a leaf's best step."""
    gradient = abs(np.float32(np.int32(both >> 32)) * unit)
    curvature = np.float32(np.int32(both)) * unit + l2
    step = min(gradient / curvature, np.float32(MOST_STEP))
    return step * (gradient + gradient - curvature * step)


@compiled(error_model="numpy")
def take_step(
    columns: np.ndarray,
    splits: np.ndarray,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    l2: float,
    rate: float,
    scores: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Add the tree to `scores`, with leaf values from all rows. Returns those, and its children."""
    leaves, count = np.zeros(len(scores), np.uint32), len(splits)
    children, places = np.empty(2 * count + 1, np.int32), np.full(count + 1, 2 * count)
    for s in range(count):
        leaf, column, last_bin = np.uint32(splits[s, 0]), columns[splits[s, 1]], splits[s, 2]
        for i in range(len(leaves)):
            moves = (leaves[i] == leaf) & (column[i] > np.uint8(last_bin))
            leaves[i] = max(leaves[i], np.uint32(s + 1) if moves else np.uint32(0))
        children[places[leaf]], children[2 * s], children[2 * s + 1] = s, ~splits[s, 0], ~(s + 1)
        places[leaf], places[s + 1] = 2 * s, 2 * s + 1
    sums, values = np.zeros((count + 1, 2)), np.empty(count + 1, np.float32)
    for i in range(len(leaves)):
        sums[leaves[i], 0] += gradients[i]
        sums[leaves[i], 1] += curvatures[i]
    for s in range(count + 1):
        values[s] = rate * min(max(-sums[s, 0] / (sums[s, 1] + l2 + 1e-15), -MOST_STEP), MOST_STEP)
    for i in range(len(leaves)):
        scores[i] += values[leaves[i]]
    return values, children[:-1]
