"""`literature`."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.literature.result import Literature
from latentsig.api.enrich import labels_of
from latentsig.api.result import Result
from latentsig.api.run import started
from latentsig.api.types import GeneSource, TableSource
from latentsig.core.errors import InputError, examples
from latentsig.genes.identifiers import to_symbols
from latentsig.io.knowledge.gene_lists import read_gene_list
from latentsig.io.text.files import PathName
from latentsig.report.literature import literature_page
from latentsig.report.page import Page
from latentsig.sources.addresses import Addresses
from latentsig.sources.literature import look_up


@dataclass(frozen=True, repr=False, eq=False)
class LiteratureResult(Result, Literature):
    """`literature` has each gene's PubMed count and Open Targets score."""

    def _page(self) -> Page:
        return literature_page(self)

    def _findings(self) -> dict[str, Any]:
        return {"disease": self.disease, "open_targets_disease": self.matched_disease, "genes": len(self.literature)}


def literature(
    query: GeneSource,
    *,
    disease: str,
    annotation: TableSource | None = None,
    sources: PathName | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> LiteratureResult:
    """Ask PubMed and Open Targets about genes in a disease. The keywords are the options of `latentsig literature`."""
    with started("literature", locals()) as call:
        labels = labels_of(read_gene_list(query, call.run.journal), annotation, call.run.journal)
        # Only names from the public gene table are sent, so a file given by mistake cannot leak sample ids.
        known = to_symbols(labels)
        symbols = [symbol for symbol in dict.fromkeys(known) if symbol]
        if not symbols or not disease.strip():
            raise InputError(
                f"A look-up needs a disease and known gene symbols; the list has {examples(labels)}. Give --annotation"
                " for probes."
            )
        if unknown := list(dict.fromkeys(labels[known == ""])):
            call.run.journal.decide(f"Left out {len(unknown)} name(s) that are no known symbol: {examples(unknown)}.")
        table, matched = look_up(symbols, disease, Addresses.load(sources))
        return call.finish(LiteratureResult, Literature(table, disease, matched))
