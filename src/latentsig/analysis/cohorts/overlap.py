"""Patients who are in more than one cohort, found by their ids and by their profiles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.genes import SharedGenes
from latentsig.analysis.cohorts.members import Member, for_each, outcome_shortage
from latentsig.core.arrays import Array, column_deviations, largest, sample_rows
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, examples
from latentsig.core.fitted import Normaliser
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.phrases import count
from latentsig.core.recipe import PreprocessSettings
from latentsig.io.samples.patients import patient_ids
from latentsig.preprocess.normalise import fit_and_normalise, normalise
from latentsig.stats.basics import ranks
from latentsig.stats.likeness import individual_profiles
from latentsig.stats.structure import robust_sd

_COLUMNS = ["cohort", "sample", "other_cohort", "other_sample", "found_by"]
_GENES = 2000
_FEWEST_GENES = 50
_PROBED_SAMPLES = 100
# Two profiles are one patient's from so many robust SDs above other pairs. Unless the cohorts share several such
# pairs, they must also correlate this well: two tumours with the same rare stray tissue do not.
_ALIKE_Z = 7
_SEVERAL = 5
_LONE_CORRELATION = 0.45
# Samples with the same ids are the same patients' if, as a set, they are alike by so many standard errors.
_IDS_AGREE_Z = 4
# Ids that public archives give out once.
_ACCESSION = re.compile(r"(GSM|[SED]R[RSX]|SAM[NED]A?|EGA[NRX]|TCGA-|GTEX-)[\w-]*\d[\w-]*", re.IGNORECASE)
# Studies that number their patients each for itself both have an id this low.
_FIRST_NUMBERS = 10


def _variability(member: Member, rows: Array, settings: PreprocessSettings) -> tuple[Normaliser, Array]:
    """A normaliser, and the rank from 0 to 1 of each kept gene's SD."""
    cohort = member.cohort
    probed = rows[sample_rows(len(rows), _PROBED_SAMPLES)]
    normaliser, x = fit_and_normalise(cohort.values, probed, cohort.scale, settings)
    return normaliser, ranks(column_deviations(x) * normaliser.spread) / x.shape[1]


def _profiles(
    members: Sequence[Member], rows: Sequence[Array], shared: SharedGenes, settings: PreprocessSettings, runner: Runner
) -> list[Array]:
    """Each cohort's samples on the genes that vary most in all, with zeros for those that it lacks."""
    fitted = for_each(partial(_variability, settings=settings), members, rows, runner=runner, label="Comparing cohorts")
    variability = [shared.spread_out(code, own, normaliser.kept) for code, (normaliser, own) in enumerate(fitted)]
    chosen = shared.take(largest(np.nansum(variability, axis=0), _GENES))

    def profile(member: Member, code: int) -> Array:
        normaliser, _ = fitted[code]
        x = normalise(normaliser, member.cohort.values, rows[code])
        return individual_profiles(np.nan_to_num(chosen.spread_out(code, x, normaliser.kept)))

    return for_each(profile, members, range(len(members)), runner=runner, label="Comparing cohorts")


def _likeness(first: Array, second: Array) -> tuple[Array, Array]:
    """Every pair's correlation over the genes that both cohorts have, and that in robust SDs of all pairs'."""
    both = first.any(axis=0) & second.any(axis=0)
    if both.sum() < _FEWEST_GENES:
        unknown = np.zeros((len(first), len(second)))
        return unknown, unknown
    lengths = np.outer(np.sqrt(first**2 @ both), np.sqrt(second**2 @ both))
    r = first @ second.T / np.maximum(lengths, 1e-30)
    z = np.arctanh(np.clip(r, -0.999, 0.999))
    return r, z / max(robust_sd(z), both.sum() ** -0.5)


def _alike(r: Array, z: Array) -> Array:
    alike = z > _ALIKE_Z
    several = min(alike.any(axis=0).sum(), alike.any(axis=1).sum()) >= _SEVERAL
    return alike if several else alike & (r >= _LONE_CORRELATION)


def _same_ids(first: Array, second: Array) -> Array:
    codes = pd.factorize(np.concatenate([first, second]))[0]
    return (codes[: len(first), None] == codes[len(first) :]) & (first != "")[:, None]


