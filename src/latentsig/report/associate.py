"""The page of `associate`."""

from latentsig.analysis.associate.result import Associations
from latentsig.core.phrases import agreeing, count
from latentsig.report.page import Page, Section, Step
from latentsig.report.units import ASSOCIATION_METHODS, association_blocks, unit_sets_text


def associate_page(found: Associations) -> Page:
    variable = found.units.shape[1]
    passed = found.significant_units
    headline = "No unit follows a trait"
    answer = unit_sets_text(found)
    if passed:
        headline = f"{passed} of {count(variable, 'variable unit')} {agreeing(passed, 'follows', 'follow')} a trait"
        strongest = found.associations.loc[found.associations["p"].idxmin()]
        answer = (
            f"That is at a false discovery rate of 5%. The clearest is {strongest['unit']}, which follows"
            f" {strongest['trait']} (q = {strongest['q']:.1g}). {answer}"
        )
    return Page(
        headline=headline,
        answer=answer,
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
