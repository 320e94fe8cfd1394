"""Genes that progress across ordered stages."""

import numpy as np

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.biotypes import biotypes_of, of_biotype
from latentsig.analysis.trend.gene_tests import announce_tests, shapes_of
from latentsig.analysis.trend.held_out import stage_verdict, validate_held_out
from latentsig.analysis.trend.published import published_calls, reproduce_separate_vaes
from latentsig.analysis.trend.regulation import RegulationSources, annotate
from latentsig.analysis.trend.result import Trends
from latentsig.analysis.trend.stage_score import fit_final_scorer, stage_heatmap, stage_signature
from latentsig.analysis.trend.tables import tabulate
from latentsig.core.arrays import Array
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.stats.monotone import LABELS, chance_of_order


def trend(
    comparison: Comparison,
    biotype: str | None,
    shared: Array | None,
    sources: RegulationSources,
    recipe: Recipe,
    device: str,
    journal: Journal,
) -> Trends:
    """`shared` marks the genes that a second cohort has; the stage model keeps to those."""
    biotypes = biotypes_of(comparison.cohort, sources.genome)
    wanted = of_biotype(biotypes, biotype)
    published = published_calls(comparison, wanted, recipe)
    tested = shapes_of(comparison, wanted, recipe, also=np.flatnonzero(published.calls))
    announce_tests(tested, len(wanted), journal)
    tables = tabulate(comparison, tested, published.calls, biotypes, recipe)
    if len(tables.headline):
        for doubt in comparison.doubts:
            journal.caution(doubt)
    held_out = validate_held_out(comparison, wanted, recipe, device)
    scorer = fit_final_scorer(comparison, tested, tables.called, shared, recipe, device)

    sizes = np.array(list(comparison.levels.counts.values()))
    return Trends(
        trends=tables.trends,
        headline=tables.headline,
        counts={label: int((tested.labels == label).sum()) for label in (*LABELS[::-1], "none")},
        published_counts={"up": int((published.calls > 0).sum()), "down": int((published.calls < 0).sum())},
        expected_from_steps=published.shared * chance_of_order(sizes[1:]),
        stage=comparison.levels,
        recipe=recipe,
        paired=tested.paired,
        adjusted_for=comparison.adjusted_for,
        levelled=tested.levelled,
        confounded_by=comparison.inseparable,
        profiles=tables.profiles,
        heatmap=stage_heatmap(comparison, scorer, tables.headline),
        held_out=held_out,
        reproduction=reproduce_separate_vaes(comparison, published.calls, recipe, device),
        annotation=annotate(comparison, tables.headline, tested.genes, sources, recipe),
        model=stage_signature(comparison, scorer, stage_verdict(comparison, held_out), recipe.seed),
        external=None,
    )
