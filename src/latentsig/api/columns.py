"""The clinical columns that options name."""

from collections.abc import Mapping
from typing import Any

from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.io.cohorts import conditions_of
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import tumours_only
from latentsig.io.text.tables import fold


def traits_of(clinical: Clinical, names: Names) -> tuple[Trait, ...]:
    return tuple(clinical.trait(name) for name in dict.fromkeys(map(clinical.find, listed(names))))


def batch_of(clinical: Clinical, name: str | None) -> Trait | None:
    batch = clinical.trait(name, categorical=True) if name else None
    if batch and len(batch.levels) > max(3, len(batch.known) / 2):
        raise InputError(
            f'{clinical.name}: "{batch.name}" has {len(batch.levels)} values for {len(batch.known)} samples, which are '
            "not batches. Name a patient column with --group, and a numeric one with --covariates."
        )
    return batch


def covariates_of(clinical: Clinical, names: Names) -> tuple[Trait, ...]:
    return tuple(clinical.covariate(name) for name in dict.fromkeys(map(clinical.find, listed(names))))


def _model_columns(given: Mapping[str, Any]) -> list[str]:
    return [*listed(given.get("covariates")), *([given["batch"]] if given.get("batch") else [])]


def patient_outcome(cohort: Cohort, clinical: Clinical, outcome: Trait, given: Mapping[str, Any]) -> Trait:
    """The outcome for the samples that it describes. `given` are the command's arguments."""
    named = [column for column, _ in conditions_of(given.get("where"))] + _model_columns(given)
    return tumours_only(clinical, outcome, cohort.groups, {fold(name) for name in named})


def other_columns(cohort: Cohort, clinical: Clinical, outcome: Trait, given: Mapping[str, Any]) -> tuple[Trait, ...]:
    """The columns to check unasked: all that play no part in the model."""
    used = [outcome.name] if outcome.name in clinical.table else outcome.name.split("|")
    if event := given.get("event"):
        used.append(event if event in clinical.table else event.partition("=")[0].strip())
    return clinical.others(*used, cohort.group_column, *_model_columns(given), *listed(given.get("ignore")))
