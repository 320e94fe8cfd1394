"""A random forest (Breiman 2001) on a target matrix: class indicators, or numbers.

Every split maximises the fall in squared error of the targets. On class indicators that is the Gini criterion, so
classification and regression are grown alike. A forest is flat arrays over nodes. The children of a node are `left`
and `left + 1`; a leaf is its own left child, with an infinite threshold.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt

import numpy as np

from latentsig.core.arrays import Array, blocks
from latentsig.core.fitted import Forest
from latentsig.kernels import traversal

# Up to so many walks down a tree take less time in plain Python than Numba takes to load.
_FEW_WALKS = 5000
# Up to so many samples, and two for each draw, sweeping them all for 16 trees costs less than growing each alone.
_FEW_SAMPLES = 200


@dataclass(frozen=True)
class Growth:
    """How trees are grown. `bag` caps a tree's bootstrap draws; `tries` is the features tried a node. 0 means
    as many draws as samples, and the square root of the feature count."""

    trees: int = 500
    bag: int = 0
    tries: int = 0
    min_split: int = 2


class _Grower:
    """Training data as the kernels take it."""

    def __init__(self, x: Array, targets: Array, growth: Growth) -> None:
        from latentsig.kernels import forest_lanes, forest_nodes

        n, features = x.shape
        self.columns = np.ascontiguousarray(x.T, np.float32)
        self.targets = np.ascontiguousarray(targets.T, np.float32)
        self.draws = min(growth.bag, n) if growth.bag else n
        tries = min(growth.tries, features) if growth.tries else isqrt(features)
        self.min_split = growth.min_split
        self.kernels = forest_lanes if n <= min(2 * self.draws, _FEW_SAMPLES) else forest_nodes
        self.scratch = self.kernels.make_scratch(self.columns, len(self.targets), self.draws, tries)

    def grow(self, seeds: Array) -> Forest:
        outputs = len(self.targets)
        room = 2 * self.draws * len(seeds)
        roots = np.empty(len(seeds), np.uint32)
        feature = np.empty(room, np.uint32)
        threshold = np.empty(room, np.float32)
        left = np.empty(room, np.uint32)
        value = np.empty((room, outputs), np.float32)
        arrays = (roots, feature, threshold, left, value)
        used = self.kernels.grow(self.columns, self.targets, seeds, self.draws, self.min_split, self.scratch, arrays)
        return Forest(roots, feature[:used].copy(), threshold[:used].copy(), left[:used].copy(), value[:used].copy())


def _tree_seeds(seed: int, trees: int) -> Array:
    return np.random.SFC64(seed).random_raw(trees)


def fit_forest(x: Array, targets: Array, growth: Growth, seed: int) -> Forest:
    """Grow a forest on finite `x` (samples x features) and `targets` (samples x outputs)."""
    return _Grower(x, targets, growth).grow(_tree_seeds(seed, growth.trees))


def predict_forest(forest: Forest, x: Array) -> Array:
    """The mean leaf value over trees: class probabilities, or a regression's prediction."""
    total = np.zeros((len(x), forest.value.shape[1]))
    is_quicker_plain = "numba" not in sys.modules and len(x) * len(forest.roots) <= _FEW_WALKS
    walk: Callable[..., None] = traversal.predict if is_quicker_plain else traversal.compiled()
    walk(np.ascontiguousarray(x.T, np.float32), *forest.arrays, total)
    return total / len(forest.roots)


def permutation_importance(x: Array, targets: Array, growth: Growth, seed: int) -> Array:
    """Each feature's mean rise in out-of-bag squared error when it is permuted (Breiman 2001), unscaled.

    With one 0/1 target and pure leaves this is the fall in accuracy. Trees are grown in batches and dropped once
    scored.
    """
    from latentsig.kernels.importance import add_importance, make_scratch

    grower = _Grower(x, targets, growth)
    seeds = _tree_seeds(seed, growth.trees)
    total = np.zeros(x.shape[1])
    for batch in blocks(growth.trees, 8 * grower.draws):
        forest = grower.grow(seeds[batch])
        scratch = make_scratch(grower.columns)
        add_importance(grower.columns, grower.targets, seeds[batch], grower.draws, *forest.arrays, scratch, total)
    return total / growth.trees
