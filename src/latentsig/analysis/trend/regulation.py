"""What the stage genes may act on, and what is known of them in the disease."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from latentsig.analysis.enrich.run import annotated_genes, enrich_lists
from latentsig.analysis.trend.result import Targets
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, GeneSets, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.recipe import Recipe
from latentsig.genes.identifiers import to_symbols
from latentsig.genes.positions import CODING, coding_neighbours, describe
from latentsig.preprocess.normalise import fit_and_normalise
from latentsig.stats.basics import unit_columns

_FEWEST_SHARED = 10
_PATHWAY_Q = 0.05
_DIRECTIONS = ("up", "down")


@dataclass(frozen=True)
class RegulationSources:
    """`genome` is a table for `latentsig.genes.positions`. `regulation` has `regulator` and `target` labels.
    `partners` is a second matrix of the same samples. `disease_genes` are current symbols."""

    genome: pd.DataFrame
    collections: Sequence[GeneSets]
    regulation: pd.DataFrame | None = None
    partners: Cohort | None = None
    disease_genes: frozenset[str] | None = None


class _TargetRow(NamedTuple):
    """`row` is the regulator's among the headline genes."""

    row: int
    target: str
    origin: str
    evidence: str


def _coexpressed(cohort: Cohort, stage: Trait, genes: Array, partners: Cohort, recipe: Recipe) -> list[_TargetRow]:
    """Correlation within stages: across them, any two genes that progress would correlate."""
    shared, ours, theirs = np.intersect1d(cohort.samples, partners.samples, return_indices=True)
    if len(shared) < _FEWEST_SHARED:
        raise InputError(
            f"{partners.source} shares {len(shared)} samples with the analysis; co-expression needs {_FEWEST_SHARED}. "
            f"It has {examples(partners.samples)}; the analysis has {examples(cohort.samples)}. Use the same ids."
        )
    codes = stage.codes[ours]

    def within_stages(source: Cohort, rows: Array) -> tuple[Array, Array]:
        fitted, x = fit_and_normalise(source.values, rows, source.scale, recipe.preprocess.gene_wise())
        for code in np.unique(codes):
            x[codes == code] -= x[codes == code].mean(axis=0)
        return fitted.kept, unit_columns(x)

    kept, x = within_stages(cohort, ours)
    partners_kept, partners_x = within_stages(partners, theirs)
    names = partners.labels[partners_kept]
    own_names = cohort.labels[genes]
    found = []
    for row in np.flatnonzero(np.isin(genes, kept)).tolist():
        r = x[:, kept.searchsorted(genes[row])] @ partners_x
        r[names == own_names[row]] = 0
        for partner in largest(np.abs(r), recipe.trend.partners):
            if abs(r[partner]) >= recipe.trend.min_coexpression:
                found.append(_TargetRow(row, names[partner], "co-expression", f"r = {r[partner]:.2f}"))
    return found


def _listed(labels: Array, regulation: pd.DataFrame) -> list[_TargetRow]:
    acts_on = regulation.groupby("regulator")["target"].agg(lambda targets: sorted(set(targets)))
    found = []
    for row, label in enumerate(labels):
        found += [_TargetRow(row, target, "table", "") for target in acts_on.get(label, [])]
    return found


def _neighbours(cohort: Cohort, genes: Array, genome: pd.DataFrame, window: int) -> list[_TargetRow]:
    """The protein-coding genes near each non-coding one."""
    places = describe(cohort.genes[genes], cohort.symbols[genes], genome)
    non_coding = np.flatnonzero(places["biotype"] != CODING)
    near = coding_neighbours(places.iloc[non_coding], genome, window)
    current_symbols = to_symbols([symbol for _, symbol, _ in near])
    return [
        _TargetRow(non_coding[index], current or symbol, "neighbour", f"{gap:,} bases")
        for (index, symbol, gap), current in zip(near, current_symbols, strict=True)
    ]


