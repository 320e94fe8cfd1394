"""`associate`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.associate import run as workflow
from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.sample_qc import find_patients, profiles_of
from latentsig.api.columns import traits_of
from latentsig.api.result import Result
from latentsig.api.run import started
from latentsig.api.types import Expression, RecipeSource, TableSource
from latentsig.core.errors import InputError, examples
from latentsig.io.cohorts import Where
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.text.files import PathName
from latentsig.io.units import read_units
from latentsig.report.page import Page
from latentsig.report.units import associate_page


@dataclass(frozen=True, repr=False, eq=False)
class AssociateResult(Result, Associations):
    """`associations` has one row for each variable unit and trait."""

    def _page(self) -> Page:
        return associate_page(self)

    def _findings(self) -> dict[str, Any]:
        sets = {
            trait.name: {"positive": self.beyond(trait.name, 1), "negative": self.beyond(trait.name, -1)}
            for trait in self.traits
        }
        return {"units": self.considered, "variable_units": self.units.shape[1], "sets": sets}


def associate(
    units: Expression,
    samples: TableSource | None = None,
    *,
    traits: Names,
    min_variance: float | None = None,
    min_correlation: float | None = None,
    recipe: RecipeSource = "default",
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> AssociateResult:
    """Test any samples x units table against clinical traits. The keywords are the options of `latentsig associate`."""
    with started(
        "associate", locals(), {"units.min_variance": min_variance, "units.min_correlation": min_correlation}
    ) as call:
        settings, journal = call.run.recipe.units, call.run.journal
        cohort = read_units(units, samples, id_column, where, group, journal)
        clinical = Clinical.of(cohort, journal, missing)
        table = pd.DataFrame(cohort.values, pd.Index(cohort.samples, name="sample"), list(cohort.genes))
        asked = traits_of(clinical, traits)
        others = clinical.others(*listed(traits))
        groups = find_patients(cohort, profiles_of(table), others, None, journal).cohort.groups
        found = workflow.associate(table, asked, groups, settings.min_correlation, settings.min_variance)
        untested = [trait.name for trait in asked if trait.name not in set(found.associations["trait"])]
        if len(untested) == len(asked):
            raise InputError(
                f"{clinical.name}: no trait has four samples and two values ({examples(untested)}). Name others in"
                " --traits."
            )
        if untested:
            journal.caution(f"These traits have too few samples or values to be tested: {examples(untested)}.")
        if still := table.columns.difference(found.units.columns, sort=False).tolist():
            journal.note(
                f"Left out {len(still)} unit(s) with a variance under {settings.min_variance:g}: {examples(still)}."
            )
        return call.finish(AssociateResult, found)
