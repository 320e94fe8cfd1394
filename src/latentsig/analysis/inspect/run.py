"""A first look at a cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.associate.run import associate
from latentsig.analysis.common.patients import Profiles
from latentsig.analysis.common.sample_qc import find_patients, outliers_in, overview
from latentsig.analysis.inspect.columns import any_column, column_table, is_label
from latentsig.analysis.inspect.result import Inspection
from latentsig.analysis.inspect.suggestions import suggest_commands
from latentsig.core.arrays import blocks
from latentsig.core.cohort import Cohort
from latentsig.core.recipe import PreprocessSettings
from latentsig.genes.identifiers import id_type
from latentsig.io.samples.columns import Clinical
from latentsig.stats.structure import principal_axes

_COMPONENTS = 5


def _profiles(cohort: Cohort, settings: PreprocessSettings) -> Profiles:
    if len(cohort.samples) > 2:
        return overview(cohort, settings)
    blank = np.zeros((len(cohort.samples), 1), np.float32)
    return Profiles(blank, blank[0], blank[0])


def _missing_share(cohort: Cohort) -> float:
    values = cohort.values
    missing = sum(np.isnan(values[rows]).sum() for rows in blocks(*values.shape))
    return float(missing / np.prod(values.shape))


def inspect(cohort: Cohort, clinical: Clinical, given: Sequence[str], settings: PreprocessSettings) -> Inspection:
    """`given` are the command-line words that name this cohort."""
    traits = [any_column(clinical, name) for name in clinical.table]
    others = clinical.others()
    samples = cohort.samples
    screened = find_patients(cohort, _profiles(cohort, settings), others, None, clinical.journal)
    cohort = screened.cohort
    x = screened.profiles.x

    axes, shares = principal_axes(x, _COMPONENTS)
    components = pd.DataFrame(x @ axes, pd.Index(samples, name="sample"), [f"PC{i + 1}" for i in range(len(shares))])
    testable = [trait for trait in traits if trait.kind == "continuous" or is_label(trait)]
    drivers = associate(components, testable, cohort.groups, 1).associations if len(shares) else pd.DataFrame()
    strongest = drivers["trait"].iat[0] if len(drivers) else None
    return Inspection(
        format=cohort.format,
        genes_in_rows=cohort.genes_in_rows,
        sample_count=len(samples),
        gene_count=len(cohort.genes),
        scale=cohort.scale,
        id_type=id_type(cohort.genes),
        mapped=float(np.mean(cohort.symbols != "")),
        missing=_missing_share(cohort),
        patients=len(set(cohort.groups)),
        columns=column_table(traits),
        outliers=outliers_in(cohort, x),
        near_duplicates=pd.DataFrame(samples[screened.copies], columns=["sample", "duplicate"]),
        components=components,
        variance_shares=tuple(shares.tolist()),
        drivers=drivers.drop(columns="set", errors="ignore"),
        strongest=tuple(trait for trait in testable if trait.name == strongest),
        commands=suggest_commands(cohort, traits, given),
    )
