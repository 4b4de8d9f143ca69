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


def _split(held: np.ndarray) -> Split:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _turns(y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """For each row, its group's place in a queue that is ordered by class and otherwise random.

    A group gets -1 if it holds all of some class, or is most of one class and nothing else (as
    blank cells are). Holding it out would measure a model that had hardly met the class.
    """
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    y = np.unique(y, return_inverse=True)[1]
    k = y.max() + 1
    pairs, sizes = np.unique(groups * k + y, return_counts=True)
    pair_group, pair_class = np.divmod(pairs, k)
    by_size = np.lexsort((-sizes, pair_group))
    commonest_class = pair_class[by_size][np.unique(pair_group, return_index=True)[1]]
    queue = np.lexsort((rng.random(len(commonest_class)), commonest_class))
    share = sizes / np.bincount(y)[pair_class]
    needed = (share == 1) | (
        (share > _MOST_OF_A_CLASS) & (sizes == np.bincount(groups)[pair_group])
    )
    queue = queue[~np.isin(queue, pair_group[needed])]
    turns = np.full(len(commonest_class), -1)
    turns[queue] = np.arange(len(queue))
    return turns[groups]
