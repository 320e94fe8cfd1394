"""Testing the stage model, and each headline gene, in a second cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from latentsig.analysis.common.inputs import NamedColumns, held_columns
from latentsig.analysis.common.linear_model import logged_for_test, testable_genes
from latentsig.analysis.predict.inputs import Request
from latentsig.analysis.predict.run import predict
from latentsig.analysis.trend.gene_tests import StageFit
from latentsig.analysis.trend.other_cohort import compare_present_stages
from latentsig.analysis.trend.result import REPLICATION_P, Trends
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.genes.crosswalk import crosswalk, gathered
from latentsig.io.samples.columns import Clinical
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.monotone import disease_slope


def _replication(
    found: Trends, cohort: Cohort, clinical: Clinical, stage: Trait, named: NamedColumns, recipe: Recipe
) -> pd.DataFrame:
    """The slope among the disease stages, of the headline genes that this cohort expresses. All the tested genes are
    fitted, since each one's variance is moderated by the rest."""
    comparison, present = compare_present_stages(cohort, clinical, stage, held_columns(clinical, named), recipe)
    usable = testable_genes(comparison, recipe.preprocess)
    tested = found.trends
    places = crosswalk(
        tested["gene"].to_numpy(object), tested["symbol"].to_numpy(object), cohort.genes[usable], cohort.symbols[usable]
    )
    measured = [own for own in places if own]
    if not measured:
        raise InputError("it expresses none of them.")
    logs = gathered(logged_for_test(comparison, usable, recipe.preprocess, usable).values, measured, summed=False)
    slope = StageFit.of(comparison, logs, present).test(disease_slope)
    low, high = slope.interval
    columns = {"slope": slope.estimate, "low": low, "high": high, "t": slope.t, "df": slope.df}
    there = pd.DataFrame(columns, tested["gene"][[bool(own) for own in places]])

    table = found.headline[["gene", "symbol", "direction"]].join(there, on="gene", how="inner").reset_index(drop=True)
    t = table.pop("t").to_numpy() * np.where(table["direction"] == "up", 1, -1)
    p = scipy.special.stdtr(table.pop("df").to_numpy(), -t)
    return table.assign(p=p, q=false_discovery_rate(p), replicated=p < REPLICATION_P)


def with_second_cohort(
    found: Trends, cohort: Cohort, clinical: Clinical, stage: Trait, named: NamedColumns, recipe: Recipe, runner: Runner
) -> Trends:
    """Patients who were in the first cohort confirm nothing, and are left out of both tests."""
    journal = clinical.journal
    request = Request(stage, adapt=True if found.model.cohorts else None, score="model")
    external = predict(found.model, cohort, request, recipe, runner, journal)
    seen = np.isin(cohort.groups, cohort.groups[external.scores["in_training"].to_numpy(bool)])
    unseen = replace(stage, values=np.where(seen, np.nan, stage.values))
    own = Journal()
    replication = None
    try:
        replication = _replication(found, cohort, replace(clinical, journal=own), unseen, named, recipe)
    except InputError as error:
        journal.caution(f"Single genes could not be tested in the second cohort: {error}")
    for text in own.decisions:
        journal.note(f"Second cohort: {text}")
    for text in own.cautions:
        journal.caution(f"Second cohort: {text}")
    return replace(found, external=external, replication=replication)
