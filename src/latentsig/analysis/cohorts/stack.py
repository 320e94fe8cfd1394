"""Several cohorts end to end: their samples and clinical tables as one cohort, and their genes on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.genes import SharedGenes
from latentsig.analysis.cohorts.members import Member, for_each
from latentsig.analysis.common.technical_measures import MEASURED
from latentsig.core.arrays import Array, LazyRows, known_means
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.fitted import Normaliser
from latentsig.core.parallel import Runner
from latentsig.core.recipe import PreprocessSettings
from latentsig.io.text.tables import fold
from latentsig.preprocess.levelling import LEVELLED
from latentsig.preprocess.normalise import fit_and_normalise
from latentsig.stats.basics import normal_scores


def _raw_rows(cohorts: Sequence[Cohort], shared: SharedGenes, rows: Array) -> Array:
    starts = np.cumsum([0, *(len(cohort.samples) for cohort in cohorts)])
    codes = starts.searchsorted(rows, "right") - 1
    values = np.empty((len(rows), len(shared.genes)), np.float32)
    for code in np.unique(codes):
        values[codes == code] = shared.spread_out(code, cohorts[code].values[rows[codes == code] - starts[code]])
    return values


def _stacked_table(cohorts: Sequence[Cohort], samples: Array) -> pd.DataFrame:
    """Columns whose names differ only in case or punctuation are one, unless a cohort has both."""
    spelt: dict[str, str] = {}
    tables = []
    for cohort in cohorts:
        names = [spelt.setdefault(fold(name), name) for name in cohort.clinical]
        tables.append(cohort.clinical.set_axis(names, axis=1) if len(set(names)) == len(names) else cohort.clinical)
    return pd.concat(tables, ignore_index=True).fillna("").set_axis(samples)


def stacked_cohort(names: Sequence[str], cohorts: Sequence[Cohort], shared: SharedGenes) -> Cohort:
    """Its values are each cohort's own, on whatever scale. Where sample ids recur, each gets its cohort's name."""
    samples = np.concatenate([cohort.samples for cohort in cohorts])
    if len(set(samples)) < len(samples):
        samples = np.concatenate([f"{name}/" + cohort.samples for name, cohort in zip(names, cohorts, strict=True)])
    firsts = np.cumsum([0, *(cohort.groups.max() + 1 for cohort in cohorts)])
    groups = np.concatenate([cohort.groups + first for cohort, first in zip(cohorts, firsts, strict=False)])
    values = LazyRows((len(samples), len(shared.genes)), partial(_raw_rows, cohorts, shared))
    table = _stacked_table(cohorts, samples)
    return Cohort(values, samples, shared.genes, shared.symbols, "log", table, groups, "the cohorts", "the cohorts")


@dataclass(frozen=True)
class PooledExpression:
    """`x` holds every cohort's samples, each cohort standardised by itself, with zeros for the genes that it lacks.

    `spreads` is cohorts x genes: what one unit of `x` is in log2 units there, or NaN. `cohort_of` codes the rows.
    """

    x: Array
    spreads: Array
    cohort_of: Array

    def measured_share(self, cohorts: Array) -> Array:
        """For each gene, the share of these cohorts' samples in which it is usable."""
        sizes = np.bincount(self.cohort_of)[cohorts]
        return sizes @ ~np.isnan(self.spreads[cohorts]) / sizes.sum()

    def normaliser(self, cohorts: Array, levels: Array) -> Normaliser:
        """That of an average one of these cohorts, whose genes lie at these log2 `levels`."""
        log_spreads = known_means(np.log(self.spreads[cohorts]))
        spread = np.exp(np.nan_to_num(log_spreads, nan=np.nanmedian(log_spreads))).astype(np.float32)
        centre = np.nan_to_num(levels, nan=np.nanmedian(levels)).astype(np.float32)
        unused = np.empty(0, np.float32)
        no_batches = np.empty((0, len(levels)), np.float32)
        return Normaliser("log", np.arange(len(levels)), unused, 0.0, centre, unused, False, no_batches, centre, spread)


def pool_expression(
    members: Sequence[Member],
    batches: Sequence[Array | None],
    shared: SharedGenes,
    settings: PreprocessSettings,
    runner: Runner,
) -> PooledExpression:
    """No outcome plays a part."""
    cohort_of = np.repeat(np.arange(len(members)), [len(member.cohort.samples) for member in members])
    x = np.empty((len(cohort_of), len(shared.genes)), np.float32)

    def standardise(member: Member, code: int) -> Array:
        cohort = member.cohort
        rows = np.arange(len(cohort.samples))
        normaliser, own = fit_and_normalise(cohort.values, rows, cohort.scale, settings, batches[code])
        if normaliser.levels_all:
            member.journal.decide(LEVELLED)
        x[cohort_of == code] = np.nan_to_num(shared.spread_out(code, normal_scores(own), normaliser.kept))
        return shared.spread_out(code, normaliser.spread, normaliser.kept)

    spreads = for_each(standardise, members, range(len(members)), runner=runner, label="Normalising")
    return PooledExpression(x, np.array(spreads), cohort_of)


def nested(column: Trait, cohorts: Array) -> Trait:
    """One cohort's batch 1 is not another's."""
    if not column.levels:
        return column
    known = column.known
    pairs, codes = np.unique(np.column_stack([cohorts[known], column.codes[known]]), axis=0, return_inverse=True)
    values = np.full(len(cohorts), np.nan)
    values[known] = codes.ravel()
    return replace(column, kind="classes", values=values, levels=tuple(column.levels[code] for _, code in pairs))


def stacked_measures(measured: Sequence[Sequence[Trait]], sizes: Sequence[int]) -> list[Trait]:
    """Each cohort's depth and the like, in SDs from its own mean."""
    columns = []
    for name in MEASURED:
        parts = [
            next((column.values for column in own if column.name == name), np.zeros(size))
            for own, size in zip(measured, sizes, strict=True)
        ]
        values = np.concatenate([(part - part.mean()) / (part.std() or 1) for part in parts])
        columns.append(Trait(name, "continuous", values, role="technical"))
    return columns
