"""Units against clinical traits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.errors import InputError
from latentsig.stats.association import kruskal_test, spearman_test
from latentsig.stats.basics import false_discovery_rate, mean_by

_FEWEST_SAMPLES = 4
_TESTS = {"kruskal": kruskal_test, "spearman": spearman_test}
_COLUMNS = ["unit", "trait", "statistic", "p", "q", "test", "samples", "set"]


def _tests(units: pd.DataFrame, trait: Trait, groups: Array) -> pd.DataFrame:
    """A patient's samples with one value of the trait count once. Units with the same gaps are tested together."""
    known = trait.known
    values = trait.values[known]
    first, x = mean_by(np.column_stack([groups[known], values]), units.to_numpy(np.float64)[known])
    values = values[first]
    name = "kruskal" if trait.kind == "classes" else "spearman"
    gaps = np.isnan(x)
    gap_patterns = [column.tobytes() for column in gaps.T]
    parts = []
    for columns in pd.Series(range(x.shape[1])).groupby(gap_patterns).indices.values():
        rows = ~gaps[:, columns[0]]
        if rows.sum() >= _FEWEST_SAMPLES and np.ptp(values[rows]) > 0:
            statistic, p = _TESTS[name](x[rows][:, columns], values[rows])
            found = {"unit": units.columns[columns], "statistic": statistic, "p": p, "samples": rows.sum()}
            parts.append(pd.DataFrame(found, columns))
    if not parts:
        return pd.DataFrame()
    return pd.concat(parts).sort_index().assign(trait=trait.name, test=name)


def associate(
    units: pd.DataFrame, traits: Sequence[Trait], groups: Array, threshold: float, min_variance: float = 0.0
) -> Associations:
    """FDR is controlled over all pairs of unit and trait. A trait with too few values has no rows."""
    variances = units.var()
    variable = units.loc[:, (variances >= min_variance) & (variances > 0)]
    if variable.empty:
        raise InputError(
            f"No unit varies: the largest variance is {variances.max():.2g}. Lower --min-variance, which is now"
            f" {min_variance:g}."
        )
    by_trait = [_tests(variable, trait, groups) for trait in traits if len(trait.known)]
    tested = [table for table in by_trait if len(table)]
    table = pd.DataFrame(columns=_COLUMNS)
    if tested:
        table = pd.concat(tested, ignore_index=True)
        table["p"] = table["p"].clip(lower=np.finfo(float).tiny)
        strong = (table["test"] == "spearman") & (table["statistic"].abs() > threshold)
        side = np.where(table["statistic"] > 0, "positive", "negative")
        sets = np.where(strong, side, "")
        table = table.assign(q=false_discovery_rate(table["p"].to_numpy()), set=sets)[_COLUMNS]
    table = table.sort_values("p", kind="stable", ignore_index=True)
    return Associations(table, variable, tuple(traits), units.shape[1], threshold)
