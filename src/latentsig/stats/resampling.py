"""Folds, label permutations and random gene panels."""

from collections import defaultdict

import numpy as np

from latentsig.core.arrays import Array, largest
from latentsig.stats.basics import ranks

# A random panel's gene is drawn from at least so many that are nearest in mean and SD.
_LOOKALIKES = 100


def assign_folds(strata: Array, groups: Array, folds: int, random: np.random.Generator) -> Array:
    """A fold for each sample, keeping groups whole. Largest first, each group joins the fold that holds the smallest
    share of its strata."""
    _, groups = np.unique(groups, return_inverse=True)
    _, strata = np.unique(strata, return_inverse=True)
    holds = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(holds, (groups, strata), 1)
    order = random.permutation(len(holds))
    order = order[np.argsort(-holds.sum(axis=1)[order], kind="stable")]
    shares = holds / holds.sum(axis=0)
    filled = np.zeros((folds, holds.shape[1]))
    sizes = np.zeros(folds)
    fold_of = np.empty(len(holds), np.intp)
    for group in order:
        # Ties go to the smallest fold.
        fold = np.argmin(filled @ shares[group] + 1e-9 * sizes / len(groups))
        fold_of[group] = fold
        filled[fold] += shares[group]
        sizes[fold] += holds[group].sum()
    return fold_of[groups]


def permutations(labels: Array, groups: Array, cells: Array, count: int, random: np.random.Generator) -> Array:
    """`count` x samples: the row whose label each sample takes. Labels move only within a cell (a fold, a batch).

    Where every group has one label, whole groups trade labels. Otherwise labels are shuffled within groups, and groups
    of one size also trade them, or a cohort of mostly single samples would barely be permuted at all.
    """
    members = defaultdict(list)
    for row, key in enumerate(zip(cells.tolist(), groups.tolist(), strict=True)):
        members[key].append(row)
    mixed = any(np.ptp(labels[rows]) > 0 for rows in members.values() if len(rows) > 1)
    pools = defaultdict(list)
    for (cell, _), rows in members.items():
        size = len(rows) if mixed else 0
        pools[cell, size].append(rows)
    donors = np.empty((count, len(labels)), np.int32)
    for pool in pools.values():
        traded = random.permuted(np.tile(np.arange(len(pool)), (count, 1)), axis=1)
        if mixed:
            taken = random.permuted(np.array(pool)[traded], axis=2).reshape(count, np.size(pool))
        else:
            first_rows = np.array([rows[0] for rows in pool])
            sizes = [len(rows) for rows in pool]
            taken = np.repeat(first_rows[traded], sizes, axis=1)
        donors[:, np.concatenate(pool)] = taken
    return donors


def matched_panels(means: Array, deviations: Array, panel: Array, count: int, random: np.random.Generator) -> Array:
    """`count` panels of distinct other genes, each drawn from those nearest in mean and SD to one gene of `panel`.
    With too few other genes to match, panels are drawn from all."""
    others = np.setdiff1d(np.arange(len(means)), panel)
    if len(others) < 2 * len(panel):
        shuffled = random.permuted(np.tile(np.arange(len(means)), (count, 1)), axis=1)
        return shuffled[:, : len(panel)]
    places = ranks(np.column_stack([means, deviations]))
    by_mean, by_deviation = places[others].T.copy()
    pool_size = min(len(others), max(_LOOKALIKES, 2 * len(panel)))
    panels = np.empty((count, len(panel)), np.intp)
    for slot, gene in enumerate(panel):
        distances = (by_mean - places[gene, 0]) ** 2 + (by_deviation - places[gene, 1]) ** 2
        pool = others[largest(-distances, pool_size)]
        unfilled = np.arange(count)
        while len(unfilled):
            panels[unfilled, slot] = pool[random.integers(len(pool), size=len(unfilled))]
            repeated = (panels[unfilled, :slot] == panels[unfilled, slot, None]).any(axis=1)
            unfilled = unfilled[repeated]
    return panels
