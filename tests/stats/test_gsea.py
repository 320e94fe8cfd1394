from math import comb

import numpy as np
import pytest
from scipy import stats

from latentsig.stats.gsea import leading_edge, sample_null, score_ranking

RANDOM = np.random.default_rng(0)
WEIGHTS = np.abs(np.sort(RANDOM.normal(size=3000))[::-1])


def score(sets, weights=WEIGHTS, permutations=10_000):
    return score_ranking(
        weights, np.concatenate(sets), np.cumsum([0, *map(len, sets)]), permutations, np.random.default_rng(1)
    )


def test_scores_and_leading_edges_follow_the_definition():
    sets = [np.sort(RANDOM.choice(3000, size, replace=False)) for size in (15, 40, 200, 33, 90)]
    for members, es in zip(sets, score(sets).es, strict=True):
        inside = np.isin(np.arange(3000), members)
        walk = np.cumsum(np.where(inside, WEIGHTS / WEIGHTS[inside].sum(), -1 / (3000 - len(members))))
        peak = np.abs(walk).argmax()
        assert es == pytest.approx(walk[peak], abs=1e-12)
        assert set(leading_edge(members, WEIGHTS, es)) == set(
            members[members <= peak] if es > 0 else members[members > peak]
        )


def test_p_is_uniform_on_random_sets():
    p = score([RANDOM.choice(3000, size, replace=False) for size in RANDOM.integers(15, 300, 3000)]).p
    assert stats.kstest(p, "uniform").statistic < 0.03


def test_the_tail_formula_matches_brute_force():
    sets = [np.sort(RANDOM.choice(reach, 40, replace=False)) for reach in np.repeat(np.arange(1500, 2100, 50), 8)]
    found = score(sets)
    null = sample_null(WEIGHTS, np.array([40]), 1_000_000, RANDOM)[0]
    exact = np.array([(null >= es).sum() for es in found.es]) / (null > 0).sum()
    rare = (exact > 5e-5) & (exact < 5e-3)
    assert rare.sum() > 10
    assert np.abs(np.log10(found.p[rare] / exact[rare])).max() < 0.25


def test_the_far_tail_matches_the_exact_unweighted_distribution():
    """With equal weights the score is a one-sided Smirnov statistic, whose null counts lattice paths."""
    n = 1200
    k = 60
    sets = [np.linspace(0, reach, k).astype(int) for reach in (700, 500, 300, 200)]
    found = score(sets, np.ones(n))
    for es, p in zip(found.es.tolist(), found.p, strict=True):
        paths = [1] + [0] * (n - k)
        for hits in range(k + 1):
            for misses in range(n - k + 1):
                below = hits / k - misses / (n - k) < es - 1e-9
                paths[misses] = below * (paths[misses] + (paths[misses - 1] if misses else 0))
        assert abs(np.log10(p / (2 * (comb(n, k) - paths[-1]) / comb(n, k)))) < 0.3
    assert found.p.min() < 1e-30


def test_p_is_never_zero():
    p = score([np.arange(500), np.arange(2500, 3000), np.arange(15)]).p
    assert (p > 0).all() and (p < 1e-25).all()
