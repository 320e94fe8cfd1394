"""Genes that differ between two levels across several cohorts."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from latentsig.analysis.cohorts.family import Family, confounded_in_all
from latentsig.analysis.cohorts.members import Member, for_each, stacked_outcome
from latentsig.analysis.cohorts.meta import CohortEffects, GenePooling, meta_analysis
from latentsig.analysis.common.linear_model import gene_model
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.differential.inputs import comparison_of
from latentsig.analysis.differential.result import Differential
from latentsig.analysis.differential.run import tested_logs
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.stats.effect_sizes import Estimates, fit_slopes
from latentsig.stats.groups import fit_groups

_CHANGE = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class _InCohort:
    """`changes` and `means` are in log2 units, for the genes that have `effects`."""

    levels: Trait
    effects: CohortEffects
    changes: Array
    means: Array
    adjusted_for: tuple[str, ...]
    inseparable: tuple[str, ...]


def _in_cohort(member: Member, levels: Trait, recipe: Recipe) -> _InCohort:
    """The difference is adjusted as in one cohort. The SD that it is divided by is not, or cohorts with different
    covariates would measure different things."""
    comparison = comparison_of(member.cohort, member.clinical, levels, member.named, recipe)
    logged = tested_logs(comparison, recipe, member.journal)
    model = gene_model(comparison, logged.values)
    fit = fit_groups(model.y, model.codes, model.covariates)
    change = Estimates(fit.means @ _CHANGE, fit.variances * (fit.unscaled @ _CHANGE @ _CHANGE))
    effects = CohortEffects(logged.genes, [fit_slopes(model.y, model.codes).standardised(change)])
    return _InCohort(
        comparison.levels, effects, change.effects, fit.average, comparison.adjusted_for, comparison.inseparable
    )


def differential_across(
    family: Family, name: str, forests: tuple[str, ...], recipe: Recipe, runner: Runner
) -> Differential:
    in_cohort = partial(_in_cohort, recipe=recipe)
    parts = for_each(in_cohort, family.members, family.outcomes, runner=runner, label="Testing genes")
    levels = stacked_outcome([part.levels for part in parts], name)
    effects = [part.effects for part in parts]
    meta = meta_analysis(family.names, family.genes, effects, levels.levels, kind_of(levels).effect_label)
    for gene in forests:
        meta.find(gene)

    tested = family.genes.take(family.genes.genes.searchsorted(meta.tested["gene"].to_numpy(object)))
    pairs = [
        tested.spread_out(code, np.array([part.changes, part.means]), part.effects.genes)
        for code, part in enumerate(parts)
    ]
    changes, means = np.nansum(np.array(pairs) * meta.pooled.weights[:, None], axis=0)
    table = meta.tested.assign(log2fc=changes, t=meta.pooled.z, p=meta.table["p"], q=meta.table["q"], mean=means)
    return Differential(
        differential=table.loc[meta.table.index].reset_index(drop=True),
        outcome=levels,
        scale=", ".join(sorted({member.cohort.scale for member in family.members})),
        method="DerSimonian and Laird's random-effects meta-analysis of Hedges' g",
        adjusted_for=tuple(dict.fromkeys(column for part in parts for column in part.adjusted_for)),
        levelled=False,
        confounded_by=confounded_in_all([part.inseparable for part in parts]),
        pooling=GenePooling(meta, family.overlap, forests),
        expression=None,
    )
