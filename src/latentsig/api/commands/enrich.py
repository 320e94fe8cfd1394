"""`enrich`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Option, Overrides
from latentsig.api.decorators import analysis
from latentsig.api.types import GeneSource
from latentsig.core.errors import InputError

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def enrich(
    run: Run,
    query: Annotated[GeneSource, Option("RANKING|GENES")],
    *,
    sets: o.Sets = None,
    background: Annotated[GeneSource | None, Option("FILE")] = None,
    rank_by: o.Column = None,
    min_size: Annotated[o.Count, Overrides("enrichment.min_size"), Overrides("enrichment.min_size_for_lists")] = None,
    max_size: Annotated[o.Count, Overrides("enrichment.max_size")] = None,
    annotation: o.Annotation = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.EnrichResult:
    """Find gene sets enriched in a ranking or a list.

    A ranking gets GSEA, and a list the hypergeometric test of over-representation.

    Parameters
    ----------
    query
        A ranking (a .rnk file, a table of tests or of units' weights), or a gene list.
    background
        For a gene list, the genes that were measured.
    rank_by
        For a table, the column that ranks the genes.
    min_size
        The size of the smallest set to test. Default: 15 for a ranking, 5 for a list.
    max_size
        The size of the largest set to test. Default: 500.

    Returns
    -------
    EnrichResult
        `enrichment` has one row for each gene set and ranking, or for each set against a list, strongest first.

    Examples
    --------
    >>> latentsig.enrich("scores.rnk", sets="reactome.gmt")

    From the shell::

        latentsig enrich scores.rnk --sets reactome.gmt
        latentsig enrich genes.txt --background measured.txt
    """
    from latentsig.analysis.enrich.inputs import labels_of
    from latentsig.analysis.enrich.query import gsea, nothing_to_test, over_representation
    from latentsig.api.inputs import optional_annotation
    from latentsig.api.results.enrich import EnrichResult
    from latentsig.io.knowledge.gene_lists import read_gene_list, read_genes
    from latentsig.io.knowledge.gene_sets import read_collections

    journal = run.journal
    name = run.options["query"]
    genes = read_genes(query, journal, rank_by)
    if isinstance(genes, list):
        if seed is not None:
            journal.decide("--seed changes nothing here: a list is tested exactly, with no random draws.")
        collections = read_collections(sets, journal)
        parsed = optional_annotation(annotation, journal)
        labels = labels_of(genes, parsed, journal)
        measured = None if background is None else labels_of(read_gene_list(background, journal), parsed, journal)
        found = over_representation(labels, measured, collections, run.recipe, journal)
    elif background is not None:
        raise InputError(
            f"{name}: it is a ranking, whose own genes are the background of GSEA. Leave out --background, or give a"
            " list of genes without scores."
        )
    else:
        own_ids = frozenset(genes.index if annotation is None else ())
        collections = read_collections(sets, journal, own_ids)
        parsed = optional_annotation(annotation, journal)
        found = gsea(genes, collections, parsed, run.recipe, run.runner, journal)
    if found is None:
        raise nothing_to_test(name, genes, run.recipe)
    return EnrichResult.of(found, run)
