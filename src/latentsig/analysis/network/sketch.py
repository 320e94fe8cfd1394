"""The part of a network that is worth drawing."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from latentsig.core.arrays import Array, largest
from latentsig.stats.graphs import grid_layout

_DRAWN_GENES = 50
_DRAWN_PARTNERS = 15
_EDGES_A_NODE = 3
# Among partners that link equally many genes, this favours the one with the fewest other edges.
_SPECIFICITY_BONUS = 0.1
# A gene counts for less each time it gets a partner, so that one dense module does not take them all.
_DISCOUNT = 3


def _with_partners(graph: csr_array, genes: Array, degree: Array) -> Array:
    """The genes, followed by the partners that link most of them."""
    partners = graph[genes]
    shown = genes
    need = np.ones(len(genes))
    for _ in range(_DRAWN_PARTNERS):
        worth = (need @ partners) * (1 + _SPECIFICITY_BONUS / (1 + degree))
        worth[shown] = 0
        if worth.any():
            best = worth.argmax()
            shown = np.append(shown, best)
            need /= 1 + _DISCOUNT * partners[:, [best]].toarray()[:, 0]
    return shown


def sketch(graph: csr_array, genes: Array, names: Array, seed: int) -> tuple[pd.DataFrame, Array]:
    """The places of the list's first genes and their partners, and each node's most specific edges."""
    genes = genes[:_DRAWN_GENES]
    degree = np.diff(graph.indptr)
    shown = _with_partners(graph, genes, degree)
    near = graph[shown][:, shown].toarray() > 0
    near[len(genes) :, len(genes) :] = False
    drawn = np.zeros_like(near)
    for node, row in enumerate(near):
        drawn[node, largest(row / degree[shown], min(_EDGES_A_NODE, row.sum()))] = True
    edges = np.argwhere(np.triu(drawn | drawn.T))
    x, y = grid_layout(len(shown), edges, seed).T
    return pd.DataFrame({"gene": names[shown], "x": x, "y": y, "listed": np.arange(len(shown)) < len(genes)}), edges
