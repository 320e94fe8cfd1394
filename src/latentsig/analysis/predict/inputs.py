"""What is asked of a new cohort, in a signature's terms."""

from dataclasses import dataclass, field, replace

import numpy as np

from latentsig.analysis.common.inputs import NamedColumns, batch_of, covariates_of, other_columns, patient_outcome
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.evidence.inputs import ClinicalUse
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.phrases import count
from latentsig.core.signature import GeneWeights, Signature
from latentsig.io.cohorts import condition_of
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.levels import level_key
from latentsig.io.samples.outcome import read_outcome


@dataclass(frozen=True)
class Request:
    """`others` may name the patients, and `controls` marks samples known to be of the first level. With `adapt` None,
    the cohort is adapted if it plainly needs to be. With `score` None, the data choose."""

    outcome: Trait | None = None
    others: tuple[Trait, ...] = ()
    batch: Trait | None = None
    adapt: bool | None = False
    score: str | None = None
    controls: Array | None = None
    covariates: tuple[Trait, ...] = ()
    use: ClinicalUse = field(default_factory=ClinicalUse)


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """The options that say how to score, whichever the cohort."""

    score: str | None = None
    controls: str | None = None
    adapt: bool = False
    batch: str | None = None
    use: ClinicalUse = field(default_factory=ClinicalUse)

    def require_fit_for(self, model: Signature | GeneWeights) -> None:
        if isinstance(model, Signature):
            self.use.require_fit_for(model)
            if self.batch and not model.reference.batches:
                raise InputError(
                    "--batch applies the batch means of training, and this signature has none. Leave it out."
                )
        elif self.adapt or self.batch or self.controls or self.score == "model":
            raise InputError(
                "A table of weights holds no model, cut or training levels, so --adapt, --batch, --controls and"
                " --score model do not apply. Leave them out, or give the model.sig."
            )

    def request(
        self,
        model: Signature | GeneWeights,
        cohort: Cohort,
        clinical: Clinical,
        known: Trait | None,
        named: NamedColumns,
    ) -> Request:
        """`known` is the cohort's outcome, if it has one."""
        anchors = controls_for(model, clinical, self.controls) if isinstance(model, Signature) else None
        others: tuple[Trait, ...] = ()
        if known is not None:
            self.use.require_fit_for(known)
            if named.covariates and known.event is None and not kind_of(known).has_two_levels:
                raise InputError(
                    "--covariates adjusts a hazard or odds ratio, and this outcome has neither. Leave it out."
                )
            known = patient_outcome(cohort, clinical, known, named)
            others = other_columns(cohort, clinical, known, named)
        batch = batch_of(clinical, named.batch)
        covariates = covariates_of(clinical, named.covariates)
        return Request(known, others, batch, self.adapt, self.score, anchors, covariates, self.use)


def controls_for(model: Signature, clinical: Clinical, condition: str | None) -> Array | None:
    if condition is None:
        return None
    if not model.levels:
        raise InputError(
            f"--controls names samples of an outcome's first level, and a {model.kind} outcome has no levels. Leave it"
            " out, or use --adapt."
        )
    column, value = condition_of(condition, "--controls")
    if value in model.levels[1:]:
        raise InputError(f'--controls must name samples that are "{model.levels[0]}", not "{value}".')
    controls = clinical.matches(column, value)
    clinical.journal.decide(
        f'The cut is anchored on {count(controls.sum(), "sample")} with {column}={value}, taken as "{model.levels[0]}".'
    )
    return controls


def _outcome_for_weights(
    table: GeneWeights, clinical: Clinical, column: str, levels: Names, event: str | None
) -> Trait:
    if table.columns:
        asked = listed(levels) or list(table.columns)
        if len(asked) != len(table.columns):
            raise InputError(f"--levels must name one level for each of {', '.join(table.columns)}, in that order.")
        return clinical.levels(column, asked, "classes")
    return judged_by_one_score(read_outcome(clinical, column, levels, event))


def judged_by_one_score(outcome: Trait) -> Trait:
    """A published score has no unit, so a number is judged by rank, as a grade is."""
    kind = kind_of(outcome)
    if kind.is_nominal:
        raise InputError(
            f'A single score cannot separate the {len(outcome.levels)} classes of "{outcome.name}". Name two in'
            " --levels."
        )
    return replace(outcome, kind="ordered") if kind.is_quantity else outcome


def outcome_for(
    model: Signature | GeneWeights, clinical: Clinical, column: str, levels: Names, event: str | None
) -> Trait:
    """`levels` stand, in order, for the signature's own."""
    if not isinstance(model, Signature):
        return _outcome_for_weights(model, clinical, column, levels, event)
    if (model.kind == "survival") != bool(event):
        raise InputError(
            f"The signature's outcome is {model.kind}. Give --event with a survival signature, and only then."
        )
    if not model.levels:
        return read_outcome(clinical, column, levels, event, None if event else "continuous")
    asked = listed(levels) or list(model.levels)
    own_names = {level_key(level): level for level in model.levels}
    if all(level_key(level) in own_names for level in asked):
        asked = [own_names[level_key(level)] for level in asked]
        # Its own names mean what they meant in training, in any order, and a new cohort may lack some.
        trait = clinical.levels(column, model.levels, model.kind, all_present=False)
        wanted = np.isin(trait.codes, [model.levels.index(level) for level in asked])
        return replace(trait, values=np.where(wanted, trait.values, np.nan))
    if len(asked) != len(model.levels):
        raise InputError(
            f"--levels names {len(asked)} levels; the signature has {', '.join(model.levels)}. Name one for each, in"
            " that order."
        )
    return clinical.levels(column, asked, model.kind)
