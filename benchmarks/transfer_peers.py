"""Other ways to carry a two-class signature to another cohort, written from their descriptions.

Each takes the training cohorts and the test logs, and gives scores that are positive for a case.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control, rankdata
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from latentsig.core.arrays import largest
from latentsig.stats.effect_sizes import fit_slopes
from latentsig.stats.meta import random_effects
from latentsig.stats.metrics import auroc


class Labelled(NamedTuple):
    x: np.ndarray
    cases: np.ndarray

    @property
    def smaller_class(self):
        return min(self.cases.sum(), (~self.cases).sum())

    @property
    def class_weights(self):
        """Each class weighs the same."""
        return len(self.cases) / 2 / np.where(self.cases, self.cases.sum(), (~self.cases).sum())


def hedges(cohorts):
    """Cohorts x genes of g and of its variance. A constant gene has no effect."""
    found = [fit_slopes(one.x, one.cases.astype(float)).standardised() for one in cohorts]
    return np.nan_to_num([one.effects for one in found]), np.nan_to_num([one.variances for one in found], nan=1)


def fixed_effect(cohorts):
    """Each gene's pooled g, and its z."""
    g, variances = hedges(cohorts)
    precision = (1 / variances).sum(axis=0)
    pooled = (g / variances).sum(axis=0) / precision
    return pooled, pooled * np.sqrt(precision)


def averaged(cohorts, function):
    return np.average([function(one) for one in cohorts], axis=0, weights=[one.smaller_class for one in cohorts])


def cut_by_logistic(cohorts, score, test):
    scores = np.concatenate([score(one.x) for one in cohorts])
    cases = np.concatenate([one.cases for one in cohorts])
    weights = np.concatenate([one.class_weights for one in cohorts])
    model = LogisticRegression(C=1e4).fit(scores[:, None], cases, weights)
    return model.decision_function(score(test)[:, None])


def rising_less_falling(x, genes, signs):
    sides = [sign * x[:, genes[signs == sign]].mean(axis=1) for sign in (1, -1) if (signs == sign).any()]
    return np.sum(sides, axis=0)


def by_signs(cohorts, test, genes, signs):
    return cut_by_logistic(cohorts, lambda x: rising_less_falling(x, genes, signs), test)


def filtered(cohorts):
    """Up to 200 genes with q < 0.05 and |g| > 0.6 by random effects; the best 20 where fewer pass."""
    pooled = random_effects(*hedges(cohorts))
    passing = (false_discovery_control(pooled.p) < 0.05) & (np.abs(pooled.effect) > 0.6)
    genes = largest(np.abs(pooled.z), int(np.clip(passing.sum(), 20, 200)))
    return genes, np.sign(pooled.effect[genes])


def filter_only(cohorts, test):
    return by_signs(cohorts, test, *filtered(cohorts))


def forward_search(cohorts, test):
    genes, signs = filtered(cohorts)

    def weighted_auroc(trial):
        values = [auroc(one.cases, rising_less_falling(one.x, genes[trial], signs[trial])) for one in cohorts]
        return np.average(values, weights=[len(one.cases) for one in cohorts])

    chosen = []
    best = 0
    while len(chosen) < len(genes):
        trials = [[*chosen, place] for place in range(len(genes)) if place not in chosen]
        values = [weighted_auroc(trial) for trial in trials]
        if max(values) <= best:
            break
        best = max(values)
        chosen = trials[np.argmax(values)]
    return by_signs(cohorts, test, genes[chosen], signs[chosen])


def class_gap(values, cases):
    return values[cases].mean(axis=0) - values[~cases].mean(axis=0)


def top_scoring_pairs(cohorts, test):
    """Nine disjoint pairs among the 100 best genes by Wilcoxon's test, and a majority vote."""
    wilcoxon = averaged(cohorts, lambda one: class_gap(rankdata(one.x, axis=0) / len(one.x), one.cases))
    genes = largest(np.abs(wilcoxon), 100)
    gains = averaged(cohorts, lambda one: class_gap(one.x[:, genes, None] > one.x[:, None, genes], one.cases))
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


def transformed(cohorts, function):
    return [Labelled(function(one.x), one.cases) for one in cohorts]


def singscore_like(cohorts, test):
    return by_signs(transformed(cohorts, profile_ranks), profile_ranks(test), *ends(fixed_effect(cohorts)[1], 25))


def equal_weights(cohorts, test):
    """Ten rising and ten falling genes, chosen on ranks, that move by more than laboratories disagree about them."""
    ranked = transformed(cohorts, profile_ranks)
    gap = averaged(ranked, lambda one: class_gap(one.x, one.cases))
    within = averaged(ranked, lambda one: sum(one.x[rows].var(axis=0, ddof=1) for rows in (one.cases, ~one.cases)) / 2)
    midpoints = np.array([one.class_weights @ one.x / len(one.x) for one in ranked])
    between = (len(ranked) * midpoints.var(axis=0) + 2 * 0.1**2) / (len(ranked) + 1)
    z = np.abs(fixed_effect(ranked)[1])
    merits = gap / np.sqrt(within + between) * np.minimum(1, z / np.quantile(z, 0.99))
    return by_signs(cohorts, test, *ends(merits, 10))


def z_scored(x):
    return (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)


def z_scored_sum(cohorts, test):
    g, z = fixed_effect(cohorts)
    genes = largest(np.abs(z), 50)
    return cut_by_logistic(cohorts, lambda x: z_scored(x[:, genes]) @ g[genes], test)


def z_scored_lasso(cohorts, test):
    genes = largest(np.abs(fixed_effect(cohorts)[1]), 500)
    penalties = np.geomspace(0.2, 5, 5)
    model = LogisticRegressionCV(
        Cs=penalties, cv=4, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", class_weight="balanced"
    )
    x = np.vstack([z_scored(one.x[:, genes]) for one in cohorts])
    model.set_params(random_state=0).fit(x, np.concatenate([one.cases for one in cohorts]))
    return model.decision_function(z_scored(test[:, genes]))


PEERS = {
    "MetaIntegrator's recipe, forward search": forward_search,
    "MetaIntegrator's recipe, filter only": filter_only,
    "k-TSP": top_scoring_pairs,
    "singscore-like (needs the whole profile)": singscore_like,
    "10 + 10 genes, equal weights": equal_weights,
    "LASSO, z-scored (needs the test cohort)": z_scored_lasso,
    "sum of 50, z-scored (needs the test cohort)": z_scored_sum,
}
