"""What the stage genes may act on, and what is known of them in the disease."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.enrich.run import annotated_genes, enrich_lists
from latentsig.analysis.trend.result import Targets
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import Cohort, GeneSets
from latentsig.core.errors import InputError, examples
from latentsig.core.recipe import Recipe
from latentsig.genes.identifiers import to_symbols
from latentsig.genes.positions import CODING, coding_neighbours, describe
from latentsig.preprocess.normalise import fit_and_normalise
from latentsig.stats.basics import unit_columns

_FEWEST_SHARED = 10
_PATHWAY_Q = 0.05


@dataclass(frozen=True)
class RegulationSources:
    """`genome` is a table for `latentsig.genes.positions`. `regulation` has `regulator` and `target` labels.
    `partners` is a second matrix of the same samples. `disease_genes` are current symbols."""

    genome: pd.DataFrame
    collections: Sequence[GeneSets]
    regulation: pd.DataFrame | None = None
    partners: Cohort | None = None
    disease_genes: frozenset[str] | None = None


def _coexpressed(
    comparison: Comparison, genes: Array, partners: Cohort, recipe: Recipe
) -> list[tuple[int, str, str, str]]:
    """Correlation within stages: across them, any two genes that progress would correlate."""
    cohort = comparison.cohort
    shared, ours, theirs = np.intersect1d(cohort.samples, partners.samples, return_indices=True)
    if len(shared) < _FEWEST_SHARED:
        raise InputError(
            f"{partners.source} shares {len(shared)} samples with the analysis; co-expression needs {_FEWEST_SHARED}. "
            f"It has {examples(partners.samples)}; the analysis has {examples(cohort.samples)}. Use the same ids."
        )
    codes = comparison.levels.codes[ours]

    def within_stages(source: Cohort, rows: Array) -> tuple[Array, Array]:
        fitted, x = fit_and_normalise(source.values, rows, source.scale, recipe.preprocess.gene_wise())
        for code in np.unique(codes):
            x[codes == code] -= x[codes == code].mean(axis=0)
        return fitted.kept, unit_columns(x)

    (kept, x), (other, y), found = within_stages(cohort, ours), within_stages(partners, theirs), []
    names, own = partners.labels[other], cohort.labels[genes]
    for row in np.flatnonzero(np.isin(genes, kept)).tolist():
        r = (x[:, kept.searchsorted(genes[row])] @ y) * (names != own[row])
        best = largest(np.abs(r), recipe.trend.partners)
        found += [
            (row, names[j], "co-expression", f"r = {r[j]:.2f}")
            for j in best
            if abs(r[j]) >= recipe.trend.min_coexpression
        ]
    return found


def _targets(
    comparison: Comparison, genes: Array, sources: RegulationSources, recipe: Recipe
) -> list[tuple[int, str, str, str]]:
    """(row of `genes`, target, origin, evidence)."""
    cohort = comparison.cohort
    if sources.regulation is not None:
        acts_on = sources.regulation.groupby("regulator")["target"].agg(lambda targets: sorted(set(targets)))
        return [
            (row, target, "table", "")
            for row, gene in enumerate(cohort.labels[genes])
            for target in acts_on.get(gene, [])
        ]
    places = describe(cohort.genes[genes], cohort.symbols[genes], sources.genome)
    non_coding = np.flatnonzero(places["biotype"] != CODING)
    near = coding_neighbours(places.iloc[non_coding], sources.genome, recipe.trend.neighbour_window)
    current = to_symbols([symbol for _, symbol, _ in near])
    found = [
        (non_coding[i], new or old, "neighbour", f"{gap:,} bases")
        for (i, old, gap), new in zip(near, current, strict=True)
    ]
    return found + (_coexpressed(comparison, genes, sources.partners, recipe) if sources.partners else [])


def _disease_links(
    headline: pd.DataFrame, labels: Array, targets: pd.DataFrame, sources: RegulationSources, recipe: Recipe
) -> pd.DataFrame:
    """A gene is linked directly, through a target, or through a pathway that is itself rich in the disease's genes.
    Nearly every gene shares some pathway with some disease gene, so that alone would say nothing."""
    known = sources.disease_genes or frozenset()
    annotated = annotated_genes(sources.collections)
    enriched = enrich_lists({"disease": np.array(list(known), object)}, annotated, sources.collections, recipe)
    pathway_of: dict[str, str] = {}
    if enriched:
        sets = {(one.name, name): members for one in sources.collections for name, members in one.sets.items()}
        for collection, name in enriched.enrichment.query(f"q <= {_PATHWAY_Q}")[["collection", "set"]].to_numpy()[::-1]:
            pathway_of |= dict.fromkeys(sets[collection, name], name)
    acts_on, rows = targets.groupby("gene")["target"].agg(list), []
    for gene, label in zip(headline["gene"], labels, strict=True):
        reached = acts_on.get(gene, [])
        links = [("direct", "")] if label in known else []
        links += [("target", target) for target in reached if target in known]
        links += [("pathway", pathway_of[member]) for member in (label, *reached) if member in pathway_of]
        rows.append(links[0] if links else ("none", ""))
    return pd.concat(
        [headline[["gene", "symbol", "direction"]], pd.DataFrame(rows, headline.index, ["link", "through"])], axis=1
    )


def annotate(
    comparison: Comparison, headline: pd.DataFrame, measured: Array, sources: RegulationSources, recipe: Recipe
) -> Targets:
    """`measured` are the tested genes, the background for the headline genes' own enrichment."""
    cohort = comparison.cohort
    genes = pd.Index(cohort.genes).get_indexer(headline["gene"])
    found = pd.DataFrame(_targets(comparison, genes, sources, recipe), columns=["row", "target", "origin", "evidence"])
    regulators = headline[["gene", "symbol", "direction"]].iloc[found.pop("row").to_numpy(int)].reset_index(drop=True)
    targets, labels = pd.concat([regulators, found], axis=1), cohort.labels[genes]

    # A table's targets are well-studied genes, so they are compared with its other targets, not with the genome.
    coding = sources.genome["symbol"][sources.genome["biotype"] == CODING].to_numpy(object)
    possible = coding if sources.regulation is None else sources.regulation["target"].to_numpy(object)
    by_target = {
        f"targets of {d} genes": targets["target"][targets["direction"] == d].to_numpy() for d in ("up", "down")
    }
    by_gene = {f"{d} genes": labels[headline["direction"] == d] for d in ("up", "down")}
    return Targets(
        targets,
        enrich_lists(by_target, np.append(possible, targets["target"]), sources.collections, recipe)
        if len(targets)
        else None,
        enrich_lists(by_gene, cohort.labels[measured], sources.collections, recipe) if len(genes) else None,
        None if sources.disease_genes is None else _disease_links(headline, labels, targets, sources, recipe),
    )
