"""The biology of a final model: its units against traits, their pathways, and its genes in a protein network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.heatmaps import clustered_heatmap
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.design import Design
from latentsig.analysis.discover.fit import FittedSignature
from latentsig.analysis.discover.programs import programs_of
from latentsig.analysis.discover.result import Biology
from latentsig.analysis.enrich.run import enrich_lists, enrich_rankings
from latentsig.analysis.network.run import explore_network
from latentsig.analysis.programs.latent import TrainingData
from latentsig.core.arrays import Array
from latentsig.core.cohort import GeneSets
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner

_SETS_A_UNIT = 50
_MOST_COMPARED = 200


@dataclass(frozen=True)
class Knowledge:
    """`edges` has two columns of current symbols."""

    collections: Sequence[GeneSets]
    edges: pd.DataFrame | None = None


def _proposed_by(by_unit: list[Array], chosen: Array) -> set[int]:
    """The top genes of the units that `chosen` marks."""
    genes: set[int] = set()
    for unit in np.flatnonzero(chosen):
        genes.update(by_unit[unit])
    return genes


def interpret(
    design: Design,
    data: TrainingData,
    fit: FittedSignature,
    genes: Array,
    knowledge: Knowledge,
    runner: Runner,
    journal: Journal,
) -> Biology:
    """`genes` are those of the score that the verdict is about."""
    cohort = design.cohort
    recipe = design.study.recipe
    outcome = design.study.outcome
    traits = design.question.with_outcome(design.question.guide, *design.question.traits)
    traits.append(kind_of(outcome).as_trait(outcome))
    latent = data.latent_space.latent
    kept = data.latent_space.normaliser.kept
    ranked = fit.ranked
    labels = cohort.labels[kept]
    names = latent.names[ranked.units]
    traits = list({trait.name: trait for trait in traits}.values())
    units = pd.DataFrame(data.units, pd.Index(cohort.samples, name="sample"), latent.names).iloc[:, latent.usable]
    weights = pd.DataFrame(latent.weights[:, ranked.units], labels[latent.columns], names)

    signs = np.where(ranked.association < 0, -1, 1)
    positive = _proposed_by(ranked.by_unit, signs > 0)
    negative = _proposed_by(ranked.by_unit, signs < 0)
    unit_enrichment = enrich_rankings(weights, knowledge.collections, recipe, runner, _SETS_A_UNIT)
    gene_enrichment = enrich_lists({"genes": labels[fit.genes]}, labels, knowledge.collections, recipe)
    # The autoencoder saw only the most variable genes, so those are the background of its own.
    proposed = {"genes": labels[sorted(positive | negative)]}
    top_gene_enrichment = enrich_lists(proposed, labels[latent.columns], knowledge.collections, recipe)
    if gene_enrichment is None:
        journal.note(
            "No gene set covers these genes, so there is no pathway analysis. Give --annotation to supply their gene"
            " symbols."
        )

    network = None
    if knowledge.edges is not None:
        differential = labels[ranked.tests.under(recipe.evaluation.differential_q)[:_MOST_COMPARED]]
        compared = {"signature": labels[fit.genes], "differential genes": differential}
        network = explore_network(compared, knowledge.edges, recipe, labels)
        if network is None:
            journal.note("None of the signature's genes is in the network, so there is no network analysis.")
    associated = associate(units, traits, cohort.groups, recipe.units.min_correlation) if units.shape[1] else None
    return Biology(
        units=units,
        programs=programs_of(
            design, data, genes, associated.associations if associated else None, knowledge.collections
        ),
        associated=associated,
        heatmap=clustered_heatmap(units, traits) if units.shape[1] else None,
        weights=pd.concat([cohort.gene_table(kept[latent.columns]), weights.reset_index(drop=True)], axis=1),
        signs=dict(zip(names, signs.tolist(), strict=True)),
        overlap={
            "positive only": len(positive - negative),
            "both": len(positive & negative),
            "negative only": len(negative - positive),
        },
        unit_enrichment=unit_enrichment,
        gene_enrichment=gene_enrichment,
        top_gene_enrichment=top_gene_enrichment,
        network=network,
    )
