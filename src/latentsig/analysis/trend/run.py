"""Genes that progress across ordered stages."""

from dataclasses import replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.family import Family, confounded_in_all
from latentsig.analysis.cohorts.meta import GenePooling
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.discover.formula.export import formula_table, worked_example
from latentsig.analysis.evidence.expression import normalised_values
from latentsig.analysis.predict.alignment import measured_in
from latentsig.analysis.trend.biotypes import biotypes_of, of_biotype
from latentsig.analysis.trend.formula import TestedSums, fit_stage_formula, saved_formula
from latentsig.analysis.trend.gene_tests import TrendTests, announce_tests, shapes_of
from latentsig.analysis.trend.held_out import validate_held_out
from latentsig.analysis.trend.inputs import TrendBrief
from latentsig.analysis.trend.pooled import StagedCohorts, pooled_shapes, validate_left_out
from latentsig.analysis.trend.published import published_calls, reproduce_separate_vaes
from latentsig.analysis.trend.regulation import annotate
from latentsig.analysis.trend.result import HeldOut, LeftOut, StageFormula, Trends
from latentsig.analysis.trend.stage_score import fit_final_scorer, stage_heatmap, stage_signature
from latentsig.analysis.trend.tables import tabulate
from latentsig.analysis.trend.training import GeneOrder, StagedSamples
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Verdict
from latentsig.models.ordinal import stage_scores
from latentsig.stats.monotone import LABELS, chance_of_order


def _verdict(p: float | None, confounded: bool, alpha: float) -> Verdict:
    if p is None:
        return "untested"
    if p > alpha:
        return "none"
    return "confounded" if confounded else "signature"


def _allowed(cohort: Cohort, wanted: Array, brief: TrendBrief) -> Array:
    """The scores keep to the genes that a second cohort has."""
    return wanted if brief.second is None else wanted & measured_in(cohort, brief.second)


def _trends(
    samples: StagedSamples,
    tested: TrendTests,
    allowed: Array,
    calls: Array,
    biotypes: Array,
    validation: HeldOut | LeftOut | None,
    comparisons: list[Comparison],
    brief: TrendBrief,
    recipe: Recipe,
    device: str,
) -> Trends:
    """What one cohort and several have in common. `calls` are the published filter's."""
    cohort = samples.cohort
    stage = samples.stage
    tables = tabulate(cohort, stage, tested, calls, biotypes, recipe)
    order = GeneOrder.of(tested, allowed)
    scorer = fit_final_scorer(samples, order, tables.called, recipe, device)
    confounded_by = confounded_in_all([own.inseparable for own in comparisons])
    confounded = bool(confounded_by)
    alpha = recipe.trend.alpha
    verdict = _verdict(validation.p if validation else None, confounded, alpha)

    fitted = fit_stage_formula(samples, order, recipe.formula)
    sums = validation.formula_sums if validation else TestedSums(stage, fitted.centred_sums(samples.raw))
    formula_verdict = _verdict(validation.formula_p if validation else None, confounded, alpha)
    formula = saved_formula(fitted, sums, formula_verdict, stage_scores(scorer.model, scorer.x), scorer.model.cuts)
    in_order = pd.concat([tables.headline["gene"], tables.trends["gene"]]).unique()
    listed = pd.Index(cohort.genes[samples.normaliser.kept]).get_indexer(in_order)
    return Trends(
        trends=tables.trends,
        headline=tables.headline,
        counts={label: int((tested.labels == label).sum()) for label in (*LABELS[::-1], "none")},
        stage=stage,
        recipe=recipe,
        paired=tested.paired,
        adjusted_for=tuple(dict.fromkeys(column for own in comparisons for column in own.adjusted_for)),
        levelled=tested.levelled,
        confounded_by=confounded_by,
        profiles=tables.profiles,
        heatmap=stage_heatmap(samples, scorer, tables.headline),
        expression=normalised_values(cohort, stage, samples.normaliser, samples.x, listed[listed >= 0]),
        annotation=annotate(cohort, stage, tables.headline, tested.genes, brief.sources, recipe),
        model=stage_signature(samples, scorer, formula, verdict, recipe.seed),
        formula=StageFormula(formula_table(cohort, fitted), worked_example(cohort, fitted), formula)
        if formula
        else None,
    )


def _caution_doubts(found: Trends, comparison: Comparison, journal: Journal) -> None:
    for doubt in comparison.doubts if len(found.headline) else ():
        journal.caution(doubt)


def trend(comparison: Comparison, brief: TrendBrief, recipe: Recipe, device: str, journal: Journal) -> Trends:
    biotypes = biotypes_of(comparison.cohort, brief.sources.genome)
    wanted = of_biotype(biotypes, brief.biotype)
    allowed = _allowed(comparison.cohort, wanted, brief)
    published = published_calls(comparison, wanted, recipe)
    tested = shapes_of(comparison, wanted, recipe, also=np.flatnonzero(published.calls))
    announce_tests(tested, len(wanted), journal)
    held_out = validate_held_out(comparison, wanted, recipe, device)
    samples = StagedSamples.of(comparison, recipe)
    found = _trends(samples, tested, allowed, published.calls, biotypes, held_out, [comparison], brief, recipe, device)
    _caution_doubts(found, comparison, journal)
    sizes = np.array(list(comparison.levels.counts.values()))
    return replace(
        found,
        published_counts={"up": int((published.calls > 0).sum()), "down": int((published.calls < 0).sum())},
        expected_from_steps=published.shared * chance_of_order(sizes[1:]),
        held_out=held_out,
        reproduction=reproduce_separate_vaes(comparison, published.calls, recipe, device),
    )


def trend_across(
    family: Family, name: str, brief: TrendBrief, recipe: Recipe, runner: Runner, journal: Journal
) -> Trends:
    cohorts = StagedCohorts.of(family, name, recipe, runner)
    biotypes = biotypes_of(cohorts.cohort, brief.sources.genome)
    wanted = of_biotype(biotypes, brief.biotype)
    allowed = _allowed(cohorts.cohort, wanted, brief)
    tested, meta = pooled_shapes(cohorts, wanted, recipe)
    announce_tests(tested, len(wanted), journal)
    for gene in brief.forests:
        meta.find(gene)
    left_out = validate_left_out(cohorts, allowed, recipe)
    comparisons = [part.comparison for part in cohorts.parts]
    no_calls = np.zeros(len(wanted), int)
    samples = cohorts.samples(cohorts.everyone)
    found = _trends(samples, tested, allowed, no_calls, biotypes, left_out, comparisons, brief, recipe, runner.device)
    for part in cohorts.parts:
        _caution_doubts(found, part.comparison, part.member.journal)
    return replace(
        found,
        model=replace(found.model, cohorts=cohorts.names),
        left_out=left_out,
        pooling=GenePooling(meta, family.overlap, brief.forests),
    )
