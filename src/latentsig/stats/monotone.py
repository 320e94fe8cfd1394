"""Tests of a gene's shape across ordered stages.

Each claim is an intersection of linear inequalities on the stage means, so the largest of their p-values is valid for
it (Berger 1982). Doubling pays for taking the direction from the data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from latentsig.core.arrays import Array
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.groups import Contrast, Contrasts, fit_groups

# From the weakest claim to the strongest. A gene takes the last that it passes.
LABELS = ("net_change", "non_monotone", "monotone", "step", "progressive")

# A gene changes early or late if the share of its change that is made halfway lies this far from a half, beyond chance.
_LEAST_BEND = 0.1
_BEND_P = 0.05

# From the number of patients in each stage to a contrast of the stages' means. NaN if those stages allow none.
Weigh = Callable[[Array], Array]
# Tests a contrast in every gene.
StageTest = Callable[[Weigh], Contrast]


def _leading_term(sizes: Array, degree: int) -> Array:
    """The contrast that is the last coefficient of a polynomial in stage, fitted with every patient counting alike."""
    if np.count_nonzero(sizes) <= degree:
        return np.full(len(sizes), np.nan)
    powers = np.vander(np.arange(len(sizes)), degree + 1)
    return np.linalg.solve(powers.T * sizes @ powers, powers.T * sizes)[0]


def overall_slope(sizes: Array) -> Array:
    return _leading_term(sizes, 1)


def disease_slope(sizes: Array) -> Array:
    """The change a stage, without the baseline."""
    return _leading_term(np.append(0, sizes[1:]), 1)


def _disease_span(sizes: Array) -> Array:
    """The last disease stage less the first."""
    stages = 1 + np.flatnonzero(sizes[1:])
    mean = np.eye(len(sizes))
    return mean[stages[-1]] - mean[stages[0]]


def _fixed(test: StageTest, contrast: Array) -> Contrast:
    return test(lambda _: contrast)


def _rises(stages: int) -> list[Array]:
    mean = np.eye(stages)
    return [mean[j] - mean[i] for i, j in combinations(range(stages), 2)]


def _p_upward(tested: list[Contrast]) -> Array:
    """Contrasts x genes of one-sided p-values."""
    return np.array([scipy.special.stdtr(one.df, -one.t) for one in tested])


def _directed(p_upward: Array, direction: Array) -> Array:
    return np.where(direction > 0, p_upward, 1 - p_upward)


def _all_positive(tested: list[Contrast], direction: Array) -> Array:
    one_sided = [scipy.special.stdtr(one.df, -direction * one.t) for one in tested]
    return np.minimum(1, 2 * np.max(one_sided, axis=0))


@dataclass(frozen=True)
class Progression:
    """`slope` is the change a stage among the disease stages, and `direction` its sign. `strength` is the smaller t of
    that and the overall slope, and at most 0 for a gene that turns back. `rising` is pairs of stages x genes of
    one-sided p-values."""

    slope: Contrast
    overall: Contrast
    direction: Array
    p: Array
    strength: Array
    rising: Array


def progression(test: StageTest, stages: int, veto: float) -> Progression:
    """Under a monotone shape, the disease stages' slope is positive exactly when the gene still changes.

    Large middle stages can carry a slope past a turn in a small end stage. So a gene also fails if any pair of stages
    goes the other way with p <= `veto`, or unless its last stage lies beyond the first disease stage with such a p.
    """
    slope = test(disease_slope)
    overall = test(overall_slope)
    direction = np.where(slope.estimate < 0, -1, 1)
    rising = _p_upward([_fixed(test, rise) for rise in _rises(stages)])
    turns_back = _directed(rising, -direction).min(axis=0) <= veto
    (arrives,) = _directed(_p_upward([test(_disease_span)]), direction) <= veto
    p = np.where(arrives & ~turns_back, _all_positive([slope, overall], direction), 1)
    strength = np.minimum(direction * slope.t, direction * overall.t)
    return Progression(slope, overall, direction, p, np.where(turns_back, np.minimum(strength, 0), strength), rising)


def _onsets(test: StageTest, stages: int, found: Progression) -> Array:
    """By the bend of a parabola through all stages."""
    bend = test(lambda sizes: _leading_term(sizes, 2))
    change = np.maximum(found.direction * found.overall.estimate, 1e-30) * (stages - 1)
    lead_halfway = -found.direction * bend.estimate * (stages - 1) ** 2 / 4 / change
    bends = (bend.p <= _BEND_P) & (np.abs(lead_halfway) > _LEAST_BEND)
    return np.where(bends, np.where(lead_halfway > 0, "early", "late"), "steady").astype(object)


@dataclass(frozen=True)
class Shapes:
    """`p` is genes x `LABELS`. `slope` and `strength` are those of `Progression`. `onset` says where a gene that
    progresses makes most of its change: early, late or steady."""

    direction: Array
    p: Array
    strength: Array
    slope: Contrast
    onset: Array


def shape_tests(test: StageTest, stages: int, rho: float, veto: float, kappa: float) -> Shapes:
    """Test each of `LABELS`, with net = last - first stage and late = last - second, in the direction of net.

    net_change: net > 0.
    non_monotone: some pair of stages rises and another falls.
    monotone: every rise + `rho` x net > 0, and no fall has p <= `veto`.
    step: monotone, and late < `kappa` x net.
    progressive: see `progression`.
    """
    found = progression(test, stages, veto)
    mean = np.eye(stages)
    net = mean[-1] - mean[0]
    late = mean[-1] - mean[1]
    net_test = _fixed(test, net)
    direction = np.where(net_test.estimate < 0, -1, 1)
    back = _directed(found.rising, -direction).min(axis=0)
    forward = _directed(found.rising, direction).min(axis=0)
    margins = [_fixed(test, rise + rho * net) for rise in _rises(stages)]

    net_change = _all_positive([net_test], direction)
    non_monotone = np.minimum(1, len(margins) * np.maximum(back, forward))
    monotone = np.where(back <= veto, 1, _all_positive(margins, direction))
    step = np.maximum(monotone, _all_positive([_fixed(test, kappa * net - late)], direction))
    p = np.column_stack([net_change, non_monotone, monotone, step, found.p])
    direction = np.where((found.p < 1) | (net_test.estimate == 0), found.direction, direction)
    strength = np.where(direction == found.direction, found.strength, np.minimum(found.strength, 0))
    return Shapes(direction, np.maximum(p, np.finfo(float).tiny), strength, found.slope, _onsets(test, stages, found))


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
