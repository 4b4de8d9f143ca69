"""Dividing images that are known to be related into their sets, by the graph of neighbours."""

import numpy as np
from scipy.sparse import coo_array

from glyphlab.data.analysis.duplicates import leaves, linked
from glyphlab.data.analysis.evidence import places_in_class
from glyphlab.data.analysis.neighbours import COUNT, find_neighbours

_STRETCH = 512  # Images in order that are searched together.
_POOL = 3000  # Images in no order that are searched together.
_CUT = 0.03  # A run ends where the links across weigh less than this share of the usual.
_PULL = 0.02  # Clusters merge if this share of the smaller's weight links them, beyond chance.


def find_runs(small: np.ndarray, y: np.ndarray, reach: int) -> np.ndarray:
    """(n,) group numbers for thumbnails whose relatives lie within `reach` places in their class.

    A run that takes in the next one does no harm to a score, so only clear breaks are cut.
    """
    order = np.argsort(y, kind="stable")
    places = places_in_class(y)[order]
    graph, _ = _graph(small[order], np.cumsum(places % _STRETCH == 0))
    near = (graph.row < graph.col) & (graph.col <= graph.row + reach)
    begun, ended = (np.bincount(e[near] + 1, graph.data[near], len(y) + 1) for e in graph.coords)
    across = np.cumsum(begun - ended)[:-1]
    starts = (places == 0) | ((across < _CUT * across.mean()) & (places % _STRETCH > 0))
    return np.cumsum(starts)[np.argsort(order)]


def find_clusters(small: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(n,) group numbers for thumbnails in no order, by greedy merges that raise the modularity."""
    pools, rng = np.empty_like(y), np.random.default_rng(0)
    for label in np.unique(y):
        for leaf in leaves(small, np.flatnonzero(y == label), rng, _POOL):
            pools[leaf] = leaf[0]
    graph, degrees = _graph(small, pools)
    groups, shares = np.arange(len(y)), degrees / np.bincount(pools, degrees + 1e-9)[pools]
    while True:
        weights, reached = np.bincount(groups, degrees), np.bincount(groups, shares)
        between = coo_array((graph.data, groups[np.array(graph.coords)]), (len(weights),) * 2)
        between.sum_duplicates()
        a, b, links = (v[between.row < between.col] for v in (*between.coords, between.data))
        pull = (links - weights[a] * reached[b]) / np.minimum(weights[a], weights[b])
        best = np.full(len(weights), _PULL)
        np.maximum.at(best, np.append(a, b), np.tile(pull, 2))
        merged = (pull >= best[a]) & (pull >= best[b])
        if not merged.any():
            return groups
        groups = linked(a[merged], b[merged], len(weights))[groups]


def _graph(small: np.ndarray, pools: np.ndarray) -> tuple[coo_array, np.ndarray]:
    """Weighted links between mutual neighbours in a pool, and each image's weight of neighbours."""
    found = find_neighbours(small, pools, np.arange(len(small)))
    distances = np.maximum(found.distances, 1e-3)
    weights = (np.nan_to_num(distances[:, :1], posinf=0) / distances) ** 3
    ends = np.repeat(found.rows, COUNT), found.nearest.ravel()
    graph = coo_array((weights.ravel(), ends), (len(small),) * 2).tocsr()
    return graph.multiply(graph.T).sqrt().tocoo(), weights.sum(axis=1)
