"""Undirected graphs as sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from latentsig.core.arrays import Array, blocks
from latentsig.kernels.paths import add_centralities

_GRID_COLUMNS = 9


def adjacency(pairs: Array, nodes: int) -> csr_array:
    """Symmetric, of zeros and ones, without loops."""
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    graph = csr_array((np.ones(2 * len(pairs)), (pairs.ravel(), pairs[:, ::-1].ravel())), (nodes, nodes))
    graph.data[:] = 1
    return graph


def centralities(graph: csr_array) -> tuple[Array, Array]:
    """Each node's betweenness and closeness, both between 0 and 1."""
    n = graph.shape[0]
    through, closeness = np.zeros(n), np.zeros(n)
    bounds, neighbours = graph.indptr.astype(np.int64), graph.indices.astype(np.uint32)
    for part in blocks(n, graph.nnz, 1 << 28):
        add_centralities(bounds, neighbours, np.arange(part.start, part.stop), through, closeness)
    return through / max(1, (n - 1) * (n - 2)), closeness


def edges_within(graph: csr_array, sets: Array) -> Array:
    """The number of edges among each row's nodes."""
    starts = np.arange(len(sets) + 1) * sets.shape[1]
    member = csr_array((np.ones(sets.size), sets.ravel(), starts), (len(sets), graph.shape[0]))
    return ((member @ graph) * member).sum(axis=1) / 2


def grid_layout(nodes: int, edges: Array, seed: int) -> Array:
    """Places on a staggered grid, one node a cell so that labels cannot overlap, swapped until edges are short."""
    columns = min(_GRID_COLUMNS, int(np.ceil(np.sqrt(1.3 * nodes))))
    y, x = np.divmod(np.arange(columns * int(np.ceil(1.3 * nodes / columns))), columns)
    cells = np.column_stack([x + y % 2 / 2, 0.6 * y])
    lengths = np.linalg.norm(cells[:, None] - cells, axis=2) ** 1.5
    joined = np.zeros(lengths.shape)
    joined[tuple(edges.T)] = joined[tuple(edges.T[::-1])] = 1
    random = np.random.default_rng(seed)
    at = random.permutation(len(cells))
    for heat in np.append(np.geomspace(3, 0.05, 40 * len(cells)), np.zeros(5 * len(cells))):
        node, apart = random.integers(nodes), lengths[at]
        here = apart[:, at]
        # The change in total length if `node` traded cells with each other node, or with an empty cell.
        change = here @ joined[node] + joined @ here[node] - (joined * here).sum(axis=1) + 2 * joined[node] * here[node]
        other = np.argmin(change - heat * random.gumbel(size=len(cells)))
        at[[node, other]] = at[[other, node]]
    return cells[at[:nodes]]
