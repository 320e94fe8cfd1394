"""Report parts for latent units."""

from functools import partial

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.plots import units
from latentsig.report.page import Block, Chart, Table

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


def unit_sets_text(found: Associations) -> str:
    sets = []
    for trait in found.traits:
        for sign, direction in ((1, "rising"), (-1, "falling")):
            if members := found.beyond(trait.name, sign):
                sets.append(f"{direction} with {trait.name}: {', '.join(members)}")
    if not sets:
        return f"No unit passes a correlation of {found.threshold:g}."
    return f"Units beyond a correlation of {found.threshold:g}, {'; '.join(sets)}."


def association_blocks(found: Associations | None) -> list[Block]:
    if found is None or found.associations.empty:
        return []
    table = found.associations
    each = max(1, _PANELS // table["trait"].nunique())
    pairs = table.groupby("trait", sort=False).head(each).head(_PANELS)
    return [
        unit_sets_text(found),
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
        Table("associations", "Every unit against every trait."),
    ]
