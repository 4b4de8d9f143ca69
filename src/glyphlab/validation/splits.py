"""Stratified splits that keep each group on one side.

`y` holds class numbers. `groups` holds group numbers, or is None when each image stands alone.
"""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]  # The rows to train on, and the rows held out.
_MOST_OF_A_CLASS = 0.75


def holdout(y: np.ndarray, groups: np.ndarray | None, share: float, seed: int) -> Split:
    """Hold out about `share` of each class. Nothing is held out if nothing can be."""
    rng = np.random.default_rng(seed)
    turns = _turns(y, groups, rng)
    count = turns.max() + 1
    wanted = min(count, max(1, round(count * share)))
    chosen = ((np.arange(wanted) + rng.random()) * count / max(wanted, 1)).astype(np.int64)
    return _split(np.isin(turns, chosen))


def folds(y: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> list[Split]:
    """`count` folds, or as many as there are groups to hold out."""
    turns = _turns(y, groups, np.random.default_rng(seed))
    return [_split((turns >= 0) & (turns % count == i)) for i in range(min(count, turns.max() + 1))]


def partition(y: np.ndarray, groups: np.ndarray | None, share: float, seed: int) -> Split:
    """The other rows, and `ceil(n * share)` of each class's n groups, as caret takes them."""
    groups, y = _numbered(groups, y)
    classes, queue, _ = _queue(y, groups, np.random.default_rng(seed))
    counts = np.bincount(classes)
    wanted = np.ceil(np.round(counts * share, 9))  # 100 * 0.07 is a little over 7.
    places = np.arange(len(queue)) - np.repeat(counts.cumsum() - counts, counts)
    return _split(np.isin(groups, queue[places < np.repeat(wanted, counts)]))


def _split(held: np.ndarray) -> Split:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _numbered(groups: np.ndarray | None, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both counted from 0, without gaps."""
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    return groups, np.unique(y, return_inverse=True)[1]


def _turns(y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """For each row, its group's place in the queue for being held out; -1 if it never is."""
    groups, y = _numbered(groups, y)
    classes, queue, needed = _queue(y, groups, rng)
    queue = queue[~np.isin(queue, needed)]
    turns = np.full(len(classes), -1)
    turns[queue] = np.arange(len(queue))
    return turns[groups]


def _queue(
    y: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's commonest class; the groups by class and otherwise at random; the needed ones.

    A group is needed if it holds all of some class, or is most of one class and nothing else (as
    blank cells are). Holding it out would measure a model that had hardly met the class.
    """
    k = y.max() + 1
    pairs, sizes = np.unique(groups * k + y, return_counts=True)
    pair_group, pair_class = np.divmod(pairs, k)
    by_size = np.lexsort((-sizes, pair_group))
    classes = pair_class[by_size][np.unique(pair_group, return_index=True)[1]]
    share = sizes / np.bincount(y)[pair_class]
    alone = sizes == np.bincount(groups)[pair_group]
    needed = pair_group[(share == 1) | ((share > _MOST_OF_A_CLASS) & alone)]
    return classes, np.lexsort((rng.random(len(classes)), classes)), needed
