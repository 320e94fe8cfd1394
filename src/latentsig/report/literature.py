"""The page of `literature`."""

from functools import partial

from latentsig.analysis.literature.result import Literature
from latentsig.core.errors import examples
from latentsig.plots import genes
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count


def literature_page(found: Literature) -> Page:
    table = found.literature
    cited = table[table["pubmed"] > 0]
    chart = Chart(
        "literature",
        partial(genes.counts, dict(cited.head(25)[["symbol", "pubmed"]].to_numpy()), "Papers"),
        "Longer bars are genes that more papers name together with the disease.",
    )
    blocks: list[Block] = [chart] if len(cited) else []
    blocks.append(Table("literature", table, "Papers, and the Open Targets association score from 0 to 1."))
    cautions = ["A symbol that is also an ordinary word or abbreviation matches unrelated papers."]
    if unknown := list(table["symbol"][table["pubmed"].isna()]):
        cautions.append(f"PubMed's index lacks these symbols, so they have no count: {examples(unknown, 10)}.")
    return Page(
        f"{len(cited)} of {count(len(table), 'gene')} are named with {found.disease} in PubMed",
        (
            f'Open Targets was asked about "{found.matched_disease}".'
            if found.matched_disease
            else "Open Targets does not know this disease."
        ),
        "plain",
        [("In PubMed", str(len(cited))), ("In Open Targets", str(int((table["open_targets"] > 0).sum())))],
        [Section("Literature", blocks)],
        "Titles and abstracts in PubMed were searched for each symbol together with the disease, whose words had"
        " to be adjacent, in any order.",
        cautions,
    )
