"""The page of `inspect`."""

from functools import partial

from latentsig.analysis.inspect.pooled import FamilyInspection
from latentsig.analysis.inspect.result import Inspection
from latentsig.core.phrases import count
from latentsig.plots import units
from latentsig.report.cohorts import OVERLAP
from latentsig.report.page import Block, Chart, Page, Section, Step, Table


def _structure(found: Inspection) -> list[Block]:
    structure: list[Block] = []
    if found.variance_shares:
        title = " and ".join(f"{share:.0%}" for share in found.variance_shares[:2]) + " of the variance"
        reading = (
            "Each point is a sample, coloured by the column most associated with a component; look for stray points and"
            " unexpected groups."
        )
        structure.append(
            Chart(
                "components",
                "Principal components",
                partial(units.scatter, {title: found.components}, found.strongest),
                reading,
            )
        )
    if len(found.drivers):
        reading = "Darker cells are columns that follow a component; a technical one among them is a batch effect."
        structure.append(
            Chart(
                "drivers",
                "Clinical columns against the components",
                partial(units.association_grid, found.drivers),
                reading,
            )
        )
    return structure


def inspect_page(found: Inspection) -> Page:
    gene_axis = "rows" if found.genes_in_rows else "columns"
    samples = [
        *_structure(found),
        Table("drivers", "Each component against each column."),
        Table("outliers", "Outlying samples; distance is in robust SDs."),
        Table("near_duplicates", "Nearly identical samples."),
    ]
    return Page(
        headline=f"{count(found.sample_count, 'sample')} and {count(found.gene_count, 'gene')}",
        answer=f'The format was recognised as "{found.format}", with genes in {gene_axis}.',
        tone="plain",
        facts=[
            ("Scale", found.scale),
            ("Gene ids", f"{found.id_type}, {found.mapped:.0%} with a symbol"),
            ("Missing values", f"{found.missing:.1%}"),
            ("Patients", f"{found.patients:,}"),
        ],
        sections=[
            Section("Clinical columns", [Table("columns", "What each column holds, for the matched samples.")]),
            Section("Samples", samples),
        ],
        methods=(
            "Components, outliers and near-duplicates come from the 2,000 most variable genes after the default"
            " normalisation."
        ),
        steps=[Step("", command) for command in found.commands],
    )


def family_page(found: FamilyInspection) -> Page:
    cohorts = found.cohorts
    scales = cohorts["scale"].where(~cohorts["centred"], cohorts["scale"] + ", centred").value_counts()
    return Page(
        headline=f"{count(len(cohorts), 'cohort')} with {count(cohorts['samples'].sum(), 'sample')}",
        answer=f"{count(found.genes_in_all, 'gene')} are in all of them, and {found.genes_in_most:,} in most.",
        tone="plain",
        facts=[
            ("Scales", "; ".join(f"{scale} ({times})" for scale, times in scales.items())),
            (
                "Samples of patients in two cohorts",
                f"{len(found.shared_patients.drop_duplicates(['other_cohort', 'other_sample'])):,}",
            ),
        ],
        sections=[
            Section("Cohorts", [Table("cohorts", "How each was read.", unfolded=True), OVERLAP]),
            Section("Genes", [Table("shared_genes", "The genes that each pair of cohorts shares.")]),
            Section("Clinical columns", [Table("columns", "What each column holds in each cohort that has it.")]),
        ],
        methods=(
            "Genes were matched between cohorts by id or symbol. Patients were matched by their ids, and by their"
            " profiles over the 2,000 most variable genes."
        ),
        steps=[Step("", command) for command in found.commands],
    )
