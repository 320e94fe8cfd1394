"""Genes and a disease in PubMed and Open Targets."""

from latentsig.analysis.literature.result import Literature
from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.phrases import count
from latentsig.genes.identifiers import to_symbols
from latentsig.sources.addresses import Addresses
from latentsig.sources.literature import look_up


def search_literature(labels: Array, disease: str, addresses: Addresses, journal: Journal) -> Literature:
    # Only names from the public gene table are sent, so a file given by mistake cannot leak sample ids.
    known = to_symbols(labels)
    symbols = [symbol for symbol in dict.fromkeys(known) if symbol]
    if not symbols or not disease.strip():
        raise InputError(
            f"The search needs a disease and known gene symbols, but the list has {examples(labels)}. Give"
            " --annotation for probes."
        )
    if unknown := list(dict.fromkeys(labels[known == ""])):
        journal.decide(
            f"Left out {count(len(unknown), 'name')} that the table of gene symbols lacks: {examples(unknown)}."
        )
    table, matched = look_up(symbols, disease, addresses)
    return Literature(table, disease, matched)
