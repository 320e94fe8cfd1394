"""The page of `inspect`."""

from functools import partial

from latentsig.analysis.inspect.result import Inspection
from latentsig.core.errors import examples
from latentsig.plots import units
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.wording import count


def inspect_page(found: Inspection) -> Page:
    structure: list[Block] = []
    if found.variance_shares:
        title = " and ".join(f"{share:.0%}" for share in found.variance_shares[:2]) + " of the variance"
        reading = (
            "Each point is a sample, coloured by the column most associated with a component; look for stray points and"
            " unexpected groups."
        )
        structure.append(
            Chart("components", partial(units.scatter, {title: found.components}, found.strongest), reading)
        )
    if len(found.drivers):
        reading = "Darker cells are columns that follow a component; a technical one among them is a batch effect."
        structure.append(Chart("drivers", partial(units.association_grid, found.drivers), reading))
    pairs = [" ~ ".join(pair) for pair in found.near_duplicates.to_numpy()]
    return Page(
        f"{count(found.sample_count, 'sample')} and {count(found.gene_count, 'gene')}",
        f"Read as: {found.format}, with genes in {'rows' if found.genes_in_rows else 'columns'}.",
        "plain",
        [
            ("Scale", found.scale),
            ("Gene ids", f"{found.id_type}, {found.mapped:.0%} with a symbol"),
            ("Missing values", f"{found.missing:.1%}"),
            ("Patients", f"{found.patients:,}"),
        ],
        [
            Section("Next", list(found.commands)),
            Section(
                "Clinical columns",
                [Table("columns", found.columns, "What each column holds, for the matched samples.")],
            ),
            Section(
                "Samples",
                [
                    *structure,
                    Table("drivers", found.drivers, "Each component against each column."),
                    Table("outliers", found.outliers, "Outlying samples; distance is in robust SDs."),
                    Table("near_duplicates", found.near_duplicates, "Nearly identical samples."),
                    Table("components", found.components.reset_index()),
                ],
            ),
        ],
        "Components, outliers and near-duplicates come from the 2,000 most variable genes after the default"
        " normalisation.",
        [f"Outlying samples: {examples(found.outliers['sample'], 10)}."] * bool(len(found.outliers))
        + [f"Nearly identical samples: {examples(pairs)}."] * bool(pairs),
    )
