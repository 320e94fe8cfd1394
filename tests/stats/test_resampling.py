import numpy as np

from latentsig.stats.resampling import assign_folds, matched_panels, permutations

RANDOM = np.random.default_rng(0)


def test_folds_are_stratified_and_keep_patients_whole():
    groups = RANDOM.integers(0, 60, 120)
    labels = groups % 3 == 0
    folds = assign_folds(labels, groups, 4, RANDOM)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert np.ptp(np.bincount(folds[labels])) <= 2


def test_labels_move_between_whole_patients_within_cells():
    groups = np.repeat(np.arange(12), [1, 2, 3] * 4)
    cells = np.repeat([0, 1], 12)
    donors = permutations(groups % 2, groups, cells, 30, RANDOM)
    assert (cells[donors] == cells).all()
    assert all(len(set(row[groups == group])) == 1 for row in donors for group in range(12))
    assert len({tuple(row) for row in donors}) > 25


def test_labels_that_vary_within_patients_stay_balanced_there_while_single_samples_move_too():
    groups = np.r_[0, 0, 1, 1, 2:10]
    labels = np.tile([0, 1], 6)
    shuffled = labels[permutations(labels, groups, np.zeros(12, int), 40, RANDOM)]
    assert (shuffled[:, :2].sum(axis=1) == 1).all() and (shuffled[:, 2:4].sum(axis=1) == 1).all()
    assert (shuffled.std(axis=0) > 0).all()


def test_random_panels_are_distinct_other_genes_of_like_mean_and_spread():
    means, deviations = RANDOM.random((2, 5000))
    panel = np.argsort(means + deviations)[-20:]
    panels = matched_panels(means, deviations, panel, 50, RANDOM)
    assert all(len(set(row) - set(panel)) == 20 for row in panels)
    assert means[panels].mean() > 0.85 < deviations[panels].mean()
