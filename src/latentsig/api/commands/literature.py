"""`literature`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Option
from latentsig.api.decorators import analysis

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def literature(
    run: Run,
    query: o.Genes,
    *,
    disease: Annotated[str, Option("NAME")],
    annotation: o.Annotation = None,
    sources: o.Sources = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.LiteratureResult:
    """Look genes up in PubMed and Open Targets, over the network.

    Parameters
    ----------
    disease
        The disease to ask about.

    Returns
    -------
    LiteratureResult
        `literature` has each gene's PubMed count and Open Targets score.

    Examples
    --------
    >>> latentsig.literature(["IL13", "POSTN"], disease="asthma")

    From the shell::

        latentsig literature signature.tsv --disease asthma
    """
    from latentsig.analysis.enrich.inputs import labels_of
    from latentsig.analysis.literature.run import search_literature
    from latentsig.api.inputs import optional_annotation
    from latentsig.api.results.literature import LiteratureResult
    from latentsig.io.knowledge.gene_lists import read_gene_list
    from latentsig.sources.addresses import Addresses

    genes = read_gene_list(query, run.journal)
    labels = labels_of(genes, optional_annotation(annotation, run.journal), run.journal)
    found = search_literature(labels, disease, Addresses.load(sources), run.journal)
    return LiteratureResult.of(found, run)
