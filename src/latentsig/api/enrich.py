"""`enrich`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.enrich.run import annotated_genes, enrich_lists, enrich_rankings, strongest_first
from latentsig.api.result import Result
from latentsig.api.run import Run, started
from latentsig.api.types import GeneSource, RecipeSource, Sets, TableSource
from latentsig.core.arrays import Array
from latentsig.core.cohort import GeneSets
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import note_species, to_symbols
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.knowledge.gene_lists import read_gene_list, read_genes
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.text.files import PathName
from latentsig.report.enrich import Q, enrich_page, set_count
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class EnrichResult(Result, Enrichment):
    """`enrichment` has one row for each gene set and ranking, or for each set against a list, strongest first."""

    def _page(self) -> Page:
        return enrich_page(self, self.run.recipe)

    def _findings(self) -> dict[str, Any]:
        table = self.enrichment
        return {
            "method": "gsea" if self.ranked else "over-representation",
            "tested": len(table),
            "significant": set_count(table[table["q"] <= Q]),
        }


def labels_of(genes: list[str], annotation: TableSource | None, journal: Journal) -> Array:
    """Current symbols where they are known, and otherwise the ids themselves."""
    given = None if annotation is None else read_annotation(annotation, journal).symbols_for(genes, journal)
    symbols = to_symbols(genes, given)
    note_species(given or genes, journal)
    journal.note(f"{np.mean(symbols != ''):.0%} of {len(genes):,} genes have a current symbol.")
    return np.where(symbols == "", np.array(genes, object), symbols)


def _rankings(rankings: pd.DataFrame, sets: Sets, annotation: TableSource | None, run: Run) -> Enrichment | None:
    """A collection in the ranking's own kind of id is matched as written, as other GSEA tools do."""
    ids = list(rankings.index)
    collections = read_collections(sets, run.journal, frozenset(ids if annotation is None else ()))
    parts = []
    for literal in (True, False):
        if alike := [collection for collection in collections if collection.as_written == literal]:
            labelled = rankings if literal else rankings.set_axis(labels_of(ids, annotation, run.journal))
            parts.append(enrich_rankings(labelled, alike, run.recipe, run.runner))
    found = [part for part in parts if part]
    if not found:
        return None
    table = strongest_first(pd.concat([part.enrichment for part in found]))
    _note_untested(collections, table, run.journal)
    return Enrichment(table, True, tuple(curve for part in found for curve in part.running_sums))


def _note_untested(collections: list[GeneSets], table: pd.DataFrame, journal: Journal) -> None:
    tested = set(table["collection"])
    if untested := [collection.name for collection in collections if collection.name not in tested]:
        journal.caution(
            f"No set of {examples(untested)} was tested, since none has a usable number of these genes. Check its "
            "kind of id, --min-size and --max-size."
        )


def _list(
    genes: list[str], background: GeneSource | None, sets: Sets, annotation: TableSource | None, run: Run
) -> Enrichment | None:
    collections, labels = read_collections(sets, run.journal), labels_of(genes, annotation, run.journal)
    if background is None:
        run.journal.caution(
            "No --background was given, so all genes in the sets stand in for the measured ones. That favours sets that"
            " the tissue expresses."
        )
        universe = annotated_genes(collections)
    else:
        universe = labels_of(read_gene_list(background, run.journal), annotation, run.journal)
    if outside := sorted(set(labels) - set(universe)):
        run.journal.note(f"Left out {len(outside)} listed gene(s) that the background lacks: {examples(outside)}.")
    found = enrich_lists({"genes": labels}, universe, collections, run.recipe)
    if found:
        _note_untested(collections, found.enrichment, run.journal)
    return found


def enrich(
    query: GeneSource,
    *,
    sets: Sets = None,
    background: GeneSource | None = None,
    rank_by: str | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    annotation: TableSource | None = None,
    recipe: RecipeSource = "default",
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> EnrichResult:
    """GSEA of a ranking (a `.rnk` file, a Series, a table of tests or of units' weights), or over-representation of a
    list.

    The keywords are the options of `latentsig enrich`. Without `sets`, the bundled Gene Ontology is used.
    """
    given = locals().copy()
    sizes = {
        "enrichment.min_size": min_size,
        "enrichment.min_size_for_lists": min_size,
        "enrichment.max_size": max_size,
    }
    with started("enrich", given, sizes) as call:
        run = call.run
        genes = read_genes(query, run.journal, rank_by)
        ranked = isinstance(genes, pd.DataFrame)
        if isinstance(genes, list):
            if seed is not None:
                run.journal.decide("--seed changes nothing here: a list is tested exactly, with no random draws.")
            found = _list(genes, background, sets, annotation, run)
        elif background is not None:
            raise InputError(
                f"{run.options['query']}: it is a ranking, whose own genes are the background of GSEA. Leave out "
                "--background, or give a list of genes without scores."
            )
        else:
            found = _rankings(genes, sets, annotation, run)
        if found is None:
            limits = run.recipe.enrichment
            raise InputError(
                f"{run.options['query']}: its genes ({examples(genes if isinstance(genes, list) else genes.index)})"
                f" meet no set of {limits.min_size if ranked else limits.min_size_for_lists} to {limits.max_size} known"
                " genes. Give --annotation if they are probes, or lower --min-size."
            )
        return call.finish(EnrichResult, found)
