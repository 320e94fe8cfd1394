"""The stages and the genome of `trend`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from latentsig.analysis.trend.regulation import RegulationSources
from latentsig.core.cohort import Cohort, Trait
from latentsig.core.errors import InputError, choose
from latentsig.core.journal import Journal
from latentsig.genes.bundled import gencode_genes
from latentsig.io.knowledge.annotation import Annotation
from latentsig.io.samples.columns import Names, listed
from latentsig.io.samples.outcome import require_evident_order

_FEWEST_STAGES = 3


@dataclass(frozen=True)
class TrendBrief:
    """What is asked besides the stages. `second` is a cohort to validate in, and `forests` are genes to draw."""

    biotype: str | None
    sources: RegulationSources
    second: Cohort | None
    forests: tuple[str, ...]


def check_order(levels: Names, kind: str | None) -> None:
    """Refuse levels in an order that their names deny, unless `kind` insists on it."""
    if kind is None:
        require_evident_order(listed(levels), "keep your order with --kind ordered")
    else:
        choose("--kind", kind, ["ordered"])


def check_count(levels: Sequence[str], column: str) -> None:
    if 0 < len(levels) < _FEWEST_STAGES:
        raise InputError(
            f'A trend in "{column}" needs three levels or more, baseline first. For two, use latentsig differential.'
        )


def check_stages(stages: Trait, named: Names, journal: Journal) -> None:
    """`named` are the levels that the user gave, if any."""
    check_count(stages.levels or [""], stages.name)
    if named is None:
        journal.decide(f'The levels of "{stages.name}" are taken in the order {", ".join(stages.levels)}.')


def genome_of(annotation: Annotation | None) -> pd.DataFrame:
    """A user's GTF in place of the bundled table; or that table, under any biotypes that the user gives."""
    if annotation is None or "biotype" not in annotation.table:
        return gencode_genes()
    own = annotation.table
    if "start" in own:
        return own
    return own[own["biotype"] != ""].combine_first(gencode_genes())
