"""Tests of a gene's shape across ordered stages.

Each claim is an intersection of linear inequalities on the stage means, so the largest of their p-values is valid for
it (Berger 1982). Doubling pays for taking the direction from the data.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr

from latentsig.core.arrays import Array
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrasts, fit_groups

# From the weakest claim to the strongest. A gene takes the last that it passes.
LABELS = ("net_change", "non_monotone", "monotone", "step", "progressive")


@dataclass(frozen=True)
class Shapes:
    """`p` is genes x `LABELS`. `strength` is the smallest t among the contrasts behind `progressive`."""

    direction: Array
    p: Array
    strength: Array


def shape_tests(tests: Contrasts, stages: int, rho: float, veto: float, kappa: float) -> Shapes:
    """Test each of `LABELS`, with net = last - first stage and late = last - second, in the direction of net.

    net_change: net > 0.
    non_monotone: some pair of stages rises and another falls.
    monotone: every rise + `rho` x net > 0, and no fall has p <= `veto`.
    step: monotone, and late < `kappa` x net.
    progressive: monotone, and late > 0.
    """
    mean = np.eye(stages)
    net = mean[-1] - mean[0]
    late = mean[-1] - mean[1]
    rises = [mean[j] - mean[i] for i, j in combinations(range(stages), 2)]
    direction = np.where(tests.test(net).estimate < 0, -1, 1)

    def directed(contrasts: list[Array]) -> tuple[Array, Array]:
        """Each contrast's t in the gene's direction, and its one-sided p."""
        tested = [tests.test(contrast) for contrast in contrasts]
        t = direction * np.array([one.t for one in tested])
        return t, stdtr(np.array([one.df for one in tested]), -t)

    def all_positive(one_sided: Array) -> Array:
        return np.minimum(1, 2 * one_sided.max(axis=0))

    _, rising = directed(rises)
    back = (1 - rising).min(axis=0)
    forward = rising.min(axis=0)
    _, p_net = directed([net])
    t_margin, p_margin = directed([rise + rho * net for rise in rises])
    t_late, p_late = directed([late])
    _, p_early = directed([kappa * net - late])

    net_change = all_positive(p_net)
    non_monotone = np.minimum(1, len(rises) * np.maximum(back, forward))
    monotone = np.where(back <= veto, 1, all_positive(p_margin))
    step = np.maximum(monotone, all_positive(p_early))
    progressive = np.maximum(monotone, all_positive(p_late))
    p = np.column_stack([net_change, non_monotone, monotone, step, progressive])
    strength = np.vstack([t_margin, t_late]).min(axis=0)
    return Shapes(direction, np.maximum(p, np.finfo(float).tiny), strength)


def label_genes(q: Array, alpha: float) -> Array:
    passed = q <= alpha
    strongest = len(LABELS) - passed[:, ::-1].argmax(axis=1)
    names = np.array(("none", *LABELS), object)
    return names[np.where(passed.any(axis=1), strongest, 0)]


@dataclass(frozen=True)
class Filtered:
    """`calls` is 1 for up, -1 for down and otherwise 0. `shared` genes differ one way from baseline in every stage."""

    calls: Array
    shared: int


def published_filter(z: Array, codes: Array, q_limit: float) -> Filtered:
    """The lncRNA paper's rule on z-scores: each stage differs from baseline, and the fold changes are in order."""
    changes = []
    signs = []
    for stage in range(1, codes.max() + 1):
        rows = (codes == 0) | (codes == stage)
        fit = fit_groups(z[rows], np.sign(codes[rows]))
        change = Contrasts(fit, trend=False).test(np.array([-1.0, 1.0]))
        changes.append(change.estimate)
        significant = false_discovery_rate(change.p) < q_limit
        signs.append(np.sign(change.estimate) * significant)
    direction = np.where(np.ptp(signs, axis=0) == 0, signs[0], 0)
    ordered = (np.diff(changes, axis=0) * direction > 0).all(axis=0)
    return Filtered((direction * ordered).astype(int), int(np.count_nonzero(direction)))


def chance_of_order(sizes: Array) -> float:
    """The chance that the means of equal groups of these sizes come out in ascending order.

    By integrating one group at a time. For three groups it is 1/4 + asin(r) / 2 pi.
    """
    deviations = 1 / np.sqrt(sizes)
    grid = np.linspace(-6, 6, 4001) * deviations.max()
    below = np.ones(len(grid))
    for deviation in deviations:
        density = np.exp(-((grid / deviation) ** 2) / 2)
        mass = below * density / density.sum()
        below = np.cumsum(mass) - mass / 2
    return float(below[-1])
