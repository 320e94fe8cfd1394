"""The page of `literature`."""

from functools import partial

from latentsig.analysis.literature.result import Literature
from latentsig.core.phrases import count
from latentsig.plots import genes
from latentsig.report.page import Block, Chart, Page, Section, Step, Table

_BARS = 25


def literature_page(found: Literature) -> Page:
    cited = found.cited
    blocks: list[Block] = []
    if len(cited):
        papers = dict(cited.head(_BARS)[["symbol", "pubmed"]].to_numpy())
        reading = "Longer bars are genes that more papers name together with the disease."
        blocks.append(Chart("literature", "Papers in PubMed", partial(genes.counts, papers, "Papers"), reading))
    blocks.append(Table("literature", "Papers, and the Open Targets association score from 0 to 1."))
    if found.matched_disease:
        answer = f'Open Targets was asked about "{found.matched_disease}".'
    else:
        answer = "Open Targets does not know this disease."
    return Page(
        headline=f"{len(cited)} of {count(len(found.literature), 'gene')} are named with {found.disease} in PubMed",
        answer=answer,
        tone="plain",
        facts=[("In PubMed", str(len(cited))), ("In Open Targets", str(found.in_open_targets))],
        sections=[Section("Literature", blocks)],
        methods=(
            "Titles and abstracts in PubMed were searched for each symbol together with the disease, whose words had"
            " to be adjacent, in any order."
        ),
        steps=[Step("Read the papers before citing a count: a symbol can also be an ordinary word or abbreviation.")],
    )
