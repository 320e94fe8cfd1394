"""Pairs of cohorts, or of halves of one, and the two measures of the units that are fitted on each side."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.cohorts import DATA
from latentsig.analysis.enrich.run import membership
from latentsig.core.arrays import largest
from latentsig.core.journal import Journal
from latentsig.core.recipe import load_recipe
from latentsig.io.cohorts import read_cohort
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.preprocess.normalise import fit_and_normalise
from latentsig.stats.association import hypergeometric_tail

GENES = 5000
MOST_UNITS = 50
SAMPLES_A_UNIT = 3
END = 100
SHARED = 25
# One name is a cohort in halves. The method was developed on the first group alone.
DEVELOPED_ON = {
    "two livers": ("cohorts/nafld_gse135251", "cohorts/nafld_gse130970"),
    "liver": ("cohorts/nafld_gse135251",),
    "leukaemia": ("cohorts/all_leukemia",),
    "endometrium": ("cohorts/cptac_endometrial",),
    "blood": ("families/tuberculosis/GSE107991", "families/tuberculosis/GSE37250_subset"),
    "melanoma": ("families/melanoma/Liu", "families/melanoma/Riaz"),
    "breast": ("cohorts/breast_vantveer",),
    "nasal": ("cohorts/asthma_nasal_2000genes",),
    "blood, again": ("families/tuberculosis/GSE101705", "families/tuberculosis/GSE19439"),
    "melanoma, again": ("families/melanoma/Gide", "families/melanoma/VanAllen"),
    "bladder": ("families/bladder/GSE1827", "families/bladder/GSE89"),
}
OTHERS = {
    "second liver": ("cohorts/nafld_gse130970",),
    "blood, a third": ("families/tuberculosis/GSE107104", "families/tuberculosis/GSE56153"),
    "melanoma, a third": ("families/melanoma/Hugo", "families/melanoma/Nathanson"),
    "prostate": ("families/prostate_panel/Lapointe", "families/prostate_panel/Tomlins"),
}


@dataclass(frozen=True)
class Pair:
    """Two standardised matrices of samples x the same `genes`."""

    genes: np.ndarray
    sides: tuple[np.ndarray, np.ndarray]

    @property
    def units(self):
        return min(MOST_UNITS, min(map(len, self.sides)) // SAMPLES_A_UNIT)


@cache
def _cohort(name):
    folder = DATA / name
    annotation = folder / "genes.tsv" if (folder / "genes.tsv").exists() else None
    return read_cohort(folder / "expression.tsv.gz", folder / "samples.tsv", Journal(), annotation=annotation)


def _by_symbol(cohort, rows):
    """Normalised samples and their genes' SDs on the log scale. A symbol keeps its most variable id."""
    normaliser, x = fit_and_normalise(cohort.values, rows, cohort.scale, load_recipe().preprocess)
    deviations = pd.Series(x.std(axis=0) * normaliser.spread, cohort.symbols[normaliser.kept])
    order = np.argsort(-deviations.to_numpy(), kind="stable")
    kept = order[~deviations.index[order].duplicated() & (deviations.index[order] != "")]
    return pd.DataFrame(x[:, kept], columns=deviations.index[kept]), deviations.iloc[kept]


def read_pair(names, seed):
    cohorts = [_cohort(name) for name in names]
    if len(cohorts) == 1:
        (cohort,) = cohorts
        patients = np.random.default_rng(seed).permutation(np.unique(cohort.groups))
        first = np.isin(cohort.groups, patients[::2])
        sides = [_by_symbol(cohort, np.flatnonzero(half)) for half in (first, ~first)]
    else:
        sides = [_by_symbol(cohort, np.arange(len(cohort.samples))) for cohort in cohorts]
    shared = pd.concat([deviations for _, deviations in sides], axis=1, join="inner").sort_index()
    genes = shared.index[np.sort(largest(rankdata(shared, axis=0).sum(axis=1), GENES))]
    return Pair(genes.to_numpy(object), tuple(x[genes].to_numpy(np.float32) for x, _ in sides))


def ends_of(weights):
    """Ends x genes, as 0 and 1: each unit's largest and smallest weights."""
    ends = np.zeros((2 * weights.shape[1], len(weights)), np.float32)
    for end, column in zip(ends, np.hstack([weights, -weights]).T, strict=True):
        end[largest(column, END)] = 1
    return ends


def recurring_programs(first, second):
    """Ends that are each other's best match and share enough genes, less those that repeat one already counted."""
    ours = ends_of(first)
    theirs = ends_of(second)
    shared = ours @ theirs.T
    partners = shared.argmax(axis=1)
    mutual = np.flatnonzero(shared.argmax(axis=0)[partners] == np.arange(len(ours)))
    counted = []
    for end in sorted(mutual, key=lambda end: -shared[end].max()):
        repeats = np.append(ours[counted] @ ours[end], theirs[partners[counted]] @ theirs[partners[end]])
        if shared[end].max() >= SHARED and not (repeats >= SHARED).any():
            counted.append(end)
    return len(counted)


@cache
def _reactome():
    return read_collections(DATA / "annotation" / "reactome.gmt.gz", Journal())


def reactome_among(genes):
    return membership(genes, _reactome(), 10, 300)


def pathways(weights, sets):
    """The sets that are over-represented in some end, after Bonferroni's correction over all sets and ends."""
    overlaps = (sets.matrix @ ends_of(weights).T).astype(int)
    p = hypergeometric_tail(overlaps.max(axis=1), sets.sizes, END, len(weights))
    return int((p * overlaps.size < 0.05).sum())