def _counts_from_one(ids: Array) -> bool:
    numbers = [int(found[-1]) for name in ids if (found := re.findall(r"\d{1,12}", name))]
    return bool(numbers) and min(numbers) <= _FIRST_NUMBERS


@dataclass(frozen=True)
class _Side:
    """One cohort's samples that are in the analysis."""

    name: str
    rows: Array
    samples: Array
    patients: Array
    profiles: Array


def _by_ids(first: _Side, second: _Side, z: Array, journal: Journal) -> Iterator[Array]:
    """Ids such as `P12` recur between unrelated studies, so the profiles must agree with them. They need not where
    ids are accessions, or are patients' and were not counted from one in both cohorts."""
    for ours, theirs, of_patients in ((first.samples, second.samples, False), (first.patients, second.patients, True)):
        same = _same_ids(ours, theirs)
        if not same.any():
            continue
        recurring = ours[same.any(axis=1)]
        unique = all(map(_ACCESSION.fullmatch, recurring))
        unique |= of_patients and not (_counts_from_one(ours) and _counts_from_one(theirs))
        # The median, so that one true copy does not vouch for a whole numbering.
        if unique or np.median(z[same]) * np.sqrt(len(recurring)) > _IDS_AGREE_Z:
            yield same
        else:
            journal.note(
                "Some ids recur between cohorts on samples that are no more alike than others. Those are taken as"
                " different patients."
            )


def find_overlap(
    members: Sequence[Member],
    rows: Sequence[Array],
    shared: SharedGenes,
    settings: PreprocessSettings,
    runner: Runner,
    journal: Journal,
) -> pd.DataFrame:
    """A row for each pair of samples, among these `rows` of two cohorts, that are one patient's. The larger cohort is
    named first."""
    if len(members) < 2:
        return pd.DataFrame(columns=_COLUMNS)
    profiles = _profiles(members, rows, shared, settings.gene_wise(), runner)
    sides = []
    for member, own, profile in zip(members, rows, profiles, strict=True):
        patients = patient_ids(replace(member.clinical, journal=Journal()), member.cohort.group_column)
        sides.append(_Side(member.name, own, member.cohort.samples[own], patients[own], profile))
    pairs = []
    for first, second in combinations(sorted(sides, key=lambda side: -len(side.rows)), 2):
        r, z = _likeness(first.profiles, second.profiles)
        by_profile = _alike(r, z)
        found = np.any([by_profile, *_by_ids(first, second, z, journal)], axis=0)
        for ours, theirs in np.argwhere(found):
            evidence = "profile" if by_profile[ours, theirs] else "id"
            pairs.append((first.name, first.samples[ours], second.name, second.samples[theirs], evidence))
    return pd.DataFrame(pairs, columns=_COLUMNS)


def _without(outcome: Trait, cohort: Cohort, samples: pd.Series) -> Trait:
    """Without these samples, and the others of their patients."""
    patients = cohort.groups[np.isin(cohort.samples, samples)]
    return replace(outcome, values=np.where(np.isin(cohort.groups, patients), np.nan, outcome.values))


def counted_once(
    members: Sequence[Member], outcomes: Sequence[Trait], overlap: pd.DataFrame, journal: Journal
) -> dict[str, Trait]:
    """The outcomes by cohort, with each patient only in the largest that has them. One that is left too small goes."""
    kept = {}
    for member, outcome in zip(members, outcomes, strict=True):
        pairs = overlap[overlap["other_cohort"] == member.name]
        if not len(pairs):
            kept[member.name] = outcome
            continue
        rest = _without(outcome, member.cohort, pairs["other_sample"])
        others = examples(sorted(set(pairs["cohort"])))
        listed = examples(pairs["other_sample"] + " ~ " + pairs["sample"], 3)
        found = (
            f"{member.name} has {count(len(outcome.known) - len(rest.known), 'sample')} from patients who are also in"
            f" {others}"
        )
        if outcome_shortage(rest, member.cohort):
            journal.caution(f"{found} ({listed}). Too little is left of {member.name}, so it is left out.")
        else:
            journal.decide(f"{found} ({listed}). Those patients count only there, and shared_patients.tsv lists them.")
            kept[member.name] = rest
    if len(kept) < 2:
        raise InputError(
            f"The cohorts {examples(member.name for member in members)} hold the same patients, so there is only one."
            " Give it as EXPR and --samples."
        )
    return kept
