"""Other ways to carry a two-class signature to another cohort, written from their descriptions.

Each takes the training logs, the training cases and the test logs, and gives scores that are positive for a case.
"""

import numpy as np
from scipy.stats import false_discovery_control, norm, rankdata
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from latentsig.core.arrays import largest
from latentsig.stats.metrics import auroc


def hedges(x, cases):
    """Each gene's g, and its z."""
    sizes = cases.sum(), (~cases).sum()
    pooled = (sizes[0] * x[cases].var(axis=0) + sizes[1] * x[~cases].var(axis=0)) / (len(x) - 2)
    g = (x[cases].mean(axis=0) - x[~cases].mean(axis=0)) / np.sqrt(pooled + 1e-12) * (1 - 3 / (4 * len(x) - 9))
    return g, g / np.sqrt(1 / sizes[0] + 1 / sizes[1] + g**2 / (2 * len(x)))


def cut_by_logistic(train_scores, cases, test_scores):
    model = LogisticRegression(C=1e4, class_weight="balanced").fit(train_scores[:, None], cases)
    return model.decision_function(test_scores[:, None])


def rising_less_falling(x, genes, signs):
    sides = [sign * x[:, genes[signs == sign]].mean(axis=1) for sign in (1, -1) if (signs == sign).any()]
    return np.sum(sides, axis=0)


def by_signs(x, cases, test, genes, signs):
    return cut_by_logistic(rising_less_falling(x, genes, signs), cases, rising_less_falling(test, genes, signs))


def filtered(x, cases):
    """Up to 200 genes with q < 0.05 and |g| > 0.6; the best 20 where fewer pass."""
    g, z = hedges(x, cases)
    passing = (false_discovery_control(2 * norm.sf(np.abs(z))) < 0.05) & (np.abs(g) > 0.6)
    genes = largest(np.abs(z), int(np.clip(passing.sum(), 20, 200)))
    return genes, np.sign(g[genes])


def filter_only(x, cases, test):
    return by_signs(x, cases, test, *filtered(x, cases))


def forward_search(x, cases, test):
    genes, signs = filtered(x, cases)
    chosen = []
    best = 0
    while len(chosen) < len(genes):
        trials = [[*chosen, place] for place in range(len(genes)) if place not in chosen]
        values = [auroc(cases, rising_less_falling(x, genes[trial], signs[trial])) for trial in trials]
        if max(values) <= best:
            break
        best = max(values)
        chosen = trials[np.argmax(values)]
    return by_signs(x, cases, test, genes[chosen], signs[chosen])


def top_scoring_pairs(x, cases, test):
    """Nine disjoint pairs among the 100 best genes by Wilcoxon's test, and a majority vote."""
    ranks = rankdata(x, axis=0)
    genes = largest(np.abs(ranks[cases].mean(axis=0) - ranks[~cases].mean(axis=0)), 100)
    above = x[:, genes, None] > x[:, None, genes]
    gains = above[cases].mean(axis=0) - above[~cases].mean(axis=0)
    votes = np.zeros(len(test))
    for _ in range(9):
        high, low = np.unravel_index(gains.argmax(), gains.shape)
        votes += test[:, genes[high]] > test[:, genes[low]]
        gains[[high, low]] = gains[:, [high, low]] = -1
    return votes - 4.5


def ends(merits, count):
    genes = np.append(largest(merits, count), largest(-merits, count))
    return genes, np.repeat([1, -1], count)


def profile_ranks(x):
    return rankdata(x, axis=1) / x.shape[1]


def singscore_like(x, cases, test):
    return by_signs(profile_ranks(x), cases, profile_ranks(test), *ends(hedges(x, cases)[1], 25))


def equal_weights(x, cases, test):
    """Ten rising and ten falling genes, chosen on ranks."""
    ranks = profile_ranks(x)
    gap = ranks[cases].mean(axis=0) - ranks[~cases].mean(axis=0)
    within = (ranks[cases].var(axis=0, ddof=1) + ranks[~cases].var(axis=0, ddof=1)) / 2
    z = np.abs(hedges(ranks, cases)[1])
    merits = gap / np.sqrt(within + 0.1**2) * np.minimum(1, z / np.quantile(z, 0.99))
    return by_signs(x, cases, test, *ends(merits, 10))


def z_scored(x):
    return (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)


def z_scored_sum(x, cases, test):
    g, z = hedges(x, cases)
    genes = largest(np.abs(z), 50)
    return cut_by_logistic(z_scored(x[:, genes]) @ g[genes], cases, z_scored(test[:, genes]) @ g[genes])


def z_scored_lasso(x, cases, test):
    genes = largest(np.abs(hedges(x, cases)[1]), 500)
    penalties = np.geomspace(0.2, 5, 5)
    model = LogisticRegressionCV(
        Cs=penalties, cv=4, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", class_weight="balanced"
    )
    return (
        model.set_params(random_state=0).fit(z_scored(x[:, genes]), cases).decision_function(z_scored(test[:, genes]))
    )


PEERS = {
    "MetaIntegrator's recipe, forward search": forward_search,
    "MetaIntegrator's recipe, filter only": filter_only,
    "k-TSP": top_scoring_pairs,
    "singscore-like (needs the whole profile)": singscore_like,
    "10 + 10 genes, equal weights": equal_weights,
    "LASSO, z-scored (needs the test cohort)": z_scored_lasso,
    "sum of 50, z-scored (needs the test cohort)": z_scored_sum,
}
