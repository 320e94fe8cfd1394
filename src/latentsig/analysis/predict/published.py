"""Scoring new samples with a table of genes and weights. It holds no cut, so it gives no calls."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.published import apply_weights, shows_depth, sums_to_zero
from latentsig.analysis.common.result import by_output
from latentsig.analysis.predict.checks import caution_about, too_few_genes, weight_table
from latentsig.analysis.predict.inputs import Request
from latentsig.analysis.predict.result import Prediction
from latentsig.analysis.predict.scoring import SampleScores
from latentsig.analysis.predict.validation import validate, validation_set
from latentsig.core.cohort import Cohort
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.core.signature import COVERAGE_FLOOR, GeneWeights


def _describe_level(table: GeneWeights, cohort: Cohort, journal: Journal) -> None:
    if sums_to_zero(table):
        return
    if shows_depth(cohort):
        journal.decide("The weights do not sum to zero, so counts were turned into counts per million first.")
    elif cohort.scale in ("counts", "ct"):
        journal.caution(
            "The weights do not sum to zero, and these values are not normalised, so a score also depends on the"
            " amount of input RNA. Add reference genes with weights that bring the sum to zero."
        )


def predict_published(
    table: GeneWeights, cohort: Cohort, request: Request, recipe: Recipe, runner: Runner, journal: Journal
) -> Prediction:
    applied = apply_weights(table, cohort)
    sums = np.where(applied.coverage[:, None] < COVERAGE_FLOOR, np.nan, applied.sums)
    has_score = np.asarray(~np.isnan(sums).any(axis=1))
    if not has_score.any():
        raise too_few_genes(cohort, table.genes, applied.found)
    _describe_level(table, cohort, journal)
    caution_about(journal, cohort.samples, ~has_score, "lacked most of the signature's genes")

    validation = None
    in_training = np.zeros(len(sums), bool)
    if tested := validation_set(cohort, request, has_score, in_training, recipe, journal):
        validation = validate(tested, SampleScores(sums, pd.DataFrame()), None, applied.places, recipe, runner, journal)
    columns = {"sample": cohort.samples, "score": sums.max(axis=1), **by_output("formula", sums, table.columns)}
    return Prediction(
        scores=pd.DataFrame(columns).assign(coverage=applied.coverage),
        genes=weight_table(table, applied.places, applied.found, cohort),
        model=table,
        scored_by="formula",
        adapted=False,
        controls=0,
        threshold=None,
        formula_cuts=(),
        validation=validation,
    )
