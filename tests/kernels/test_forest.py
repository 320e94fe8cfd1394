import numba
import numpy as np
import pytest

from latentsig.kernels import forest_lanes, forest_nodes
from latentsig.kernels.draws import draw_bag
from latentsig.models.forest import Growth, _Grower, _tree_seeds, fit_forest, predict_forest


@numba.jit  # noqa: TID251
def bag_of(seed, draws, weight):
    draw_bag(seed, draws, weight)


def squared_error(y, weight):
    return weight @ ((y - np.average(y, 0, weight)) ** 2).sum(axis=1) if weight.any() else 0


def check_node(forest, node, x, y, weight, min_split):
    """A node holds its members' mean, and either their best cut, midway between two of them, or no cut is left."""
    np.testing.assert_allclose(forest.value[node], np.average(y, 0, weight), atol=1e-5)
    inside = weight > 0
    sides = [column <= cut for column in x.T for cut in np.unique(column[inside])[:-1]]
    errors = [squared_error(y, weight * side) + squared_error(y, weight * ~side) for side in sides]
    own = squared_error(y, weight)
    if forest.left[node] == node:
        assert weight.sum() < min_split or min(errors, default=own) > own - 1e-6
        return
    assert weight.sum() >= min_split
    values = x[:, forest.feature[node]]
    left = values <= forest.threshold[node]
    assert forest.threshold[node] == (values[inside & left].max() + values[inside & ~left].min()) / 2
    assert squared_error(y, weight * left) + squared_error(y, weight * ~left) <= min(errors) + 1e-4 * own
    check_node(forest, forest.left[node], x, y, weight * left, min_split)
    check_node(forest, forest.left[node] + 1, x, y, weight * ~left, min_split)


@pytest.mark.parametrize(
    ("samples", "bag", "trees", "min_split", "grower"),
    [
        (9, 0, 40, 2, forest_lanes),
        (70, 40, 20, 6, forest_lanes),
        (70, 20, 5, 2, forest_nodes),
        # Its large nodes are sifted, middling ones are sorted by bits, and small ones are compared.
        (1500, 0, 1, 60, forest_nodes),
    ],
)
@pytest.mark.parametrize("outputs", [1, 3])
def test_every_cut_is_the_best_one(samples, bag, trees, min_split, grower, outputs):
    random = np.random.default_rng(samples)
    x = random.integers(0, 12, (samples, 4)).astype(float)
    y = random.normal(size=(samples, outputs)) + x[:, :outputs] / 4
    growth = Growth(trees, bag, tries=4, min_split=min_split)
    assert _Grower(x, y, growth).kernels is grower
    forest = fit_forest(x, y, growth, 0)
    for root, seed in zip(forest.roots, _tree_seeds(0, trees), strict=True):
        weight = np.empty(samples, np.int32)
        bag_of(seed, bag or samples, weight)
        check_node(forest, root, x, y, weight, min_split)


@pytest.mark.parametrize("samples", [40, 400])
def test_equal_cuts_are_chosen_equally_often(samples):
    """Each feature parts the classes, half of them with the smaller class on the left."""
    y = np.arange(samples) % 4 == 0
    x = (np.random.default_rng(0).uniform(size=(samples, 6)) + 2 * y[:, None]) * [1, 1, 1, -1, -1, -1]
    forest = fit_forest(x, y[:, None], Growth(20_000, tries=3), 0)
    split = forest.roots[forest.left[forest.roots] != forest.roots]
    np.testing.assert_allclose(np.bincount(forest.feature[split]) / len(split), 1 / 6, atol=0.04)


def test_a_sample_scores_the_same_alone_and_among_many():
    """Many samples take the top of a tree in vectors. These trees go on below that."""
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 3))
    forest = fit_forest(x, random.normal(size=(1000, 2)), Growth(3), 0)
    alone = np.vstack([predict_forest(forest, row[None]) for row in x[:100]])
    np.testing.assert_array_equal(predict_forest(forest, x[:100]), alone)
