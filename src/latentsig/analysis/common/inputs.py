"""The clinical columns that options name."""

from dataclasses import dataclass, replace

from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.io.cohorts import Where, conditions_of
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import tumours_only
from latentsig.io.text.tables import fold

# A column with more levels than this, and than half its samples, does not hold batches.
_FEW_BATCHES = 3


@dataclass(frozen=True, kw_only=True)
class NamedColumns:
    """The options that give a column, other than the outcome's own, a part in the analysis."""

    covariates: Names = None
    batch: str | None = None
    ignore: Names = None
    where: Where = None
    event: str | None = None

    @property
    def in_model(self) -> list[str]:
        names = listed(self.covariates)
        if self.batch:
            names.append(self.batch)
        return names


def held_columns(clinical: Clinical, named: NamedColumns) -> NamedColumns:
    """The named columns, less those that this cohort lacks."""
    held = {fold(name) for name in (*clinical.table, *clinical.conflicts)}
    for name in named.in_model:
        if fold(name) not in held:
            clinical.journal.decide(f'There is no column "{name}", so nothing is adjusted for it here.')
    return replace(
        named,
        covariates=[name for name in listed(named.covariates) if fold(name) in held],
        batch=named.batch if fold(named.batch or "") in held else None,
        ignore=[name for name in listed(named.ignore) if fold(name) in held],
    )


def _distinct_columns(clinical: Clinical, names: Names) -> list[str]:
    return list(dict.fromkeys(clinical.find(name) for name in listed(names)))


def traits_of(clinical: Clinical, names: Names) -> tuple[Trait, ...]:
    return tuple(clinical.trait(name) for name in _distinct_columns(clinical, names))


def covariates_of(clinical: Clinical, names: Names) -> tuple[Trait, ...]:
    return tuple(clinical.covariate(name) for name in _distinct_columns(clinical, names))


def batch_of(clinical: Clinical, name: str | None) -> Trait | None:
    if not name:
        return None
    batch = clinical.trait(name, categorical=True)
    if len(batch.levels) > max(_FEW_BATCHES, len(batch.known) / 2):
        raise InputError(
            f'{clinical.name}: "{batch.name}" has {len(batch.levels)} values for {len(batch.known)} samples, which is'
            " too many for batches. Name a patient column with --group, and a numeric one with --covariates."
        )
    return batch


def patient_outcome(cohort: Cohort, clinical: Clinical, outcome: Trait, named: NamedColumns) -> Trait:
    """The outcome for the samples that it describes."""
    filtered = [column for column, _ in conditions_of(named.where)]
    return tumours_only(clinical, outcome, cohort.groups, {fold(name) for name in filtered + named.in_model})


def other_columns(cohort: Cohort, clinical: Clinical, outcome: Trait, named: NamedColumns) -> tuple[Trait, ...]:
    """The columns to check unasked: all that play no part in the model."""
    used = [outcome.name] if outcome.name in clinical.table else outcome.name.split("|")
    if event := named.event:
        used.append(event if event in clinical.table else event.partition("=")[0].strip())
    return clinical.others(*used, cohort.group_column, *named.in_model, *listed(named.ignore))
