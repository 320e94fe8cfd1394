"""The clinical columns that options name."""

from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.io.columns import Clinical, Names, listed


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


def technical_columns(clinical: Clinical) -> tuple[Trait, ...]:
    from latentsig.workflows.design import is_technical

    return tuple(clinical.trait(name, categorical=True) for name in clinical.table if is_technical(name))
