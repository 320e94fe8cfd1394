"""Comparing samples with each other: outliers and near-copies."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from latentsig.core.arrays import Array, blocks, even_rows
from latentsig.core.cohort import Cohort
from latentsig.core.errors import examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import load_recipe
from latentsig.preprocess.normalise import fit_normaliser, most_variable, normalise
from latentsig.stats.structure import near_copies, outlier_scores

_OUTLYING = 6


_OVERVIEW_GENES, _FEWEST_TO_COMPARE = 2000, 50


def overview(cohort: Cohort) -> Array:
    """The most variable genes, normalised, for comparing samples with each other. No model is fitted to this."""
    rows = np.arange(len(cohort.samples))
    fitted, x = fit_normaliser(cohort.values, rows, cohort.scale, load_recipe().preprocess)
    probe = normalise(fitted, cohort.values, even_rows(len(rows), 500)) if x is None else x
    columns = most_variable(fitted, probe, _OVERVIEW_GENES)
    return normalise(fitted, cohort.values, rows, columns=columns) if x is None else x.take(columns, axis=1)


def copies_in(x: Array) -> Array:
    """With few genes, unrelated samples lie close by chance."""
    return near_copies(x) if x.shape[1] >= _FEWEST_TO_COMPARE else np.empty((0, 2), np.intp)


def outliers_in(cohort: Cohort, x: Array) -> pd.DataFrame:
    """Samples that lie far from all others, or that failed: mostly missing, constant, or with a twentieth of the
    reads."""
    values, distance = cohort.values, outlier_scores(x)
    parts = [
        (np.isnan(b).mean(axis=1), np.fmax.reduce(b, 1) - np.fmin.reduce(b, 1), np.nansum(b, 1))
        for rows in blocks(*values.shape)
        for b in [values[rows]]
    ]
    missing, span, total = map(np.concatenate, zip(*parts, strict=True))
    findings = {
        "mostly missing": missing > 0.5,
        "constant": (span == 0) & (values.shape[1] > 1),
        "few reads": (total < np.median(total) / 20) & (cohort.scale == "counts"),
        "far from the others": distance > _OUTLYING,
    }
    table = pd.DataFrame(
        {
            "sample": cohort.samples,
            "finding": np.select(list(findings.values()), list(findings), ""),
            "distance": distance,
        }
    )
    return table[table["finding"] != ""].reset_index(drop=True)


def screen_samples(cohort: Cohort, journal: Journal, tolerated: float = 0.0) -> Cohort:
    """Name outliers, and treat near-identical profiles as one patient, if there are over `tolerated` pairs a sample."""
    x = overview(cohort)
    outliers, pairs = outliers_in(cohort, x), copies_in(x)
    if len(outliers):
        named = examples(
            (f"{sample} ({finding})" for sample, finding in outliers[["sample", "finding"]].to_numpy()), 10
        )
        journal.caution(f"These samples are outliers, and were kept: {named}. Check that they did not fail.")
    pairs = pairs[cohort.groups[pairs[:, 0]] != cohort.groups[pairs[:, 1]]]
    if not len(pairs):
        return cohort
    found = f"{len(pairs)} pair(s) of samples are nearly identical ({examples(map(' ~ '.join, cohort.samples[pairs]))})"
    if len(pairs) <= tolerated * len(cohort.samples):
        journal.caution(
            f"{found}. So few barely move a test, and they count as different patients; --group joins them."
        )
        return cohort
    journal.note(f"{found}, and each counts as one patient.")
    count = cohort.groups.max() + 1
    links = coo_array((np.ones(len(pairs)), tuple(cohort.groups[pairs].T)), (count, count))
    return replace(cohort, groups=connected_components(links, directed=False)[1][cohort.groups])
