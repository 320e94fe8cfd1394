"""Reading the several cohorts that `--cohorts` names. A command's options stand where a cohort has none of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from latentsig.analysis.cohorts.family import Family, gather_family
from latentsig.analysis.cohorts.genes import with_common_names
from latentsig.analysis.cohorts.members import Member, for_each
from latentsig.analysis.common.inputs import NamedColumns, held_columns
from latentsig.analysis.predict.inputs import judged_by_one_score, outcome_for
from latentsig.api.inputs import CohortSource
from latentsig.api.run import Run
from latentsig.api.types import CohortsSource, Names
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, naming_cohort
from latentsig.core.journal import Journal
from latentsig.core.signature import GeneWeights, Signature
from latentsig.io.cohort_list import CohortEntry, read_cohort_list
from latentsig.io.cohorts import conditions_of
from latentsig.io.samples.columns import Clinical, listed
from latentsig.io.samples.shared_outcome import OutcomeColumn, read_shared_outcome
from latentsig.io.text.tables import fold

Reader = Callable[[CohortSource, Journal], tuple[Cohort, Clinical]]


def _read_plainly(source: CohortSource, journal: Journal) -> tuple[Cohort, Clinical]:
    cohort, clinical, _ = source.read(journal)
    return cohort, clinical


def _either(own: Any, general: Any) -> Any:
    return general if own is None else own


def _source_of(entry: CohortEntry, general: CohortSource) -> CohortSource:
    """A cohort's own conditions replace the general ones on the same column, and add to the rest."""
    own = conditions_of(entry.where)
    replaced = {fold(column) for column, _ in own}
    conditions = [(column, value) for column, value in conditions_of(general.where) if fold(column) not in replaced]
    return replace(
        general,
        expr=entry.expression,
        samples=entry.samples,
        where=[f"{column}={value}" for column, value in conditions + own],
        group=_either(entry.group, general.group),
        scale=_either(entry.scale, general.scale),
        annotation=_either(entry.annotation, general.annotation),
    )


def _require_somewhere(members: Sequence[Member], named: NamedColumns) -> None:
    held = {fold(name) for member in members for name in (*member.named.in_model, *listed(member.named.ignore))}
    for name in (*named.in_model, *listed(named.ignore)):
        if fold(name) not in held:
            with naming_cohort(members[0].name):
                members[0].clinical.find(name)


@dataclass(frozen=True)
class CohortSet:
    """The cohorts as they were read, with their rows in the table."""

    entries: list[CohortEntry]
    members: list[Member]

    @staticmethod
    def read(
        cohorts: CohortsSource, general: CohortSource, named: NamedColumns, run: Run, reader: Reader = _read_plainly
    ) -> "CohortSet":
        if general.expr is not None:
            raise InputError("--cohorts replaces EXPR and --samples. Give one cohort or the table, not both.")

        def read_one(entry: CohortEntry) -> Member:
            source = _source_of(entry, general)
            cohort, clinical = reader(source, Journal())
            own = replace(named, where=source.where, event=_either(entry.event, named.event))
            return Member(entry.name, cohort, clinical, held_columns(clinical, own))

        entries = read_cohort_list(cohorts, run.journal)
        members = for_each(read_one, entries, runner=run.runner, label="Reading cohorts")
        _require_somewhere(members, named)
        return CohortSet(entries, members)

    def on_common_genes(self) -> "CohortSet":
        return replace(self, members=with_common_names(self.members))

    def outcome_columns(self, outcome: str) -> list[OutcomeColumn]:
        return [
            OutcomeColumn(
                member.name, member.clinical, entry.outcome or outcome, member.named.event, listed(entry.levels)
            )
            for entry, member in zip(self.entries, self.members, strict=True)
        ]

    def outcomes(self, outcome: str, levels: Names, kind: str | None, journal: Journal) -> list[Trait]:
        return read_shared_outcome(self.outcome_columns(outcome), outcome, levels, kind, journal)

    def outcomes_for(
        self, model: Signature | GeneWeights, outcome: str, levels: Names, journal: Journal
    ) -> list[Trait]:
        """In a signature's terms. One that has levels of its own lends them to all the cohorts."""
        own_levels = model.levels if isinstance(model, Signature) else model.columns
        if not isinstance(model, Signature) and not own_levels:
            return [judged_by_one_score(own) for own in self.outcomes(outcome, levels, None, journal)]
        traits = []
        for own in self.outcome_columns(outcome):
            with naming_cohort(own.cohort):
                trait = outcome_for(model, own.clinical, own.column, own.levels or levels, own.event)
            traits.append(replace(trait, levels=own_levels))
        return traits

    def family(self, outcomes: Sequence[Trait], run: Run) -> Family:
        return gather_family(self.members, outcomes, run.recipe.preprocess, run.runner, run.journal)
