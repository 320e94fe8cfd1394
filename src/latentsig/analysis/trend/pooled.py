"""Genes that progress in several cohorts. Each contrast of stages is estimated within cohorts, and then pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import scipy

from latentsig.analysis.cohorts.family import Family
from latentsig.analysis.cohorts.genes import SharedGenes
from latentsig.analysis.cohorts.members import Member, for_each, stacked_outcome
from latentsig.analysis.cohorts.meta import MetaAnalysis
from latentsig.analysis.cohorts.performance import CohortTest, across_cohorts, pooled_z
from latentsig.analysis.cohorts.stack import PooledExpression, pool_expression, stacked_cohort
from latentsig.analysis.common.inputs import batch_of
from latentsig.analysis.common.linear_model import Comparison, logged_for_test, testable_genes
from latentsig.analysis.common.performance import Curve, Diagnostics
from latentsig.analysis.common.replicates import counting_patients_once, patient_means
from latentsig.analysis.discover.formula.data import GeneQuality, RawSamples, levels_of
from latentsig.analysis.discover.pooled.study import as_read
from latentsig.analysis.trend.formula import TestedSums, among_disease_stages, fit_stage_formula
from latentsig.analysis.trend.gene_tests import NONE_OF_BIOTYPE, StageFit, TrendTests, labelled_shapes
from latentsig.analysis.trend.other_cohort import compare_present_stages
from latentsig.analysis.trend.result import LeftOut
from latentsig.analysis.trend.training import GeneOrder, StagedSamples
from latentsig.core.arrays import Array, SharedRows, known_means
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.stats.effect_sizes import Estimates
from latentsig.stats.groups import Contrast, fit_groups
from latentsig.stats.meta import Z_95, random_effects
from latentsig.stats.monotone import Weigh, disease_slope, progression

_FEWEST_COHORTS = 2
_FEWEST_DF = 3
_SLOPE_LABEL = "Change per stage, in SDs of the gene"
# Two cohorts each help to choose the genes that the other is tested on, so their agreement counts twice.
_REUSE = 2


@dataclass(frozen=True)
class CohortStages:
    """One cohort's `stages`, fitted on its `usable` genes. `stage` is in the study's levels."""

    member: Member
    comparison: Comparison
    stage: Trait
    usable: Array
    stages: StageFit
    _estimates: dict[bytes, Array] = field(default_factory=dict)

    def standardised(self, weigh: Weigh) -> Array:
        """Each gene's contrast, its variance and their degrees of freedom, in the gene's SDs. NaN if this cohort lacks
        the stages. The variance is that of a t, which is above a normal's."""
        contrast = weigh(self.stages.sizes)
        if not self.stages.allows(contrast):
            return np.full((3, len(self.usable)), np.nan, np.float32)
        key = contrast.tobytes()
        if key not in self._estimates:
            tested = self.stages.test(weigh)
            deviations = self.stages.contrasts.deviations
            df = np.maximum(tested.df, _FEWEST_DF)
            variances = (tested.error / deviations) ** 2 * df / (df - 2)
            self._estimates[key] = np.array([tested.estimate / deviations, variances, df], np.float32)
        return self._estimates[key]


def _fit_cohort(member: Member, stage: Trait, recipe: Recipe) -> CohortStages:
    comparison, present = compare_present_stages(member.cohort, member.clinical, stage, member.named, recipe)
    usable = testable_genes(comparison, recipe.preprocess)
    logs = logged_for_test(comparison, usable, recipe.preprocess, usable).values
    values = np.flatnonzero(present)[comparison.levels.codes].astype(float)
    stage = counting_patients_once(
        replace(comparison.levels, values=values, levels=stage.levels), comparison.cohort.groups
    )
    return CohortStages(
        replace(member, cohort=comparison.cohort), comparison, stage, usable, StageFit.of(comparison, logs, present)
    )


def _batches(family: Family, part: CohortStages) -> Array | None:
    member = family.members[family.names.index(part.member.name)]
    batch = batch_of(member.clinical, member.named.batch)
    return None if batch is None else batch.codes[np.isin(member.cohort.samples, part.member.cohort.samples)]


