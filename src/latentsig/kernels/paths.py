"""Shortest paths in an unweighted graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentsig.kernels.compile import kernel


@kernel
def add_centralities(
    bounds: NDArray[Any],
    neighbours: NDArray[Any],
    sources: NDArray[Any],
    through: NDArray[Any],
    closeness: NDArray[Any],
) -> None:
    """Add to `through` the share of shortest paths from `sources` that pass each node (Brandes 2001), and set each
    source's closeness, scaled by the share of nodes that it reaches (Wasserman and Faust 1994)."""
    n = len(bounds) - 1
    distance = np.empty(n, np.int32)
    queue = np.empty(n, np.uint32)
    paths = np.empty(n)
    credit = np.empty(n)
    onward = np.empty(len(neighbours) + 1, np.uint32)
    starts = np.empty(n + 1, np.uint64)
    for source in sources:
        distance[:] = -1
        paths[:] = 0.0
        distance[source] = 0
        paths[source] = 1.0
        queue[0] = source
        head = 0
        tail = 1
        total = 0
        used = np.uint64(0)
        while head < tail:
            node = queue[head]
            further = distance[node] + 1
            starts[head] = used
            for edge in range(bounds[node], bounds[node + 1]):
                other = neighbours[np.uint64(edge)]
                if distance[other] < 0:
                    distance[other] = further
                    queue[tail] = other
                    tail = tail + 1
                    total = total + further
                onward[used] = other
                used += np.uint64(distance[other] == further)
            for edge in range(starts[head], used):
                paths[onward[edge]] += paths[node]
            head += 1
        starts[tail] = used
        for i in range(tail - 1, 0, -1):
            node = queue[i]
            beyond = 0.0
            for edge in range(starts[i], starts[i + 1]):
                beyond += credit[onward[edge]]
            through[node] += paths[node] * beyond
            credit[node] = 1 / paths[node] + beyond
        closeness[source] = (tail - 1) ** 2 / (total * (n - 1)) if total else 0.0
