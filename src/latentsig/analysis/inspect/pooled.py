"""A first look at several cohorts: what they share, and where they differ."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.genes import SharedGenes, strangers, with_common_names
from latentsig.analysis.cohorts.members import Member
from latentsig.analysis.cohorts.overlap import find_overlap
from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.analysis.inspect.columns import any_column, column_table, is_label
from latentsig.analysis.inspect.suggestions import likeness_to_outcome
from latentsig.core.arrays import sample_rows
from latentsig.core.cohort import Trait
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.phrases import count
from latentsig.core.recipe import Recipe
from latentsig.genes.identifiers import id_type
from latentsig.io.samples.levels import level_key
from latentsig.io.text.tables import fold
from latentsig.preprocess.centring import is_centred_matrix

_FEWEST_TO_COMPARE = 3
_PROBED_SAMPLES = 100
_COLUMNS = ["column", "cohort", "kind", "missing", "values"]


@dataclass(frozen=True, repr=False, eq=False)
class FamilyInspection(AnalysisResult):
    """`cohorts` has a row for each, and `shared_genes` a row and a column. `columns` says what each clinical column
    holds in each cohort, beginning with those that most cohorts have. `strangers` are sentences on those that share
    next to no genes."""

    cohorts: pd.DataFrame
    shared_genes: pd.DataFrame
    genes_in_all: int
    genes_in_most: int
    columns: pd.DataFrame
    shared_patients: pd.DataFrame
    strangers: tuple[str, ...]
    commands: tuple[str, ...]

    @property
    def tables(self) -> Tables:
        return {
            "cohorts": self.cohorts,
            "shared_genes": self.shared_genes.reset_index(allow_duplicates=True),
            "columns": self.columns,
            "shared_patients": self.shared_patients,
        }

    @property
    def cautions(self) -> list[str]:
        by_pair = self.shared_patients.groupby(["cohort", "other_cohort"])["other_sample"].nunique()
        overlaps = [
            f"{second} has {count(shared, 'sample')} from patients who are also in {first}. An analysis counts them"
            " once."
            for (first, second), shared in by_pair.items()
        ]
        return [*self.strangers, *overlaps]

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "cohorts": self.cohorts.to_dict("records"),
            "shared_genes": self.genes_in_all,
            "genes_in_most": self.genes_in_most,
            "columns": self.columns.to_dict("records"),
            "shared_patients": self.shared_patients.to_dict("records"),
            "commands": self.commands,
        }


def _cohort_table(members: Sequence[Member], as_read: Sequence[Member], genes: SharedGenes) -> pd.DataFrame:
    in_most = genes.widely_measured().listed.sum(axis=1)
    rows = []
    for member, original, shared in zip(members, as_read, in_most, strict=True):
        cohort = member.cohort
        probe = cohort.values[sample_rows(len(cohort.samples), _PROBED_SAMPLES)]
        rows.append(
            {
                "cohort": member.name,
                "samples": len(cohort.samples),
                "patients": len(set(cohort.groups)),
                "genes": len(cohort.genes),
                "genes_in_most_cohorts": shared,
                "id_type": id_type(original.cohort.genes),
                "scale": cohort.scale,
                "centred": is_centred_matrix(probe, cohort.scale),
                "format": cohort.format,
            }
        )
    return pd.DataFrame(rows)


def _columns_by_name(members: Sequence[Member]) -> list[dict[str, Trait]]:
    """For each clinical column, its traits by cohort. Those that most cohorts have come first."""
    found: dict[str, dict[str, Trait]] = defaultdict(dict)
    for member in members:
        for name in member.clinical.table:
            found[fold(name)][member.name] = any_column(member.clinical, name)
    return sorted(found.values(), key=len, reverse=True)


def _suggestions(columns: Sequence[dict[str, Trait]], cohorts: int, given: Sequence[str]) -> tuple[str, ...]:
    """For the column most like an outcome, among those with two of the same levels in every cohort."""
    candidates = []
    for by_cohort in columns:
        traits = list(by_cohort.values())
        if len(traits) < cohorts or not all(map(is_label, traits)) or traits[0].role == "technical":
            continue
        everywhere = set.intersection(*({level_key(level) for level in trait.levels} for trait in traits))
        levels = [level for level in traits[0].levels if level_key(level) in everywhere and "," not in level]
        if len(levels) > 1:
            candidates.append((traits[0], levels))
    if not candidates:
        return ()
    trait, levels = max(candidates, key=lambda candidate: likeness_to_outcome(candidate[0]))
    words = [
        "latentsig",
        "discover",
        *given,
        "--outcome",
        trait.name,
        "--levels",
        ",".join(levels),
        "--out",
        "discover",
    ]
    return (shlex.join(words),)


def inspect_family(
    as_read: Sequence[Member], given: Sequence[str], recipe: Recipe, runner: Runner, journal: Journal
) -> FamilyInspection:
    """`given` are the command-line words that name these cohorts."""
    members = with_common_names(as_read)
    names = [member.name for member in members]
    genes = SharedGenes.of([member.cohort for member in members])
    listed = genes.listed.astype(np.float64)
    comparable = [member for member in members if len(member.cohort.samples) >= _FEWEST_TO_COMPARE]
    rows = [np.arange(len(member.cohort.samples)) for member in comparable]
    their_genes = SharedGenes.of([member.cohort for member in comparable])
    columns = _columns_by_name(members)
    tables = [column_table(list(by_cohort.values())).assign(cohort=list(by_cohort)) for by_cohort in columns]
    return FamilyInspection(
        cohorts=_cohort_table(members, as_read, genes),
        shared_genes=pd.DataFrame((listed @ listed.T).astype(int), pd.Index(names, name="cohort"), names),
        genes_in_all=int(genes.listed.all(axis=0).sum()),
        genes_in_most=len(genes.widely_measured().genes),
        columns=pd.concat(tables or [column_table([]).assign(cohort="")], ignore_index=True)[_COLUMNS],
        shared_patients=find_overlap(comparable, rows, their_genes, recipe.preprocess, runner, journal),
        strangers=tuple(strangers(members, genes)),
        commands=_suggestions(columns, len(members), given),
    )