@dataclass(frozen=True)
class StagedCohorts:
    """`cohort` and `stage` have the cohorts end to end, on the `genes` that most measure. `places` is cohorts x genes:
    each gene's place among a cohort's usable ones, or -1."""

    parts: list[CohortStages]
    genes: SharedGenes
    places: Array
    cohort: Cohort
    stage: Trait
    expression: PooledExpression
    raw: tuple[RawSamples, ...]
    qualities: tuple[GeneQuality, ...]

    @staticmethod
    def of(family: Family, name: str, recipe: Recipe, runner: Runner) -> "StagedCohorts":
        fit = partial(_fit_cohort, recipe=recipe)
        parts = for_each(fit, family.members, family.outcomes, runner=runner, label="Testing genes")
        members = [part.member for part in parts]
        cohorts = [member.cohort for member in members]
        genes = family.genes.widely_measured()
        places = [genes.spread_out(code, np.arange(len(part.usable)), part.usable) for code, part in enumerate(parts)]
        batches = [_batches(family, part) for part in parts]
        raw, qualities = zip(*map(partial(as_read, settings=recipe.formula), cohorts, genes.columns), strict=True)
        return StagedCohorts(
            parts=parts,
            genes=genes,
            places=np.nan_to_num(places, nan=-1).astype(np.intp),
            cohort=stacked_cohort(family.names, cohorts, genes),
            stage=stacked_outcome([part.stage for part in parts], name),
            expression=pool_expression(members, batches, genes, recipe.preprocess, runner),
            raw=raw,
            qualities=qualities,
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(part.member.name for part in self.parts)

    @property
    def everyone(self) -> Array:
        return np.arange(len(self.parts))

    def on_genes(self, code: int, own: Array) -> Array:
        return np.where(self.places[code] >= 0, own.take(self.places[code], axis=-1), np.nan)

    def estimates(self, codes: Array, weigh: Weigh) -> tuple[Estimates, Array]:
        """Cohorts x genes, with their degrees of freedom."""
        effects, variances, df = np.stack(
            [self.on_genes(code, self.parts[code].standardised(weigh)) for code in codes], 1
        )
        return Estimates(effects.astype(float), variances.astype(float)), df

    def test(self, codes: Array, weigh: Weigh) -> Contrast:
        """Pooled over these cohorts. Where none has the stages, there is no evidence either way."""
        estimates, df = self.estimates(codes, weigh)
        known = np.asarray(np.isfinite(estimates.effects).any(axis=0))
        pooled = random_effects(estimates.effects[:, known], estimates.variances[:, known])
        effect = np.zeros(len(known))
        error = np.full(len(known), np.inf)
        effect[known] = pooled.effect
        error[known] = pooled.error
        return Contrast(effect, error, np.maximum(np.nansum(df, axis=0, dtype=float), 1))

    def samples(self, codes: Array) -> StagedSamples:
        cohort_of = self.expression.cohort_of
        rows = np.flatnonzero(np.isin(cohort_of, codes))
        qualities = tuple(self.qualities[code] for code in codes)
        return StagedSamples(
            cohort=self.cohort if len(rows) == len(cohort_of) else self.cohort.take(rows),
            stage=self.stage.take(rows),
            covariates=(cohort_of[rows, None] == codes[1:]).astype(float),
            normaliser=self.expression.normaliser(codes, levels_of(qualities)[0]),
            x=SharedRows(self.expression.x, rows),
            raw=tuple(self.raw[code] for code in codes),
            qualities=qualities,
        )


def _stage_means(cohorts: StagedCohorts) -> tuple[Array, Array]:
    """Genes x stages, in SDs from the gene's mean, with a term for each cohort; and the patients behind each."""
    cells = []
    for code, part in enumerate(cohorts.parts):
        fit = part.stages.fit
        cells.append(cohorts.on_genes(code, (fit.means.T - fit.average) / part.stages.contrasts.deviations))
    y = np.vstack(cells)
    sizes = np.array([part.stages.sizes for part in cohorts.parts])
    owners, stages = np.nonzero(sizes)
    weights = sizes[owners, stages][:, None].astype(float)
    patients = ((weights * ~np.isnan(y)).T @ np.eye(sizes.shape[1])[stages]).clip(1e-9)
    means = np.full(patients.shape, np.nan)
    terms = np.eye(len(sizes))[owners, 1:]
    means[:, : stages.max() + 1] = fit_groups(y, stages, terms, lambda _: weights).means
    means[patients < 1] = np.nan
    return means - np.nansum(means * patients, axis=1, keepdims=True) / patients.sum(axis=1, keepdims=True), patients


def pooled_shapes(cohorts: StagedCohorts, wanted: Array, recipe: Recipe) -> tuple[TrendTests, MetaAnalysis]:
    """Of the `wanted` genes that two cohorts express. Means and slopes are in the log2 units of an average cohort."""
    genes = np.flatnonzero(wanted & ((cohorts.places >= 0).sum(axis=0) >= _FEWEST_COHORTS))
    if not len(genes):
        raise InputError(f"In two cohorts at once, {NONE_OF_BIOTYPE}")
    own = replace(cohorts, places=cohorts.places[:, genes])
    stages = len(own.stage.levels)
    shapes, q, labels = labelled_shapes(
        partial(own.test, own.everyone), stages, np.ones(len(genes), bool), recipe.trend
    )

    def average(of_each: Sequence[Array]) -> Array:
        return known_means(np.array([own.on_genes(code, values) for code, values in enumerate(of_each)]))

    unit = np.exp(average([np.log(part.stages.contrasts.deviations) for part in own.parts]))
    level = average([part.stages.fit.average for part in own.parts])
    means, patients = _stage_means(own)
    slope = Contrast(shapes.slope.estimate * unit, shapes.slope.error * unit, shapes.slope.df)
    tested = TrendTests(
        genes=genes,
        means=level[:, None] + unit[:, None] * means,
        margins=Z_95 * unit[:, None] / np.sqrt(patients),
        shapes=replace(shapes, slope=slope),
        q=q,
        labels=labels,
        paired=all(part.stages.paired for part in own.parts),
        levelled=False,
    )
    slopes, _ = own.estimates(own.everyone, disease_slope)
    return tested, MetaAnalysis(own.names, own.cohort.gene_table(genes), slopes, _SLOPE_LABEL)


def _sums_in(cohorts: StagedCohorts, allowed: Array, recipe: Recipe, left_out: int) -> Array:
    others = np.delete(cohorts.everyone, left_out)
    found = progression(partial(cohorts.test, others), len(cohorts.stage.levels), recipe.trend.veto)
    order = GeneOrder(found.direction, found.strength, allowed & (cohorts.places[others] >= 0).any(axis=0))
    formula = fit_stage_formula(cohorts.samples(others), order, recipe.formula)
    return formula.centred_sums([cohorts.raw[left_out]])


def validate_left_out(cohorts: StagedCohorts, allowed: Array, recipe: Recipe) -> LeftOut:
    """Each cohort's samples are scored one by one, by a formula from the other cohorts."""
    sums = [_sums_in(cohorts, allowed, recipe, code) for code in cohorts.everyone]
    tests = []
    diseased = []
    for part, own in zip(cohorts.parts, sums, strict=True):
        first, means = patient_means(part.member.cohort.groups, part.stage.values, own)
        patients = replace(part.stage.take(first), patients=None)
        diagnostics = Diagnostics(scatter=Curve(patients.name, patients.values, means[:, 0]))
        tests.append(CohortTest(part.member.name, among_disease_stages(patients, means[:, 0]), diagnostics))
        diseased.append(patients.take(np.flatnonzero(patients.codes > 0)))
    outcome = stacked_outcome(diseased, cohorts.stage.name)
    across = across_cohorts(outcome, tests)
    p = float(scipy.special.ndtr(-pooled_z(outcome, across.table["value"].to_numpy()) / np.sqrt(_REUSE)))
    return LeftOut(p <= recipe.trend.alpha, p, across, TestedSums(cohorts.stage, np.vstack(sums)))
