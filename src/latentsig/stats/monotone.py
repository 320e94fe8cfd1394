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
    mean = np.eye(stages)
    net, late = mean[-1] - mean[0], mean[-1] - mean[1]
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
    back, forward = (1 - rising).min(axis=0), rising.min(axis=0)
    t_margin, p_margin = directed([rise + rho * net for rise in rises])
    t_late, p_late = directed([late])
    monotone = np.where(back <= veto, 1, all_positive(p_margin))
    p = [
        all_positive(directed([net])[1]),
        np.minimum(1, len(rises) * np.maximum(back, forward)),
        monotone,
        np.maximum(monotone, all_positive(directed([kappa * net - late])[1])),
        np.maximum(monotone, all_positive(p_late)),
    ]
    strength = np.vstack([t_margin, t_late]).min(axis=0)
    return Shapes(direction, np.maximum(np.column_stack(p), np.finfo(float).tiny), strength)


def label_genes(q: Array, alpha: float) -> Array:
    passed = q <= alpha
    strongest = len(LABELS) - passed[:, ::-1].argmax(axis=1)
    return np.array(("none", *LABELS), object)[np.where(passed.any(axis=1), strongest, 0)]


@dataclass(frozen=True)
class Filtered:
    """`calls` is 1 for up, -1 for down and otherwise 0. `shared` genes differ one way from baseline in every stage."""

    calls: Array
    shared: int


def published_filter(z: Array, codes: Array, q_limit: float) -> Filtered:
    """The lncRNA paper's rule on z-scores: each stage differs from baseline, and the fold changes are in order."""
    changes, signs = [], []
    for stage in range(1, codes.max() + 1):
        rows = (codes == 0) | (codes == stage)
        fit = fit_groups(z[rows], np.sign(codes[rows]))
        change = Contrasts(fit, trend=False).test(np.array([-1.0, 1.0]))
        changes.append(change.estimate)
        signs.append(np.sign(change.estimate) * (false_discovery_rate(change.p) < q_limit))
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