def _targets(
    cohort: Cohort, stage: Trait, genes: Array, sources: RegulationSources, recipe: Recipe
) -> list[_TargetRow]:
    if sources.regulation is not None:
        return _listed(cohort.labels[genes], sources.regulation)
    found = _neighbours(cohort, genes, sources.genome, recipe.trend.neighbour_window)
    if sources.partners:
        found += _coexpressed(cohort, stage, genes, sources.partners, recipe)
    return found


def _disease_pathways(disease_genes: frozenset[str], collections: Sequence[GeneSets], recipe: Recipe) -> dict[str, str]:
    """For each gene in a pathway that is rich in the disease's genes, the richest one."""
    listed = {"disease": np.array(list(disease_genes), object)}
    enriched = enrich_lists(listed, annotated_genes(collections), collections, recipe)
    if not enriched:
        return {}
    members: dict[str, dict[str, tuple[str, ...]]] = {}
    for collection in collections:
        members.setdefault(collection.name, {}).update(collection.sets)
    significant = enriched.enrichment.query(f"q <= {_PATHWAY_Q}")
    pathway_of: dict[str, str] = {}
    for collection_name, name in zip(significant["collection"], significant["set"], strict=True):
        for gene in members[collection_name][name]:
            pathway_of.setdefault(gene, name)
    return pathway_of


def _disease_links(
    headline: pd.DataFrame, labels: Array, targets: pd.DataFrame, sources: RegulationSources, recipe: Recipe
) -> pd.DataFrame:
    """A gene is linked directly, through a target, or through a pathway that is itself rich in the disease's genes.
    Nearly every gene shares some pathway with some disease gene, so that alone would say nothing."""
    disease_genes = sources.disease_genes or frozenset()
    pathway_of = _disease_pathways(disease_genes, sources.collections, recipe)
    acts_on = targets.groupby("gene")["target"].agg(list)
    rows = []
    for gene, label in zip(headline["gene"], labels, strict=True):
        reached = acts_on.get(gene, [])
        links = [("direct", "")] if label in disease_genes else []
        links += [("target", target) for target in reached if target in disease_genes]
        links += [("pathway", pathway_of[member]) for member in (label, *reached) if member in pathway_of]
        rows.append(links[0] if links else ("none", ""))
    return pd.concat(
        [headline[["gene", "symbol", "direction"]], pd.DataFrame(rows, headline.index, ["link", "through"])], axis=1
    )


def _possible_targets(sources: RegulationSources) -> Array:
    """A table's targets are well-studied genes, so they are compared with its other targets, not with the genome."""
    if sources.regulation is not None:
        return sources.regulation["target"].to_numpy(object)
    return sources.genome["symbol"][sources.genome["biotype"] == CODING].to_numpy(object)


def annotate(
    cohort: Cohort, stage: Trait, headline: pd.DataFrame, measured: Array, sources: RegulationSources, recipe: Recipe
) -> Targets:
    """`measured` are the tested genes, the background for the headline genes' own enrichment."""
    genes = pd.Index(cohort.genes).get_indexer(headline["gene"])
    found = pd.DataFrame(_targets(cohort, stage, genes, sources, recipe), columns=_TargetRow._fields)
    regulators = headline[["gene", "symbol", "direction"]].iloc[found.pop("row").to_numpy(int)].reset_index(drop=True)
    targets = pd.concat([regulators, found], axis=1)
    labels = cohort.labels[genes]

    target_enrichment = None
    if len(targets):
        by_target = {
            f"targets of {direction} genes": targets["target"][targets["direction"] == direction].to_numpy()
            for direction in _DIRECTIONS
        }
        background = np.append(_possible_targets(sources), targets["target"])
        target_enrichment = enrich_lists(by_target, background, sources.collections, recipe)
    gene_enrichment = None
    if len(genes):
        by_gene = {f"{direction} genes": labels[headline["direction"] == direction] for direction in _DIRECTIONS}
        gene_enrichment = enrich_lists(by_gene, cohort.labels[measured], sources.collections, recipe)
    disease_links = None
    if sources.disease_genes is not None:
        disease_links = _disease_links(headline, labels, targets, sources, recipe)
    return Targets(targets, target_enrichment, gene_enrichment, disease_links)
