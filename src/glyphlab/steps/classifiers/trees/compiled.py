"""The compiled loops of tree growing. Features are bytes, so finding a split needs no sorting."""

import numpy as np

from glyphlab.steps.jit import compiled

_FEW_ROWS = 700  # So many whole rows stay in the cache while their subtree is grown.
_FEW_VALUES = 24  # So many values are sorted faster than all 256 are scanned.


@compiled()
def to_bins(column: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with how many of the 256 rising `edges` lie below each value."""
    for i in range(len(column)):
        place = 0
        for width in (128, 64, 32, 16, 8, 4, 2, 1):  # No branch, unlike numpy.searchsorted.
            place += width * (column[i] > edges[place + width - 1])
        out[i] = place


@compiled(fastmath=True, error_model="numpy")
def grow(
    columns: np.ndarray,
    by_row: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    class_count: int,
    limits: tuple[int, int, int, int],
    seed: int,
    splits: np.ndarray,
    gains: np.ndarray,
    leaves: np.ndarray,
) -> tuple[int, int]:
    """Grow one tree by Gini impurity, and return its root and how many splits it has.

    `columns` is (d, all rows) bytes, and `by_row` its transpose.

    `rows`, `y` and `weights` describe the rows to use, and are
    reordered. `limits` is (depth, features tried, smallest leaf, smallest split). Each split fills
    a row of `splits` with its feature, threshold and two children, and adds to its feature's
    `gains`. `leaves[row]` becomes the row's class if its leaf is pure, else a number of that leaf
    from `class_count` up. A child is a split's number, or the complement of a leaf's.
    """
    most_depth, tries, least_leaf, least_split = limits
    n, d = len(rows), len(columns)
    features = np.arange(d).astype(np.uint32)
    totals, right = np.empty(class_count), np.empty(class_count)
    values, links = np.empty(n, np.uint8), np.empty(n, np.int32)
    heads, present = np.full(256, -1, np.int32), np.empty(257, np.uint8)
    found = present.copy()
    spare_rows, spare_y, spare_weights = rows.copy(), y.copy(), weights.copy()
    state = np.uint64(seed)
    root, split_count, leaf_count = 0, 0, class_count
    waiting = [(0, n, 0, -1, 0)]
    while waiting:
        start, stop, depth, parent, side = waiting.pop()
        size = stop - start
        here, classes, counts = rows[start:stop], y[start:stop], weights[start:stop]
        totals[:] = 0
        pure = True
        for i in range(size):
            totals[classes[i]] += counts[i]
            pure &= classes[i] == classes[0]
        total = squares = 0.0
        for c in range(class_count):
            total += totals[c]
            squares += totals[c] * totals[c]

        best, best_feature, best_threshold = -1.0, -1, 0
        splittable = not pure and depth < most_depth and size >= max(least_split, 2 * least_leaf)
        varied = False
        for drawn in range(d if splittable else 0):
            if drawn >= tries and varied:
                break
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            pick = drawn + ((np.int64(state >> np.uint64(33)) * (d - drawn)) >> 31)
            feature = features[pick]
            features[pick], features[drawn] = features[drawn], feature
            lowest, highest = np.uint8(255), np.uint8(0)
            if size > _FEW_ROWS:
                for i in range(size):
                    values[i] = columns[feature, here[i]]
            else:
                for i in range(size):
                    values[i] = by_row[here[i], feature]
            for i in range(size):
                lowest, highest = min(lowest, values[i]), max(highest, values[i])
            if lowest == highest:
                continue
            varied = True

            # Chain the rows by value. Those at the lowest, often the background, never move.
            distinct = 0
            for i in range(size):
                links[i], heads[values[i]] = heads[values[i]], i
            if size > _FEW_VALUES:
                for value in range(highest, lowest, -1):
                    present[distinct] = value
                    distinct += heads[value] >= 0
            else:
                for i in range(size):
                    found[distinct] = values[i]
                    distinct += (links[i] < 0) & (values[i] > lowest)
                for i in range(distinct):  # Sorting by rank has no branch to mispredict.
                    rank = 0
                    for j in range(distinct):
                        rank += found[j] > found[i]
                    present[rank] = found[i]
            present[distinct], heads[lowest] = lowest, -1

            right[:] = 0
            moved, right_total, right_squares, shared = 0, 0.0, 0.0, 0.0
            for step in range(distinct):
                i, heads[present[step]] = heads[present[step]], -1
                while i >= 0:
                    c, weight = classes[i], counts[i]
                    right_squares += weight * (2 * right[c] + weight)
                    shared += weight * totals[c]
                    right[c] += weight
                    right_total += weight
                    moved += 1
                    i = links[i]
                left_squares = squares - 2 * shared + right_squares
                left_total = max(total - right_total, 1e-6 * total)
                purity = right_squares / right_total + left_squares / left_total
                if purity > best and min(moved, size - moved) >= least_leaf:
                    best, best_feature = purity, feature
                    best_threshold = (np.int64(present[step]) + present[step + 1]) // 2

        if best_feature < 0:
            node = ~(int(np.int64(classes[0])) if pure else leaf_count)
            leaf_count += not pure
            for i in range(size):
                leaves[here[i]] = ~node
        else:
            node = split_count
            split_count += 1
            splits[node, 0], splits[node, 1] = best_feature, best_threshold
            gains[best_feature] += best - squares / total
            # A stable partition: rows stay in rising order, which suits the cache.
            low = high = 0
            for i in range(size):
                row, c, weight = here[i], classes[i], counts[i]
                here[low], classes[low], counts[low] = row, c, weight
                spare_rows[high], spare_y[high], spare_weights[high] = row, c, weight
                value = (
                    columns[best_feature, row] if size > _FEW_ROWS else by_row[row, best_feature]
                )
                above = value > best_threshold
                low, high = low + 1 - above, high + above
            for i in range(high):
                here[low + i], classes[low + i] = spare_rows[i], spare_y[i]
                counts[low + i] = spare_weights[i]
            waiting.append((start + low, stop, depth + 1, node, 3))
            waiting.append((start, start + low, depth + 1, node, 2))
        if parent < 0:
            root = node
        else:
            splits[parent, side] = node
    return root, split_count
