"""From a family of cohorts to one study. Each is screened and standardised by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from latentsig.analysis.cohorts.family import Family
from latentsig.analysis.cohorts.members import Member, for_each, require_outcome, stacked_outcome
from latentsig.analysis.cohorts.meta import CohortEffects, MetaAnalysis, meta_analysis
from latentsig.analysis.cohorts.stack import nested, pool_expression, stacked_cohort, stacked_measures
from latentsig.analysis.common.confounders import RESTATING_SHARE, announce, linear_terms, suspects_among
from latentsig.analysis.common.inputs import batch_of, other_columns
from latentsig.analysis.common.outcomes import kind_of, strata_of, targets_of
from latentsig.analysis.common.replicates import patient_means
from latentsig.analysis.common.sample_qc import naming_patients, screen_samples
from latentsig.analysis.common.technical_measures import measured_columns
from latentsig.analysis.discover.design import Design, study_of, suspects_of, technical_among
from latentsig.analysis.discover.inputs import Brief, Question, question_of
from latentsig.analysis.discover.pooled.study import PooledStudy, as_read
from latentsig.analysis.discover.tables.compared import apply_published
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import examples
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import PreprocessSettings, Recipe
from latentsig.io.samples.columns import Clinical, listed
from latentsig.io.text.tables import fold
from latentsig.preprocess.logscale import log_values, usable_genes
from latentsig.stats.conditional import dependence


@dataclass(frozen=True)
class _Screened:
    """One cohort's samples that have the outcome, with its patients found. Its clinical table is cut down to the
    columns that the study can use. `measured` are its samples' depth and the like."""

    member: Member
    outcome: Trait
    batches: Array | None
    measured: list[Trait]
    effects: CohortEffects


def _gene_effects(cohort: Cohort, outcome: Trait, settings: PreprocessSettings) -> CohortEffects:
    values = cohort.values[:]
    usable = usable_genes(values, cohort.scale, settings)
    logs = log_values(values, cohort.scale, usable, settings, classes=strata_of(outcome)).values
    first, logs = patient_means(cohort.groups, outcome.values, logs)
    return CohortEffects(usable, kind_of(outcome).effects(logs, outcome.take(first)))


def _screen(member: Member, outcome: Trait, brief: Brief, settings: PreprocessSettings) -> _Screened:
    rows = outcome.known
    others = [column.take(rows) for column in other_columns(member.cohort, member.clinical, outcome, member.named)]
    batch = batch_of(member.clinical, member.named.batch)
    outcome = outcome.take(rows)
    screened = screen_samples(member.cohort.take(rows), others, outcome, settings, member.journal)
    cohort = screened.cohort
    with naming_patients(cohort):
        require_outcome(outcome, cohort)

    others = screened.others(others)
    suspects = suspects_among(others, outcome, cohort.groups)
    announce(suspects, outcome, member.journal)
    # A column that restates the outcome in one cohort would pass for a confounder of the rest.
    restating = {column.name for column in others if _restates(column, outcome)}
    wanted = {fold(name) for name in (*member.named.in_model, *listed(brief.traits), brief.guide or "")}
    wanted |= {fold(column.name) for column in others if column.name not in restating}
    table = cohort.clinical[[name for name in cohort.clinical if fold(name) in wanted]]
    return _Screened(
        replace(member, cohort=replace(cohort, clinical=table)),
        outcome,
        None if batch is None else batch.codes[rows],
        measured_columns(cohort, screened.profiles, outcome),
        _gene_effects(cohort, outcome, settings),
    )


def _restates(column: Trait, outcome: Trait) -> bool:
    return column.role != "technical" and dependence(linear_terms(column), targets_of(outcome))[0] >= RESTATING_SHARE


def _checked_columns(parts: Sequence[_Screened], question: Question) -> tuple[list[Trait], list[Trait]]:
    """The columns that the user named, and the others."""
    cohorts = np.asarray(question.outcome.cohorts)
    named = [*question.covariates, *([nested(question.batch, cohorts)] if question.batch else [])]
    unasked = [nested(column, cohorts) if column.role == "technical" else column for column in question.others]
    return named, unasked + stacked_measures([part.measured for part in parts], np.bincount(cohorts).tolist())


@dataclass(frozen=True)
class PooledDesign(Design):
    """`own_ids` are the samples' ids in their own cohorts."""

    study: PooledStudy
    own_ids: Array
    meta: MetaAnalysis


def _say_what_is_pooled(family: Family, cohort: Cohort, study: PooledStudy, journal: Journal) -> None:
    everywhere = family.genes.listed.all(axis=0).sum()
    journal.decide(
        f"{len(cohort.samples):,} samples from {len(set(cohort.groups)):,} patients in {len(family.names)} cohorts were"
        f" used, and the {len(cohort.genes):,} genes that most cohorts measure ({everywhere:,} are in all)."
    )
    centred = [name for name, samples in zip(family.names, study.samples, strict=True) if samples.relative]
    if centred:
        journal.decide(
            f"The values of {examples(centred)} are centred, as two-colour ratios and z-scores are. They count toward"
            " the genes' effects, but they do not set the cut, and their samples get no calls."
        )


def design_pooled(family: Family, brief: Brief, recipe: Recipe, runner: Runner, journal: Journal) -> PooledDesign:
    screen = partial(_screen, brief=brief, settings=recipe.preprocess)
    parts = for_each(screen, family.members, family.outcomes, runner=runner, label="Checking cohorts")
    members = [part.member for part in parts]
    cohorts = [member.cohort for member in members]
    outcome = stacked_outcome([part.outcome for part in parts], brief.outcome)
    effects = [part.effects for part in parts]
    meta = meta_analysis(family.names, family.genes, effects, outcome.levels, kind_of(outcome).effect_label)
    for gene in brief.forests:
        meta.find(gene)

    genes = family.genes.widely_measured()
    cohort = stacked_cohort(family.names, cohorts, genes)
    clinical = Clinical(cohort.sheet, cohort.clinical, journal, missing=members[0].clinical.missing)
    others = clinical.others(*brief.named.in_model)
    question = question_of(cohort, clinical, outcome, others, brief)

    plain = study_of(cohort, replace(question, batch=None), recipe, runner.device)
    expression = pool_expression(members, [part.batches for part in parts], genes, recipe.preprocess, runner)
    samples, qualities = zip(*map(partial(as_read, settings=recipe.formula), cohorts, genes.columns), strict=True)
    study = PooledStudy(
        **vars(replace(plain, values=expression.x)), expression=expression, samples=samples, gene_qualities=qualities
    )
    _say_what_is_pooled(family, cohort, study, journal)
    named, unasked = _checked_columns(parts, question)
    return PooledDesign(
        cohort=cohort,
        question=question,
        study=study,
        suspects=suspects_of(named, unasked, study),
        technical=technical_among(named, unasked, question),
        published=apply_published(question.compared, cohorts, journal),
        own_ids=np.concatenate([own.samples for own in cohorts]),
        meta=meta,
    )
