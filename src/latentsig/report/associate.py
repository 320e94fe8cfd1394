"""The page of `associate`."""

from latentsig.analysis.associate.result import Associations
from latentsig.core.phrases import count
from latentsig.report.page import Page, Section, Step
from latentsig.report.units import ASSOCIATION_METHODS, association_blocks, unit_sets_text


def associate_page(found: Associations) -> Page:
    variable = found.units.shape[1]
    passed = found.significant_units
    headline = "No unit follows a trait"
    if passed:
        headline = f"{passed} of {count(variable, 'variable unit')} follow a trait"
    return Page(
        headline=headline,
        answer=unit_sets_text(found),
        tone="good" if passed else "plain",
        facts=[
            ("Samples", f"{len(found.units):,}"),
            ("Variable units", f"{variable} of {found.considered}"),
            ("Traits", str(len(found.traits))),
        ],
        sections=[Section("Associations", association_blocks(found))],
        methods=ASSOCIATION_METHODS,
        steps=[
            Step("Look up the units that follow a trait in the unit_summary.tsv of embed, which names their genes.")
        ],
    )
