"""The stages, the genome and the second cohort of `trend`."""

from dataclasses import replace

import pandas as pd

from latentsig.analysis.predict.inputs import Request, outcome_for
from latentsig.analysis.predict.run import predict
from latentsig.analysis.trend.result import Trends
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, choose
from latentsig.core.parallel import Runner
from latentsig.core.recipe import Recipe
from latentsig.genes.bundled import gencode_genes
from latentsig.io.knowledge.annotation import Annotation
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.outcome import read_outcome, require_evident_order

_FEWEST_STAGES = 3


def check_order(levels: Names, kind: str | None) -> None:
    """Refuse levels in an order that their names deny, unless `kind` insists on it."""
    if kind is None:
        require_evident_order(listed(levels), "keep yours with --kind ordered")
    else:
        choose("--kind", kind, ["ordered"])


def stages_of(clinical: Clinical, column: str, levels: Names) -> Trait:
    too_few = f'A trend in "{column}" needs three levels or more, baseline first. For two, use latentsig differential.'
    if 0 < len(listed(levels)) < _FEWEST_STAGES:
        raise InputError(too_few)
    stages = read_outcome(clinical, column, levels, kind="ordered")
    if len(stages.levels) < _FEWEST_STAGES:
        raise InputError(too_few)
    if levels is None:
        clinical.journal.decide(f'The levels of "{stages.name}" are taken in the order {", ".join(stages.levels)}.')
    return stages


def genome_of(annotation: Annotation | None) -> pd.DataFrame:
    """A user's GTF in place of the bundled table; or that table, under any biotypes that the user gives."""
    if annotation is None or "biotype" not in annotation.table:
        return gencode_genes()
    own = annotation.table
    if "start" in own:
        return own
    return own[own["biotype"] != ""].combine_first(gencode_genes())


def with_second_cohort(
    found: Trends, cohort: Cohort, clinical: Clinical, column: str, levels: Names, recipe: Recipe, runner: Runner
) -> Trends:
    """`found`, with its stage model tested against the stages of another cohort."""
    stages = outcome_for(found.model, clinical, column, levels, None)
    external = predict(found.model, cohort, Request(stages, adapt=None), recipe, runner, clinical.journal)
    return replace(found, external=external)
