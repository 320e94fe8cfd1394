"""Report parts for latent units."""

from dataclasses import replace
from functools import partial

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.embed.projection import Projection
from latentsig.analysis.programs.summary import Programs
from latentsig.core.phrases import count
from latentsig.plots import units
from latentsig.report.page import Block, Chart, Page, Section, Step, Table

_PANELS = 6
ASSOCIATION_METHODS = (
    "Units were tested against numeric, ordered and two-level traits by Spearman's correlation, and against other"
    " traits by the Kruskal-Wallis test, with the false discovery rate controlled over all pairs."
)


def unit_heatmap(found: Heatmap, programs: Programs) -> Chart:
    found = replace(found, rows=tuple(programs.titles[unit] for unit in found.rows))
    reading = (
        "Samples (columns) and units (rows) are clustered; blocks that line up with a sidebar are units that follow"
        " that trait."
    )
    return Chart("heatmap", "Units by sample", partial(units.heatmap, found), reading)


def unit_sets_text(found: Associations) -> str:
    sets = []
    for trait in found.traits:
        for sign, direction in ((1, "rising"), (-1, "falling")):
            if members := found.beyond(trait.name, sign):
                sets.append(f"{direction} with {trait.name}: {', '.join(members)}")
    if not sets:
        return f"No unit has a correlation beyond {found.threshold:g} with a trait."
    return f"Units beyond a correlation of {found.threshold:g}, {'; '.join(sets)}."


def association_blocks(found: Associations | None, with_panels: bool = True) -> list[Block]:
    if found is None or found.associations.empty:
        return []
    table = found.associations
    each = max(1, _PANELS // table["trait"].nunique())
    pairs = table.groupby("trait", sort=False).head(each).head(_PANELS)
    reading = "Each trait's strongest units: boxes or points that shift from left to right follow it."
    return [
        unit_sets_text(found),
        Chart("unit_by_trait", "Units against traits", partial(units.unit_by_trait, found, pairs), reading)
        if with_panels
        else "",
        Chart(
            "associations",
            "Which units follow which traits",
            partial(units.association_grid, table),
            "Darker cells are more significant; red units rise with the trait, or differ among its classes, and blue"
            " ones fall.",
        ),
        Table("associations", "Every unit against every trait."),
    ]


def projection_page(found: Projection) -> Page:
    if found.adapted:
        treatment = "Each gene was standardised within the new cohort, and given its training mean and SD."
    else:
        treatment = "Each sample was normalised on its own against the stored training reference."
    reading = "Each column is a sample, and each row a unit, in SDs from its mean in training."
    blocks: list[Block] = [
        Chart("heatmap", "Units by sample", partial(units.heatmap, found.heatmap), reading),
        Table("unit_summary", "Each unit, and the share of its weight that these data measure."),
        Table("units", "One row per sample."),
    ]
    return Page(
        headline=f"Projected {count(len(found.units), 'sample')} onto {count(found.units.shape[1], 'unit')}",
        answer="units.tsv has their values, which latentsig associate can test against clinical columns.",
        tone="plain",
        facts=[("Weight covered", f"{found.coverage:.0%}")],
        sections=[Section("Units", blocks)],
        methods=f"Genes were matched by id or symbol. {treatment} The saved encoder was not refitted.",
        steps=[
            Step("Test them, from this folder.", "latentsig associate units.tsv --samples SAMPLES --traits COLUMNS")
        ],
    )
