"""A first look at a cohort, and the commands that would analyse it."""

import re
import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.outcomes import shortage
from latentsig.analysis.common.patients import Profiles
from latentsig.analysis.common.sample_qc import find_patients, outliers_in, overview
from latentsig.analysis.inspect.result import Inspection
from latentsig.core.arrays import blocks
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import examples
from latentsig.core.journal import Journal
from latentsig.core.recipe import PreprocessSettings
from latentsig.genes.identifiers import id_type
from latentsig.stats.structure import principal_axes

_COMPONENTS, _MOST_LEVELS, _FOLDS = 5, 12, 4
_CLINICAL = re.compile(
    "outcome|respon|status|diagnos|disease|sever|stage|grade|fibros|subtype|class|group|relapse|metast", re.I
)
_BACKGROUND = re.compile("sex|gender|age|race|ethnic|patient|individual", re.I)


def _is_label(trait: Trait) -> bool:
    return 2 <= len(trait.levels) <= min(_MOST_LEVELS, len(trait.known) - 1)


def _column_table(traits: Sequence[Trait]) -> pd.DataFrame:
    rows = []
    for trait in traits:
        values = trait.values[trait.known]
        if trait.kind == "continuous" and len(values):
            kind, shown = str(trait.kind), f"{values.min():g} to {values.max():g}"
        else:
            kind = trait.kind if _is_label(trait) else "text" if len(trait.levels) > 1 else "constant"
            shown = examples(
                (f"{level} ({count})" for level, count in trait.counts.items()), _MOST_LEVELS if _is_label(trait) else 2
            )
        rows.append((trait.name, kind, len(trait.values) - len(values), shown))
    return pd.DataFrame(rows, columns=["column", "kind", "missing", "values"])


def _commands(cohort: Cohort, traits: Sequence[Trait], given: Sequence[str]) -> tuple[str, ...]:
    """A `discover` and a `trend` line for the columns that look most like outcomes."""

    def likeliness(trait: Trait) -> tuple[bool, bool]:
        return bool(_CLINICAL.search(trait.name)), not _BACKGROUND.match(trait.name)

    def line(command: str, option: str, trait: Trait, levels: Sequence[str]) -> str:
        named = ["--levels", ",".join(levels)] if levels and not any("," in level for level in levels) else []
        return shlex.join(["latentsig", command, *given, option, trait.name, *named, "--out", command])

    lines: dict[str, str] = {}
    for trait in sorted((t for t in traits if t.role != "technical" and len(t.known)), key=likeliness, reverse=True):
        common = [level for level, count in trait.counts.items() if count >= 2 * _FOLDS] if _is_label(trait) else []
        rows = (
            np.flatnonzero(np.isin(trait.codes, [trait.levels.index(level) for level in common]))
            if common
            else trait.known
        )
        usable = (
            len(common) > 1 and min(len(set(cohort.groups[trait.codes == k])) for k in set(trait.codes[rows])) >= _FOLDS
        )
        if usable or (trait.kind == "continuous" and not shortage(trait.take(rows), cohort.groups[rows], _FOLDS)):
            lines.setdefault("discover", line("discover", "--outcome", trait, common))
        if trait.kind == "ordered" and len(common) > 2:
            lines.setdefault("trend", line("trend", "--stage", trait, common))
    return tuple(lines[command] for command in sorted(lines))


def inspect(
    cohort: Cohort,
    traits: Sequence[Trait],
    others: Sequence[Trait],
    given: Sequence[str],
    settings: PreprocessSettings,
    journal: Journal,
) -> Inspection:
    """`given` are the command-line words that name this cohort."""
    values, samples = cohort.values, cohort.samples
    x = np.zeros((len(samples), 1), np.float32)
    screened = find_patients(
        cohort, overview(cohort, settings) if len(samples) > 2 else Profiles(x, x[0], x[0]), others, None, journal
    )
    cohort, x = screened.cohort, screened.profiles.x
    axes, shares = principal_axes(x, _COMPONENTS)
    components = pd.DataFrame(x @ axes, pd.Index(samples, name="sample"), [f"PC{i + 1}" for i in range(len(shares))])
    testable = [trait for trait in traits if trait.kind == "continuous" or _is_label(trait)]
    drivers = associate(components, testable, cohort.groups, 1).associations if len(shares) else pd.DataFrame()
    return Inspection(
        format=cohort.format,
        genes_in_rows=cohort.genes_in_rows,
        sample_count=len(samples),
        gene_count=len(cohort.genes),
        scale=cohort.scale,
        id_type=id_type(cohort.genes),
        mapped=float(np.mean(cohort.symbols != "")),
        missing=float(sum(np.isnan(values[rows]).sum() for rows in blocks(*values.shape)) / np.prod(values.shape)),
        patients=len(set(cohort.groups)),
        columns=_column_table(traits),
        outliers=outliers_in(cohort, x),
        near_duplicates=pd.DataFrame(samples[screened.copies], columns=["sample", "duplicate"]),
        components=components,
        variance_shares=tuple(shares.tolist()),
        drivers=drivers.drop(columns="set", errors="ignore"),
        strongest=tuple(trait for trait in testable if len(drivers) and trait.name == drivers["trait"].iat[0]),
        commands=_commands(cohort, traits, given),
    )
