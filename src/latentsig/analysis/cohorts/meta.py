"""The gene-wise meta-analysis: an effect in each cohort, pooled by a random-effects model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.genes import SharedGenes
from latentsig.analysis.common.result import Tables
from latentsig.core.arrays import Array
from latentsig.core.errors import InputError, did_you_mean
from latentsig.genes.identifiers import to_symbols
from latentsig.stats.basics import false_discovery_rate
from latentsig.stats.effect_sizes import Estimates
from latentsig.stats.meta import FEWEST_FOR_HETEROGENEITY, Z_95, RandomEffects, random_effects


@dataclass(frozen=True)
class ForestRows:
    """What a forest plot shows: `rows` has a `cohort`, `value`, `low`, `high` and `weight`. The rest is pooled."""

    title: str
    rows: pd.DataFrame
    value: float
    interval: tuple[float, float]
    prediction: tuple[float, float] | None = None


@dataclass(frozen=True)
class MetaAnalysis:
    """`tested` has a row for each column of the `estimates`, which are cohorts x tests: a gene, and for several classes
    a level. `label` says what an effect is."""

    cohorts: tuple[str, ...]
    tested: pd.DataFrame
    estimates: Estimates
    label: str

    @cached_property
    def pooled(self) -> RandomEffects:
        return random_effects(self.estimates.effects, self.estimates.variances)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Strongest first, with each test's column as its index."""
        pooled = self.pooled
        p = pooled.p
        table = self.tested.assign(
            effect=pooled.effect, se=pooled.error, p=p, q=false_discovery_rate(p), i2=pooled.i2, cohorts=pooled.cohorts
        )
        return table.iloc[np.argsort(-np.abs(pooled.z), kind="stable")]

    @property
    def ranked(self) -> pd.DataFrame:
        return self.table.reset_index(drop=True)

    @cached_property
    def tables(self) -> Tables:
        columns = {}
        for name, effects, variances in zip(
            self.cohorts, self.estimates.effects, self.estimates.variances, strict=True
        ):
            columns[f"effect_{name}"] = effects
            columns[f"se_{name}"] = np.sqrt(variances)
        in_cohorts = self.tested.join(pd.DataFrame(columns)).loc[self.table.index]
        return {"meta": self.ranked, "cohort_effects": in_cohorts.reset_index(drop=True)}

    @property
    def cautions(self) -> list[str]:
        if len(self.cohorts) >= FEWEST_FOR_HETEROGENEITY:
            return []
        return [
            "With two cohorts, a gene's I\u00b2 rests on a single difference, so it says little about heterogeneity."
        ]

    def find(self, gene: str) -> int:
        """The strongest test of a gene, by its id, its symbol or a former symbol."""
        table = self.table
        labels = table["symbol"].where(table["symbol"] != "", table["gene"])
        for column, name in ((table["gene"], gene), (labels, gene), (labels, to_symbols([gene])[0])):
            found = table.index[column.str.casefold() == name.casefold()]
            if len(found):
                return int(found[0])
        raise InputError(f'No cohort has a usable gene "{gene}".{did_you_mean(gene, labels)} Check the name.')

    def forest(self, gene: str) -> ForestRows:
        test = self.find(gene)
        row = self.table.loc[test]
        effects = self.estimates.effects[:, test]
        half = Z_95 * np.sqrt(self.estimates.variances[:, test])
        weights = self.pooled.weights[:, test]
        rows = {
            "cohort": self.cohorts,
            "value": effects,
            "low": effects - half,
            "high": effects + half,
            "weight": weights,
        }
        level = f" in {row['level']}" if "level" in row else ""
        heterogeneity = f", I\u00b2 = {row['i2']:.0%}" if row["cohorts"] >= FEWEST_FOR_HETEROGENEITY else ""
        title = f"{row['symbol'] or row['gene']}{level} (q = {row['q']:.1g}{heterogeneity})"
        interval = (row["effect"] - Z_95 * row["se"], row["effect"] + Z_95 * row["se"])
        return ForestRows(title, pd.DataFrame(rows), row["effect"], interval)


@dataclass(frozen=True)
class CohortEffects:
    """One cohort's estimates for these of its `genes`: one set, or one for each of several classes."""

    genes: Array
    estimates: Sequence[Estimates]


def meta_analysis(
    names: Sequence[str], shared: SharedGenes, found: Sequence[CohortEffects], levels: Sequence[str], label: str
) -> MetaAnalysis:
    """Of every gene that has an estimate in some cohort."""
    effects = []
    variances = []
    for code, own in enumerate(found):
        effects.append(shared.spread_out(code, np.array([one.effects for one in own.estimates]), own.genes).ravel())
        variances.append(shared.spread_out(code, np.array([one.variances for one in own.estimates]), own.genes).ravel())
    targets = len(found[0].estimates)
    tested = pd.DataFrame({"gene": np.tile(shared.genes, targets), "symbol": np.tile(shared.symbols, targets)})
    if targets > 1:
        tested["level"] = np.repeat(levels, len(shared.genes))
    estimates = Estimates(np.array(effects), np.array(variances))
    known = np.isfinite(estimates.effects + estimates.variances).any(axis=0)
    kept = Estimates(estimates.effects[:, known], estimates.variances[:, known])
    return MetaAnalysis(tuple(names), tested[known].reset_index(drop=True), kept, label)


@dataclass(frozen=True)
class GenePooling:
    """What several cohorts add to a result: every gene's `meta`-analysis, the patients who `overlap`, and the genes
    whose `forests` were asked for."""

    meta: MetaAnalysis
    overlap: pd.DataFrame
    forests: tuple[str, ...]

    @property
    def tables(self) -> Tables:
        return self.meta.tables | {"shared_patients": self.overlap}
