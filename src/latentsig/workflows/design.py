"""The design of a study: who shares a patient, what is adjusted for, and what else could explain the outcome."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from latentsig.core.arrays import Array, blocks, even_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import load_recipe
from latentsig.preprocess.normalise import fit_normaliser, most_variable, normalise
from latentsig.stats.association import explained_by
from latentsig.stats.basics import basis_of
from latentsig.stats.structure import near_copies, outlier_scores
from latentsig.workflows.outcomes import targets_of

_TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|lane|flow.?cell|run|cent(er|re)|site|hospital|institution|lab|platform|instrument|scanner"
    r"|chip|slide|kit|protocol|study|dataset|(scan|sequencing|hybridi[sz]ation|processing|extraction|submission).date)"
    r"(id|no)?(?![a-z])"
)
_ANATOMICAL = re.compile("tumou?r|primary|anatomic|metasta|biopsy|icd|resection|relapse|disease|event")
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
    """Samples that lie far from all others, or that failed: mostly missing, constant, or with a twentieth of the reads."""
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


def mean_by(keys: Array, x: Array) -> tuple[Array, Array]:
    """Rows of `x` with equal `keys` (rows x parts) averaged, ignoring NaN: each key's first row, and the means."""
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(x):
        return np.arange(len(x)), x
    summing = csr_array((np.ones(len(x), x.dtype), (which.ravel(), np.arange(len(x)))))
    with np.errstate(invalid="ignore"):
        return first, (summing @ np.nan_to_num(x)) / (summing @ (~np.isnan(x)).astype(x.dtype))


def columns_of(trait: Trait) -> Array:
    """A trait as numbers, or as indicators of its levels after the first; NaN where it is missing."""
    if not trait.levels:
        return trait.values[:, None]
    present = np.unique(trait.values[trait.known])
    return np.where(np.isnan(trait.values)[:, None], np.nan, trait.values[:, None] == present[1:])


def covariate_matrix(covariates: Sequence[Trait], outcome: Trait) -> Array | None:
    """Covariates as columns, for samples that all have the outcome. Refuses one that restates it."""
    for trait in covariates:
        known = trait.known
        if len(known) < 3 or np.ptp(trait.values[known]) == 0:
            raise InputError(f'The covariate "{trait.name}" does not vary among these samples. Leave it out.')
        basis, wanted = basis_of(columns_of(trait)[known]), basis_of(targets_of(outcome.take(known)))
        if trait.name == outcome.name or (wanted.size and ((basis.T @ wanted) ** 2).sum(axis=0).mean() > 0.999):
            counts = examples((f"{level} ({count})" for level, count in trait.counts.items() if count), 8)
            raise InputError(
                f'The covariate "{trait.name}" determines the outcome "{outcome.name}" in all {len(known)} samples'
                f"{f' ({counts})' if counts else ''}, so the two cannot be told apart. Leave it out."
            )
    return np.hstack([columns_of(trait) for trait in covariates]) if covariates else None


def is_technical(column: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).lower()
    return bool(_TECHNICAL.search(name)) and (not _ANATOMICAL.search(name) or "batch" in name)


def confounders(technical: Sequence[Trait], outcome: Trait, journal: Journal) -> list[Trait]:
    """The technical columns that predict the outcome, strongest first. Each is announced."""
    found = []
    for trait in technical:
        known = trait.known
        if trait.name != outcome.name and len(known) > 3 and 1 < len(np.unique(trait.values[known])) <= len(known) / 2:
            share, p = explained_by(trait.values[known], targets_of(outcome.take(known)))
            if p < 0.01:
                found.append((p, share, trait))
    found.sort(key=lambda entry: entry[0])
    for p, share, trait in found:
        journal.caution(
            f'The technical column "{trait.name}" predicts "{outcome.name}" ({share:.0%} of its variance, p = {p:.1g}), '
            "so expression may follow that and not biology."
        )
    return [trait for _, _, trait in found]
