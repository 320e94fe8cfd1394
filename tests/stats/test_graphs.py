import numpy as np

from latentsig.stats.graphs import adjacency, centralities, edges_within, grid_layout


def test_centralities_of_a_square_with_a_tail():
    edges = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [0, 4], [4, 0], [2, 2]])
    graph = adjacency(edges, 5)
    betweenness, closeness = centralities(graph)
    np.testing.assert_allclose(betweenness * 6, [3.5, 1, 0.5, 1, 0])
    np.testing.assert_allclose(4 / closeness, [5, 6, 7, 6, 8])
    assert list(edges_within(graph, np.array([[0, 1, 4], [1, 3, 4]]))) == [2, 0]
    assert len(np.unique(grid_layout(5, edges[:5], 0), axis=0)) == 5
