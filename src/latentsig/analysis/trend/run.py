"""Genes that progress across ordered stages."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.heatmaps import Heatmap, ordered_heatmap
from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.trend.gene_tests import profile_table, published_calls, shapes_of, trend_table
from latentsig.analysis.trend.regulation import RegulationSources, annotate
from latentsig.analysis.trend.result import HeldOut, Trends
from latentsig.analysis.trend.stage_score import (
    StageScore,
    fit_scorer,
    reproduce_separate_vaes,
    stage_signature,
    validate_held_out,
)
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, did_you_mean, examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Verdict
from latentsig.genes.positions import describe, has_biotype
from latentsig.preprocess.levelling import LEVELLED
from latentsig.stats.monotone import LABELS, chance_of_order

_PROFILES, _HEATMAP_GENES = 12, 40


def biotypes_of(cohort: Cohort, genome: pd.DataFrame) -> Array:
    return describe(cohort.genes, cohort.symbols, genome)["biotype"].to_numpy(object)


def of_biotype(biotypes: Array, wanted: str) -> Array:
    chosen = has_biotype(biotypes, wanted)
    if not chosen.any():
        present = pd.Series(biotypes[biotypes != ""]).value_counts()
        counted = examples(f"{name} ({count})" for name, count in present.items())
        raise InputError(
            f'No gene has the biotype "{wanted}".{did_you_mean(wanted, present.index)} '
            f"The data have: {counted or 'none that is known; give a GTF as --annotation'}."
        )
    return chosen


def _heatmap(comparison: Comparison, scorer: StageScore, headline: pd.DataFrame) -> Heatmap | None:
    genes = scorer.normaliser.kept[scorer.places]
    shown = np.flatnonzero(np.isin(comparison.cohort.genes[genes], headline["gene"]))[:_HEATMAP_GENES]
    shown = shown[np.argsort(scorer.model.directions[shown] < 0, kind="stable")]
    order = np.lexsort((scorer.x @ scorer.model.directions, comparison.levels.codes))
    names = list(comparison.cohort.labels[genes[shown]])
    return ordered_heatmap(scorer.x[:, shown], names, order, [comparison.levels]) if len(shown) else None


def _verdict(comparison: Comparison, held_out: HeldOut | None) -> Verdict:
    if held_out is None:
        return "untested"
    if not held_out.passed:
        return "none"
    return "confounded" if comparison.inseparable else "signature"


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
    wanted = np.ones(len(biotypes), bool) if biotype is None else of_biotype(biotypes, biotype)
    published = published_calls(comparison, wanted, recipe)
    tested = shapes_of(comparison, wanted, recipe, also=np.flatnonzero(published.calls))
    journal.note(
        f"{np.isfinite(tested.shapes.strength).sum():,} of {len(wanted):,} genes pass the filters and were tested."
    )
    if tested.levelled:
        journal.decide(LEVELLED)

    order = np.lexsort((-tested.shapes.strength, tested.shapes.p[:, -1]))
    table = trend_table(comparison, tested, published.calls, biotypes)
    called = published.calls[tested.genes] != 0 if recipe.trend.published_headline else tested.labels == "progressive"
    top = order[called[order]]
    headline = table.iloc[top].reset_index(drop=True)
    if recipe.trend.published_headline:
        headline["direction"] = headline["published_call"]
    for doubt in comparison.doubts if len(headline) else ():
        journal.caution(doubt)

    held_out = validate_held_out(comparison, wanted, recipe, device)
    allowed = np.ones(len(tested.genes), bool) if shared is None else shared[tested.genes]
    count, papers = recipe.trend.score_genes, allowed & called & np.isfinite(tested.shapes.strength)
    if recipe.trend.published_headline and papers.any():
        allowed, count = papers, int(papers.sum())
    scorer = fit_scorer(comparison, tested, allowed, count, recipe, device)

    sizes = np.array(list(comparison.levels.counts.values()))
    return Trends(
        trends=table.iloc[order].reset_index(drop=True),
        headline=headline,
        counts={label: int((tested.labels == label).sum()) for label in (*LABELS[::-1], "none")},
        published_counts={"up": int((published.calls > 0).sum()), "down": int((published.calls < 0).sum())},
        expected_from_steps=published.shared * chance_of_order(sizes[1:]),
        stage=comparison.levels,
        recipe=recipe,
        paired=tested.paired,
        adjusted_for=comparison.adjusted_for,
        levelled=tested.levelled,
        confounded_by=comparison.inseparable,
        profiles=profile_table(comparison, tested, top[:_PROFILES]),
        heatmap=_heatmap(comparison, scorer, headline),
        held_out=held_out,
        reproduction=(
            reproduce_separate_vaes(comparison, published.calls, recipe, device)
            if recipe.trend.published_headline
            else None
        ),
        annotation=annotate(comparison, headline, tested.genes, sources, recipe),
        model=stage_signature(comparison, scorer, _verdict(comparison, held_out), recipe.seed),
        external=None,
    )
