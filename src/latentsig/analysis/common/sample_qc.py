"""Comparing samples with each other before an analysis: outliers, and samples that are not independent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.common.patients import Profiles, find_copies, find_units, joined
from latentsig.analysis.common.variable_genes import choose_variable_genes
from latentsig.core.arrays import Array, blocks, largest
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import agreeing, count
from latentsig.core.recipe import PreprocessSettings
from latentsig.models.linear import standardise
from latentsig.stats.structure import outlier_scores

_OUTLYING = 6
_OVERVIEW_GENES = 2000
_OVERVIEW_SAMPLES = 500
_COUNTED_GENES = 500
_MOSTLY_MISSING = 0.5
# A sample has few reads if the median sample has this many times more.
_FEW_READS = 20


def overview(cohort: Cohort, settings: PreprocessSettings) -> Profiles:
    """The most variable genes, normalised, for comparing samples with each other. No model is fitted to this."""
    values = cohort.values
    rows = np.arange(len(cohort.samples))
    variable = choose_variable_genes(
        values, rows, cohort.scale, settings.gene_wise(), _OVERVIEW_GENES, most_probed=_OVERVIEW_SAMPLES
    )
    fitted = variable.normaliser
    columns = variable.columns
    x = variable.matrix()
    if cohort.scale != "counts":
        return Profiles(x, fitted.spread[columns], fitted.fill[columns], fitted.levels_all)
    strongest = fitted.kept[largest(fitted.fill, _COUNTED_GENES)]
    counts = np.vstack([values[block][:, strongest] for block in blocks(*values.shape)])
    return Profiles(x, fitted.spread[columns], fitted.fill[columns], counts=np.nan_to_num(counts))


def profiles_of(units: pd.DataFrame) -> Profiles:
    """The same for a table that needs no normalising."""
    x, means, deviations = standardise(units.fillna(units.mean()).fillna(0).to_numpy(np.float64))
    return Profiles(x, np.nan_to_num(deviations, posinf=0), means)


def _row_summaries(values: Array) -> tuple[Array, Array, Array]:
    """Each row's missing share, range and total."""
    span = np.fmax.reduce(values, 1) - np.fmin.reduce(values, 1)
    return np.isnan(values).mean(axis=1), span, np.nansum(values, 1)


def outliers_in(cohort: Cohort, x: Array) -> pd.DataFrame:
    """Samples that lie far from all others, or that failed: mostly missing, constant, or with a twentieth of the
    reads."""
    values = cohort.values
    distance = outlier_scores(x)
    parts = [_row_summaries(values[rows]) for rows in blocks(*values.shape)]
    missing, span, total = map(np.concatenate, zip(*parts, strict=True))
    findings = {
        "mostly missing": missing > _MOSTLY_MISSING,
        "constant": (span == 0) & (values.shape[1] > 1),
        "few reads": (total < np.median(total) / _FEW_READS) & (cohort.scale == "counts"),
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


@contextmanager
def naming_patients(cohort: Cohort) -> Iterator[None]:
    """Adds to a refusal for too few patients how they were counted, where that is not by the sample."""
    try:
        yield
    except InputError as error:
        if len(np.unique(cohort.groups)) == len(cohort.groups):
            raise
        raise InputError(f"{error} {cohort.describe_patients().replace(' were used', '')}") from None


@dataclass(frozen=True)
class Screened:
    """`cohort` has the patients that the data show, through `unit_columns` or as pairs of `copies`."""

    cohort: Cohort
    profiles: Profiles
    unit_columns: tuple[str, ...]
    copies: Array

    def others(self, columns: Sequence[Trait]) -> list[Trait]:
        return [column for column in columns if column.name not in self.unit_columns]


def find_patients(
    cohort: Cohort,
    profiles: Profiles,
    columns: Sequence[Trait],
    outcome: Trait | None,
    journal: Journal,
    tolerated: float = 0.0,
) -> Screened:
    """A stated patient column stands. Otherwise columns that act as one are used, and copies count as one patient, if
    there are over `tolerated` of them a sample."""
    groups = cohort.groups
    names: tuple[str, ...] = ()
    origins = [cohort.grouped_by] if cohort.grouped_by else []
    if cohort.group_column is None:
        groups, names = find_units(profiles.x, groups, columns, outcome)
        origins += [f'column "{name}", whose samples are alike' for name in names]

    copies = find_copies(profiles, outcome)
    apart = copies[groups[copies[:, 0]] != groups[copies[:, 1]]]
    listed = examples(map(" ~ ".join, cohort.samples[apart]), 3)
    found = f"{count(len(apart), 'pair')} of samples {agreeing(len(apart), 'is', 'are')} nearly identical ({listed})"
    if len(apart) and cohort.group_column is not None:
        journal.caution(f'{found}, though "{cohort.group_column}" gives them to different patients. Check their ids.')
    elif len(apart) and len(apart) <= tolerated * len(groups):
        journal.caution(
            f"{found}. So few pairs barely affect the tests, so they are counted as different patients. Use --group to"
            " join them."
        )
    elif len(apart):
        groups = joined(groups, apart)
        origins.append(f"nearly identical profiles ({listed})")

    cohort = replace(cohort, groups=groups, grouped_by=" and ".join(origins))
    journal.decide(cohort.describe_patients(), routine=not cohort.has_repeated_patients)
    return Screened(cohort, profiles, names, copies)


def screen_samples(
    cohort: Cohort,
    columns: Sequence[Trait],
    outcome: Trait | None,
    settings: PreprocessSettings,
    journal: Journal,
    tolerated: float = 0.0,
) -> Screened:
    """Name outliers, and find the patients."""
    profiles = overview(cohort, settings)
    outliers = outliers_in(cohort, profiles.x)
    if len(outliers):
        named = examples((f"{row.sample} ({row.finding})" for row in outliers.itertuples()), 10)
        journal.caution(f"These samples are outliers, but were kept: {named}. Check that they passed quality control.")
    return find_patients(cohort, profiles, columns, outcome, journal, tolerated)
