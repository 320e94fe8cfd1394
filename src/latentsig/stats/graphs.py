"""Undirected graphs as sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from latentsig.core.arrays import Array, blocks
from latentsig.kernels.paths import add_centralities

_BLOCK_EDGES = 1 << 28
_GRID_COLUMNS = 9
_CELLS_A_NODE = 1.3
_ROW_HEIGHT = 0.6
# Above 1, so that one long edge costs more than two short ones.
_LENGTH_POWER = 1.5


def adjacency(pairs: Array, nodes: int) -> csr_array:
    """Symmetric, of zeros and ones, without loops."""
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    starts = pairs.ravel()
    ends = pairs[:, ::-1].ravel()
    graph = csr_array((np.ones(len(starts)), (starts, ends)), (nodes, nodes))
    graph.data[:] = 1
    return graph


def centralities(graph: csr_array) -> tuple[Array, Array]:
    """Each node's betweenness and closeness, both between 0 and 1.

    Betweenness is the mean share of the shortest paths between two other nodes that pass it (Freeman 1977).
    Closeness is r^2 / ((n - 1) x the summed distance to the r nodes that it reaches) (Wasserman and Faust 1994).
    """
    n = graph.shape[0]
    through = np.zeros(n)
    closeness = np.zeros(n)
    bounds = graph.indptr.astype(np.int64)
    neighbours = graph.indices.astype(np.uint32)
    for part in blocks(n, graph.nnz, _BLOCK_EDGES):
        add_centralities(bounds, neighbours, np.arange(part.start, part.stop), through, closeness)
    return through / max(1, (n - 1) * (n - 2)), closeness


def edges_within(graph: csr_array, sets: Array) -> Array:
    """The number of edges among each row's nodes."""
    starts = np.arange(len(sets) + 1) * sets.shape[1]
    member = csr_array((np.ones(sets.size), sets.ravel(), starts), (len(sets), graph.shape[0]))
    return ((member @ graph) * member).sum(axis=1) / 2


def edges_at_degrees(graph: csr_array, sets: Array, like: Array) -> Array:
    """The number of edges among each row's nodes, had they the degrees of the nodes in `like`. Hubs have no equals to
    be matched with.

    Expected edges go as the sum of products of degrees over pairs (Chung and Lu 2002). Each row's departure from its
    own expectation is carried over on the scale of a Poisson count.
    """
    degrees = np.diff(graph.indptr).astype(np.float64)[np.vstack([like, sets])]
    products = np.maximum(degrees.sum(axis=1) ** 2 - (degrees**2).sum(axis=1), 1)
    wanted = products[0]
    own = products[1:]
    edges = edges_within(graph, sets)
    rate = edges.sum() / own.sum()
    moved = rate * wanted + (edges - rate * own) * np.sqrt(wanted / own)
    return np.clip(moved.round(), 0, len(like) * (len(like) - 1) / 2)


def grid_layout(nodes: int, edges: Array, seed: int) -> Array:
    """Places on a staggered grid, one node a cell so that labels cannot overlap, swapped until edges are short."""
    columns = min(_GRID_COLUMNS, int(np.ceil(np.sqrt(_CELLS_A_NODE * nodes))))
    rows = int(np.ceil(_CELLS_A_NODE * nodes / columns))
    y, x = np.divmod(np.arange(columns * rows), columns)
    cells = np.column_stack([x + y % 2 / 2, _ROW_HEIGHT * y])
    lengths = np.linalg.norm(cells[:, None] - cells, axis=2) ** _LENGTH_POWER
    joined = np.zeros(lengths.shape)
    joined[tuple(edges.T)] = 1
    joined[tuple(edges.T[::-1])] = 1
    random = np.random.default_rng(seed)
    cell_of = random.permutation(len(cells))
    cooling = np.geomspace(3, 0.05, 40 * len(cells))
    frozen = np.zeros(5 * len(cells))
    for heat in np.append(cooling, frozen):
        node = random.integers(nodes)
        apart = lengths[cell_of][:, cell_of]
        # The change in total length if `node` traded cells with each other node, or with an empty cell.
        traded = apart @ joined[node] + joined @ apart[node]
        present = (joined * apart).sum(axis=1)
        change = traded - present + 2 * joined[node] * apart[node]
        other = np.argmin(change - heat * random.gumbel(size=len(cells)))
        cell_of[[node, other]] = cell_of[[other, node]]
    return cells[cell_of[:nodes]]
