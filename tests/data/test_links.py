import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from glyphlab.data.analysis.duplicates import linked


@pytest.mark.parametrize("links", [0, 1, 300, 600, 3000])
def test_connected_sets_are_scipys(links):
    first, second = np.random.default_rng(links).integers(1000, size=(2, links))
    graph = coo_array((np.ones(links), (first, second)), shape=(1000, 1000))
    expected = connected_components(graph, directed=False)[1]
    np.testing.assert_array_equal(linked(first, second, 1000), expected)


def test_a_long_path_is_one_set():
    for path in (np.arange(100_000), np.random.default_rng(0).permutation(100_000)):
        assert not linked(path[1:], path[:-1], len(path)).any()
