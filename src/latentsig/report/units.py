"""Report parts for latent units, and the page of `associate`."""

from functools import partial

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.plots import units
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count

_PANELS = 6
ASSOCIATION_METHODS = (
    "Units were tested against numeric, ordered and two-level traits by Spearman's correlation, and against other"
    " traits by the Kruskal-Wallis test, with the false discovery rate controlled over all pairs."
)


def unit_heatmap(found: Heatmap) -> Chart:
    reading = (
        "Samples (columns) and units (rows) are clustered; blocks that line up with a sidebar are units that follow"
        " that trait."
    )
    return Chart("heatmap", partial(units.heatmap, found), reading)


def _sets(found: Associations) -> str:
    sets = [
        f"{name} with {trait.name}: {', '.join(members)}"
        for trait in found.traits
        for sign, name in ((1, "rising"), (-1, "falling"))
        if (members := found.beyond(trait.name, sign))
    ]
    return (
        f"Units beyond a correlation of {found.threshold:g}, {'; '.join(sets)}."
        if sets
        else f"No unit passes a correlation of {found.threshold:g}."
    )


def association_blocks(found: Associations | None) -> list[Block]:
    if found is None or found.associations.empty:
        return []
    table = found.associations
    pairs = table.groupby("trait", sort=False).head(max(1, _PANELS // table["trait"].nunique())).head(_PANELS)
    return [
        _sets(found),
        Chart(
            "unit_by_trait",
            partial(units.unit_by_trait, found, pairs),
            "Each trait's strongest units: boxes or points that shift from left to right follow it.",
        ),
        Chart(
            "associations",
            partial(units.association_grid, table),
            "Darker cells are more significant; red units rise with the trait, or differ among its classes, and blue"
            " ones fall.",
        ),
        Table("associations", table, "Every unit against every trait."),
    ]


def associate_page(found: Associations) -> Page:
    table = found.associations
    passed = table["unit"][table["q"] <= 0.05].nunique()
    return Page(
        (
            f"{passed} of {count(found.units.shape[1], 'variable unit')} follow a trait"
            if passed
            else "No unit follows a trait"
        ),
        _sets(found),
        "good" if passed else "plain",
        [
            ("Samples", f"{len(found.units):,}"),
            ("Variable units", f"{found.units.shape[1]} of {found.considered}"),
            ("Traits", str(len(found.traits))),
        ],
        [Section("Associations", association_blocks(found))],
        ASSOCIATION_METHODS,
    )
